//! The mandatory keywords: what kind of data follows a header, and how much.

use super::card::Card;
use super::header::Header;
use super::value::{Value, unusable};
use crate::Result;
use crate::ndarray::{MAX_DIMENSIONS, Number};

/// Each `BITPIX` and the type that it stands for.
const TYPES: [(i128, Number); 6] = [
    (8, Number::Uint8),
    (16, Number::Int16),
    (32, Number::Int32),
    (64, Number::Int64),
    (-32, Number::Float32),
    (-64, Number::Float64),
];

/// What an HDU holds. Its name in the tree is the variant's in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Kind {
    /// An image HDU without pixels.
    Empty,
    Image,
    AsciiTable,
    BinaryTable,
    CompressedImage,
    RandomGroups,
    Other,
}

impl Kind {
    /// The byte that fills the last record of the data.
    pub fn filler(self) -> u8 {
        if self == Self::AsciiTable { b' ' } else { 0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Structure {
    pub is_primary: bool,
    pub kind: Kind,
    /// The type of the stored numbers.
    pub raw: Number,
    /// Slowest axis first, so `NAXIS1` is last.
    pub shape: Vec<u64>,
    /// The bytes of data, without padding.
    pub size: u64,
}

/// Whether `keyword` is `stem` and a number.
pub(super) fn is_numbered(keyword: &str, stem: &str) -> bool {
    keyword.strip_prefix(stem).is_some_and(|number| number.parse::<u16>().is_ok())
}

/// Whether `keyword` is one of those that [`Structure::of`] takes the size and the kind from.
pub(super) fn is_structural(keyword: &str) -> bool {
    matches!(keyword, "SIMPLE" | "XTENSION" | "BITPIX" | "NAXIS" | "PCOUNT" | "GCOUNT" | "GROUPS")
        || is_numbered(keyword, "NAXIS")
}

impl Structure {
    /// The type that `BITPIX` names.
    pub fn raw_of(header: &Header) -> Option<Number> {
        Self::raw_named(header.get("BITPIX")?)
    }

    /// The type that a value of `BITPIX` names.
    pub fn raw_named(bitpix: &Value) -> Option<Number> {
        TYPES.iter().find(|entry| bitpix.is(entry.0)).map(|entry| entry.1)
    }

    pub fn of(header: &Header) -> Result<Self> {
        let index = header.index();
        let get = |keyword: &str| index.get(keyword).map(|card| &card.value);
        let invalid = |keyword: &str, wanted: &str| unusable(keyword, get(keyword), wanted);
        let count = |keyword: &str, default: Option<u64>| {
            let count = match get(keyword) {
                Some(&Value::Integer(count)) => i64::try_from(count).ok().map(u64::try_from),
                Some(_) => None,
                None => default.map(Ok),
            };
            count.and_then(|count| count.ok()).ok_or_else(|| invalid(keyword, "a count"))
        };
        let raw =
            Self::raw_of(header).ok_or_else(|| invalid("BITPIX", "8, 16, 32, 64, -32 or -64"))?;
        let rank = count("NAXIS", None)?;
        if rank > 999 {
            return Err(invalid("NAXIS", "at most 999"));
        }
        let shape = (1..=rank).rev().map(|axis| count(&format!("NAXIS{axis}"), None));
        let shape = shape.collect::<Result<Vec<_>>>()?;

        let is_primary = header.cards.first().is_some_and(|card| card.keyword == "SIMPLE");
        let is_true = |keyword| get(keyword) == Some(&Value::Logical(true));
        let has_groups = is_primary && is_true("GROUPS") && shape.last() == Some(&0);
        let (parameters, groups) = if is_primary && !has_groups {
            (0, 1)
        } else {
            (count("PCOUNT", Some(0))?, count("GCOUNT", Some(1))?)
        };
        let axes = &shape[..shape.len() - usize::from(has_groups)];
        let elements = if axes.is_empty() { 0 } else { crate::ndarray::element_count(axes) };
        let size = (elements.saturating_add(parameters))
            .saturating_mul(groups)
            .saturating_mul(raw.size() as u64);

        let extension = match get("XTENSION") {
            _ if is_primary => "IMAGE",
            Some(Value::Text(name)) => name,
            _ => return Err(invalid("XTENSION", "text")),
        };
        let is_array = (parameters, groups) == (0, 1) && shape.len() <= MAX_DIMENSIONS;
        let kind = match extension {
            _ if has_groups => Kind::RandomGroups,
            "IMAGE" | "IUEIMAGE" if size == 0 => Kind::Empty,
            "IMAGE" | "IUEIMAGE" if is_array => Kind::Image,
            "TABLE" => Kind::AsciiTable,
            "BINTABLE" if is_true("ZIMAGE") => Kind::CompressedImage,
            "BINTABLE" | "A3DTABLE" => Kind::BinaryTable,
            _ => Kind::Other,
        };
        Ok(Self { is_primary, kind, raw, shape, size })
    }

    /// That of an image HDU; with no axes, of one without data.
    pub fn of_image(is_primary: bool, raw: Number, shape: &[u64]) -> Self {
        let count = if shape.is_empty() { 0 } else { crate::ndarray::element_count(shape) };
        let kind = if count == 0 { Kind::Empty } else { Kind::Image };
        let size = count.saturating_mul(raw.size() as u64);
        Self { is_primary, kind, raw, shape: shape.into(), size }
    }

    /// Starts the header of an image HDU with its mandatory cards, and drops any others of them.
    pub fn impose(&self, header: &mut Header) -> Result<()> {
        let bitpix = TYPES.iter().find(|entry| entry.1 == self.raw).map_or(8, |entry| entry.0);
        let integer = |keyword: &str, value| (keyword.to_owned(), Value::Integer(value));
        // `SIMPLE = F` says that the file departs from the standard, which no edit here undoes.
        let conforms = header.get("SIMPLE") != Some(&Value::Logical(false));
        let mut wanted = vec![
            match self.is_primary {
                true => ("SIMPLE".into(), Value::Logical(conforms)),
                false => ("XTENSION".into(), Value::Text("IMAGE".into())),
            },
            integer("BITPIX", bitpix),
            integer("NAXIS", self.shape.len() as i128),
        ];
        let axes = self.shape.iter().rev().zip(1..);
        wanted.extend(axes.map(|(&length, axis)| integer(&format!("NAXIS{axis}"), length.into())));
        if !self.is_primary {
            wanted.extend([integer("PCOUNT", 0), integer("GCOUNT", 1)]);
            header.remove("EXTEND");
        }
        let index = header.index();
        let card = |(keyword, value): &(String, Value)| match index.get(keyword.as_str()) {
            Some(&card) if card.value == *value => Ok(card.clone()),
            old => Card::new(keyword, value, old.map_or("", |card| &card.comment)),
        };
        let cards = wanted.iter().map(card).collect::<Result<Vec<_>>>()?;
        header.cards.retain(|card| !is_structural(&card.keyword));
        header.cards.splice(..0, cards);
        Ok(())
    }
}

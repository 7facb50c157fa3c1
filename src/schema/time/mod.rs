//! `time/time`: one instant, in any of astropy's formats and scales.

mod calendar;
mod location;
mod scale;

use std::ffi::CStr;

use chrono::NaiveDateTime;
pub use location::Location;
pub(crate) use location::suit_location;
pub use scale::Scale;
use strum::VariantArray;

use super::{Standard, Warnings, insert_scalar, invalid, required, text};
use crate::Result;
use crate::tree::{Kind, NodeId, Scalar, Tree, iso_timestamp};

const ISO_LAYOUT: &str = "%Y-%m-%dT%H:%M:%S%.f";

/// How the text of a time is to be read. C numbers the formats as they are numbered here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
#[allow(missing_docs)]
pub enum Format {
    Iso,
    Yday,
    Byear,
    Jyear,
    DecimalYear,
    Jd,
    Mjd,
    Gps,
    Unix,
    Utime,
    TaiSeconds,
    CxcSec,
    GalexSec,
    UnixTai,
    /// This and the following may stand only in `base_format`.
    ByearStr = 15,
    Datetime,
    Fits,
    Isot,
    JyearStr,
    PlotDate,
    Ymdhms,
    Datetime64,
}

impl Format {
    /// The name that files use.
    pub fn c_name(self) -> &'static CStr {
        match self {
            Self::Iso => c"iso",
            Self::Yday => c"yday",
            Self::Byear => c"byear",
            Self::Jyear => c"jyear",
            Self::DecimalYear => c"decimalyear",
            Self::Jd => c"jd",
            Self::Mjd => c"mjd",
            Self::Gps => c"gps",
            Self::Unix => c"unix",
            Self::Utime => c"utime",
            Self::TaiSeconds => c"tai_seconds",
            Self::CxcSec => c"cxcsec",
            Self::GalexSec => c"galexsec",
            Self::UnixTai => c"unix_tai",
            Self::ByearStr => c"byear_str",
            Self::Datetime => c"datetime",
            Self::Fits => c"fits",
            Self::Isot => c"isot",
            Self::JyearStr => c"jyear_str",
            Self::PlotDate => c"plot_date",
            Self::Ymdhms => c"ymdhms",
            Self::Datetime64 => c"datetime64",
        }
    }

    /// The same name.
    pub fn name(self) -> &'static str {
        self.c_name().to_str().unwrap_or_default()
    }

    fn named(name: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|format| format.name() == name)
    }

    /// Whether a number in this format may be written under `standard`.
    fn is_in(self, standard: Standard) -> bool {
        let is_new =
            matches!(self, Self::Utime | Self::TaiSeconds | Self::GalexSec | Self::UnixTai);
        !is_new || standard == Standard::LATEST
    }

    /// The format that the start of `text` gives away. That of a number never does.
    pub fn guess(text: &str) -> Option<Self> {
        const STARTS: [(&str, Format); 6] = [
            ("0000-00-00", Format::Iso),
            ("B0", Format::Byear),
            ("J0", Format::Jyear),
            ("0000:000", Format::Yday),
            ("+00000-00-00", Format::Fits),
            ("-00000-00-00", Format::Fits),
        ];
        let shape = || text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
        let found = STARTS.iter().find(|(start, _)| shape().take(start.len()).eq(start.bytes()));
        found.map(|&(_, format)| format).or_else(|| iso_timestamp(text).map(|_| Format::Iso))
    }

    /// For a Besselian or Julian year whose text has its letter, the format that requires it.
    fn lettered(self, text: &str) -> Option<Self> {
        match self {
            Self::Byear | Self::ByearStr if text.starts_with(['B', 'b']) => Some(Self::ByearStr),
            Self::Jyear | Self::JyearStr if text.starts_with(['J', 'j']) => Some(Self::JyearStr),
            _ => None,
        }
    }
}

/// An instant, as a file states it.
#[derive(Clone, Debug, PartialEq)]
pub struct Time {
    /// The text, also of a number.
    pub value: String,
    /// How to read `value`, unless its spelling shows that it is a date.
    pub format: Format,
    /// The format that the time had before it was written.
    pub base_format: Option<Format>,
    /// `None` stands for the format's own scale.
    pub scale: Option<Scale>,
    /// Where it was measured.
    pub location: Option<Location>,
}

impl Time {
    /// A time in its format's own scale.
    pub fn new(value: impl Into<String>, format: Format) -> Self {
        Self { value: value.into(), format, base_format: None, scale: None, location: None }
    }

    /// The date and time of day on a clock that keeps the time's scale, in the Gregorian calendar.
    /// A leap second reads as the second after it.
    pub fn calendar(&self) -> Result<NaiveDateTime> {
        self.calendar_in(self.scale.unwrap_or(calendar::own_scale(self.format)))
    }

    /// As [`Time::calendar`], on a clock that keeps another scale.
    pub fn calendar_in(&self, scale: Scale) -> Result<NaiveDateTime> {
        calendar::reading(self, scale).ok_or_else(|| {
            let (value, format) = (&self.value, self.format.name());
            crate::ErrorKind::Schema.because(format_args!("{value:?} is not a time in {format}"))
        })
    }

    /// Reads a node, whatever its tag.
    pub fn read(tree: &Tree, node: NodeId, warnings: &mut Warnings) -> Result<Self> {
        let is_mapping = tree.kind(node) == Kind::Mapping;
        let value = text(tree, if is_mapping { required(tree, node, "value")? } else { node })?;
        let name = |key| {
            let name = |at| tree.as_str(at).ok_or_else(|| invalid(tree, at, "expected a name"));
            tree.get(node, key).map(name).transpose()
        };
        let unknown = |key, name| invalid(tree, node, format_args!("unknown {key} {name:?}"));
        let format = match name("format")? {
            Some(name) => Format::named(name).ok_or_else(|| unknown("format", name))?,
            None => Format::guess(value)
                .ok_or_else(|| invalid(tree, node, format_args!("{value:?} needs a `format`")))?,
        };
        if matches!(format, Format::ByearStr | Format::JyearStr) && format.lettered(value).is_none()
        {
            return Err(invalid(tree, node, format_args!("{value:?} lacks its B or J")));
        }
        let base_format = name("base_format")?.and_then(|name| {
            warnings.skip(Format::named(name).ok_or_else(|| unknown("base_format", name)))
        });
        let scale = name("scale")?
            .and_then(|name| warnings.skip(name.parse().map_err(|_| unknown("scale", name))));
        let location =
            tree.get(node, "location").and_then(|at| warnings.skip(Location::read(tree, at)));
        let time = Self { value: value.into(), format, base_format, scale, location };
        warnings.skip(time.calendar().map_err(|error| invalid(tree, node, error)));
        Ok(time)
    }

    /// Makes a tagged node for a file that follows `standard`.
    pub fn write(&self, tree: &mut Tree, standard: Standard) -> Result<NodeId> {
        if !self.format.is_in(standard) && Format::guess(&self.value).is_none() {
            // The date says the same, and `base_format` leads a reader back to the number.
            let scale = self.scale.unwrap_or(calendar::own_scale(self.format));
            let value = self.calendar()?.format(ISO_LAYOUT).to_string();
            return Self { value, scale: Some(scale), ..*self }.write(tree, standard);
        }
        let is_plot_number =
            self.format == Format::PlotDate && Format::guess(&self.value).is_none();
        let value = match is_plot_number {
            true => &self.calendar()?.format(ISO_LAYOUT).to_string(),
            false => &self.value,
        };
        let stated = self.format.lettered(value).unwrap_or(self.format);
        let format = match Format::guess(value) {
            // Astropy takes a `T` only if it is left to guess.
            Some(guess) => Some(stated).filter(|&stated| stated == guess && !value.contains('T')),
            None if stated == Format::ByearStr => Some(Format::Byear),
            None if stated == Format::JyearStr => Some(Format::Jyear),
            None => Some(if stated < Format::ByearStr { stated } else { Format::Iso }),
        }
        .filter(|&format| format < Format::ByearStr);
        let base_format = self.base_format.or(Some(stated)).filter(|&base| Some(base) != format);

        let node = tree.add_mapping();
        tree.set_tag(node, standard.tag("time").as_deref());
        let value = add_value(tree, value);
        tree.insert(node, "value", value);
        let names = [
            ("format", format.map(Format::name)),
            ("base_format", base_format.map(Format::name)),
            ("scale", self.scale.map(Into::into)),
        ];
        for (key, name) in names.into_iter().filter_map(|(key, name)| Some((key, name?))) {
            insert_scalar(tree, node, key, Scalar::Str(name));
        }
        if let Some(location) = self.location {
            let location = location.write(tree, standard);
            tree.insert(node, "location", location);
        }
        Ok(node)
    }

    /// Makes a YAML timestamp in UTC, as a history entry holds.
    pub(super) fn write_timestamp(&self, tree: &mut Tree) -> Result<NodeId> {
        let utc = self.calendar_in(Scale::Utc)?;
        let is_timestamp = self.scale.is_none_or(|scale| scale == Scale::Utc)
            && Format::guess(&self.value) == Some(Format::Iso)
            && self.value.get(17..19).is_some_and(|second| second < "60")
            && self.value.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ');
        Ok(match is_timestamp {
            true => tree.add_plain(self.value.trim_end()),
            false => tree.add_plain(&utc.format("%Y-%m-%d %H:%M:%S%.f+00:00").to_string()),
        })
    }
}

/// Whether the time at `node` needs nothing that the tag of `standard` lacks.
pub(crate) fn can_retag(tree: &Tree, node: NodeId, standard: Standard) -> bool {
    let format = tree.get(node, "format").and_then(|name| Format::named(tree.text(name)?));
    format.is_none_or(|format| format.is_in(standard))
        && (tree.get(node, "location").is_none() || standard.tag("quantity").is_some())
}

/// The schema wants numbers unquoted. One keeps its digits if all readers agree on their meaning.
fn add_value(tree: &mut Tree, text: &str) -> NodeId {
    let Some(number) = calendar::number(text) else { return tree.add_scalar(Scalar::Str(text)) };
    let plain = tree.add_plain(text);
    let is_clear = tree.as_str(plain).is_none() && super::real(tree, plain) == Ok(number);
    if is_clear { plain } else { tree.add_scalar(Scalar::Float(number)) }
}

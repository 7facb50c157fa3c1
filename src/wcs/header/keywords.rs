//! The keywords of a header's primary coordinate description, by axis number.

use std::collections::BTreeMap;

use crate::schema::{invalid, real};
use crate::tree::{NodeId, Scalar, Tree};
use crate::{Error, Result};

/// The most axes that the keywords can number.
const MOST_AXES: usize = 99;

/// A header. Axes count from 0 here, and from 1 in its keywords.
pub(super) struct Keywords<'a> {
    tree: &'a Tree,
    header: NodeId,
    /// Under upper-case names in their standard spelling.
    values: BTreeMap<String, NodeId>,
}

impl<'a> Keywords<'a> {
    pub fn of(tree: &'a Tree, header: NodeId) -> Self {
        let entry = |&(key, value): &(NodeId, NodeId)| {
            let name = standard(&tree.text(key)?.to_ascii_uppercase());
            (tree.scalar(value) != Some(Scalar::Null)).then_some((name, value))
        };
        let mut values: BTreeMap<_, _> = tree.entries(header).iter().filter_map(entry).collect();
        // The `NAXISn` of a compressed image are those of its table of tiles.
        let unpacked = values.iter().filter(|(name, _)| name.starts_with("ZNAXIS"));
        let unpacked: Vec<_> = unpacked.map(|(name, &node)| (name[1..].to_owned(), node)).collect();
        values.extend(unpacked);
        Self { tree, header, values }
    }

    pub fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        invalid(self.tree, self.header, cause)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    /// A value as text, or the empty text.
    pub fn text(&self, name: &str) -> &'a str {
        self.values.get(name).and_then(|&node| self.tree.text(node)).unwrap_or_default().trim()
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>> {
        let read = |&node: &NodeId| {
            let value = real(self.tree, node).ok().or_else(|| self.text(name).parse().ok());
            (value.filter(|value| value.is_finite()))
                .ok_or_else(|| invalid(self.tree, node, "expected a finite number"))
        };
        self.values.get(name).map(read).transpose()
    }

    /// The number of a keyword such as `CRPIXn`.
    pub fn of_axis(&self, stem: &str, axis: usize) -> Result<Option<f64>> {
        self.number(&format!("{stem}{}", axis + 1))
    }

    /// The keywords that are `stem`, a number, `_` and a number, with those numbers as written.
    pub fn pairs(&self, stem: &str) -> Result<Vec<(usize, usize, f64)>> {
        let entry = |name| {
            let (first, second) = pair(name, stem)?;
            Some(self.number(name).map(|value| (first, second, value.unwrap_or_default())))
        };
        self.names().filter_map(entry).collect()
    }

    /// The values of `PVi_m` for an axis, by `m`.
    pub fn parameters(&self, axis: usize) -> Result<Vec<Option<f64>>> {
        let mut values = Vec::new();
        for (_, m, value) in self.pairs("PV")?.into_iter().filter(|entry| entry.0 == axis + 1) {
            values.resize(values.len().max(m + 1), None);
            values[m] = Some(value);
        }
        Ok(values)
    }

    /// The number of axes: the highest that any keyword speaks of.
    pub fn axes(&self) -> Result<usize> {
        let stated = [self.number("NAXIS")?, self.number("WCSAXES")?];
        let stems = ["CTYPE", "CRPIX", "CRVAL", "CDELT", "CUNIT"];
        let highest = |name: &str| {
            let single = stems.iter().find_map(|stem| index(name.strip_prefix(stem)?));
            single.or_else(|| pair(name, "PC").or(pair(name, "CD")).map(|(i, j)| i.max(j)))
        };
        let stated = stated.into_iter().flatten().map(|count| count as usize);
        (stated.chain(self.names().filter_map(highest)).max())
            .filter(|count| (1..=MOST_AXES).contains(count))
            .ok_or_else(|| self.refusal(format_args!("a WCS has from 1 to {MOST_AXES} axes")))
    }
}

fn index(digits: &str) -> Option<usize> {
    digits.parse().ok().filter(|_| digits.len() <= 2 && !digits.starts_with('+'))
}

fn pair(name: &str, stem: &str) -> Option<(usize, usize)> {
    let (first, second) = name.strip_prefix(stem)?.split_once('_')?;
    index(first).zip(index(second))
}

/// Today's name of a keyword from the drafts of the standard, such as `PC001002` or `PC01_02`.
fn standard(name: &str) -> String {
    for stem in ["PC", "CD", "PV"] {
        let digits = name.strip_prefix(stem).filter(|rest| rest.len() == 6 && stem != "PV");
        let unparted = || {
            let (first, second) = digits?.split_at_checked(3)?;
            index(first.strip_prefix('0')?).zip(index(second.strip_prefix('0')?))
        };
        if let Some((first, second)) = pair(name, stem).or_else(unparted) {
            return format!("{stem}{first}_{second}");
        }
    }
    name.into()
}

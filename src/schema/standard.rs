//! The versions of the standard, and the tags that each lists. Python asdf knows a tag only under
//! the versions that list it.

use std::ops::RangeInclusive;

use super::TAG_PREFIX;
use crate::version::{self, Version};

/// A version 1.x of the standard.
///
/// ```
/// use asdf::schema::Standard;
///
/// let tag = Standard::of("1.5.0").tag("table");
/// assert_eq!(tag.as_deref(), Some("tag:stsci.edu:asdf/core/table-1.0.0"));
/// assert_eq!(Standard::of("1.0.0").tag("quantity"), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standard(u32);

/// Each tag, and the minor versions that list it. New values get the first that suits.
const TAGS: &[(&str, RangeInclusive<u32>)] = &[
    ("core/ndarray-1.1.0", 6..=6),
    ("core/ndarray-1.0.0", 0..=5),
    ("core/asdf-1.1.0", 2..=6),
    ("core/asdf-1.0.0", 0..=1),
    ("core/complex-1.0.0", 0..=6),
    ("core/constant-1.0.0", 0..=6),
    ("core/extension_metadata-1.0.0", 2..=6),
    ("core/externalarray-1.0.0", 3..=6),
    ("core/history_entry-1.0.0", 0..=6),
    ("core/integer-1.1.0", 6..=6),
    ("core/integer-1.0.0", 3..=5),
    ("core/software-1.0.0", 0..=6),
    ("core/subclass_metadata-1.0.0", 4..=5),
    ("table/column-1.2.0", 6..=6),
    ("table/column-1.1.0", 6..=6),
    ("core/column-1.0.0", 0..=5),
    ("table/table-1.2.0", 6..=6),
    ("table/table-1.1.0", 6..=6),
    ("core/table-1.0.0", 0..=5),
    ("fits/fits-1.2.0", 6..=6),
    ("fits/fits-1.1.0", 6..=6),
    ("fits/fits-1.0.0", 0..=5),
    ("time/time-1.4.0", 6..=6),
    ("time/time-1.3.0", 6..=6),
    ("time/time-1.2.0", 6..=6),
    ("time/time-1.1.0", 1..=5),
    ("time/time-1.0.0", 0..=0),
    ("unit/defunit-1.0.0", 0..=6),
    ("unit/quantity-1.3.0", 6..=6),
    ("unit/quantity-1.2.0", 6..=6),
    ("unit/quantity-1.1.0", 1..=5),
    ("unit/unit-1.0.0", 0..=6),
];

/// The folder, the type's name and the version in `core/ndarray-1.1.0`.
fn parts(tag: &str) -> Option<(&str, &str, &str)> {
    let (folder, rest) = tag.split_once('/')?;
    let (name, version) = rest.rsplit_once('-')?;
    Some((folder, name, version))
}

fn is_named(listed: &str, name: &str) -> bool {
    parts(listed).is_some_and(|parts| parts.1 == name)
}

impl Standard {
    /// The version that new files declare.
    pub const LATEST: Self = Self(6);

    /// The version that `text`, such as `1.5.0`, names. One that is newer than the latest is taken
    /// to have the latest's tags.
    pub fn of(text: &str) -> Self {
        Self(Version::parse(text.as_bytes()).numbers[1]).min(Self::LATEST)
    }

    /// The version as a file declares it.
    pub fn text(self) -> &'static str {
        ["1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0", "1.5.0", version::STANDARD][self.0 as usize]
    }

    fn tags(self) -> impl Iterator<Item = &'static str> {
        TAGS.iter().filter(move |listed| listed.1.contains(&self.0)).map(|listed| listed.0)
    }

    /// The tag, in full, for a new value of the type `name`, such as `quantity` or `table`.
    pub fn tag(self, name: &str) -> Option<String> {
        Some([TAG_PREFIX, self.tags().find(|listed| is_named(listed, name))?].concat())
    }

    /// Whether this version lists `tag`.
    pub(crate) fn has(self, tag: &str) -> bool {
        tag.strip_prefix(TAG_PREFIX).is_some_and(|tag| self.tags().any(|listed| listed == tag))
    }

    /// The name of the type, if any version lists `tag`.
    pub(crate) fn type_of(tag: &str) -> Option<&'static str> {
        let tag = tag.strip_prefix(TAG_PREFIX)?;
        Some(parts(TAGS.iter().find(|listed| listed.0 == tag)?.0)?.1)
    }

    /// The version in `tag` and the newest that is known, if it names one of the core types
    /// in a version that no standard lists.
    pub(crate) fn core_versions(tag: &str) -> Option<(&str, &'static str)> {
        let is_unlisted =
            |tag: &&str| tag.starts_with("core/") && TAGS.iter().all(|it| it.0 != *tag);
        let (_, name, version) = parts(tag.strip_prefix(TAG_PREFIX).filter(is_unlisted)?)?;
        let mut listed = TAGS.iter().filter_map(|listed| parts(listed.0));
        Some((version, listed.find(|listed| (listed.0, listed.1) == ("core", name))?.2))
    }
}

//! `core/integer`: an integer of any size, as a sign and 32-bit words, the lowest first.

/// The tag of standard 1.6.0 and later.
pub const TAG: &str = "tag:stsci.edu:asdf/core/integer-1.1.0";
/// The tag of earlier standards.
pub const OLD_TAG: &str = "tag:stsci.edu:asdf/core/integer-1.0.0";

/// The integers that the standard lets a tree spell out.
pub const LITERALS: std::ops::RangeInclusive<i64> = i64::MIN + 2..=i64::MAX;

//! `core/integer`: an integer of any size, as a sign and 32-bit words, the lowest first.

/// The integers that the standard lets a tree spell out.
pub const LITERALS: std::ops::RangeInclusive<i64> = i64::MIN + 2..=i64::MAX;

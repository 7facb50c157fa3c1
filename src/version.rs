//! Version texts, and the versions in tags.

use std::fmt::Display;

use crate::{ErrorKind, Result};

/// The parts of a version such as `1.2.3rc1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version<'a> {
    /// Major, minor and patch; 0 for those that the text lacks.
    pub numbers: [u32; 3],
    /// What follows them, if there is a number and anything follows.
    pub extra: Option<&'a [u8]>,
}

impl<'a> Version<'a> {
    /// Reads up to three numbers. Any text is a version.
    pub fn parse(text: &'a [u8]) -> Self {
        let (mut version, mut rest) = (Self::default(), text);
        for (index, number) in version.numbers.iter_mut().enumerate() {
            let (digits, after) =
                rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
            if digits.is_empty() {
                break;
            }
            *number = digits.iter().fold(0u32, |sum, digit| {
                sum.saturating_mul(10).saturating_add((digit - b'0').into())
            });
            rest = match after {
                [b'.', rest @ ..] => rest,
                [b'-', rest @ ..] if index == 2 => rest,
                _ => after,
            };
        }
        version.extra = Some(rest).filter(|rest| !rest.is_empty() && rest.len() < text.len());
        version
    }
}

/// A tag's name, and the version after its first `-`.
pub fn split_tag(tag: &[u8]) -> (&[u8], Option<&[u8]>) {
    memchr::memchr(b'-', tag).map_or((tag, None), |dash| (&tag[..dash], Some(&tag[dash + 1..])))
}

/// The version of the file format that new files declare.
pub(crate) const FORMAT: &str = "1.0.0";
/// The version of the standard that new files declare.
pub(crate) const STANDARD: &str = "1.6.0";

/// Refuses the version `text` of `what` unless its major number is that of `known`. A later minor
/// number gives a warning.
pub(crate) fn check(what: impl Display, text: &str, known: &str) -> Result<Option<String>> {
    let [own, newest] = [text, known].map(|text| Version::parse(text.as_bytes()).numbers);
    if own[0] != newest[0] {
        return Err(ErrorKind::UnknownVersion.because(format_args!(
            "version {text} of {what} cannot be read; the newest known is {known}"
        )));
    }
    Ok((own[1] > newest[1]).then(|| {
        format!("version {text} of {what} is newer than {known}; what it adds is kept, but not understood")
    }))
}

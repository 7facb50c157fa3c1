//! Version texts, and the versions in tags.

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

/// Whether the version `text` is older than `numbers`.
pub fn is_before(text: &str, numbers: [u32; 3]) -> bool {
    Version::parse(text.as_bytes()).numbers < numbers
}

//! Log levels, the threshold, and the form of a log line.

use std::borrow::Cow;
use std::env;

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Level {
    /// Each step taken.
    Trace = 1,
    /// Help in finding a fault.
    Debug,
    /// Normal progress.
    Info,
    /// Something is odd, but the call goes on.
    Warn,
    /// A call failed.
    Error,
    /// The library cannot do its work.
    Fatal,
}

impl Level {
    /// The ANSI code of the level's colour.
    fn colour(self) -> u8 {
        match self {
            Self::Trace => 94,
            Self::Debug => 36,
            Self::Info => 32,
            Self::Warn => 33,
            Self::Error => 31,
            Self::Fatal => 35,
        }
    }
}

/// The least level that is shown, or `None` to show nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threshold(pub Option<Level>);

impl Threshold {
    /// What `ASDF_LOG_LEVEL` names, or else [`Level::Warn`].
    pub fn from_env() -> Self {
        Self::named(&env::var("ASDF_LOG_LEVEL").unwrap_or_default())
    }

    fn named(name: &str) -> Self {
        Self((!name.eq_ignore_ascii_case("none")).then(|| name.parse().unwrap_or(Level::Warn)))
    }

    /// Whether a message at `level` is shown.
    pub fn admits(self, level: Level) -> bool {
        self.0.is_some_and(|least| level >= least)
    }
}

/// Whether to use colour: as `ASDF_LOG_COLOR` says with `1` or `0`, or else on a terminal.
pub fn wants_colour(is_terminal: bool) -> bool {
    match env::var("ASDF_LOG_COLOR").as_deref() {
        Ok("1") => true,
        Ok("0") => false,
        _ => is_terminal,
    }
}

/// `text` with its control characters, other than those in `keep`, spelt as escapes, so that a
/// file cannot drive the terminal that shows it.
pub fn printable<'a>(text: &'a str, keep: &[char]) -> Cow<'a, str> {
    // A control character is ASCII, or else its UTF-8 starts with C2.
    if !text.bytes().fold(false, |found, byte| found | byte.is_ascii_control() | (byte == 0xc2)) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !keep.contains(&character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// The parts of the line `[WARN ] (libasdf)file.c:12: text`. Any may be left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line<'a> {
    /// The level of the message.
    pub level: Option<Level>,
    /// The package that logged it.
    pub package: Option<&'a str>,
    /// The source file that logged it.
    pub file: Option<&'a str>,
    /// The line in that file.
    pub number: Option<i32>,
    /// The message.
    pub text: Option<&'a str>,
}

impl Line<'_> {
    /// The line, with its newline.
    pub fn render(&self, colour: bool) -> String {
        const GREY: u8 = 90;
        let paint = |code: u8, text: String| {
            if colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text }
        };
        let place = [
            self.package.map(|package| format!("({package})")),
            self.file.map(|file| format!("{file}:")),
            self.number.map(|number| format!("{number}:")),
        ];
        let parts = [
            self.level.map(|level| format!("[{}]", paint(level.colour(), format!("{level:5}")))),
            place.into_iter().flatten().reduce(|a, b| a + &b).map(|place| paint(GREY, place)),
            self.text.map(|text| printable(text, &['\n', '\t']).into()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ") + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threshold_names_ignore_case_and_default_to_warn() {
        assert_eq!(Threshold::named("tRaCe"), Threshold(Some(Level::Trace)));
        assert_eq!(Threshold::named("loud"), Threshold(Some(Level::Warn)));
        assert!(!Threshold::named("None").admits(Level::Fatal));
        assert!(Threshold::named("").admits(Level::Warn));
        assert!(!Threshold::named("").admits(Level::Info));
    }

    #[test]
    fn parts_are_joined_by_one_space() {
        let short = Line { level: Some(Level::Warn), text: Some("text"), ..Line::default() };
        let full = Line { package: Some("libasdf"), file: Some("f.c"), number: Some(12), ..short };
        assert_eq!(short.render(false), "[WARN ] text\n");
        assert_eq!(full.render(false), "[WARN ] (libasdf)f.c:12: text\n");
        assert_eq!(short.render(true), "[\x1b[33mWARN \x1b[0m] text\n");
    }

    #[test]
    fn control_characters_become_escapes() {
        assert_eq!(printable("é\x1b[2J\0\n\u{9b}", &[]), r"é\u{1b}[2J\u{0}\n\u{9b}");
    }
}

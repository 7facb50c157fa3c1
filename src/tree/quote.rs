//! Writing a scalar so that every reader gets its text and type back.

use super::number::{is_digit_or_gap, split_sign};
use super::{Form, Scalar};

/// Ends a plain scalar in a flow container.
const FLOW: u8 = 1;
/// `:` and `#`, which matter beside a space.
const PUNCTUATION: u8 = 2;
/// May be part of a character that needs an escape.
const RARE: u8 = 4;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b',' | b'[' | b']' | b'{' | b'}' | b'?' => FLOW,
            b':' | b'#' => PUNCTUATION,
            b' '..=b'~' => 0,
            _ => RARE,
        };
        byte += 1;
    }
    classes
};

/// Whether the character is a line break to some reader, or unprintable.
#[inline]
pub(super) fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether a reader of YAML 1.1 or 1.2 might take the unquoted text for something else than a string.
#[inline]
pub(super) fn might_be_retyped(text: &str) -> bool {
    if !matches!(Scalar::resolve(text), Scalar::Str(_)) {
        return true;
    }
    let (_, body) = split_sign(text);
    match body.as_bytes() {
        [b'y' | b'Y' | b'n' | b'N' | b'='] | b"<<" => true,
        [b'0', b'o' | b'x' | b'b' | b'X', ..] | [b'.', b'_', ..] => true,
        [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'-', b'0'..=b'9', ..] => true,
        [b'0'..=b'9', ..] => body.bytes().all(is_digit_or_gap),
        [b'i' | b'I' | b'n' | b'N', ..] => body.parse::<f64>().is_ok(),
        _ => false,
    }
}

/// Whether the syntax lets a printable text stand without quotes.
#[inline]
fn fits_plain(text: &str, classes: u8, in_flow: bool) -> bool {
    let starts_well = match text.as_bytes() {
        [] | [b'-' | b'?' | b':'] | [b'-' | b'?' | b':', b' ', ..] => false,
        [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => false,
        [b':', ..] => !in_flow,
        [b' ' | b'!' | b'"' | b'#' | b'%' | b'&' | b'\'' | b'*' | b',' | b'>' | b'@', ..] => false,
        [b'[' | b']' | b'`' | b'{' | b'|' | b'}', ..] => false,
        _ => true,
    };
    starts_well
        && !text.ends_with(' ')
        && !(in_flow && classes & FLOW != 0)
        && !(classes & PUNCTUATION != 0
            && (text.ends_with(':') || text.contains(": ") || text.contains(" #")))
}

/// The most that [`write`] makes of a text, but for its quotes. An escape has up to six bytes.
#[inline]
pub(super) fn most_bytes(text: &str) -> usize {
    if text.len() < 1024 {
        return 6 * text.len();
    }
    let may_grow = |&byte: &u8| CLASSES[usize::from(byte)] == RARE || b"'\"\\".contains(&byte);
    text.len() + 5 * text.bytes().filter(may_grow).count()
}

/// Writes a scalar on one line, as near to its `form` as its place allows.
#[inline]
pub(super) fn write(out: &mut Vec<u8>, text: &str, form: Form, in_flow: bool) {
    let classes = text.bytes().fold(0, |all, byte| all | CLASSES[usize::from(byte)]);
    if form == Form::DoubleQuoted || classes & RARE != 0 && text.contains(needs_escape) {
        return write_double_quoted(out, text);
    }
    let may_be_plain = match form {
        Form::Plain | Form::Float32 => true,
        // Older readers refuse any `:` in a plain scalar of a flow container.
        Form::String => !(might_be_retyped(text) || in_flow && classes & PUNCTUATION != 0),
        _ => false,
    };
    if may_be_plain && fits_plain(text, classes, in_flow) {
        return out.extend_from_slice(text.as_bytes());
    }
    out.push(b'\'');
    for piece in text.split_inclusive('\'') {
        out.extend_from_slice(piece.as_bytes());
        out.extend(piece.ends_with('\'').then_some(b'\''));
    }
    out.push(b'\'');
}

fn write_double_quoted(out: &mut Vec<u8>, text: &str) {
    out.push(b'"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend([b'\\', character as u8]),
            '\n' => out.extend(b"\\n"),
            '\r' => out.extend(b"\\r"),
            '\t' => out.extend(b"\\t"),
            _ if needs_escape(character) => {
                out.extend(format!("\\u{:04X}", u32::from(character)).bytes())
            }
            _ => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    out.push(b'"');
}

/// Whether a `|` or `|-` block gives the text back with no indentation indicator.
pub(super) fn fits_literal(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_whitespace())
        && !text.ends_with("\n\n")
        && !text.contains(|character| character != '\n' && needs_escape(character))
}

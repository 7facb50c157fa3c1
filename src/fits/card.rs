//! A header card with its `CONTINUE` cards: its bytes as they were, and what they mean.

use super::value::{Value, parse_string, printable};
use super::{CARD, to_latin1, trimmed};
use crate::{ErrorKind, Result};

/// The keywords that hold a line of text and may repeat.
pub(super) const COMMENTARY: [&str; 2] = ["COMMENT", "HISTORY"];

const KEYWORD: usize = 8;
const CONTINUE: &str = "CONTINUE  ";

#[derive(Clone, Debug)]
pub(super) struct Card {
    /// One or more card images.
    pub bytes: Vec<u8>,
    /// In upper case and without `HIERARCH`. Empty if the card says nothing that has a name.
    pub keyword: String,
    /// For commentary, its text.
    pub value: Value,
    pub comment: String,
}

/// Whether the card that starts so ends a header.
pub(super) fn is_end(image: &[u8]) -> bool {
    image.starts_with(b"END") && !image.get(3).copied().is_some_and(is_keyword_byte)
}

/// Whether `byte` may stand in a keyword of up to eight characters.
fn is_keyword_byte(byte: u8) -> bool {
    byte.is_ascii_uppercase() || byte.is_ascii_digit() || b"-_".contains(&byte)
}

fn can_have_value(keyword: &str) -> bool {
    !matches!(keyword, "" | "END" | "CONTINUE" | "HIERARCH") && !COMMENTARY.contains(&keyword)
}

impl Card {
    /// Reads the card at the start of `images`, a whole number of card images.
    pub fn parse(images: &[u8]) -> Self {
        let image = &images[..CARD];
        let name = |bytes: &[u8]| to_latin1(bytes.trim_ascii()).to_ascii_uppercase();
        let mut card = Self {
            bytes: image.into(),
            keyword: name(&image[..KEYWORD]),
            value: Value::Undefined,
            comment: String::new(),
        };
        if COMMENTARY.contains(&card.keyword.as_str()) {
            card.value = Value::Text(trimmed(&image[KEYWORD..]));
            return card;
        }
        let start = if card.keyword == "HIERARCH" && image[KEYWORD] == b' ' { KEYWORD } else { 0 };
        let equals = memchr::memchr(b'=', image).filter(|&at| start > 0 || at <= KEYWORD);
        let named = equals.map(|at| (name(&image[start..at]), to_latin1(&image[at + 1..])));
        let Some((keyword, field)) = named.filter(|(keyword, _)| can_have_value(keyword)) else {
            return Self { keyword: String::new(), ..card };
        };
        let (value, comment) = Value::parse(&field);
        card = Self { keyword, value, comment: comment.into(), ..card };
        card.take_continuations(&images[CARD..]);
        card
    }

    fn take_continuations(&mut self, images: &[u8]) {
        let Value::Text(text) = &mut self.value else { return };
        let mut goes_on = text.ends_with('&');
        for image in images.chunks_exact(CARD) {
            let field = image.strip_prefix(b"CONTINUE").filter(|_| goes_on).map(to_latin1);
            let Some((more, comment)) = field.as_deref().and_then(parse_string) else { break };
            text.pop();
            text.push_str(&more);
            goes_on = more.ends_with('&');
            if !self.comment.is_empty() && !comment.is_empty() {
                self.comment.push(' ');
            }
            self.comment.push_str(comment);
            self.bytes.extend_from_slice(image);
        }
        text.truncate(text.trim_end_matches(' ').len());
    }

    /// A card for a keyword in upper case. A comment is cut short if that keeps the value on one card.
    pub fn new(keyword: &str, value: &Value, comment: &str) -> Result<Self> {
        let refuse = |cause: &str| Err(ErrorKind::InvalidArgument.because(cause));
        if !can_have_value(keyword) || keyword.contains('=') || keyword.trim() != keyword {
            return refuse("this cannot be a FITS keyword");
        } else if printable(keyword) != keyword {
            return refuse("a FITS keyword must be printable ASCII");
        }
        let is_short = keyword.len() <= KEYWORD && keyword.bytes().all(is_keyword_byte);
        let lead =
            if is_short { format!("{keyword:8}= ") } else { format!("HIERARCH {keyword} = ") };
        let comment = printable(comment);
        let (value, width) = match value {
            Value::Text(text) => (&Value::Text(printable(text.trim_end_matches(' '))), 0),
            Value::Real(real) if !real.is_finite() => return refuse(NOT_FINITE),
            Value::Complex(parts) if !parts.iter().all(|part| part.is_finite()) => {
                return refuse(NOT_FINITE);
            }
            other => (other, if is_short { 20 } else { 0 }),
        };
        let mut line = format!("{lead}{value:>width$}");
        let lines = match value {
            Value::Text(text) if line.len() > CARD || text.ends_with('&') => {
                continued(lead, text, &comment)
            }
            _ if line.len() > CARD => None,
            _ => {
                if let Value::Text(text) = value
                    && is_short
                    && !text.is_empty()
                {
                    // Old readers want eight characters between the quotes.
                    line.pop();
                    line = format!("{:30}", format!("{line:19}'"));
                }
                if !comment.is_empty() && line.len() + " / ".len() < CARD {
                    line = format!("{line} / {comment}");
                }
                Some(vec![line])
            }
        };
        match lines {
            Some(lines) => Ok(Self::from_lines(&lines)),
            None => refuse("the keyword is too long to share a card with its value"),
        }
    }

    /// The commentary cards that hold `text`: one for each of its lines, or more if that is long.
    pub fn commentary(keyword: &str, text: &str) -> Vec<Self> {
        let mut cards = Vec::new();
        for line in text.lines().chain(text.is_empty().then_some("")).map(printable) {
            let card = |part| Self::from_lines(&[format!("{keyword:8}{part}")]);
            cards.extend(wrap(&line, CARD - KEYWORD).map(card));
        }
        cards
    }

    fn from_lines(lines: &[String]) -> Self {
        let images: String = lines.iter().map(|line| format!("{line:CARD$.CARD$}")).collect();
        Self::parse(images.as_bytes())
    }
}

const NOT_FINITE: &str = "a FITS header has no infinity or NaN; use null or text";

/// The lines of a long string, or `None` if `lead` leaves no room for it to start.
fn continued(lead: String, text: &str, comment: &str) -> Option<Vec<String>> {
    const END: &str = "&'";
    if lead.len() + 1 + END.len() > CARD {
        return None;
    }
    let mut lines = Vec::new();
    let mut line = lead + "'";
    for character in text.chars() {
        let count = if character == '\'' { 2 } else { 1 };
        if line.len() + count + END.len() > CARD {
            lines.push(line + END);
            line = format!("{CONTINUE}'");
        }
        line.extend(std::iter::repeat_n(character, count));
    }
    // Readers drop an `&` that ends the last part, so an empty part must follow one.
    if comment.is_empty() && !text.ends_with('&') {
        lines.push(line + "'");
        return Some(lines);
    }
    lines.push(line + END);
    let mut parts = wrap(comment, CARD - CONTINUE.len() - "'&' / ".len()).peekable();
    while let Some(part) = parts.next() {
        let string = if parts.peek().is_some() { "'&'" } else { "''" };
        let slash = if part.is_empty() { "" } else { " / " };
        lines.push(format!("{CONTINUE}{string}{slash}{part}"));
    }
    Some(lines)
}

/// Cuts ASCII text into one or more lines, at spaces where it can.
fn wrap(text: &str, width: usize) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        if text.len() <= width {
            return Some(text);
        }
        let space = text[..=width].rfind(' ').filter(|&at| at > 0);
        rest = Some(&text[space.map_or(width, |at| at + 1)..]);
        Some(&text[..space.unwrap_or(width)])
    })
}

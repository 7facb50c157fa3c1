//! The fast parser's scalars: plain, quoted and literal.

use std::iter;

use super::{OUTSIDE, Scanner, is_blank};
use crate::tree::build::Properties;
use crate::tree::{Form, LONGEST_SIMPLE_KEY};

/// An alias, a quoted scalar, or the first line of a plain one.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// `None` for an alias.
    form: Option<Form>,
    /// `None` if the text is in the scanner's scratch.
    text: Option<&'a str>,
}

/// May end a plain scalar anywhere.
const ENDS: u8 = 1;
/// Ends a plain scalar in a flow container.
const ENDS_IN_FLOW: u8 = 2;
/// Starts no plain scalar, or only before certain bytes.
const INDICATOR: u8 = 4;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            0 | b'\n' | b':' | b'#' => ENDS | INDICATOR,
            b',' | b'[' | b']' | b'{' | b'}' => ENDS_IN_FLOW | INDICATOR,
            b' ' | b'!' | b'"' | b'%' | b'&' | b'\'' | b'*' | b'-' | b'>' | b'?' | b'@' | b'`'
            | b'|' => INDICATOR,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

impl<'a> Scanner<'a> {
    /// Reads a token and the spaces after it.
    #[inline(always)]
    pub(super) fn token<const FLOW: bool>(&mut self) -> Option<Token<'a>> {
        let first = self.peek(0);
        let may_start = first == b'-' || !FLOW && matches!(first, b'?' | b':');
        if is(first, INDICATOR) && (!may_start || is_blank(self.peek(1))) {
            return self.marked_token();
        }
        Some(Token { form: Some(Form::Plain), text: Some(self.plain_line::<FLOW>()?) })
    }

    fn marked_token(&mut self) -> Option<Token<'a>> {
        let (form, text) = match self.peek(0) {
            b'\'' => (Some(Form::SingleQuoted), self.quoted(b'\'')?),
            b'"' => (Some(Form::DoubleQuoted), self.quoted(b'"')?),
            b'*' => (None, Some(self.name()?)),
            _ => return None,
        };
        self.skip_spaces();
        Some(Token { form, text })
    }

    /// Reads as much of a plain scalar as is on this line.
    #[inline(always)]
    fn plain_line<const FLOW: bool>(&mut self) -> Option<&'a str> {
        let start = self.at;
        loop {
            self.skip_while(|byte| !is(byte, if FLOW { ENDS | ENDS_IN_FLOW } else { ENDS }));
            match self.peek(0) {
                b':' if is_blank(self.peek(1)) => break,
                b':' if FLOW && (is(self.peek(1), ENDS_IN_FLOW) || self.peek(1) == b'?') => {
                    return None;
                }
                b':' => self.at += 1,
                b'#' if !is_blank(self.text.as_bytes()[self.at - 1]) => self.at += 1,
                _ => break,
            }
        }
        Some(self.text[start..self.at].trim_ascii_end())
    }

    #[inline(always)]
    fn add(&mut self, properties: Properties<'_>, token: Token<'_>) -> Option<()> {
        let text = token.text.unwrap_or(&self.scratch);
        match token.form {
            Some(form) => self.builder.scalar(properties, form, text).ok()?,
            None if properties.is_empty() => self.builder.alias(text).ok()?,
            None => return None,
        }
        Some(())
    }

    /// Reads a key and its colon.
    #[inline(always)]
    pub(super) fn key<const FLOW: bool>(&mut self) -> Option<()> {
        let start = self.at;
        let (properties, token) = (self.properties()?, self.token::<FLOW>()?);
        let simple = start >= self.line_start && self.at - start <= LONGEST_SIMPLE_KEY;
        (simple && self.at_indicator(b':')).then(|| self.at += 1)?;
        self.add(properties, token)
    }

    /// Finishes a scalar in the block container in column `parent`, and goes to the next line.
    #[inline(always)]
    pub(super) fn block_scalar(
        &mut self,
        properties: Properties<'_>,
        mut token: Token<'a>,
        parent: isize,
    ) -> Option<()> {
        while token.form == Some(Form::Plain) && self.peek(0) == b'\n' {
            let breaks = self.skip_breaks();
            if self.column <= parent || self.peek(0) == b'#' {
                return self.add(properties, token).filter(|()| self.peek(0) != b'#');
            }
            self.continue_plain::<false>(&mut token, breaks)?;
        }
        self.add(properties, token)?;
        self.next_line()
    }

    #[inline(always)]
    pub(super) fn flow_scalar(&mut self, properties: Properties<'_>) -> Option<()> {
        let mut token = self.token::<true>()?;
        while token.form == Some(Form::Plain) && self.peek(0) == b'\n' {
            let breaks = self.skip_breaks();
            if self.column == OUTSIDE || is(self.peek(0), ENDS | ENDS_IN_FLOW) {
                break;
            }
            self.continue_plain::<true>(&mut token, breaks)?;
        }
        self.add(properties, token)
    }

    fn continue_plain<const FLOW: bool>(
        &mut self,
        token: &mut Token<'a>,
        breaks: usize,
    ) -> Option<()> {
        if let Some(first_line) = token.text.take() {
            first_line.clone_into(&mut self.scratch);
        }
        self.fold(breaks);
        let line = self.plain_line::<FLOW>()?;
        self.scratch.push_str(line);
        Some(())
    }

    /// One line break reads as a space, and of several the first is dropped.
    fn fold(&mut self, breaks: usize) {
        self.scratch.extend(iter::repeat_n('\n', breaks - 1).chain((breaks == 1).then_some(' ')));
    }

    /// Reads a quoted scalar, into the scratch if it is not simply the text between its quotes.
    fn quoted(&mut self, quote: u8) -> Option<Option<&'a str>> {
        let escape = if quote == b'"' { b'\\' } else { quote };
        self.at += 1;
        self.scratch.clear();
        loop {
            let piece = self.take_while(|byte| byte != quote && byte != escape && byte != b'\n');
            match (self.peek(0), self.peek(1)) {
                (0, _) => return None,
                (b'\n', _) => {
                    self.scratch.push_str(piece.trim_ascii_end());
                    let breaks = self.skip_breaks();
                    (self.column != OUTSIDE).then(|| self.fold(breaks))?;
                }
                (b'\'', b'\'') => {
                    self.scratch.extend([piece, "'"]);
                    self.at += 2;
                }
                (b'\\', _) => {
                    self.scratch.push_str(piece);
                    self.at += 1;
                    self.escape()?;
                }
                _ => {
                    self.at += 1;
                    if self.scratch.is_empty() {
                        return Some(Some(piece));
                    }
                    self.scratch.push_str(piece);
                    return Some(None);
                }
            }
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Option<()> {
        let (character, digits) = match self.peek(0) {
            b'\n' => {
                let breaks = self.skip_breaks();
                self.scratch.extend(iter::repeat_n('\n', breaks - 1));
                return (self.column != OUTSIDE).then_some(());
            }
            same @ (b' ' | b'"' | b'\\') => (char::from(same), 0),
            b'0' => ('\0', 0),
            b'a' => ('\x07', 0),
            b'b' => ('\x08', 0),
            b'e' => ('\x1b', 0),
            b'f' => ('\x0c', 0),
            b'v' => ('\x0b', 0),
            b'n' => ('\n', 0),
            b'r' => ('\r', 0),
            b't' => ('\t', 0),
            b'x' => (self.code_point(2)?, 2),
            b'u' => (self.code_point(4)?, 4),
            b'U' => (self.code_point(8)?, 8),
            _ => return None,
        };
        self.scratch.push(character);
        self.at += 1 + digits;
        Some(())
    }

    fn code_point(&self, digits: usize) -> Option<char> {
        let append =
            |code: u32, ahead| Some(code << 4 | char::from(self.peek(ahead)).to_digit(16)?);
        char::from_u32((1..=digits).try_fold(0, append)?)
    }

    /// Reads a `|` or `|-` scalar in the block container in column `parent`.
    pub(super) fn literal(&mut self, properties: Properties<'_>, parent: isize) -> Option<()> {
        self.at += 1;
        let strip = self.eat("-");
        if self.skip_breaks() != 1 || self.column <= parent {
            return None;
        }
        let indent = self.column as usize;
        self.scratch.clear();
        self.at = self.line_start;
        loop {
            let line_start = self.at;
            let line = self.take_while(|byte| byte != b'\n');
            let (margin, content) = line.split_at_checked(indent).unwrap_or((line, ""));
            if margin.bytes().any(|byte| byte != b' ') {
                self.at = line_start - 1;
                break;
            }
            self.scratch.extend([content, "\n"]);
            self.eat("\n").then_some(())?;
        }
        let end = self.scratch.trim_end_matches('\n').len() + usize::from(!strip);
        self.builder.scalar(properties, Form::Lines, &self.scratch[..end]).ok()?;
        self.next_line()
    }
}

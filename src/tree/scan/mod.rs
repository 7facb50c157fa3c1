//! A fast parser for YAML as programs write it. It builds the tree that the full parser would, or
//! declines: every `None` here means "ask the full parser", which also words the errors and
//! keeps comments. It does not recurse, so a deep tree needs no deep stack.

mod scalars;

use smallvec::SmallVec;

use super::build::{Builder, Properties};
use super::tags::{
    YAML_PREFIX, check_directive, has_risky_comma, is_handle, is_name_byte, is_tag_byte,
    is_uri_byte,
};
use super::{Form, Kind, MAX_TAG_PREFIX, Style, TagId, quote};

/// The column of the end of the text and of document markers, left of everything.
const OUTSIDE: isize = -1;

/// What a block node follows.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Marker,
    Key,
    Dash,
}

/// A block container: its column, and what its children follow.
type Block = (isize, After);

/// Between block nodes, `at` is on the first character of a line's content, which is in `column`.
struct Scanner<'a> {
    text: &'a str,
    at: usize,
    line_start: usize,
    column: isize,
    handles: SmallVec<[(&'a str, &'a str); 4]>,
    /// A tag or scalar that is no slice of the text.
    scratch: String,
    builder: Builder,
}

/// A builder that has been given all of `text`, unless the text is unusual or wrong.
pub(super) fn scan(text: &str) -> Option<Builder> {
    if !is_tame(text) {
        return None;
    }
    // Nothing that goes into it is longer than the text, so for a long one it never has to grow.
    // For a shorter one, holding that room would make `malloc` trim its heap after each file.
    let room = if text.len() < 1 << 22 { 128 } else { text.len() + MAX_TAG_PREFIX };
    super::room::probe(2 * text.len().min(1 << 22)).ok()?;
    let mut scratch = String::new();
    scratch.try_reserve_exact(room).ok()?;
    let mut scanner = Scanner {
        text,
        at: 0,
        line_start: 0,
        column: 0,
        handles: SmallVec::new(),
        scratch,
        builder: Builder::new(text.len()),
    };
    scanner.document()?;
    Some(scanner.builder)
}

/// Whether all is printable, with spaces and line feeds as the only blanks.
fn is_tame(text: &str) -> bool {
    // Without an early exit, the loop is vectorised.
    let odd = text.bytes().fold(false, |odd, byte| odd | !matches!(byte, b' '..=b'~' | b'\n'));
    !odd || !text.contains(|character| character != '\n' && quote::needs_escape(character))
}

#[inline]
fn is_blank(byte: u8) -> bool {
    byte <= b' '
}

impl<'a> Scanner<'a> {
    /// The byte `ahead` of the current one; 0 past the end.
    #[inline]
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline]
    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        let rest = self.rest();
        self.at += rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.skip_while(wanted);
        &self.text[start..self.at]
    }

    #[inline]
    fn skip_spaces(&mut self) {
        self.skip_while(|byte| byte == b' ');
    }

    #[inline]
    fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected.as_bytes());
        self.at += if found { expected.len() } else { 0 };
        found
    }

    /// Whether `-` or `:` stands here as an indicator.
    #[inline]
    fn at_indicator(&self, indicator: u8) -> bool {
        self.peek(0) == indicator && is_blank(self.peek(1))
    }

    /// Goes over line breaks and indentation, sets the column, and returns the number of breaks.
    #[inline]
    fn skip_breaks(&mut self) -> usize {
        let mut breaks = 0;
        while self.peek(0) == b'\n' {
            breaks += 1;
            self.at += 1;
            self.line_start = self.at;
            self.skip_spaces();
        }
        self.column = (self.at - self.line_start) as isize;
        let marker = || {
            (self.rest().starts_with(b"---") || self.rest().starts_with(b"..."))
                && is_blank(self.peek(3))
        };
        if self.peek(0) == 0 || self.column == 0 && marker() {
            self.column = OUTSIDE;
        }
        breaks
    }

    /// Goes over the header lines, which are no part of the document.
    fn skip_header(&mut self) {
        while self.peek(0) == b'#' {
            self.skip_while(|byte| byte != b'\n');
            self.skip_breaks();
        }
    }

    /// Leaves a line that must have no more content, for the next that has some.
    #[inline]
    fn next_line(&mut self) -> Option<()> {
        self.skip_spaces();
        matches!(self.peek(0), b'\n' | 0).then(|| _ = self.skip_breaks())
    }

    fn document(&mut self) -> Option<()> {
        self.skip_header();
        if self.at == self.line_start && self.eat("%YAML 1.1") {
            self.next_line()?;
        }
        while self.at == self.line_start && self.eat("%TAG ") {
            let handle = self.take_while(|byte| !is_blank(byte));
            self.skip_spaces();
            let prefix = self.uri()?;
            if !is_handle(handle) || self.handles.iter().any(|known| known.0 == handle) {
                return None;
            }
            self.handles.push((handle, prefix));
            check_directive(self.handles.len(), prefix).ok()?;
            self.builder.handle(handle, prefix);
            self.next_line()?;
        }
        self.handles.extend([("!", "!"), ("!!", YAML_PREFIX)]);
        (self.at == self.line_start && self.eat("---") && is_blank(self.peek(0))).then_some(())?;
        self.block_nodes()?;
        (self.column == OUTSIDE && matches!(self.rest(), b"" | b"..." | b"...\n")).then_some(())
    }

    /// Reads a tag and an anchor, if they are there, and the spaces after them.
    #[inline(always)]
    fn properties(&mut self) -> Option<Properties<'a>> {
        match self.peek(0) {
            b'!' | b'&' => self.some_properties(),
            _ => Some(Properties::default()),
        }
    }

    fn some_properties(&mut self) -> Option<Properties<'a>> {
        let mut properties = Properties::default();
        loop {
            match self.peek(0) {
                b'!' if properties.tag.is_none() => properties.tag = Some(self.tag()?),
                b'&' if properties.anchor.is_none() => properties.anchor = Some(self.name()?),
                _ => return Some(properties),
            }
            is_blank(self.peek(0)).then(|| self.skip_spaces())?;
        }
    }

    /// The name after `&` or `*`.
    fn name(&mut self) -> Option<&'a str> {
        self.at += 1;
        Some(self.take_while(is_name_byte)).filter(|name| !name.is_empty())
    }

    fn uri(&mut self) -> Option<&'a str> {
        Some(self.take_while(is_uri_byte)).filter(|uri| !uri.is_empty() && !has_risky_comma(uri))
    }

    fn tag(&mut self) -> Option<TagId> {
        let start = self.at;
        let tag = if self.eat("!<") {
            self.uri().filter(|_| self.eat(">"))?
        } else if self.at_indicator(b'!') {
            self.take_while(|byte| byte == b'!')
        } else {
            self.at += 1;
            self.skip_while(is_name_byte);
            if !self.eat("!") {
                self.at = start + 1;
            }
            let handle = &self.text[start..self.at];
            let prefix = self.handles.iter().find(|known| known.0 == handle)?.1;
            let suffix = Some(self.take_while(is_tag_byte)).filter(|suffix| !suffix.is_empty())?;
            self.scratch.clear();
            self.scratch.extend([prefix, suffix]);
            &self.scratch
        };
        self.builder.tag(tag).ok()
    }

    /// Reads the root and all that it holds.
    fn block_nodes(&mut self) -> Option<()> {
        let mut outer = SmallVec::<[Block; 16]>::new();
        let (mut column, mut after) = (OUTSIDE, After::Marker);
        loop {
            if let Some(opened) = self.block_node(column, after)? {
                outer.push((column, after));
                (column, after) = opened;
            } else {
                while after != After::Marker
                    && (self.column != column || after == After::Dash && !self.at_indicator(b'-'))
                {
                    (self.column <= column).then(|| self.builder.close())?.ok()?;
                    (column, after) = outer.pop()?;
                }
            }
            match after {
                After::Marker => return Some(()),
                After::Dash => self.at += 1,
                After::Key => self.key::<false>()?,
            }
        }
    }

    /// Reads the node after an indicator of the block container in column `parent`. Another block
    /// container is only opened, and returned.
    #[inline]
    fn block_node(&mut self, parent: isize, after: After) -> Option<Option<Block>> {
        self.skip_spaces();
        let mut may_open_block = after == After::Dash;
        // Properties on an earlier line are a block container's; on its first line they are a key's.
        let mut above = Properties::default();
        let (start, beside) = loop {
            let (start, properties) = (self.at, self.properties()?);
            if !matches!(self.peek(0), b'\n' | 0) {
                break (start, properties);
            }
            above = above.or(properties)?;
            self.next_line()?;
            let dash_under_key =
                after == After::Key && self.column == parent && self.at_indicator(b'-');
            if self.column <= parent && !dash_under_key {
                return self.builder.scalar(above, Form::Plain, "").ok().map(|()| None);
            }
            may_open_block = true;
        };
        let column = (start - self.line_start) as isize;
        match self.peek(0) {
            b'-' if may_open_block && beside.is_empty() && is_blank(self.peek(1)) => {
                self.builder.open(above, Kind::Sequence, Style::Block).ok()?;
                return Some(Some((column, After::Dash)));
            }
            b'[' | b'{' => {
                self.flow_container(above.or(beside)?).and_then(|()| self.next_line())?
            }
            b'|' if parent != OUTSIDE => self.literal(above.or(beside)?, parent)?,
            _ => {
                let token = self.token::<false>()?;
                if may_open_block && self.at_indicator(b':') && start >= self.line_start {
                    self.at = start;
                    self.builder.open(above, Kind::Mapping, Style::Block).ok()?;
                    return Some(Some((column, After::Key)));
                }
                self.block_scalar(above.or(beside)?, token, parent)?
            }
        }
        Some(None)
    }

    /// Goes over blanks inside a flow container.
    #[inline(always)]
    fn skip_flow_blanks(&mut self) -> Option<()> {
        self.skip_spaces();
        (self.peek(0) != b'\n' || self.skip_breaks() > 0 && self.column != OUTSIDE).then_some(())
    }

    /// Opens the container whose bracket stands here, and says whether it is a mapping.
    #[inline]
    fn open_flow(&mut self, properties: Properties<'_>) -> Option<bool> {
        let kind = if self.peek(0) == b'[' { Kind::Sequence } else { Kind::Mapping };
        self.builder.open(properties, kind, Style::Flow).ok().map(|()| kind == Kind::Mapping)
    }

    /// Reads a flow container and all that it holds.
    fn flow_container(&mut self, properties: Properties<'_>) -> Option<()> {
        let closer = |in_mapping| if in_mapping { b'}' } else { b']' };
        let (mut in_mapping, mut depth) = (self.open_flow(properties)?, 1);
        loop {
            // Here stands an opening bracket or a comma.
            self.at += 1;
            self.skip_flow_blanks()?;
            if self.peek(0) != closer(in_mapping) {
                if in_mapping {
                    self.key::<true>()?;
                    self.skip_flow_blanks()?;
                }
                let properties = self.properties()?;
                self.skip_flow_blanks()?;
                match self.peek(0) {
                    b'[' | b'{' => {
                        (in_mapping, depth) = (self.open_flow(properties)?, depth + 1);
                        continue;
                    }
                    b',' | b'}' if in_mapping => {
                        self.builder.scalar(properties, Form::Plain, "").ok()?
                    }
                    _ => self.flow_scalar(properties)?,
                }
                self.skip_flow_blanks()?;
            }
            while self.peek(0) != b',' {
                (self.peek(0) == closer(in_mapping)).then(|| self.builder.close())?.ok()?;
                self.at += 1;
                (in_mapping, depth) = (self.builder.container().1, depth - 1);
                if depth == 0 {
                    return Some(());
                }
                self.skip_flow_blanks()?;
            }
        }
    }
}

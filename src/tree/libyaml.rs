//! The full YAML parser, with the leniency of libfyaml and errors that name their line.

use std::borrow::Cow;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use libyaml_safer::{Encoding, EventData, Parser};

use super::build::too_deep;
use super::tags::{check_directive, is_handle};
use super::{MAX_DEPTH, MAX_TREE_BYTES};
use crate::{Error, ErrorKind, Result};

/// Each tab that libyaml wrongly refuses costs a new start; this many bytes are read for them in all.
const RETRY_BYTES: usize = 1 << 24;

/// The text as a string, without a byte order mark.
pub(super) fn decode(text: &[u8], first_line: usize) -> Result<&str> {
    if text.len() > MAX_TREE_BYTES {
        return Err(ErrorKind::OverLimit
            .because(format_args!("the tree is longer than {MAX_TREE_BYTES} bytes")));
    }
    let decoded = str::from_utf8(text).map_err(|error| {
        at_offset(
            ErrorKind::Yaml.because("the tree is not valid UTF-8"),
            text,
            error.valid_up_to(),
            first_line,
        )
    })?;
    Ok(decoded.strip_prefix('\u{feff}').unwrap_or(decoded))
}

fn at_offset(error: Error, text: &[u8], offset: usize, first_line: usize) -> Error {
    let breaks = memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count();
    error.at(format_args!("line {}", first_line + breaks))
}

/// Feeds the events of `text` to a sink made by `start`, and returns it with the error that stopped it.
pub(super) fn read<S>(
    text: &str,
    first_line: usize,
    start: impl Fn() -> S,
    take: impl Fn(&mut S, EventData) -> Result<()>,
) -> (S, Option<Error>) {
    let mut text = match tidy(text, first_line) {
        Ok(text) => text,
        Err(error) => return (start(), Some(error)),
    };
    let mut retried = 0;
    loop {
        let mut sink = start();
        let Err((error, offset)) = feed(&text, |event| take(&mut sink, event)) else {
            return (sink, None);
        };
        retried += offset;
        match separating_tabs(&text, offset) {
            Some(tabs) if retried < RETRY_BYTES && error.kind() == ErrorKind::Yaml => {
                text.to_mut().replace_range(tabs.clone(), &" ".repeat(tabs.len()));
            }
            _ => return (sink, Some(at_offset(error, text.as_bytes(), offset, first_line))),
        }
    }
}

/// Turns the directives that libyaml would stop at into comments, and ends the last line.
fn tidy(text: &str, first_line: usize) -> Result<Cow<'_, str>> {
    let mut tidied = Cow::Borrowed(text);
    let (mut offset, mut handles) = (0, 0);
    for line in text.split_inclusive(['\n', '\r']) {
        let mut words = line.split_ascii_whitespace();
        match words.next() {
            Some("%YAML") => {}
            Some("%TAG") if words.next().is_some_and(is_handle) => {
                handles += 1;
                check_directive(handles, words.next().unwrap_or_default())
                    .map_err(|error| at_offset(error, text.as_bytes(), offset, first_line))?;
            }
            Some(_) if line.starts_with('%') => tidied.to_mut().replace_range(offset..=offset, "#"),
            Some(word) if !word.starts_with('#') => break,
            _ => {}
        }
        offset += line.len();
    }
    if !text.ends_with('\n') {
        tidied.to_mut().push('\n');
    }
    Ok(tidied)
}

/// The blanks from a tab at `offset` on, unless they indent something, which YAML forbids.
fn separating_tabs(text: &str, offset: usize) -> Option<Range<usize>> {
    let (before, after) =
        text.split_at_checked(offset).filter(|(_, after)| after.starts_with('\t'))?;
    let rest = after.trim_start_matches([' ', '\t']);
    let indents =
        before.rsplit('\n').next()?.trim_ascii().is_empty() && !rest.starts_with(['\r', '\n', '#']);
    (!indents).then_some(offset..text.len() - rest.len())
}

/// Runs the parser once. An error comes with its byte offset.
fn feed(text: &str, mut take: impl FnMut(EventData) -> Result<()>) -> Result<(), (Error, usize)> {
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    parser.set_input(text.as_bytes());
    let (mut depth, mut reached) = (0, 0);
    loop {
        // The parser panics on some input, such as a tag directly before a comma.
        let event = catch_unwind(AssertUnwindSafe(|| parser.parse()))
            .map_err(|_| {
                (ErrorKind::Yaml.because("the YAML here or just after cannot be parsed"), reached)
            })?
            .map_err(|error| describe(&error, text))?;
        reached = event.end_mark.index as usize;
        let here = |error| (error, event.start_mark.index as usize);
        match event.data {
            EventData::StreamEnd => return take(event.data).map_err(here),
            EventData::MappingStart { .. } | EventData::SequenceStart { .. } => depth += 1,
            EventData::MappingEnd | EventData::SequenceEnd => depth -= 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(here(too_deep()));
        }
        take(event.data).map_err(here)?;
    }
}

fn describe(error: &libyaml_safer::Error, text: &str) -> (Error, usize) {
    let forbidden = |character: char| {
        character.is_control() && !matches!(character, '\t' | '\n' | '\r' | '\u{85}')
            || matches!(character, '\u{fffe}' | '\u{ffff}')
    };
    let offset = error
        .problem_mark()
        .map(|mark| mark.index as usize)
        .or_else(|| text.find(forbidden))
        .unwrap_or(0);
    let problem = match text.as_bytes().get(offset) {
        Some(b'\t') => "found a tab where only spaces may stand",
        _ => error.problem(),
    };
    let context = error.context().map(|context| format!(" {context}")).unwrap_or_default();
    (ErrorKind::Yaml.because(format_args!("invalid YAML: {problem}{context}")), offset)
}

/// The parser makes a character of each `%XX` in a tag, where they are the bytes of UTF-8.
pub(super) fn mend_tag(tag: String) -> String {
    if tag.is_ascii() {
        return tag;
    }
    String::from_utf8(tag.chars().map(|octet| octet as u8).collect()).unwrap_or(tag)
}

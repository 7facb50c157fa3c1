//! The full YAML parser, with the leniency of libfyaml and errors that name their line.

mod input;

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use libyaml_safer::{Encoding, Event, EventData, Parser, Scanner, TokenData};

use self::input::Input;
use super::build::too_deep;
use super::room::{no_room, probe};
use super::tags::{check_directive, is_handle, is_tag_byte, is_uri_byte};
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
/// Each event comes with the text that its marks point into, which has the lines of `text`.
pub(super) fn read<S>(
    text: &str,
    first_line: usize,
    start: impl Fn() -> S,
    take: impl Fn(&mut S, Event, &str) -> Result<()>,
) -> (S, Option<Error>) {
    let mut text = match tidy(text, first_line) {
        Ok(text) => text,
        Err(error) => return (start(), Some(error)),
    };
    let mut retried = 0;
    loop {
        let mut sink = start();
        let (parted, spaces) = part_tags_from_commas(&text);
        let Err((error, offset)) = feed(&parted, |event| take(&mut sink, event, &parted)) else {
            return (sink, None);
        };
        let offset =
            offset - spaces.iter().enumerate().take_while(|&(n, at)| at + n < offset).count();
        retried += offset;
        match separating_tabs(&text, offset) {
            Some(tabs) if retried < RETRY_BYTES && error.kind() == ErrorKind::Yaml => {
                text.to_mut().replace_range(tabs.clone(), &" ".repeat(tabs.len()));
            }
            _ if error.kind() == ErrorKind::OutOfMemory => return (sink, Some(error)),
            _ => return (sink, Some(at_offset(error, text.as_bytes(), offset, first_line))),
        }
    }
}

/// Turns the directives that libyaml would stop at into blanks, and ends the last line.
fn tidy(text: &str, first_line: usize) -> Result<Cow<'_, str>> {
    // It may have to be copied, to be mended.
    probe(2 * text.len())?;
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
            Some(_) if line.starts_with('%') => {
                let length = line.trim_ascii_end().len();
                tidied.to_mut().replace_range(offset..offset + length, &" ".repeat(length));
            }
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

/// The offsets of the commas that stand directly after something that looks like a tag.
fn commas_after_tags(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let end_of = |from: usize, is_part: fn(u8) -> bool| {
        from + bytes[from..].iter().take_while(|&&byte| is_part(byte) || byte == b'%').count()
    };
    let (mut commas, mut reached) = (Vec::new(), 0);
    for mark in memchr::memchr_iter(b'!', bytes) {
        if bytes[mark..].starts_with(b"!<") {
            let end = end_of(mark + 2, is_uri_byte);
            commas.extend(bytes[end..].starts_with(b">,").then_some(end + 1));
        } else if mark >= reached {
            reached = end_of(mark, |byte| is_tag_byte(byte) || byte == b'!');
            commas.extend(bytes[reached..].starts_with(b",").then_some(reached));
        }
    }
    commas.sort_unstable();
    commas
}

/// The text with a space between each tag and a comma after it, as in `[!x, 1]`, where libyaml
/// would panic; and the offsets at which spaces went in.
fn part_tags_from_commas(text: &str) -> (Cow<'_, str>, Vec<usize>) {
    let spaced = |commas: &[usize]| {
        let bounds: Vec<_> = [&[0], commas, &[text.len()]].concat();
        bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect::<Vec<_>>().join(" ")
    };
    let commas = commas_after_tags(text);
    if commas.is_empty() {
        return (text.into(), commas);
    }
    // Only a scanner knows which of them are in scalars, where a space would change the text.
    let (trial, unused) = (spaced(&commas), Cell::new(0));
    let mut scanner = Scanner::new();
    scanner.set_encoding(Encoding::Utf8);
    scanner.set_input(Input::new(&trial, &unused));
    let mut ahead = commas.into_iter().enumerate().peekable();
    let mut needed = Vec::new();
    while let Ok(token) = Scanner::scan(&mut scanner) {
        unused.set(0);
        let end = token.end_mark.index as usize;
        while ahead.next_if(|&(before, at)| at + before < end).is_some() {}
        match token.data {
            TokenData::Tag { .. } => {
                needed.extend(ahead.next_if(|&(before, at)| at + before == end))
            }
            TokenData::StreamEnd => break,
            _ => {}
        }
    }
    // Past an error, nothing is known, and nothing will be kept.
    let commas: Vec<_> = needed.into_iter().chain(ahead).map(|(_, at)| at).collect();
    (spaced(&commas).into(), commas)
}

/// Runs the parser once. An error comes with its byte offset.
fn feed(text: &str, mut take: impl FnMut(Event) -> Result<()>) -> Result<(), (Error, usize)> {
    let (mut parser, unused) = (Parser::new(), Cell::new(0));
    parser.set_encoding(Encoding::Utf8);
    parser.set_input(Input::new(text, &unused));
    let mut depth = 0;
    loop {
        let event = parser.parse().map_err(|error| describe(&error, text))?;
        unused.set(0);
        let start = event.start_mark.index as usize;
        let here = |error| (error, start);
        match event.data {
            EventData::StreamEnd => return take(event).map_err(here),
            EventData::MappingStart { .. } | EventData::SequenceStart { .. } => depth += 1,
            EventData::MappingEnd | EventData::SequenceEnd => depth -= 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(here(too_deep()));
        }
        take(event).map_err(here)?;
    }
}

fn describe(error: &libyaml_safer::Error, text: &str) -> (Error, usize) {
    if error.kind() == libyaml_safer::ErrorKind::Io {
        return (no_room(error), 0);
    }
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

//! The block index at the end of a file.

use memchr::memmem;

use crate::Result;
use crate::storage::{Sink, Source};

/// The first line of the index.
pub const INDEX_HEADER: &[u8] = b"#ASDF BLOCK INDEX";

/// The offsets in the index that ends `file`, if there is one after `from`. They may be stale.
pub fn read_index(file: &Source, from: u64) -> Result<Option<Vec<u64>>> {
    /// Room for some millions of blocks.
    const LARGEST: u64 = 64 << 20;
    let mut size = 1 << 10;
    loop {
        let start = file.len().saturating_sub(size).max(from);
        let outcome = file.slice(start..u64::MAX).with_bytes(|tail| {
            let may_go_on = || tail.iter().all(|byte| *byte == 0 || can_be_index(byte));
            Ok(parse_index(tail).map(Some).or_else(|| (!may_go_on()).then_some(None)))
        })?;
        if outcome.is_some() || start == from || size >= LARGEST {
            return Ok(outcome.flatten());
        }
        size *= 16;
    }
}

fn can_be_index(byte: &u8) -> bool {
    byte.is_ascii_graphic() || byte.is_ascii_whitespace()
}

fn parse_index(tail: &[u8]) -> Option<Vec<u64>> {
    let tail = &tail[..=tail.iter().rposition(|&byte| byte != 0)?];
    let tail = tail.trim_ascii_end().strip_suffix(b"...")?;
    let text = &tail[tail.iter().rposition(|byte| !can_be_index(byte)).map_or(0, |at| at + 1)..];
    let text = str::from_utf8(&text[memmem::rfind(text, INDEX_HEADER)?..]).ok()?;
    let list = text.split_once("\n---")?.1;
    list.split(|c: char| c.is_ascii_whitespace() || "[,]".contains(c))
        .filter(|word| !matches!(*word, "" | "-"))
        .map(|word| word.parse().ok())
        .collect()
}

/// Writes the index of blocks at `offsets`. A file without blocks has none.
pub fn write_index(sink: &mut dyn Sink, offsets: &[u64]) -> Result<()> {
    if offsets.is_empty() {
        return Ok(());
    }
    let mut text = [INDEX_HEADER, b"\n%YAML 1.1\n---\n"].concat();
    for &offset in offsets {
        text.extend_from_slice(b"- ");
        text.extend_from_slice(itoa::Buffer::new().format(offset).as_bytes());
        text.push(b'\n');
    }
    text.extend_from_slice(b"...\n");
    sink.write(&text)
}

//! The block index at the end of a file.

use memchr::memmem;

use crate::Result;
use crate::storage::Sink;

/// The first line of the index.
pub const INDEX_HEADER: &[u8] = b"#ASDF BLOCK INDEX";

/// The offsets in the index that ends `file`, if there is one after `from`. They may be stale.
pub fn read_index(file: &[u8], from: usize) -> Option<Vec<u64>> {
    let tail = file.get(from..)?;
    let tail = &tail[..=tail.iter().rposition(|&byte| byte != 0)?];
    // Going back only over what an index can hold spares the blocks of a file that has none.
    let can_be_index = |byte: &&u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let tail = tail.trim_ascii_end().strip_suffix(b"...")?;
    let text = &tail[tail.len() - tail.iter().rev().take_while(can_be_index).count()..];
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

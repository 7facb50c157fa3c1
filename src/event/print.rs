//! Events as text. Scripts read it, so it is the same as libasdf's.

use std::ffi::CStr;
use std::io::{self, Write};

use super::{BlockInfo, Event};
use crate::log::printable;
use crate::tree;

/// The name of each type of event, by [`Event::number`].
pub(crate) const NAMES: [&CStr; 12] = [
    c"ASDF_NONE_EVENT",
    c"ASDF_BEGIN_EVENT",
    c"ASDF_ASDF_VERSION_EVENT",
    c"ASDF_STANDARD_VERSION_EVENT",
    c"ASDF_COMMENT_EVENT",
    c"ASDF_TREE_START_EVENT",
    c"ASDF_YAML_EVENT",
    c"ASDF_TREE_END_EVENT",
    c"ASDF_BLOCK_EVENT",
    c"ASDF_PADDING_EVENT",
    c"ASDF_BLOCK_INDEX_EVENT",
    c"ASDF_END_EVENT",
];

/// The short name that the YAML test suite gives a step.
pub(crate) fn yaml_symbol(step: &tree::Event) -> &'static CStr {
    match step {
        tree::Event::StreamStart => c"+STR",
        tree::Event::StreamEnd => c"-STR",
        tree::Event::DocumentStart => c"+DOC",
        tree::Event::DocumentEnd => c"-DOC",
        tree::Event::MappingStart { .. } => c"+MAP",
        tree::Event::MappingEnd => c"-MAP",
        tree::Event::SequenceStart { .. } => c"+SEQ",
        tree::Event::SequenceEnd => c"-SEQ",
        tree::Event::Scalar { .. } => c"=VAL",
        tree::Event::Alias { .. } => c"=ALI",
    }
}

impl Event {
    /// The number of its type in libasdf.
    pub(crate) fn number(&self) -> usize {
        match self {
            Self::FormatVersion(_) => 2,
            Self::StandardVersion(_) => 3,
            Self::Comment(_) => 4,
            Self::TreeStart(_) => 5,
            Self::Yaml(_) => 6,
            Self::TreeEnd(_) => 7,
            Self::Block(_) => 8,
            Self::BlockIndex(_) => 10,
            Self::End => 11,
        }
    }

    /// Prints a line with the event's type and, if `verbose`, its details. Control characters
    /// other than line feeds and tabs are escaped.
    pub fn print(&self, out: &mut impl Write, verbose: bool) -> io::Result<()> {
        line(out, "Event: ", NAMES[self.number()].to_bytes())?;
        match self {
            _ if !verbose => Ok(()),
            Self::FormatVersion(version) => text(out, "  ASDF Version: ", version),
            Self::StandardVersion(version) => text(out, "  Standard Version: ", version),
            Self::Comment(comment) => text(out, "  Comment: ", comment),
            Self::BlockIndex(offsets) => {
                let offsets: Vec<_> = offsets.iter().map(u64::to_string).collect();
                text(out, "  Offsets: ", &offsets.join(", "))
            }
            Self::TreeStart(tree) => number(out, "Tree start position", tree.range.start as u64),
            Self::Yaml(step) => print_step(out, step),
            Self::TreeEnd(tree) => {
                number(out, "Tree end position", tree.range.end as u64)?;
                tree.text.iter().flat_map(|tree| tree.lines()).try_for_each(|it| text(out, "", it))
            }
            Self::Block(block) => print_block(out, block),
            Self::End => Ok(()),
        }
    }
}

fn print_step(out: &mut impl Write, step: &tree::Event) -> io::Result<()> {
    line(out, "  Type: ", yaml_symbol(step).to_bytes())?;
    for (label, detail) in [("  Tag: ", step.tag()), ("  Value: ", step.text())] {
        if let Some(detail) = detail.filter(|detail| !detail.is_empty()) {
            text(out, label, detail)?;
        }
    }
    Ok(())
}

fn print_block(out: &mut impl Write, BlockInfo { offset, header }: &BlockInfo) -> io::Result<()> {
    number(out, "Header position", *offset)?;
    number(out, "Data position", offset + header.len() as u64)?;
    number(out, "Allocated size", header.allocated_size)?;
    number(out, "Used size", header.used_size)?;
    number(out, "Data size", header.data_size)?;
    if header.is_compressed() {
        writeln!(out, "  Compression: {}", header.compression_name())?;
    }
    writeln!(out, "  Checksum: {:032x}", u128::from_be_bytes(header.checksum))
}

fn number(out: &mut impl Write, label: &str, value: u64) -> io::Result<()> {
    writeln!(out, "  {label}: {value} ({value:#x})")
}

fn text(out: &mut impl Write, label: &str, text: &str) -> io::Result<()> {
    line(out, label, printable(text, &['\n', '\t']).as_bytes())
}

fn line(out: &mut impl Write, label: &str, rest: &[u8]) -> io::Result<()> {
    [label.as_bytes(), rest, b"\n"].iter().try_for_each(|part| out.write_all(part))
}

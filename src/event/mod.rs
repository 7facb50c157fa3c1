//! A file as a series of events, for callers that want to see how it is put together.

#![forbid(unsafe_code)]

mod print;

use std::iter::once;
use std::ops::Range;

pub(crate) use print::{NAMES, yaml_symbol};

use crate::block::{self, DecodeLimits, Header};
use crate::fits::Container;
use crate::framing::{Framing, line_number};
use crate::storage::Source;
use crate::{Result, tree};

/// One part of a file. They come in this order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The version on the `#ASDF` line.
    FormatVersion(String),
    /// The version on the `#ASDF_STANDARD` line.
    StandardVersion(String),
    /// Another header line, without its `#`.
    Comment(String),
    /// The offsets in the block index, unless it is stale.
    BlockIndex(Vec<u64>),
    /// The tree begins.
    TreeStart(TreeInfo),
    /// A step through the tree.
    Yaml(tree::Event),
    /// The tree has ended.
    TreeEnd(TreeInfo),
    /// A block.
    Block(BlockInfo),
    /// The file has ended, and nothing was wrong with it.
    End,
}

/// Where the tree lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeInfo {
    /// Its bytes in the file.
    pub range: Range<usize>,
    /// A copy of them, at the tree's end, with [`Options::tree_text`].
    pub text: Option<String>,
}

/// Where a block lies, and what its header says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockInfo {
    /// The offset of its magic.
    pub offset: u64,
    /// Its header.
    pub header: Header,
}

/// What to report besides the header lines, the tree's bounds and the blocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The block index.
    pub index: bool,
    /// Each step through the tree. Without it the tree is not parsed.
    pub yaml: bool,
    /// The text of the tree.
    pub tree_text: bool,
}

/// The events of a file. An error is the last item.
pub struct Events(Option<Box<dyn Iterator<Item = Result<Event>> + Send>>);

impl Events {
    /// Starts on the bytes of a file.
    pub fn new(file: &Source, options: Options) -> Self {
        Self(Some(match parts(file, options) {
            Ok(parts) => Box::new(parts),
            Err(error) => Box::new(once(Err(error))),
        }))
    }
}

impl Iterator for Events {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Result<Event>> {
        let item = self.0.as_mut()?.next();
        if !matches!(item, Some(Ok(_))) {
            self.0 = None;
        }
        item
    }
}

fn parts(file: &Source, options: Options) -> Result<impl Iterator<Item = Result<Event>> + use<>> {
    let container = Container::open(file)?;
    let file = container.as_ref().map_or(file, |container| &container.asdf);
    let framing = Framing::read(file)?;
    let from = framing.blocks_from as u64;
    let found = block::scan(file, from, &DecodeLimits::default())?;
    let read_tree = |range| file.slice(0..from).with_bytes(|it| Ok(tree_parts(it, range, options)));
    let tree = framing.tree.map(read_tree).transpose()?;
    let blocks: Vec<_> = (found.list.iter())
        .map(|block| BlockInfo { offset: block.offset().unwrap_or(0), header: *block.header() })
        .collect();
    let index = (options.index.then(|| block::read_index(file, from)).transpose()?.flatten())
        .filter(|index| index.iter().eq(blocks.iter().map(|block| &block.offset)));
    let head = once(Event::FormatVersion(framing.format_version))
        .chain(framing.standard_version.map(Event::StandardVersion))
        .chain(framing.comments.into_iter().map(Event::Comment))
        .chain(index.map(Event::BlockIndex));
    Ok((head.map(Ok))
        .chain(tree.into_iter().flatten())
        .chain(blocks.into_iter().map(Event::Block).map(Ok))
        .chain(once(found.damage.map_or(Ok(Event::End), Err))))
}

fn tree_parts(
    file: &[u8],
    range: Range<usize>,
    options: Options,
) -> impl Iterator<Item = Result<Event>> + use<> {
    let text = &file[range.clone()];
    let steps = options.yaml.then(|| tree::pull_events(text, line_number(file, range.start)));
    let text = options.tree_text.then(|| String::from_utf8_lossy(text).into_owned());
    once(Ok(Event::TreeStart(TreeInfo { range: range.clone(), text: None })))
        .chain(steps.into_iter().flatten().map(|step| step.map(Event::Yaml)))
        .chain(once(Ok(Event::TreeEnd(TreeInfo { range, text }))))
}

//! Writes a file: header, tree, blocks, index. Destinations differ only in their [`Sink`].

use std::path::Path;

use super::plan::Plan;
use super::{File, Replacement};
use crate::block::Block;
use crate::progress::Meter;
use crate::schema::has_tag;
use crate::schema::software::Software;
use crate::storage::{Sink, Watched};
use crate::tree::{EmitOptions, Kind};
use crate::{Progress, Result, block};

/// What to write for a tree with nothing in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EmptyTree {
    /// No tree; and no bytes at all, unless there are blocks. Only new files come out so.
    Nothing,
    /// The header lines, but no tree.
    HeaderOnly,
    /// The header and a tree.
    #[default]
    Tree,
}

/// How a file is written.
#[derive(Clone, Debug)]
pub struct WriteOptions {
    /// Whether new blocks get an MD5 checksum.
    pub checksums: bool,
    /// Whether a block index follows the blocks.
    pub index: bool,
    /// Whether `asdf_library` is set.
    pub sign: bool,
    /// What `asdf_library` names, if not this library.
    pub library: Option<Software>,
    /// Whether external blocks are brought in even when the output lies beside them.
    pub embed_external: bool,
    /// What to write for a tree with nothing in it.
    pub empty_tree: EmptyTree,
    /// More `%TAG` directives, as handle and prefix.
    pub tag_handles: Vec<(String, String)>,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self {
            checksums: true,
            index: true,
            sign: true,
            library: None,
            embed_external: false,
            empty_tree: EmptyTree::default(),
            tag_handles: Vec::new(),
        }
    }
}

impl File {
    /// Writes the file to `path`, all or nothing. It may be the path that was opened.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.save_reporting(path.as_ref(), &|_, _| {})
    }

    /// As [`File::save`]; `progress` gets the bytes of blocks done and in all.
    pub fn save_reporting(&mut self, path: &Path, progress: Progress) -> Result<()> {
        let mut save = || {
            let (head, blocks) = self.prepare(Some(path))?;
            let mut replacement = Replacement::begin(path, self.source())?;
            let total = blocks.iter().map(block::Outgoing::work).fold(0, u64::saturating_add);
            let mut sink = Watched { sink: replacement.sink(), meter: Meter::new(progress, total) };
            self.send(&head, &blocks, &mut sink)?;
            replacement.commit()
        };
        save().map_err(|error| error.at(path.display()))
    }

    /// Writes the file to `sink`.
    pub fn write_to(&mut self, sink: &mut dyn Sink) -> Result<()> {
        let (head, mut blocks) = self.prepare(None)?;
        // Whatever follows a streamed block would be read as more of its rows.
        if let Some(last) = blocks.last_mut().filter(|last| last.block.is_streamed())
            && !sink.ends_with_output()
        {
            last.block = Block::new(last.block.stored()?.clone()).into();
        }
        self.send(&head, &blocks, sink)
    }

    /// Gets ready for `target` to be written in place, in case the tree or a block is mapped
    /// from it.
    pub fn release(&self, target: &std::fs::Metadata) -> Result<()> {
        self.source().map_or(Ok(()), |source| source.release(target))?;
        self.blocks()?.filter_map(|it| it.block.stored().ok()).try_for_each(|it| it.release(target))
    }

    /// Writes the file to memory.
    pub fn to_bytes(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes).map(|()| bytes)
    }

    /// The header and tree, and the blocks that follow them, for a write to `target`.
    pub fn prepare(&mut self, target: Option<&Path>) -> Result<(Vec<u8>, Vec<block::Outgoing>)> {
        let tree = self.tree()?;
        let is_empty = tree.kind(tree.root()) == Kind::Mapping && tree.len(tree.root()) == 0;
        let empty_tree = match (self.options.empty_tree, self.framing()?) {
            // An ASDF file that is saved stays one.
            (EmptyTree::Nothing, Some(read)) if read.tree.is_some() => EmptyTree::Tree,
            (EmptyTree::Nothing, Some(_)) => EmptyTree::HeaderOnly,
            (wanted, _) => wanted,
        };
        let has_tree = !is_empty || empty_tree == EmptyTree::Tree;
        if has_tree && self.options.sign {
            self.sign()?;
        }
        let Plan { blocks, sources } = self.plan(target)?;
        if !has_tree && blocks.is_empty() && empty_tree == EmptyTree::Nothing {
            return Ok((Vec::new(), blocks));
        }
        let mut head = format!(
            "#ASDF {}\n#ASDF_STANDARD {}\n",
            self.format_version()?,
            self.standard_version()?
        );
        for comment in self.framing()?.iter().flat_map(|framing| &framing.comments) {
            head.extend(["#", comment, "\n"]);
        }
        let mut head = head.into_bytes();
        if has_tree {
            let options =
                EmitOptions { tag_handles: self.options.tag_handles.clone(), numbers: sources };
            self.tree()?.emit(&options, &mut head)?;
        }
        Ok((head, blocks))
    }

    /// Sets `asdf_library`, if the root is of the kind that has one.
    fn sign(&mut self) -> Result<()> {
        let library = self.options.library.clone().unwrap_or_else(Software::this_library);
        let tree = self.tree_mut()?;
        let root = tree.root();
        if tree.kind(root) == Kind::Mapping && has_tag(tree, root, "core/asdf") {
            let node = library.write(tree);
            tree.insert_at(root, 0, "asdf_library", node);
        }
        Ok(())
    }

    fn send(&self, head: &[u8], blocks: &[block::Outgoing], sink: &mut dyn Sink) -> Result<()> {
        sink.write(head)?;
        let offsets = block::write_all(sink, blocks, self.options.checksums)?;
        if self.has_index(blocks) {
            block::write_index(sink, &offsets)?;
        }
        Ok(())
    }

    /// Whether an index is to follow `blocks`. A streamed block runs to the end of the file.
    pub(super) fn has_index(&self, blocks: &[block::Outgoing]) -> bool {
        self.options.index && blocks.last().is_some_and(|last| !last.block.is_streamed())
    }
}

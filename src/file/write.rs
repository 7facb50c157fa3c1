//! The ways to write a whole file, and what its head says. Destinations differ only in their
//! [`Sink`].

use std::path::Path;

use foldhash::HashMap;

use super::plan::Plan;
use super::{File, Output};
use crate::progress::Meter;
use crate::schema::has_tag;
use crate::schema::software::Software;
use crate::storage::{Sink, Watched};
use crate::tree::{EmitOptions, Kind, NodeId};
use crate::{ErrorKind, Progress, Result, block};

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
    /// Whether a block is decoded and stored anew even if its checksum is wrong, which the output
    /// then no longer shows.
    pub ignore_checksums: bool,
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
            ignore_checksums: false,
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
    /// Writes the file to `path`, all or nothing. It may be the path that was opened, unless
    /// another writer has changed that since.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.save_reporting(path.as_ref(), &|_, _| {})
    }

    /// As [`File::save`]; `progress` gets the bytes of blocks done and in all.
    pub fn save_reporting(&mut self, path: &Path, progress: Progress) -> Result<()> {
        let mut save = || {
            let output = Output::plan(self, Some(path))?;
            let mut replacement = self.begin_replacement(path)?;
            let total = output.waiting().map(block::Outgoing::work).fold(0, u64::saturating_add);
            let meter = Meter::new(progress, total);
            output.write_all(&mut Watched { sink: replacement.sink(), meter })?;
            replacement.commit()
        };
        save().map_err(|error| match error.kind() {
            // The fault lies in what was read, not in the target.
            ErrorKind::Checksum | ErrorKind::Changed => {
                error.at(format_args!("{} is not written", path.display()))
            }
            _ => error.at(path.display()),
        })
    }

    /// Writes the file to `sink`.
    pub fn write_to(&mut self, sink: &mut dyn Sink) -> Result<()> {
        let mut output = Output::plan(self, None)?;
        if !sink.ends_with_output() {
            output.end_stream();
        }
        output.write_all(sink)
    }

    /// Gets ready for `target` to be written in place, in case the tree or a block is mapped
    /// from it.
    pub fn release(&self, target: &std::fs::Metadata) -> Result<()> {
        if let Some(source) = self.source() {
            source.expect_whole_of(target)?;
            source.release(target)?;
        }
        self.blocks()?.filter_map(|it| it.block.stored().ok()).try_for_each(|it| it.release(target))
    }

    /// Writes the file to memory.
    pub fn to_bytes(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes).map(|()| bytes)
    }

    /// The header and tree, and the plan of the blocks that follow them, for a write to `target`.
    pub(super) fn draft(&mut self, target: Option<&Path>) -> Result<(Vec<u8>, Plan)> {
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
        let plan = self.plan(target)?;
        if !has_tree && plan.blocks.is_empty() && empty_tree == EmptyTree::Nothing {
            return Ok((Vec::new(), plan));
        }
        Ok((self.head(has_tree.then_some(&plan.sources))?, plan))
    }

    /// The header lines, and the tree if it is given the `source` of each array that has moved.
    pub(super) fn head(&self, sources: Option<&HashMap<NodeId, u64>>) -> Result<Vec<u8>> {
        let mut head = format!(
            "#ASDF {}\n#ASDF_STANDARD {}\n",
            self.format_version()?,
            self.standard_version()?
        );
        for comment in self.framing()?.iter().flat_map(|framing| &framing.comments) {
            head.extend(["#", comment, "\n"]);
        }
        let mut head = head.into_bytes();
        if let Some(sources) = sources {
            let options = EmitOptions {
                tag_handles: self.options.tag_handles.clone(),
                numbers: sources.clone(),
            };
            self.tree()?.emit(&options, &mut head)?;
        }
        Ok(head)
    }

    /// Sets `asdf_library`, if the root is of the kind that has one.
    fn sign(&mut self) -> Result<()> {
        let library = self.options.library.clone().unwrap_or_else(Software::this_library);
        let tree = self.tree_mut()?;
        let root = tree.root();
        // Nodes last as long as their tree, so a repeated save must not make new ones.
        let is_signed = tree.get(root, "asdf_library").is_some_and(|old| {
            has_tag(tree, old, "core/software")
                && Software::read(tree, old).as_ref() == Ok(&library)
        });
        if tree.kind(root) == Kind::Mapping && has_tag(tree, root, "core/asdf") && !is_signed {
            let node = library.write(tree);
            tree.insert_at(root, 0, "asdf_library", node);
        }
        Ok(())
    }
}

//! Writing a tree as YAML.

mod containers;
mod names;

use foldhash::{HashMap, HashSet};

use self::containers::Open;
use self::names::{Anchors, Handles};
use super::build::too_deep;
use super::comments::{self, Note, Spot};
use super::room::grow;
use super::{Form, Kind, MAX_DEPTH, NodeId, Style, Tree, quote};
use crate::Result;

/// Room for the punctuation around a node, and the brackets that may close after it.
const SLACK: usize = 64 + MAX_DEPTH;

/// What to write otherwise than the tree has it.
#[derive(Clone, Debug, Default)]
pub struct EmitOptions {
    /// `%TAG` handles and prefixes that add to, or override, the parsed ones. `!` stands for
    /// `tag:stsci.edu:asdf/` unless either binds it.
    pub tag_handles: Vec<(String, String)>,
    /// For a mapping, the integer to write as its `source`, also if it has that key by a merge.
    pub numbers: HashMap<NodeId, u64>,
}

impl Tree {
    /// Appends the document, from `%YAML 1.1` to `...`.
    pub fn emit(&self, options: &EmitOptions, out: &mut Vec<u8>) -> Result<()> {
        self.check_room_to_work()?;
        grow(out, self.nodes.len() * 16 + 2 * SLACK)?;
        self.emit_document(self.root, options, out)
    }

    /// As [`Tree::emit`], with any node for the root.
    pub fn emit_document(
        &self,
        top: NodeId,
        options: &EmitOptions,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let handles = Handles::new(self, &options.tag_handles)?;
        out.extend(b"%YAML 1.1\n");
        handles.write_directives(out);
        let mut emitter = Emitter::new(self, top, options, handles, out);
        emitter.has_comments = !self.comments.is_empty();
        if top != self.root {
            emitter.noted.extend([comments::START, comments::END]);
        }
        let start = emitter.note(comments::START);
        start.inspect(|note| emitter.out.extend(note.above.bytes()));
        emitter.out.extend(b"---");
        emitter.beside = start.map_or("", |note| &note.beside);
        let root = self.node(top);
        let bare =
            root.style == Style::Auto && root.tag.is_some() && self.kind(top) == Kind::Mapping;
        if bare && !emitter.has_comments && self.own_entries(top).is_empty() {
            // libasdf writes an empty tree as its tag alone.
            emitter.properties(top)?;
            emitter.out.push(b' ');
        } else {
            emitter.all(top, Place::Document)?;
        }
        emitter.above(comments::END, 0)?;
        out.extend(b"\n...\n");
        Ok(())
    }

    /// Appends one node and a line break, without directives, document markers or comments.
    pub fn emit_node(&self, node: NodeId, out: &mut Vec<u8>) -> Result<()> {
        let options = EmitOptions::default();
        let handles = Handles::new(self, &[])?;
        Emitter::new(self, node, &options, handles, out).all(node, Place::Fragment)?;
        out.push(b'\n');
        Ok(())
    }
}

/// What a node follows.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// `---`.
    Document,
    /// Nothing.
    Fragment,
    /// The `-`, `?` or `:` that starts a line; a block container may start on that line too.
    Indicator,
    /// `key:` in a block mapping.
    Value,
    /// The indentation of a block mapping; only scalars stand here.
    Key,
    /// `[` or `,` in a flow sequence.
    FlowItem,
    /// Anything in a flow mapping.
    FlowEntry,
}

struct Emitter<'a> {
    tree: &'a Tree,
    numbers: &'a HashMap<NodeId, u64>,
    handles: Handles<'a>,
    anchors: Anchors<'a>,
    out: &'a mut Vec<u8>,
    line_start: usize,
    /// The length of `out` when it last ended where a word needs no space before it.
    spaced_at: usize,
    has_comments: bool,
    /// The comment that is to end the first line of the block entry that is being written.
    beside: &'a str,
    /// The spots whose comments have been written. An alias may stand twice in one container.
    noted: HashSet<Spot>,
}

impl<'a> Emitter<'a> {
    fn new(
        tree: &'a Tree,
        top: NodeId,
        options: &'a EmitOptions,
        handles: Handles<'a>,
        out: &'a mut Vec<u8>,
    ) -> Self {
        let (anchors, start) = (Anchors::new(tree, top), out.len());
        Emitter {
            tree,
            numbers: &options.numbers,
            handles,
            anchors,
            out,
            line_start: start,
            spaced_at: start,
            has_comments: false,
            beside: "",
            noted: HashSet::default(),
        }
    }

    /// Parts the next word from the last.
    #[inline]
    fn space(&mut self) {
        if self.spaced_at != self.out.len() {
            self.out.push(b' ');
            self.spaced_at = self.out.len();
        }
    }

    #[inline]
    fn word(&mut self, word: &[u8]) {
        self.space();
        self.out.extend_from_slice(word);
    }

    #[inline]
    fn new_line(&mut self, indent: usize) {
        self.out.push(b'\n');
        self.line_start = self.out.len();
        self.spaced_at = self.line_start + indent;
        self.out.resize(self.spaced_at, b' ');
    }

    /// Makes sure that `bytes` can be written, and the punctuation after them.
    #[inline(always)]
    fn reserve(&mut self, bytes: usize) -> Result<()> {
        grow(self.out, bytes + SLACK)
    }

    /// The comments at a spot, the first time that it is written.
    #[inline]
    fn note(&mut self, spot: Spot) -> Option<&'a Note> {
        self.has_comments
            .then(|| self.tree.comments.get(&spot))?
            .filter(|_| self.noted.insert(spot))
    }

    /// Writes the comments above a spot, each on a new line. Returns whether there were any, and
    /// the comment beside it.
    #[inline]
    fn above(&mut self, spot: Spot, indent: usize) -> Result<(bool, &'a str)> {
        let Some(note) = self.note(spot) else { return Ok((false, "")) };
        for line in note.above.lines() {
            self.reserve(line.len() + 2 * indent)?;
            self.new_line(indent);
            self.out.extend(line.bytes());
        }
        Ok((!note.above.is_empty(), &note.beside))
    }

    /// Ends the line with `comment`, unless that is empty, and says whether it did.
    #[inline]
    fn remark(&mut self, comment: &str) -> Result<bool> {
        if !comment.is_empty() {
            self.reserve(comment.len())?;
            self.word(comment.as_bytes());
        }
        Ok(!comment.is_empty())
    }

    /// Writes the comment of the block entry, if it has one that is still to come.
    #[inline(always)]
    fn end_first_line(&mut self) -> Result<bool> {
        if self.beside.is_empty() {
            return Ok(false);
        }
        let comment = std::mem::take(&mut self.beside);
        self.remark(comment)
    }

    /// Writes the anchor and the tag, and says whether there was either.
    #[inline(always)]
    fn properties(&mut self, node: NodeId) -> Result<bool> {
        let start = self.out.len();
        if let Some(name) = self.anchors.define(node) {
            self.reserve(name.len())?;
            self.word(b"&");
            self.out.extend(name.bytes());
        }
        if let Some(tag) = self.tree.node(node).tag {
            self.space();
            let tag = self.handles.shorten(self.tree, tag);
            grow(self.out, tag.len() + SLACK)?;
            self.out.extend_from_slice(tag);
        }
        Ok(self.out.len() != start)
    }

    /// Writes `top` and all that it holds. A loop needs no more stack for a deep tree.
    fn all(&mut self, top: NodeId, place: Place) -> Result<()> {
        let mut open = Vec::with_capacity(16);
        open.extend(self.node(top, place, 0)?);
        while let Some(container) = open.last_mut() {
            match self.go_on(container)? {
                Some(_) if open.len() == MAX_DEPTH => return Err(too_deep()),
                Some(inner) => open.push(inner),
                None => _ = open.pop(),
            }
        }
        self.end_first_line().map(drop)
    }

    /// Writes a node whose further lines, if it has any, start at column `indent`. A container is
    /// only begun, and returned.
    #[inline(always)]
    fn node(&mut self, node: NodeId, place: Place, indent: usize) -> Result<Option<Open<'a>>> {
        if let Some(name) = self.anchors.defined(node) {
            self.reserve(name.len() + indent)?;
            self.word(b"*");
            self.out.extend(name.bytes());
            return Ok(None);
        }
        let marked = self.properties(node)?;
        let Some((form, span)) = self.tree.spelling(node) else {
            self.reserve(indent)?;
            return self.begin(node, marked, place, indent).map(Some);
        };
        self.scalar(self.tree.texts.get(span), form, marked, place, indent).map(|()| None)
    }

    #[inline(always)]
    fn scalar(
        &mut self,
        text: &str,
        form: Form,
        marked: bool,
        place: Place,
        indent: usize,
    ) -> Result<()> {
        self.reserve(quote::most_bytes(text) + indent)?;
        let in_flow = matches!(place, Place::FlowItem | Place::FlowEntry);
        if form == Form::Plain && text.is_empty() {
            if !marked && matches!(place, Place::FlowItem | Place::Fragment | Place::Document) {
                self.word(b"null");
            } else if in_flow {
                self.space();
            }
        } else if form == Form::Lines
            && matches!(place, Place::Value | Place::Indicator)
            && quote::fits_literal(text)
        {
            self.word(if text.ends_with('\n') { b"|" } else { b"|-" });
            self.end_first_line()?;
            for line in text.lines() {
                self.reserve(line.len() + 2 * indent)?;
                self.new_line(if line.is_empty() { 0 } else { indent });
                self.out.extend(line.bytes());
            }
        } else {
            self.space();
            quote::write(self.out, text, form, in_flow);
        }
        Ok(())
    }
}

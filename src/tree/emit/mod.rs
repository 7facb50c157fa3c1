//! Writing a tree as YAML.

mod names;

use foldhash::HashMap;

use self::names::{Anchors, Handles};
use super::build::too_deep;
use super::{Entry, Form, Kind, LONGEST_SIMPLE_KEY, MAX_DEPTH, NodeId, Style, Tree, quote};
use crate::Result;

/// A flow container goes on to a new line once it is past this column.
const WIDTH: usize = 80;
/// The key whose value [`EmitOptions::numbers`] replaces.
const SOURCE: &str = "source";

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
        let handles = Handles::new(self, &options.tag_handles)?;
        out.reserve(self.nodes.len() * 8);
        out.extend(b"%YAML 1.1\n");
        handles.write_directives(out);
        let mut emitter = Emitter::new(self, self.root, options, handles, out);
        emitter.out.extend(b"---");
        let root = self.node(self.root);
        let bare = root.style == Style::Auto
            && root.tag.is_some()
            && self.kind(self.root) == Kind::Mapping;
        if bare && self.own_entries(self.root).is_empty() {
            // libasdf writes an empty tree as its tag alone.
            emitter.properties(self.root);
            emitter.out.push(b' ');
        } else {
            emitter.node(self.root, Place::Document, 0)?;
        }
        out.extend(b"\n...\n");
        Ok(())
    }

    /// Appends one node and a line break, without directives or document markers.
    pub fn emit_node(&self, node: NodeId, out: &mut Vec<u8>) -> Result<()> {
        let options = EmitOptions::default();
        let handles = Handles::new(self, &[])?;
        Emitter::new(self, node, &options, handles, out).node(node, Place::Fragment, 0)?;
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
    depth: usize,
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
            depth: 0,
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

    /// Writes the anchor and the tag, and says whether there was either.
    #[inline]
    fn properties(&mut self, node: NodeId) -> bool {
        let start = self.out.len();
        if let Some(name) = self.anchors.define(node) {
            self.word(b"&");
            self.out.extend(name.bytes());
        }
        if let Some(tag) = self.tree.node(node).tag {
            self.space();
            self.out.extend_from_slice(self.handles.shorten(self.tree, tag));
        }
        self.out.len() != start
    }

    /// Writes a node whose further lines, if it has any, start at column `indent`.
    fn node(&mut self, node: NodeId, place: Place, indent: usize) -> Result<()> {
        if let Some(name) = self.anchors.defined(node) {
            self.word(b"*");
            self.out.extend(name.bytes());
            return Ok(());
        }
        let marked = self.properties(node);
        if let Some((form, span)) = self.tree.spelling(node) {
            self.scalar(self.tree.texts.get(span), form, marked, place, indent);
            return Ok(());
        }
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        let flow = matches!(place, Place::FlowItem | Place::FlowEntry)
            || self.tree.style(node) == Style::Flow
            || self.tree.children(node).next().is_none();
        let same_line = !marked && matches!(place, Place::Indicator | Place::Fragment);
        match (self.tree.kind(node), flow) {
            (Kind::Sequence, true) => self.flow_sequence(node, indent.max(2))?,
            (_, true) => self.flow_mapping(node, indent.max(2))?,
            // Dashes stand in the column of their key.
            (Kind::Sequence, _) if place == Place::Value => {
                self.block_sequence(node, indent - 2, false)?
            }
            (Kind::Sequence, _) => self.block_sequence(node, indent, same_line)?,
            _ => self.block_mapping(node, indent, same_line)?,
        }
        self.depth -= 1;
        Ok(())
    }

    #[inline]
    fn scalar(&mut self, text: &str, form: Form, marked: bool, place: Place, indent: usize) {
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
            for line in text.lines() {
                self.new_line(if line.is_empty() { 0 } else { indent });
                self.out.extend(line.bytes());
            }
        } else {
            self.space();
            quote::write(self.out, text, form, in_flow);
        }
    }

    fn block_sequence(&mut self, sequence: NodeId, indent: usize, same_line: bool) -> Result<()> {
        for (at, &item) in self.tree.items(sequence).iter().enumerate() {
            if at > 0 || !same_line {
                self.new_line(indent);
            }
            self.word(b"-");
            self.node(item, Place::Indicator, indent + 2)?;
        }
        Ok(())
    }

    fn block_mapping(&mut self, mapping: NodeId, indent: usize, same_line: bool) -> Result<()> {
        let number = self.numbers.get(&mapping).copied();
        for (at, &(key, value)) in self.tree.own_entries(mapping).iter().enumerate() {
            if at > 0 || !same_line {
                self.new_line(indent);
            }
            let explicit = self.key(key, false, indent + 2)?;
            if explicit {
                self.new_line(indent);
            }
            let place = if explicit { Place::Indicator } else { Place::Value };
            self.value((key, value), number, place, indent + 2)?;
        }
        if let Some(number) = self.missing_source(mapping, number) {
            self.new_line(indent);
            self.source_entry(number);
        }
        Ok(())
    }

    fn flow_sequence(&mut self, sequence: NodeId, indent: usize) -> Result<()> {
        self.open_flow(b"[");
        for (at, &item) in self.tree.items(sequence).iter().enumerate() {
            self.separate(at, indent);
            self.node(item, Place::FlowItem, indent + 2)?;
        }
        self.out.push(b']');
        Ok(())
    }

    fn flow_mapping(&mut self, mapping: NodeId, indent: usize) -> Result<()> {
        let number = self.numbers.get(&mapping).copied();
        let entries = self.tree.own_entries(mapping);
        self.open_flow(b"{");
        for (at, &(key, value)) in entries.iter().enumerate() {
            self.separate(at, indent);
            if self.key(key, true, indent + 2)? {
                self.space();
            }
            self.value((key, value), number, Place::FlowEntry, indent + 2)?;
        }
        if let Some(number) = self.missing_source(mapping, number) {
            self.separate(entries.len(), indent);
            self.source_entry(number);
        }
        self.out.push(b'}');
        Ok(())
    }

    fn open_flow(&mut self, bracket: &[u8]) {
        self.word(bracket);
        self.spaced_at = self.out.len();
    }

    /// Writes what comes before child `at` of a flow container.
    #[inline]
    fn separate(&mut self, at: usize, indent: usize) {
        if at > 0 {
            self.out.push(b',');
            // Far to the right, a line for each child would be mostly spaces.
            if self.out.len() - self.line_start > WIDTH.max(2 * indent) {
                self.new_line(indent);
            }
        }
    }

    /// Writes a key, and says whether it took a `?`.
    #[inline]
    fn key(&mut self, key: NodeId, in_flow: bool, indent: usize) -> Result<bool> {
        let alias = self.anchors.defined(key).is_some();
        let simple = alias
            || self.tree.spelling(key).is_some_and(|(form, span)| {
                form != Form::Plain || !self.tree.texts.equals(span, "")
            });
        if !simple {
            self.word(b"?");
            self.node(key, if in_flow { Place::FlowEntry } else { Place::Indicator }, indent)?;
            return Ok(true);
        }
        self.space();
        let start = self.out.len();
        self.node(key, if in_flow { Place::FlowEntry } else { Place::Key }, indent)?;
        if self.out.len() - start > LONGEST_SIMPLE_KEY {
            self.out.splice(start..start, *b"? ");
            return Ok(true);
        }
        if alias {
            // In YAML 1.2 the colon would be part of the name.
            self.space();
        }
        Ok(false)
    }

    /// Writes the colon and the value, or `number` in place of a source.
    #[inline]
    fn value(
        &mut self,
        (key, value): Entry,
        number: Option<u64>,
        place: Place,
        indent: usize,
    ) -> Result<()> {
        self.out.push(b':');
        match number {
            Some(number) if self.tree.has_text(key, SOURCE) => {
                self.word(itoa::Buffer::new().format(number).as_bytes());
                Ok(())
            }
            _ => self.node(value, place, indent),
        }
    }

    /// The number, if the mapping has no `source` entry of its own to take it.
    fn missing_source(&self, mapping: NodeId, number: Option<u64>) -> Option<u64> {
        number.filter(|_| self.tree.own_entry(mapping, SOURCE).is_none())
    }

    fn source_entry(&mut self, number: u64) {
        self.word(format!("{SOURCE}: {number}").as_bytes());
    }
}

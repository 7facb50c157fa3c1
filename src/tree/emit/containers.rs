//! Writing the children of sequences and mappings, with their punctuation and comments.

use std::mem;

use super::{Emitter, Place};
use crate::Result;
use crate::tree::{Form, Kind, LONGEST_SIMPLE_KEY, NodeId, Style};

/// A flow container goes on to a new line once it is past this column.
const WIDTH: usize = 80;
/// The key whose value [`super::EmitOptions::numbers`] replaces.
const SOURCE: &str = "source";

/// A container that is being written.
pub(super) struct Open<'a> {
    node: NodeId,
    /// How many items or entries have been begun.
    begun: usize,
    /// The column of its further lines.
    indent: usize,
    is_flow: bool,
    /// Whether the first child of a block container may stay on the line of its indicator.
    same_line: bool,
    /// Whether the last key took a `?`, and its value is still to come.
    owes_value: bool,
    /// The comment beside the last child that was begun, until it is due.
    beside: &'a str,
}

impl<'a> Emitter<'a> {
    /// Begins a container whose anchor and tag, if it is `marked`, have been written.
    #[inline(always)]
    pub(super) fn begin(
        &mut self,
        node: NodeId,
        marked: bool,
        place: Place,
        indent: usize,
    ) -> Result<Open<'a>> {
        let is_sequence = self.tree.kind(node) == Kind::Sequence;
        let is_flow = matches!(place, Place::FlowItem | Place::FlowEntry)
            || self.tree.style(node) == Style::Flow
            || self.tree.child(node, 0).is_none();
        let mut open = Open {
            node,
            begun: 0,
            indent,
            is_flow,
            same_line: false,
            owes_value: false,
            beside: "",
        };
        if is_flow {
            self.word(if is_sequence { b"[" } else { b"{" });
            self.spaced_at = self.out.len();
            open.indent = indent.max(2);
            return Ok(open);
        }
        open.same_line = !self.end_first_line()?
            && !marked
            && matches!(place, Place::Indicator | Place::Fragment);
        // Dashes stand in the column of their key.
        open.indent -= if is_sequence && place == Place::Value { 2 } else { 0 };
        Ok(open)
    }

    /// Writes children up to one that is a container, which it returns, or else to the end.
    #[inline(always)]
    pub(super) fn go_on(&mut self, open: &mut Open<'a>) -> Result<Option<Open<'a>>> {
        let is_sequence = self.tree.kind(open.node) == Kind::Sequence;
        let inner = if is_sequence { self.items(open)? } else { self.entries(open)? };
        if inner.is_none() {
            self.end(open, if is_sequence { b']' } else { b'}' })?;
        }
        Ok(inner)
    }

    #[inline(always)]
    fn items(&mut self, open: &mut Open<'a>) -> Result<Option<Open<'a>>> {
        for &item in &self.tree.items(open.node)[open.begun..] {
            self.next_child(open, item)?;
            let place = if open.is_flow { Place::FlowItem } else { Place::Indicator };
            if !open.is_flow {
                self.word(b"-");
                self.beside = mem::take(&mut open.beside);
            }
            if let Some(inner) = self.node(item, place, open.indent + 2)? {
                return Ok(Some(inner));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn entries(&mut self, open: &mut Open<'a>) -> Result<Option<Open<'a>>> {
        let (entries, number) =
            (self.tree.own_entries(open.node), self.numbers.get(&open.node).copied());
        loop {
            if !open.owes_value {
                let Some(&(key, _)) = entries.get(open.begun) else { break };
                self.next_child(open, key)?;
                if let Some(inner) = self.key(open, key)? {
                    return Ok(Some(inner));
                }
            }
            let (key, value) = entries[open.begun - 1];
            let place = self.colon(open);
            match number {
                Some(number) if self.tree.has_text(key, SOURCE) => {
                    self.word(itoa::Buffer::new().format(number).as_bytes());
                }
                _ => {
                    if let Some(inner) = self.node(value, place, open.indent + 2)? {
                        return Ok(Some(inner));
                    }
                }
            }
        }
        // The mapping may have its `source` only by a merge.
        if let Some(number) = number.filter(|_| self.tree.own_entry(open.node, SOURCE).is_none()) {
            self.next_child(open, open.node)?;
            self.word(format!("{SOURCE}: {number}").as_bytes());
        }
        Ok(None)
    }

    /// Writes what comes between the last item or entry and the one that starts with `child`.
    #[inline(always)]
    fn next_child(&mut self, open: &mut Open<'a>, child: NodeId) -> Result<()> {
        let is_first = open.begun == 0;
        open.begun += 1;
        let mut breaks = if open.is_flow {
            self.out.extend((!is_first).then_some(b','));
            // Far to the right, a line for each child would be mostly spaces.
            !is_first && self.out.len() - self.line_start > WIDTH.max(2 * open.indent)
        } else {
            !is_first || !open.same_line
        };
        if self.has_comments {
            breaks |= self.comments_before(open, child)?;
        }
        if breaks {
            self.new_line(open.indent);
        }
        Ok(())
    }

    /// Writes the comment beside the last child and those above `child`, and says whether the line
    /// ends in one.
    #[cold]
    fn comments_before(&mut self, open: &mut Open<'a>, child: NodeId) -> Result<bool> {
        let remarked =
            if open.is_flow { self.remark(open.beside)? } else { self.end_first_line()? };
        let any_above;
        (any_above, open.beside) = self.above((open.node, child), open.indent)?;
        Ok(remarked || any_above)
    }

    #[inline(always)]
    fn end(&mut self, open: &mut Open<'a>, bracket: u8) -> Result<()> {
        let ends_in_comment = self.has_comments && self.comments_before(open, NodeId::NONE)?;
        if open.is_flow {
            if ends_in_comment {
                self.new_line(open.indent);
            }
            self.out.push(bracket);
        }
        Ok(())
    }

    /// Writes a key, or begins one that is a container.
    #[inline(always)]
    fn key(&mut self, open: &mut Open<'a>, key: NodeId) -> Result<Option<Open<'a>>> {
        let alias = self.anchors.defined(key).is_some();
        let simple = alias
            || self.tree.spelling(key).is_some_and(|(form, span)| {
                form != Form::Plain || !self.tree.texts.equals(span, "")
            });
        let place = |in_block| if open.is_flow { Place::FlowEntry } else { in_block };
        if !simple {
            let place = place(Place::Indicator);
            open.owes_value = true;
            self.word(b"?");
            return self.node(key, place, open.indent + 2);
        }
        self.space();
        let start = self.out.len();
        self.node(key, place(Place::Key), open.indent + 2)?;
        if self.out.len() - start > LONGEST_SIMPLE_KEY {
            self.out.splice(start..start, *b"? ");
            open.owes_value = true;
        } else if alias {
            // In YAML 1.2 the colon would be part of the name.
            self.space();
        }
        Ok(None)
    }

    /// Writes the colon after a key, and returns the place of the value.
    #[inline(always)]
    fn colon(&mut self, open: &mut Open<'a>) -> Place {
        let is_explicit = mem::take(&mut open.owes_value);
        match (is_explicit, open.is_flow) {
            (true, true) => self.space(),
            (true, false) => self.new_line(open.indent),
            _ => {}
        }
        self.out.push(b':');
        if open.is_flow {
            return Place::FlowEntry;
        }
        self.beside = mem::take(&mut open.beside);
        if is_explicit { Place::Indicator } else { Place::Value }
    }
}

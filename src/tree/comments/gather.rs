//! Finding comments in the text between the full parser's events, and choosing their spots.

use std::ops::Range;

use libyaml_safer::{Event, EventData, MappingStyle, ScalarStyle, SequenceStyle};

use super::{END, START, Spot};
use crate::Result;
use crate::tree::NodeId;
use crate::tree::build::Builder;
use crate::tree::room::no_room;

const BREAKS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// What is kept of an event while the builder takes it.
#[derive(Clone, Copy)]
struct Step {
    kind: StepKind,
    start: usize,
    end: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum StepKind {
    DocumentStart,
    Leaf,
    /// A literal or folded scalar, whose header may end in a comment.
    Lines,
    /// With the column of a block container's children.
    Open(Option<usize>),
    Close,
    StreamEnd,
    Other,
}

#[derive(Default)]
pub(in crate::tree) struct Gatherer {
    /// How far the text has been looked at.
    at: usize,
    /// The entry that a comment here would stand beside.
    beside: Option<Spot>,
    /// Comments on lines of their own that have no spot yet, with their columns.
    pending: Vec<(usize, Range<usize>)>,
    /// For each open container: the entry that holds it, and the column of its children.
    open: Vec<(Spot, Option<usize>)>,
}

impl Step {
    fn of(event: &Event) -> Self {
        let open =
            |is_flow: bool| StepKind::Open((!is_flow).then_some(event.end_mark.column as usize));
        let kind = match event.data {
            EventData::DocumentStart { .. } => StepKind::DocumentStart,
            EventData::Scalar { style: ScalarStyle::Literal | ScalarStyle::Folded, .. } => {
                StepKind::Lines
            }
            EventData::Scalar { .. } | EventData::Alias { .. } => StepKind::Leaf,
            EventData::SequenceStart { style, .. } => open(style == SequenceStyle::Flow),
            EventData::MappingStart { style, .. } => open(style == MappingStyle::Flow),
            EventData::SequenceEnd | EventData::MappingEnd => StepKind::Close,
            EventData::StreamEnd => StepKind::StreamEnd,
            _ => StepKind::Other,
        };
        Step { kind, start: event.start_mark.index as usize, end: event.end_mark.index as usize }
    }
}

impl Gatherer {
    /// Has `take` give an event to the builder, and keeps the comments up to that event's end.
    pub fn around(
        &mut self,
        builder: &mut Builder,
        event: Event,
        text: &str,
        take: impl FnOnce(&mut Builder, EventData) -> Result<()>,
    ) -> Result<()> {
        let Step { kind, start, end } = Step::of(&event);
        let ((container, is_mapping), before) = (builder.container(), builder.last_entry());
        if kind == StepKind::DocumentStart {
            // What stands before the directives is the file's header.
            self.at = start;
        }
        self.between(builder, text, start)?;
        let made = NodeId(builder.tree.node_count() as u32);
        take(builder, event.data)?;
        match kind {
            StepKind::DocumentStart => {
                self.between(builder, text, end)?;
                self.settle(builder, text, START, self.pending.len())?;
                self.beside = Some(START);
            }
            StepKind::Leaf | StepKind::Lines => {
                let spot = spot_of(container, builder.last_entry().map_or(made, |last| last.0));
                self.within(builder, text, spot, end, kind == StepKind::Lines)?;
                self.settle(builder, text, spot, self.pending.len())?;
                self.beside = (kind == StepKind::Leaf).then_some(spot);
            }
            StepKind::Open(column) => {
                let key = before.filter(|last| is_mapping && !last.1).map(|last| last.0);
                let spot = spot_of(container, key.unwrap_or(made));
                // Lines after a key, or after `---`, go with the first child.
                if key.is_none() && spot != START {
                    self.settle(builder, text, spot, self.pending.len())?;
                }
                self.within(builder, text, spot, end, false)?;
                self.open.push((spot, column));
                self.beside = None;
            }
            StepKind::Close => {
                let (holder, column) = self.open.pop().unwrap_or((START, None));
                let is_inside =
                    |comment: &&(usize, _)| column.is_none_or(|column| comment.0 >= column);
                let inside = self.pending.iter().take_while(is_inside).count();
                self.settle(builder, text, (container, NodeId::NONE), inside)?;
                self.beside = column.is_none().then_some(holder);
            }
            StepKind::StreamEnd => self.settle(builder, text, END, self.pending.len())?,
            StepKind::Other => self.beside = None,
        }
        self.at = self.at.max(end);
        Ok(())
    }

    /// Reads up to `end`, where only blanks, punctuation and comments stand.
    fn between(&mut self, builder: &mut Builder, text: &str, end: usize) -> Result<()> {
        while self.at < end {
            match text.as_bytes()[self.at] {
                b'#' => self.comment(builder, text)?,
                b' ' | b'\t' | b':' | b',' => self.at += 1,
                _ => (self.beside, self.at) = (None, self.at + 1),
            }
        }
        Ok(())
    }

    /// Reads the start of a node that ends at `end`: comments may follow its tag and its anchor.
    fn within(
        &mut self,
        builder: &mut Builder,
        text: &str,
        spot: Spot,
        end: usize,
        is_lines: bool,
    ) -> Result<()> {
        while self.at < end {
            let rest = &text[self.at..end];
            match rest.as_bytes()[0] {
                b'#' => self.comment(builder, text)?,
                b' ' | b'\t' => self.at += 1,
                b'\n' | b'\r' => (self.beside, self.at) = (None, self.at + 1),
                b'!' | b'&' => {
                    self.at += rest.find(char::is_whitespace).unwrap_or(rest.len());
                    self.beside = Some(spot);
                }
                b'|' | b'>' if is_lines => {
                    let header = rest.split(BREAKS).next().and_then(|header| header.find('#'));
                    let Some(hash) = header else { break };
                    (self.beside, self.at) = (Some(spot), self.at + hash);
                    return self.comment(builder, text);
                }
                _ => break,
            }
        }
        Ok(())
    }

    /// Reads the comment that starts here.
    fn comment(&mut self, builder: &mut Builder, text: &str) -> Result<()> {
        let (before, rest) = text.split_at(self.at);
        let comment = rest.split(BREAKS).next().unwrap_or(rest).trim_ascii_end();
        let range = self.at..self.at + comment.len();
        self.at = range.end;
        let Some(spot) = self.beside else {
            let column = before.rsplit(BREAKS).next().map_or(0, str::len);
            self.pending.try_reserve(1).map_err(no_room)?;
            self.pending.push((column, range));
            return Ok(());
        };
        builder.charge(comment.len())?;
        let beside = &mut builder.tree.comments.entry(spot).or_default().beside;
        beside.extend([if beside.is_empty() { "" } else { " " }, comment]);
        Ok(())
    }

    /// Puts the first `count` pending comments above `spot`.
    fn settle(
        &mut self,
        builder: &mut Builder,
        text: &str,
        spot: Spot,
        count: usize,
    ) -> Result<()> {
        for (_, range) in self.pending.drain(..count) {
            builder.charge(range.len())?;
            let above = &mut builder.tree.comments.entry(spot).or_default().above;
            above.try_reserve(range.len() + 1).map_err(no_room)?;
            above.extend([&text[range], "\n"]);
        }
        Ok(())
    }
}

fn spot_of(container: NodeId, child: NodeId) -> Spot {
    if container == NodeId::NONE { START } else { (container, child) }
}

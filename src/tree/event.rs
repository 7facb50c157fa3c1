//! YAML as a list of events, for callers that want no tree.

use libyaml_safer::EventData;

use super::libyaml::{self, mend_tag};
use super::room::no_room;
use super::{Kind, NodeId, Tree};
use crate::{Error, Result};

/// One step through YAML text. Tags are expanded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The text starts.
    StreamStart,
    /// The text ends.
    StreamEnd,
    /// A document starts.
    DocumentStart,
    /// A document ends.
    DocumentEnd,
    /// Keys and values follow in turn.
    MappingStart {
        /// The mapping's tag.
        tag: Option<String>,
        /// The name that aliases know it by.
        anchor: Option<String>,
    },
    /// The innermost mapping ends.
    MappingEnd,
    /// Items follow.
    SequenceStart {
        /// The sequence's tag.
        tag: Option<String>,
        /// The name that aliases know it by.
        anchor: Option<String>,
    },
    /// The innermost sequence ends.
    SequenceEnd,
    /// A single value.
    Scalar {
        /// The scalar's tag.
        tag: Option<String>,
        /// The name that aliases know it by.
        anchor: Option<String>,
        /// Its text, without quotes or escapes.
        text: String,
    },
    /// An earlier node stands here again.
    Alias {
        /// That node's name.
        anchor: String,
    },
}

impl Event {
    /// The tag of the node that starts here.
    pub fn tag(&self) -> Option<&str> {
        match self {
            Self::MappingStart { tag, .. }
            | Self::SequenceStart { tag, .. }
            | Self::Scalar { tag, .. } => tag.as_deref(),
            _ => None,
        }
    }

    /// The text of a scalar.
    pub fn text(&self) -> Option<&str> {
        if let Self::Scalar { text, .. } = self { Some(text) } else { None }
    }
}

/// The events of `text` up to its end or its first error, and that error.
pub fn events(text: &[u8], first_line: usize) -> (Vec<Event>, Option<Error>) {
    match libyaml::decode(text, first_line) {
        Ok(text) => libyaml::read(text, first_line, Vec::new, |events, event, _| {
            events.try_reserve(1).map_err(no_room)?;
            events.push(convert(event.data));
            Ok(())
        }),
        Err(error) => (Vec::new(), Some(error)),
    }
}

/// As [`events`], one at a time, and by the fast parser where that takes the text.
pub fn pull_events(
    text: &[u8],
    first_line: usize,
) -> Box<dyn Iterator<Item = Result<Event>> + Send> {
    match Tree::parse_quickly(text) {
        // A tree does not tell an empty document from an empty mapping.
        Some(Ok(tree)) if tree.node_count() > 1 => {
            let replay = Replay { ahead: vec![Step::Node(tree.root())], defined: 0, tree };
            let start = [Event::StreamStart, Event::DocumentStart].into_iter();
            Box::new(start.chain(replay).chain([Event::DocumentEnd, Event::StreamEnd]).map(Ok))
        }
        _ => {
            let (events, error) = events(text, first_line);
            Box::new(events.into_iter().map(Ok).chain(error.map(Err)))
        }
    }
}

/// The events that a freshly parsed tree was built from.
struct Replay {
    tree: Tree,
    /// What is still to come, last first.
    ahead: Vec<Step>,
    /// Nodes are numbered in document order, so a lower number than this is an alias.
    defined: usize,
}

enum Step {
    Node(NodeId),
    End(Kind),
}

impl Iterator for Replay {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        let node = match self.ahead.pop()? {
            Step::Node(node) => node,
            Step::End(Kind::Mapping) => return Some(Event::MappingEnd),
            Step::End(_) => return Some(Event::SequenceEnd),
        };
        let anchor = self.tree.anchor(node).map(str::to_owned);
        if node.index() < self.defined {
            return Some(Event::Alias { anchor: anchor.unwrap_or_default() });
        }
        self.defined += 1;
        let (kind, tag) = (self.tree.kind(node), self.tree.tag(node).map(str::to_owned));
        if let Some(text) = self.tree.text(node) {
            return Some(Event::Scalar { tag, anchor, text: text.to_owned() });
        }
        self.ahead.push(Step::End(kind));
        self.ahead.extend(self.tree.children(node).rev().map(Step::Node));
        Some(match kind {
            Kind::Mapping => Event::MappingStart { tag, anchor },
            _ => Event::SequenceStart { tag, anchor },
        })
    }
}

fn convert(event: EventData) -> Event {
    match event {
        EventData::StreamStart { .. } => Event::StreamStart,
        EventData::StreamEnd => Event::StreamEnd,
        EventData::DocumentStart { .. } => Event::DocumentStart,
        EventData::DocumentEnd { .. } => Event::DocumentEnd,
        EventData::MappingStart { tag, anchor, .. } => {
            Event::MappingStart { tag: tag.map(mend_tag), anchor }
        }
        EventData::MappingEnd => Event::MappingEnd,
        EventData::SequenceStart { tag, anchor, .. } => {
            Event::SequenceStart { tag: tag.map(mend_tag), anchor }
        }
        EventData::SequenceEnd => Event::SequenceEnd,
        EventData::Scalar { tag, anchor, value, .. } => {
            Event::Scalar { tag: tag.map(mend_tag), anchor, text: value }
        }
        EventData::Alias { anchor } => Event::Alias { anchor },
    }
}

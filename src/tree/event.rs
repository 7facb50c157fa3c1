//! YAML as a list of events, for callers that want no tree.

use libyaml_safer::EventData;

use super::libyaml::{self, mend_tag};
use crate::Error;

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

/// The events of `text` up to its end or its first error, and that error.
pub fn events(text: &[u8], first_line: usize) -> (Vec<Event>, Option<Error>) {
    match libyaml::decode(text, first_line) {
        Ok(text) => libyaml::read(text, first_line, Vec::new, |events, event| {
            events.push(convert(event));
            Ok(())
        }),
        Err(error) => (Vec::new(), Some(error)),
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

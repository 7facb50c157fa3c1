//! From YAML text to a tree.

use libyaml_safer::{EventData, MappingStyle, ScalarStyle, SequenceStyle};

use super::build::{Builder, Properties};
use super::comments::Gatherer;
use super::libyaml::{self, mend_tag};
use super::room::no_room;
use super::scan::scan;
use super::{Form, Kind, Style, Tree};
use crate::{ErrorKind, Result};

impl Tree {
    /// Parses one document, whose first line is line `first_line` of its file.
    ///
    /// An empty document gives an empty root mapping that keeps its tag.
    pub fn parse(text: &[u8], first_line: usize) -> Result<Tree> {
        Tree::parse_quickly(text).unwrap_or_else(|| Tree::parse_in_full(text, first_line))
    }

    /// As [`Tree::parse`], unless the fast parser declines the text.
    #[doc(hidden)]
    pub fn parse_quickly(text: &[u8]) -> Option<Result<Tree>> {
        scan(libyaml::decode(text, 0).ok()?).map(Builder::finish)
    }

    /// As [`Tree::parse`], always by the full parser.
    #[doc(hidden)]
    pub fn parse_in_full(text: &[u8], first_line: usize) -> Result<Tree> {
        let text = libyaml::decode(text, first_line)?;
        let start = || (Builder::new(text.len()), Gatherer::default());
        match libyaml::read(text, first_line, start, |(builder, comments), event, text| {
            comments.around(builder, event, text, take)
        }) {
            ((builder, _), None) => builder.finish(),
            (_, Some(error)) => Err(error),
        }
    }

    /// The line on which each node of the tree of `text` starts, by [`super::NodeId::index`].
    /// Trees do not keep these, so this parses the text again.
    pub fn lines(text: &[u8], first_line: usize) -> Result<Vec<usize>> {
        let text = libyaml::decode(text, first_line)?;
        let (lines, error) = libyaml::read(text, first_line, Vec::new, |lines, event, _| {
            use EventData::{MappingStart, Scalar, SequenceStart};
            if matches!(event.data, Scalar { .. } | SequenceStart { .. } | MappingStart { .. }) {
                lines.try_reserve(1).map_err(no_room)?;
                lines.push(first_line + event.start_mark.line as usize);
            }
            Ok(())
        });
        error.map_or(Ok(lines), Err)
    }
}

fn properties<'a>(
    builder: &mut Builder,
    tag: Option<String>,
    anchor: &'a Option<String>,
) -> Result<Properties<'a>> {
    let tag = tag.map(|tag| builder.tag(&mend_tag(tag))).transpose()?;
    Ok(Properties { tag, anchor: anchor.as_deref() })
}

fn take(builder: &mut Builder, event: EventData) -> Result<()> {
    let style_of = |flow| if flow { Style::Flow } else { Style::Block };
    match event {
        EventData::StreamStart { .. } | EventData::StreamEnd | EventData::DocumentEnd { .. } => {}
        EventData::DocumentStart { tag_directives, .. } => {
            if !builder.tree.nodes.is_empty() {
                return Err(ErrorKind::Yaml.because("the tree has more than one YAML document"));
            }
            for directive in tag_directives {
                builder.handle(&directive.handle, &mend_tag(directive.prefix));
            }
        }
        EventData::Alias { anchor } => builder.alias(&anchor)?,
        EventData::Scalar { anchor, tag, value, style, .. } => {
            let form = match style {
                ScalarStyle::SingleQuoted => Form::SingleQuoted,
                ScalarStyle::DoubleQuoted => Form::DoubleQuoted,
                ScalarStyle::Literal | ScalarStyle::Folded => Form::Lines,
                _ => Form::Plain,
            };
            let properties = properties(builder, tag, &anchor)?;
            builder.scalar(properties, form, &value)?;
        }
        EventData::SequenceStart { anchor, tag, style, .. } => {
            let properties = properties(builder, tag, &anchor)?;
            builder.open(properties, Kind::Sequence, style_of(style == SequenceStyle::Flow))?;
        }
        EventData::MappingStart { anchor, tag, style, .. } => {
            let properties = properties(builder, tag, &anchor)?;
            builder.open(properties, Kind::Mapping, style_of(style == MappingStyle::Flow))?;
        }
        EventData::SequenceEnd | EventData::MappingEnd => builder.close()?,
    }
    Ok(())
}

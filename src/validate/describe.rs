//! Says in a sentence what a fault is.

use super::check::{Checker, Fault, count};
use super::compile::{Literal, Measure, Rule, name_of};
use super::value::{self, Value};
use super::{Finding, arrays};
use crate::ndarray::Datatype;
use crate::tree::{NodeId, Tree};

/// The most characters of a value, and the most options, that a sentence shows.
const LONGEST: usize = 60;
const MOST_OPTIONS: usize = 8;

pub(super) fn finding(checker: &Checker, fault: Fault) -> Finding {
    let mut message = sentence(checker.tree, fault);
    if fault.alternatives > 1 {
        message += &format!(" (the nearest of {} alternatives)", fault.alternatives);
    }
    Finding::new(fault.node, name_of(&checker.rules.schemas[fault.schema as usize]), message)
}

pub(super) fn shown(tree: &Tree, node: NodeId) -> String {
    let text = tree.text(node).unwrap_or_default();
    let text = match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    };
    match value::of(tree, node) {
        Value::Mapping => "a mapping".into(),
        Value::Sequence => "a sequence".into(),
        Value::Null => "null".into(),
        Value::Text(_) => format!("{text:?}"),
        Value::Timestamp(_) => format!("the timestamp {text}"),
        _ => text,
    }
}

fn sentence(tree: &Tree, Fault { node, rule, part, .. }: Fault) -> String {
    let value = shown(tree, part.unwrap_or(node));
    let literal = |Literal(own, node): &Literal| shown(own, *node);
    match rule {
        Rule::Types(types, _) => {
            let names: Vec<&str> = types.iter().map(|it| it.into()).collect();
            format!("{value} is not of type {}", names.join(" or "))
        }
        Rule::Tag(wanted) => match value::own_tag(tree, node) {
            Some(tag) => format!("the tag is {tag}, not {wanted}"),
            None => format!("{value} lacks the tag {wanted}"),
        },
        Rule::Enum(Literal(own, list)) => {
            let options = own.items(*list);
            let names: Vec<_> =
                options.iter().take(MOST_OPTIONS).map(|&it| shown(own, it)).collect();
            let rest = options.len() - names.len();
            let rest = if rest > 0 { format!(" and {rest} more") } else { String::new() };
            format!("{value} is not one of {}{rest}", names.join(", "))
        }
        Rule::Bound { limit, is_upper, is_exclusive } => {
            let relation = match (is_upper, is_exclusive) {
                (true, false) => "more than the maximum of",
                (false, false) => "less than the minimum of",
                (true, true) => "not less than",
                (false, true) => "not more than",
            };
            format!("{value} is {relation} {}", literal(limit))
        }
        Rule::MultipleOf(step) => format!("{value} is not a multiple of {}", literal(step)),
        Rule::Count { measure, least, most } => {
            let what = match measure {
                Measure::Characters => "characters",
                Measure::Items => "items",
                Measure::Keys => "keys",
                Measure::Axes => "axes",
            };
            let wanted = match (least, most) {
                _ if least == most => format!("{least}"),
                (0, _) => format!("at most {most}"),
                _ => format!("at least {least}"),
            };
            let found =
                count(tree, node, *measure).flatten().map_or("unknown".into(), |it| it.to_string());
            format!("the number of {what} is {found}, and must be {wanted}")
        }
        Rule::Pattern(pattern) if pattern.0.len() > 2 * LONGEST => {
            format!("{value} does not match its pattern")
        }
        Rule::Pattern(pattern) => format!("{value} does not match {}", pattern.0),
        Rule::Unique => format!("{value} is there twice"),
        Rule::Items(leading, _) => format!("it has more than {} items", leading.len()),
        Rule::OtherProperties(_) => format!("the key {value} is not allowed"),
        Rule::Required(name) => format!("the key {name:?} is missing"),
        Rule::Needs(name, needed) => format!("the key {name:?} needs {needed:?} beside it"),
        Rule::Datatype { datatype: Literal(own, wanted), is_exact } => {
            let found = match arrays::datatype_of(tree, node) {
                Some(Datatype::Number(number)) => format!("is {}, which ", number.name()),
                _ => String::new(),
            };
            let relation = if *is_exact { "is not" } else { "does not fit in" };
            format!(
                "the datatype {found}{relation} {}",
                own.text(*wanted).unwrap_or("the schema's")
            )
        }
        Rule::OneOf(branches) if !branches.is_empty() => {
            format!("{value} fits more than one alternative")
        }
        _ => format!("{value} is not allowed here"),
    }
}

//! A node as a schema sees it, which is as Python's YAML reader does.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use crate::tree::{Kind, NodeId, Scalar, Tree, YAML_PREFIX};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    HugeInteger(f64),
    Float(f64),
    Text(&'a str),
    /// A date, or a date and a time. It is no string.
    Timestamp(&'a str),
    Sequence,
    Mapping,
}

impl Value<'_> {
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Integer(value) => Some(value as f64),
            Self::HugeInteger(value) | Self::Float(value) => Some(value),
            _ => None,
        }
    }

    /// The tag that an untagged node of this type has.
    pub fn implicit_tag(self) -> String {
        let name = match self {
            Self::Null => "null",
            Self::Bool(_) => "bool",
            Self::Integer(_) | Self::HugeInteger(_) => "int",
            Self::Float(_) => "float",
            Self::Text(_) => "str",
            Self::Timestamp(_) => "timestamp",
            Self::Sequence => "seq",
            Self::Mapping => "map",
        };
        [YAML_PREFIX, name].concat()
    }
}

/// The node's tag, unless it is one of YAML's own.
#[inline]
pub(super) fn own_tag(tree: &Tree, node: NodeId) -> Option<&str> {
    tree.tag(node).filter(|tag| !tag.starts_with(YAML_PREFIX) && *tag != "!")
}

#[inline]
pub(super) fn of(tree: &Tree, node: NodeId) -> Value<'_> {
    match (tree.kind(node), tree.scalar(node)) {
        (Kind::Mapping, _) => Value::Mapping,
        (_, None) if is_ordered(tree, node) => Value::Mapping,
        (_, None) => Value::Sequence,
        _ if own_tag(tree, node).is_some() => Value::Text(tree.text(node).unwrap_or_default()),
        (_, Some(Scalar::Null)) => Value::Null,
        (_, Some(Scalar::Bool(value))) => Value::Bool(value),
        (_, Some(Scalar::Int(value))) => Value::Integer(value),
        (_, Some(Scalar::HugeInt(value))) => Value::HugeInteger(value),
        (_, Some(Scalar::Float32(value))) => Value::Float(value.into()),
        (_, Some(Scalar::Float(value))) => {
            tree.as_str(node).map_or(Value::Float(value), Value::Text)
        }
        (_, Some(Scalar::Str(text))) => {
            let may_be_date = text.as_bytes().get(4) == Some(&b'-');
            let date = may_be_date.then(|| tree.as_timestamp(node)).flatten();
            date.map_or(Value::Text(text), Value::Timestamp)
        }
    }
}

/// Whether the node is a mapping that is written as a sequence of pairs.
fn is_ordered(tree: &Tree, node: NodeId) -> bool {
    tree.tag(node).and_then(|tag| tag.strip_prefix(YAML_PREFIX)) == Some("omap")
}

/// The keys and values of a [`Value::Mapping`].
pub(super) fn entries(tree: &Tree, node: NodeId) -> impl Iterator<Item = &(NodeId, NodeId)> {
    tree.entries(node).iter().chain(tree.items(node).iter().flat_map(|&pair| tree.entries(pair)))
}

/// The value of a key of a [`Value::Mapping`].
#[inline]
pub(super) fn get(tree: &Tree, node: NodeId, key: &str) -> Option<NodeId> {
    tree.get(node, key).or_else(|| tree.items(node).iter().find_map(|&pair| tree.get(pair, key)))
}

/// Whether two nodes hold the same, whatever their tags and the order of their keys.
pub(super) fn are_equal((left, a): (&Tree, NodeId), (right, b): (&Tree, NodeId)) -> bool {
    let (mut due, mut seen) = (Vec::new(), HashSet::default());
    let mut next = Some((a, b));
    while let Some((a, b)) = next {
        match (of(left, a), of(right, b)) {
            (Value::Sequence, Value::Sequence) | (Value::Mapping, Value::Mapping)
                if left.len(a) != right.len(b) =>
            {
                return false;
            }
            (Value::Sequence, Value::Sequence) if seen.insert((a, b)) => {
                due.extend(left.items(a).iter().copied().zip(right.items(b).iter().copied()));
            }
            (Value::Mapping, Value::Mapping) if seen.insert((a, b)) => {
                for &(key, value) in entries(left, a) {
                    let Some(other) = left.text(key).and_then(|key| get(right, b, key)) else {
                        return false;
                    };
                    due.push((value, other));
                }
            }
            (a @ Value::Integer(_), b @ Value::Float(_))
            | (a @ Value::Float(_), b @ Value::Integer(_))
                if a.number() == b.number() => {}
            (a, b) if a == b => {}
            _ => return false,
        }
        next = due.pop();
    }
    true
}

/// An item that equals an earlier one.
pub(super) fn repeated(tree: &Tree, items: &[NodeId]) -> Option<NodeId> {
    let hash = |node| match of(tree, node) {
        Value::Text(text) => FixedState::default().hash_one(text),
        other => FixedState::default().hash_one((other.number().unwrap_or(0.0) + 0.0).to_bits()),
    };
    let digest = |node| match tree.kind(node) {
        Kind::Scalar => hash(node),
        Kind::Sequence => {
            tree.items(node).iter().fold(0, |sum, &it| hash(it) ^ u64::rotate_left(sum, 5))
        }
        Kind::Mapping => tree.entries(node).iter().map(|it| hash(it.1)).fold(0, u64::wrapping_add),
    };
    let mut sorted: Vec<_> = items.iter().map(|&item| (digest(item), item)).collect();
    sorted.sort_by_key(|&(digest, _)| digest);
    sorted.chunk_by(|a, b| a.0 == b.0).find_map(|alike| {
        let repeats = |&place: &usize| {
            alike[..place].iter().any(|it| are_equal((tree, it.1), (tree, alike[place].1)))
        };
        (1..alike.len()).find(repeats).map(|place| alike[place].1)
    })
}

//! A header's values as a mapping in the tree, and edits of that mapping as cards.

use foldhash::{HashMap, HashSet};

use super::card::{COMMENTARY, Card};
use super::header::Header;
use super::value::{Value, printable};
use crate::Result;
use crate::ndarray::Numeric;
use crate::schema::integer::LITERALS;
use crate::schema::ndarray::{read_sentinel, write_sentinel};
use crate::schema::{has_tag, invalid, text};
use crate::tree::{Kind, NodeId, Scalar, Tree};

/// The value as the tree holds it. The standard limits integers to a little less than 64 bits.
fn shown(value: &Value) -> Value {
    match *value {
        Value::Integer(number) if i64::try_from(number).is_ok_and(|it| LITERALS.contains(&it)) => {
            Value::Integer(number)
        }
        Value::Integer(number) if number as f64 as i128 == number => Value::Real(number as f64),
        Value::Integer(number) => Value::Text(number.to_string()),
        _ => value.clone(),
    }
}

/// Makes a mapping of each keyword to its first value, or to the lines of its commentary.
pub(super) fn write(tree: &mut Tree, header: &Header) -> NodeId {
    let mapping = tree.add_mapping();
    for card in header.cards.iter().filter(|card| !card.keyword.is_empty()) {
        let earlier = tree.get(mapping, &card.keyword);
        if COMMENTARY.contains(&card.keyword.as_str()) {
            let lines = earlier.unwrap_or_else(|| tree.add_sequence());
            let line = write_value(tree, &card.value);
            tree.push(lines, line);
            if earlier.is_none() {
                tree.insert(mapping, &card.keyword, lines);
            }
        } else if earlier.is_none() {
            let value = write_value(tree, &card.value);
            tree.insert(mapping, &card.keyword, value);
        }
    }
    mapping
}

fn write_value(tree: &mut Tree, value: &Value) -> NodeId {
    match shown(value) {
        Value::Undefined => tree.add_scalar(Scalar::Null),
        Value::Logical(value) => tree.add_scalar(Scalar::Bool(value)),
        Value::Integer(value) => tree.add_scalar(Scalar::Int(value)),
        Value::Real(value) => tree.add_scalar(Scalar::Float(value)),
        Value::Complex(value) => write_sentinel(tree, Numeric::Complex(value)),
        Value::Text(text) => tree.add_scalar(Scalar::Str(&text)),
    }
}

/// The value of `node`, whose keyword had the value `old`.
fn read_value(tree: &Tree, node: NodeId, old: Option<&Value>) -> Result<Value> {
    if has_tag(tree, node, "core/complex")
        && let Numeric::Complex(value) = read_sentinel(tree, node)?
    {
        return Ok(Value::Complex(value));
    }
    // Python leaves the string `1e5` unquoted.
    if let (Some(Value::Text(_)), Some(text)) = (old, tree.as_str(node)) {
        return Ok(Value::Text(text.into()));
    }
    Ok(match tree.scalar(node) {
        Some(Scalar::Null) => Value::Undefined,
        Some(Scalar::Bool(value)) => Value::Logical(value),
        Some(Scalar::Int(value)) => Value::Integer(value),
        Some(Scalar::HugeInt(value)) => {
            text(tree, node)?.parse().map_or(Value::Real(value), Value::Integer)
        }
        Some(Scalar::Float(value)) => Value::Real(value),
        Some(Scalar::Float32(value)) => Value::Real(value.into()),
        Some(Scalar::Str(text)) => Value::Text(text.into()),
        None => {
            let cause = "a FITS keyword holds one number, text, true, false or null";
            return Err(invalid(tree, node, cause));
        }
    })
}

/// What the mapping changed in a header.
#[derive(Default)]
pub(super) struct Edits {
    /// The keywords that were changed, added or removed.
    pub keywords: HashSet<String>,
    /// Those whose text needed escapes.
    pub escaped: Vec<String>,
}

/// Makes `header` say what `mapping` does. Cards that already do stay as they are.
pub(super) fn apply(tree: &Tree, mapping: NodeId, header: &mut Header) -> Result<Edits> {
    if tree.kind(mapping) != Kind::Mapping {
        return Err(invalid(tree, mapping, "expected a mapping of keywords to values"));
    }
    let mut edits = Edits::default();
    let index = header.index();
    let (mut present, mut changed, mut added) =
        (HashSet::default(), HashMap::default(), Vec::new());
    let mut commentary = Vec::new();
    for &(key, node) in tree.entries(mapping) {
        let keyword = text(tree, key)?.to_ascii_uppercase();
        if !present.insert(keyword.clone()) {
            let cause = "another key differs from this one only in case, which FITS ignores";
            return Err(invalid(tree, node, cause));
        }
        if COMMENTARY.contains(&keyword.as_str()) {
            commentary.push((keyword, node));
            continue;
        }
        let old = index.get(keyword.as_str()).filter(|_| !keyword.is_empty());
        let value = read_value(tree, node, old.map(|card| &card.value))?;
        if old.is_some_and(|card| shown(&card.value) == value) {
            continue;
        }
        if matches!(&value, Value::Text(text) if printable(text) != *text) {
            edits.escaped.push(keyword.clone());
        }
        let card = Card::new(&keyword, &value, old.map_or("", |card| &card.comment))
            .map_err(|error| invalid(tree, node, error))?;
        edits.keywords.insert(keyword.clone());
        match old {
            Some(_) => drop(changed.insert(keyword, Some(card))),
            None => added.push(card),
        }
    }
    header.cards.retain_mut(|card| match changed.get_mut(&card.keyword) {
        // Repeats of a changed keyword go, as readers disagree on which one counts.
        Some(new) => new.take().map(|new| *card = new).is_some(),
        None if card.keyword.is_empty() || present.contains(&card.keyword) => true,
        None => {
            edits.keywords.insert(card.keyword.clone());
            false
        }
    });
    header.cards.append(&mut added);
    for (keyword, node) in commentary {
        apply_commentary(tree, node, &keyword, header, &mut edits)?;
    }
    Ok(edits)
}

/// Puts each line in the place of the card with its number, and any further ones at the end.
fn apply_commentary(
    tree: &Tree,
    node: NodeId,
    keyword: &str,
    header: &mut Header,
    edits: &mut Edits,
) -> Result<()> {
    let nodes = if tree.kind(node) == Kind::Sequence { tree.items(node) } else { &[node] };
    let lines = nodes.iter().map(|&line| text(tree, line)).collect::<Result<Vec<_>>>()?;
    let says = |card: &Card, line: &str| matches!(&card.value, Value::Text(text) if text == line);
    let (mut is_edited, mut is_escaped) = (false, false);
    let mut cards_for = |line: Option<&str>| {
        is_edited = true;
        is_escaped |= line.is_some_and(|text| text.lines().any(|line| printable(line) != line));
        line.map_or(Vec::new(), |line| Card::commentary(keyword, line))
    };
    let mut lines = lines.into_iter();
    for card in std::mem::take(&mut header.cards) {
        match (card.keyword == keyword).then(|| lines.next()) {
            Some(line) if !line.is_some_and(|line| says(&card, line)) => {
                header.cards.extend(cards_for(line));
            }
            _ => header.cards.push(card),
        }
    }
    header.cards.extend(lines.flat_map(|line| cards_for(Some(line))));
    edits.keywords.extend(is_edited.then(|| keyword.into()));
    edits.escaped.extend(is_escaped.then(|| keyword.into()));
    Ok(())
}

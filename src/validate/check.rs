//! Holds nodes to rules.

use std::cmp::{Ordering, Reverse};

use foldhash::{HashMap, HashSet};

use super::arrays;
use super::compile::{Literal, Measure, Pattern, Rest, Rule, Rules, SchemaId, Type, name_of};
use super::value::{self, Value};
use crate::tree::{NodeId, Tree};
use crate::{Error, ErrorKind, Result};

/// How many schemas may be inside one another for one tagged node.
const MAX_DEPTH: usize = 256;
/// The most faults that one schema reports for one node and all that it holds.
const MAX_FAULTS: usize = 100;

/// A rule that a node breaks.
#[derive(Clone, Copy)]
pub(super) struct Fault<'a> {
    pub node: NodeId,
    pub schema: SchemaId,
    pub rule: &'a Rule,
    /// The key or item of the node that is to blame.
    pub part: Option<NodeId>,
    /// How far it lies below the node that is being checked.
    depth: u32,
    /// How many alternatives were tried, if this is from the nearest of them.
    pub alternatives: u32,
}

type Faults<'a> = Vec<Fault<'a>>;

pub(super) struct Checker<'a> {
    pub tree: &'a Tree,
    pub rules: &'a Rules,
    /// For each node, the number of ways to it, up to 2.
    ways: Vec<u8>,
    /// A pair that is still being checked counts as sound, which ends cycles.
    verdicts: HashMap<(NodeId, SchemaId), Faults<'a>>,
    filled: HashSet<(NodeId, SchemaId)>,
    defaults: HashSet<(NodeId, &'a str)>,
    depth: usize,
    failure: Option<Error>,
}

impl<'a> Checker<'a> {
    /// For a tree that is made of `nodes`.
    pub fn new(tree: &'a Tree, rules: &'a Rules, nodes: &[NodeId]) -> Self {
        let mut ways = vec![0u8; tree.node_count()];
        let values = |&node: &NodeId| tree.entries(node).iter().map(|entry| &entry.1);
        let children = nodes.iter().flat_map(|node| tree.items(*node).iter().chain(values(node)));
        for child in children.chain([&tree.root()]) {
            ways[child.index()] = 2.min(ways[child.index()] + 1);
        }
        let (verdicts, filled, defaults) = Default::default();
        Self { tree, rules, ways, verdicts, filled, defaults, depth: 0, failure: None }
    }

    /// Takes the keys that have a default for present, as readers did before standard 1.6.0.
    pub fn fill_defaults(&mut self, node: NodeId, schema: SchemaId) {
        let (tree, mut due) = (self.tree, vec![(node, schema)]);
        while let Some((node, schema)) = due.pop() {
            let is_new = self.filled.insert((node, schema));
            for rule in self.rules.schemas[schema as usize].rules.iter().filter(|_| is_new) {
                match rule {
                    Rule::AllOf(all) => due.extend(all.iter().map(|&schema| (node, schema))),
                    Rule::Items(leading, rest) => {
                        let rest = if let Rest::Schema(rest) = *rest { Some(rest) } else { None };
                        let schemas = leading.iter().copied().chain(rest.into_iter().cycle());
                        due.extend(tree.items(node).iter().copied().zip(schemas));
                    }
                    Rule::Properties(properties) => {
                        for (name, schema, has_default) in properties {
                            due.extend(tree.get(node, name).map(|value| (value, *schema)));
                            self.defaults.extend(has_default.then_some((node, name.as_str())));
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    /// The rules of `schema` that `node`, or something in it, breaks.
    pub fn check(&mut self, node: NodeId, schema: SchemaId) -> Result<Faults<'a>> {
        let faults = self.faults(node, schema);
        match self.failure.take() {
            Some(error) => Err(crate::schema::located(self.tree, node, error)),
            None => Ok(faults),
        }
    }

    fn faults(&mut self, node: NodeId, number: SchemaId) -> Faults<'a> {
        let (schema, mut faults) = (&self.rules.schemas[number as usize], Vec::new());
        if self.depth == MAX_DEPTH {
            let cause = format_args!("its schemas nest more than {MAX_DEPTH} deep");
            self.failure.get_or_insert_with(|| ErrorKind::OverLimit.because(cause));
        }
        let value = value::of(self.tree, node);
        // What a reference stands for is not here to be checked.
        let is_reference = || value == Value::Mapping && self.tree.get(node, "$ref").is_some();
        if schema.rules.is_empty() || self.failure.is_some() || is_reference() {
            return faults;
        }
        let may_recur = schema.is_shared || self.ways[node.index()] > 1;
        if may_recur && let Some(known) = self.verdicts.get(&(node, number)) {
            return known.clone();
        }
        if may_recur {
            self.verdicts.insert((node, number), Vec::new());
        }
        self.depth += 1;
        for rule in &schema.rules {
            let fault = Fault { node, schema: number, rule, part: None, depth: 0, alternatives: 0 };
            self.apply(fault, value, &mut faults);
        }
        self.depth -= 1;
        faults.truncate(MAX_FAULTS);
        if may_recur && !faults.is_empty() {
            self.verdicts.insert((node, number), faults.clone());
        }
        faults
    }

    /// Adds the faults of a key's value or of an item.
    fn descend(&mut self, child: NodeId, schema: SchemaId, out: &mut Faults<'a>) {
        if out.len() < MAX_FAULTS {
            let faults = self.faults(child, schema).into_iter();
            out.extend(faults.map(|fault| Fault { depth: fault.depth + 1, ..fault }));
        }
    }

    /// Adds `fault` if its rule is broken, or the faults that lie deeper.
    fn apply(&mut self, fault: Fault<'a>, value: Value, out: &mut Faults<'a>) {
        let (tree, Fault { node, rule, .. }) = (self.tree, fault);
        let blame = |part| Fault { part: Some(part), ..fault };
        match (rule, value) {
            (Rule::Ref(schema), _) => out.extend(self.faults(node, *schema)),
            (Rule::AllOf(all), _) => all.iter().for_each(|it| out.extend(self.faults(node, *it))),
            (Rule::AnyOf(branches) | Rule::OneOf(branches), _) => self.choose(fault, branches, out),
            (Rule::Not(schema), _) => {
                out.extend(self.faults(node, *schema).is_empty().then_some(fault))
            }
            (Rule::Given(name, schema), Value::Mapping) if self.has(node, name) => {
                out.extend(self.faults(node, *schema));
            }
            (Rule::Properties(properties), Value::Mapping) => {
                for (name, schema, _) in properties {
                    value::get(tree, node, name)
                        .into_iter()
                        .for_each(|it| self.descend(it, *schema, out));
                }
            }
            (Rule::PatternProperties(properties), Value::Mapping) => {
                for (&(key, child), (pattern, schema)) in
                    value::entries(tree, node).flat_map(|it| std::iter::repeat(it).zip(properties))
                {
                    if self.finds(fault, pattern, tree.text(key).unwrap_or_default()) {
                        self.descend(child, *schema, out);
                    }
                }
            }
            (Rule::OtherProperties(rest), Value::Mapping) => {
                for &(key, child) in value::entries(tree, node) {
                    match rest {
                        _ if self.is_named(fault, tree.text(key).unwrap_or_default()) => {}
                        Rest::Schema(schema) => self.descend(child, *schema, out),
                        _ => out.push(blame(key)),
                    }
                }
            }
            (Rule::Items(leading, rest), Value::Sequence) => {
                for (place, &item) in tree.items(node).iter().enumerate() {
                    match (leading.get(place), rest) {
                        (Some(schema), _) | (_, Rest::Schema(schema)) => {
                            self.descend(item, *schema, out)
                        }
                        (_, Rest::None) => return out.push(fault),
                        (_, Rest::Any) => return,
                    }
                }
            }
            (Rule::Unique, Value::Sequence) => {
                out.extend(value::repeated(tree, tree.items(node)).map(blame))
            }
            _ => out.extend((!self.holds(fault, value)).then_some(fault)),
        }
    }

    /// Whether a rule that looks at the node alone is kept. One for another type always is.
    #[inline(never)]
    fn holds(&mut self, fault: Fault<'a>, value: Value) -> bool {
        let (tree, node) = (self.tree, fault.node);
        match (fault.rule, value) {
            (Rule::Types(types, is_time), _) => types.iter().any(|&it| is_of(value, it, *is_time)),
            (Rule::Tag(pattern), _) => match tree.tag(node).filter(|tag| *tag != "!") {
                Some(tag) => matches_wildcards(pattern, tag),
                None => matches_wildcards(pattern, &value.implicit_tag()),
            },
            (Rule::Enum(Literal(own, list)), _) => {
                own.items(*list).iter().any(|&option| match value {
                    Value::Text(text) => {
                        own.text(option) == Some(text) && value::of(own, option) == value
                    }
                    _ => value::are_equal((tree, node), (own, option)),
                })
            }
            (Rule::Bound { limit: Literal(own, limit), is_upper, is_exclusive }, _) => {
                let beyond = if *is_upper { Ordering::Greater } else { Ordering::Less };
                compare(value, value::of(own, *limit))
                    .is_none_or(|order| order != beyond && !(*is_exclusive && order.is_eq()))
            }
            (Rule::MultipleOf(Literal(own, step)), _) => match (value, value::of(own, *step)) {
                (Value::Integer(value), Value::Integer(step)) => value.checked_rem(step) == Some(0),
                (_, step) => {
                    value.number().zip(step.number()).is_none_or(|(a, b)| (a / b).fract() == 0.0)
                }
            },
            (Rule::Count { measure, least, most }, _) => count(tree, node, *measure)
                .is_none_or(|it| it.is_some_and(|it| (*least..=*most).contains(&it))),
            (Rule::Pattern(pattern), Value::Text(text)) => self.finds(fault, pattern, text),
            (Rule::Required(name), Value::Mapping) => self.has(node, name),
            (Rule::Needs(name, needed), Value::Mapping) => {
                !self.has(node, name) || self.has(node, needed)
            }
            (Rule::Datatype { datatype, is_exact }, _) => {
                arrays::has_datatype(tree, node, datatype, *is_exact)
            }
            _ => true,
        }
    }

    /// Judges `anyOf` or `oneOf`. If no branch fits, the faults are those of the nearest.
    fn choose(&mut self, fault: Fault<'a>, branches: &[SchemaId], out: &mut Faults<'a>) {
        let (mut nearest, mut fitting) = (None::<Faults>, 0);
        for &branch in branches {
            let faults = self.faults(fault.node, branch);
            if !faults.is_empty() {
                if nearest.as_ref().is_none_or(|best| distance(&faults) < distance(best)) {
                    nearest = Some(faults);
                }
            } else if matches!(fault.rule, Rule::AnyOf(_)) {
                return;
            } else {
                fitting += 1;
            }
        }
        let alternatives = branches.len() as u32;
        let mark =
            |it: Fault<'a>| if it.alternatives > 1 { it } else { Fault { alternatives, ..it } };
        match (fitting, nearest) {
            (1, _) => {}
            (0, Some(faults)) => out.extend(faults.into_iter().map(mark)),
            _ => out.push(fault),
        }
    }

    fn has(&self, mapping: NodeId, key: &str) -> bool {
        value::get(self.tree, mapping, key).is_some() || self.defaults.contains(&(mapping, key))
    }

    /// Whether the other rules of the fault's schema speak of `key`.
    fn is_named(&mut self, fault: Fault, key: &str) -> bool {
        self.rules.schemas[fault.schema as usize].rules.iter().any(|rule| match rule {
            Rule::Properties(properties) => properties.iter().any(|it| it.0 == key),
            Rule::PatternProperties(all) => all.iter().any(|it| self.finds(fault, &it.0, key)),
            _ => false,
        })
    }

    fn finds(&mut self, fault: Fault, pattern: &Pattern, text: &str) -> bool {
        pattern.is_found_in(text).unwrap_or_else(|| {
            let (schema, text) = (name_of(&self.rules.schemas[fault.schema as usize]), &pattern.0);
            let cause = format_args!(
                "the pattern {text:?} of {schema} is malformed, or needs look-around or back-references"
            );
            self.failure.get_or_insert_with(|| ErrorKind::Schema.because(cause));
            false
        })
    }
}

/// Less for a branch that came nearer: one for the node's own type or tag, that fails deepest.
fn distance(faults: &[Fault]) -> impl Ord + use<> {
    let is_other_kind =
        |it: &&Fault| it.depth == 0 && matches!(it.rule, Rule::Types(..) | Rule::Tag(_));
    let depth = faults.iter().map(|fault| fault.depth).min();
    (faults.iter().filter(is_other_kind).count(), Reverse(depth), faults.len())
}

fn is_of(value: Value, wanted: Type, admits_time: bool) -> bool {
    match value {
        Value::Null => wanted == Type::Null,
        Value::Bool(_) => wanted == Type::Boolean,
        Value::Integer(_) | Value::HugeInteger(_) => matches!(wanted, Type::Integer | Type::Number),
        Value::Float(_) => wanted == Type::Number,
        Value::Text(_) => wanted == Type::String,
        Value::Timestamp(text) => wanted == Type::String && admits_time && text.contains(':'),
        Value::Sequence => wanted == Type::Array,
        Value::Mapping => wanted == Type::Object,
    }
}

fn compare(value: Value, limit: Value) -> Option<Ordering> {
    match (value, limit) {
        (Value::Integer(value), Value::Integer(limit)) => Some(value.cmp(&limit)),
        _ => value.number()?.partial_cmp(&limit.number()?),
    }
}

/// `None` if the node has nothing of that kind; `Some(None)` for an array that does not say.
pub(super) fn count(tree: &Tree, node: NodeId, measure: Measure) -> Option<Option<u64>> {
    match (measure, value::of(tree, node)) {
        (Measure::Characters, Value::Text(text)) => Some(Some(text.chars().count() as u64)),
        (Measure::Items, Value::Sequence) | (Measure::Keys, Value::Mapping) => {
            Some(Some(tree.len(node) as u64))
        }
        (Measure::Axes, _) => arrays::is_array(tree, node).then(|| arrays::axes(tree, node)),
        _ => None,
    }
}

/// `*` stands for any characters but `/`, and `**` for any at all.
fn matches_wildcards(pattern: &str, text: &str) -> bool {
    let Some((lead, mut pattern)) = pattern.find('*').map(|at| pattern.split_at(at)) else {
        return pattern == text;
    };
    let Some(text) = text.strip_prefix(lead).map(str::as_bytes) else { return false };
    if pattern == "*" {
        return !text.contains(&b'/');
    }
    // Which beginnings of the text the pattern so far can stand for.
    let mut reached: Vec<_> = (0..=text.len()).map(|end| end == 0).collect();
    while let Some(next) = pattern.chars().next() {
        let is_double = pattern.starts_with("**");
        let (step, rest) = pattern.split_at(if is_double { 2 } else { next.len_utf8() });
        if next == '*' {
            (1..=text.len()).for_each(|end| {
                reached[end] |= reached[end - 1] && (is_double || text[end - 1] != b'/')
            });
        } else {
            for end in (0..=text.len()).rev() {
                reached[end] = text[..end].ends_with(step.as_bytes()) && reached[end - step.len()];
            }
        }
        pattern = rest;
    }
    reached[text.len()]
}

//! Turns a schema, and all that it refers to, into rules.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use regex_lite::Regex;

use super::catalog::{Catalog, local_path};
use super::value::{self, Value};
use crate::Result;
use crate::tree::{Kind, NodeId, Tree};

pub(super) type SchemaId = u32;

/// A node of a schema's own tree.
#[derive(Clone)]
pub(super) struct Literal(pub Arc<Tree>, pub NodeId);

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Type {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

/// What is counted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure {
    Characters,
    Items,
    Keys,
    Axes,
}

/// A schema for whatever the others leave over.
#[derive(Clone, Copy)]
pub(super) enum Rest {
    Any,
    None,
    Schema(SchemaId),
}

pub(super) enum Rule {
    /// The flag admits a timestamp as a string.
    Types(Vec<Type>, bool),
    Tag(String),
    Enum(Literal),
    Bound {
        limit: Literal,
        is_upper: bool,
        is_exclusive: bool,
    },
    MultipleOf(Literal),
    Count {
        measure: Measure,
        least: u64,
        most: u64,
    },
    Pattern(Pattern),
    Unique,
    Items(Vec<SchemaId>, Rest),
    /// Each key's name, its schema, and whether that has a default.
    Properties(Vec<(String, SchemaId, bool)>),
    PatternProperties(Vec<(Pattern, SchemaId)>),
    /// For keys that the schema's other rules do not name.
    OtherProperties(Rest),
    Required(String),
    /// With the first key, the second must be there.
    Needs(String, String),
    Given(String, SchemaId),
    Datatype {
        datatype: Literal,
        is_exact: bool,
    },
    Ref(SchemaId),
    AllOf(Vec<SchemaId>),
    AnyOf(Vec<SchemaId>),
    OneOf(Vec<SchemaId>),
    Not(SchemaId),
}

/// A regular expression, which takes time linear in its text. It is compiled when first used.
pub(super) struct Pattern(pub String, OnceLock<Option<Regex>>);

impl Pattern {
    /// `None` if the expression needs backtracking, or is malformed.
    pub fn is_found_in(&self, text: &str) -> Option<bool> {
        let regex = self.1.get_or_init(|| Regex::new(&self.0).ok()).as_ref()?;
        // In Python, `$` also matches before a last line end.
        Some(regex.is_match(text) || text.strip_suffix('\n').is_some_and(|it| regex.is_match(it)))
    }
}

pub(super) struct Schema {
    pub rules: Vec<Rule>,
    /// The URI of its document.
    pub uri: Arc<str>,
    /// Whether there is more than one way to it.
    pub is_shared: bool,
}

/// Every schema that has been compiled.
#[derive(Default)]
pub(super) struct Rules {
    pub schemas: Vec<Schema>,
    numbers: HashMap<(Arc<str>, NodeId), SchemaId>,
}

/// A schema, and the URI that its references are relative to.
#[derive(Clone)]
struct Place {
    tree: Arc<Tree>,
    node: NodeId,
    uri: Arc<str>,
    base: Arc<str>,
}

struct Compiler<'a> {
    rules: &'a mut Rules,
    catalog: &'a mut Catalog,
    due: Vec<(SchemaId, Place)>,
    /// The first reference that leads nowhere.
    missing: Option<String>,
}

impl Rules {
    /// The schema at `uri`, or why it cannot be used. It fails if a file is unreadable.
    pub fn compile(
        &mut self,
        catalog: &mut Catalog,
        uri: &str,
    ) -> Result<Result<SchemaId, String>> {
        let known = self.schemas.len();
        let mut compiler = Compiler { rules: self, catalog, due: Vec::new(), missing: None };
        let outcome = compiler.run(uri);
        if !matches!(outcome, Ok(Ok(_))) {
            self.schemas.truncate(known);
            self.numbers.retain(|_, number| (*number as usize) < known);
        }
        outcome
    }
}

impl Compiler<'_> {
    fn run(&mut self, uri: &str) -> Result<Result<SchemaId, String>> {
        let top = self.follow(uri, uri)?;
        while let Some((number, place)) = self.due.pop() {
            self.rules.schemas[number as usize].rules = self.rules_of(place)?;
        }
        Ok(top.filter(|_| self.missing.is_none()).ok_or_else(|| {
            format!("the schema {} was not found", self.missing.take().unwrap_or_default())
        }))
    }

    fn number(&mut self, place: Place) -> SchemaId {
        let (Rules { schemas, numbers }, key) = (&mut *self.rules, (place.uri.clone(), place.node));
        if let Some(&number) = numbers.get(&key) {
            schemas[number as usize].is_shared = true;
            return number;
        }
        let number = schemas.len() as SchemaId;
        schemas.push(Schema { rules: Vec::new(), uri: place.uri.clone(), is_shared: false });
        numbers.insert(key, number);
        self.due.push((number, place));
        number
    }

    /// The schema at the absolute URI `target`, which the document `from` names.
    fn follow(&mut self, target: &str, from: &str) -> Result<Option<SchemaId>> {
        let (mut uri, pointer) = target.split_once('#').unwrap_or((target, ""));
        let own = self.catalog.document(from, from)?;
        // A schema that was given by its path is not listed under its `id`.
        if own.is_some_and(|tree| id_of(&tree, tree.root()) == Some(uri)) {
            uri = from;
        }
        let found = self.catalog.document(uri, from)?.and_then(|tree| {
            let base = id_of(&tree, tree.root()).map_or(uri.into(), |id| join(uri, id)).into();
            Some(Place { node: point(&tree, pointer)?, tree, uri: uri.into(), base })
        });
        if found.is_none() {
            self.missing.get_or_insert_with(|| target.into());
        }
        Ok(found.map(|place| self.number(place)))
    }

    fn rules_of(&mut self, mut place: Place) -> Result<Vec<Rule>> {
        let (tree, node) = (&*place.tree.clone(), place.node);
        if let Some(id) = id_of(tree, node).filter(|_| node != tree.root()) {
            place.base = join(&place.base, id).into();
        }
        let mut rules = Vec::new();
        for &(key, given) in tree.entries(node) {
            match (tree.text(key).unwrap_or_default(), tree.text(given)) {
                ("$ref", Some(target)) => {
                    let target = self.follow(&join(&place.base, target), &place.uri)?;
                    rules.extend(target.map(Rule::Ref));
                }
                ("required", _) => rules.extend(texts(tree, given).map(Rule::Required)),
                ("dependencies", _) => {
                    for (name, needed) in named(tree, given) {
                        if tree.kind(needed) == Kind::Mapping {
                            rules.push(Rule::Given(name.clone(), self.part(&place, needed)));
                        }
                        rules.extend(texts(tree, needed).map(|it| Rule::Needs(name.clone(), it)));
                    }
                }
                (keyword, _) => rules.extend(self.rule(&place, keyword, given)),
            }
        }
        Ok(rules)
    }

    fn part(&mut self, place: &Place, node: NodeId) -> SchemaId {
        self.number(Place { node, ..place.clone() })
    }

    fn parts(&mut self, place: &Place, list: NodeId) -> Vec<SchemaId> {
        place.tree.items(list).iter().map(|&node| self.part(place, node)).collect()
    }

    fn rest(&mut self, place: &Place, node: Option<NodeId>) -> Rest {
        match node.map(|node| (node, value::of(&place.tree, node))) {
            Some((node, Value::Mapping)) => Rest::Schema(self.part(place, node)),
            Some((_, Value::Bool(false))) => Rest::None,
            _ => Rest::Any,
        }
    }

    /// The rule of a keyword that has just one. Others are remarks, such as `title`.
    fn rule(&mut self, place: &Place, keyword: &str, given: NodeId) -> Option<Rule> {
        let tree = &*place.tree;
        let beside = |key| tree.get(place.node, key);
        let is_set = |key| beside(key).is_some_and(|it| value::of(tree, it) == Value::Bool(true));
        let literal = || Literal(place.tree.clone(), given);
        let pattern = |text: String| Pattern(text, OnceLock::new());
        let count = |measure, is_least: bool, is_most: bool| {
            let bound = value::of(tree, given).number()? as u64;
            let (least, most) =
                (if is_least { bound } else { 0 }, if is_most { bound } else { u64::MAX });
            Some(Rule::Count { measure, least, most })
        };
        Some(match keyword {
            "type" => {
                let names = texts(tree, given).chain(tree.text(given).map(String::from));
                let is_time = beside("format").and_then(|it| tree.text(it)) == Some("date-time");
                Rule::Types(names.filter_map(|name| name.parse().ok()).collect(), is_time)
            }
            "tag" => Rule::Tag(tree.text(given)?.into()),
            "enum" => Rule::Enum(literal()),
            "minimum" | "maximum" => {
                let is_upper = keyword == "maximum";
                let is_exclusive =
                    is_set(if is_upper { "exclusiveMaximum" } else { "exclusiveMinimum" });
                Rule::Bound { limit: literal(), is_upper, is_exclusive }
            }
            "multipleOf" => Rule::MultipleOf(literal()),
            "minLength" => count(Measure::Characters, true, false)?,
            "maxLength" => count(Measure::Characters, false, true)?,
            "minItems" => count(Measure::Items, true, false)?,
            "maxItems" => count(Measure::Items, false, true)?,
            "minProperties" => count(Measure::Keys, true, false)?,
            "maxProperties" => count(Measure::Keys, false, true)?,
            "ndim" => count(Measure::Axes, true, true)?,
            "max_ndim" => count(Measure::Axes, false, true)?,
            "pattern" => Rule::Pattern(pattern(tree.text(given)?.into())),
            "uniqueItems" if is_set("uniqueItems") => Rule::Unique,
            "items" if tree.kind(given) == Kind::Sequence => {
                Rule::Items(self.parts(place, given), self.rest(place, beside("additionalItems")))
            }
            "items" => Rule::Items(Vec::new(), self.rest(place, Some(given))),
            "properties" => {
                let has_default = |node| tree.get(node, "default").is_some();
                let property = |(name, node)| (name, self.part(place, node), has_default(node));
                Rule::Properties(named(tree, given).map(property).collect())
            }
            "patternProperties" => {
                let property = |(name, node)| (pattern(name), self.part(place, node));
                Rule::PatternProperties(named(tree, given).map(property).collect())
            }
            "additionalProperties" => match self.rest(place, Some(given)) {
                Rest::Any => return None,
                rest => Rule::OtherProperties(rest),
            },
            "datatype" => {
                Rule::Datatype { datatype: literal(), is_exact: is_set("exact_datatype") }
            }
            "allOf" => Rule::AllOf(self.parts(place, given)),
            "anyOf" => Rule::AnyOf(self.parts(place, given)),
            "oneOf" => Rule::OneOf(self.parts(place, given)),
            "not" => Rule::Not(self.part(place, given)),
            _ => return None,
        })
    }
}

fn texts(tree: &Tree, list: NodeId) -> impl Iterator<Item = String> {
    tree.items(list).iter().filter_map(|&item| tree.text(item).map(String::from))
}

fn named(tree: &Tree, mapping: NodeId) -> impl Iterator<Item = (String, NodeId)> {
    tree.entries(mapping).iter().filter_map(|&(key, value)| Some((tree.text(key)?.into(), value)))
}

fn id_of(tree: &Tree, schema: NodeId) -> Option<&str> {
    tree.text(tree.get(schema, "id")?).map(|id| id.trim_end_matches('#'))
}

/// The node that a JSON pointer names.
fn point(tree: &Tree, pointer: &str) -> Option<NodeId> {
    let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8().ok()?;
    pointer.split('/').filter(|step| !step.is_empty()).try_fold(tree.root(), |node, step| {
        let item = || tree.items(node).get(step.parse::<usize>().ok()?).copied();
        tree.get(node, &step.replace("~1", "/").replace("~0", "~")).or_else(item)
    })
}

/// The URI that `reference` means in a document at `base`.
fn join(base: &str, reference: &str) -> String {
    let base = base.split('#').next().unwrap_or_default();
    let (path, fragment) = reference.split_at(reference.find('#').unwrap_or(reference.len()));
    if path.split('/').next().is_some_and(|first| first.contains(':')) {
        return reference.into();
    }
    // The scheme, the empty part between its slashes, and the host.
    const ROOT: usize = 3;
    let mut steps: Vec<_> = base.split('/').collect();
    if !path.is_empty() {
        steps.truncate(if path.starts_with('/') { ROOT } else { steps.len() - 1 });
    }
    for step in path.split('/') {
        match step {
            "" | "." => {}
            ".." => steps.truncate(ROOT.max(steps.len().saturating_sub(1))),
            _ => steps.push(step),
        }
    }
    steps.join("/") + fragment
}

/// How a schema's URI is shown.
pub(super) fn name_of(schema: &Schema) -> &str {
    local_path(&schema.uri).unwrap_or(&schema.uri)
}

//! Holds a file's tree to the schemas of its tags, with the verdicts of Python asdf.
//!
//! Schemas are read from folders and compiled to rules when a tag first needs them. Each pair of a
//! node and a schema is judged once, so no file or schema takes exponential time.

mod arrays;
mod catalog;
mod check;
mod compile;
mod describe;
mod value;

use std::fmt;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use catalog::Catalog;
use check::Checker;
use compile::{Rules, SchemaId};

use crate::tree::{Kind, NodeId, Tree};
use crate::version::Version;
use crate::{ErrorKind, File, Result};

/// The schemas in some folders. Keep it for many files: it remembers what it has compiled.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("exposure.yaml");
/// use asdf::validate::{Options, Schemas};
///
/// std::fs::write(&path, "properties: {seconds: {type: number, minimum: 0}}")?;
/// let mut file = asdf::File::new();
/// file.set_scalar("seconds", asdf::Scalar::Int(-3))?;
/// let options = Options { schema: path.to_str(), ..Options::default() };
/// let report = Schemas::find(&[])?.validate(&file, options)?;
/// assert_eq!(report.problems[0].message, "-3 is less than the minimum of 0");
/// # Ok::<(), asdf::Error>(())
/// ```
pub struct Schemas {
    catalog: Catalog,
    rules: Rules,
    /// By the standard's version and a tag: its schemas, or why it cannot be checked.
    of_tags: HashMap<[u32; 3], HashMap<String, TagSchemas>>,
}

type TagSchemas = Result<Vec<SchemaId>, String>;

/// What to hold a file to, besides the schemas of its tags.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// A schema for the whole tree: its `id`, or the path of its file.
    pub schema: Option<&'a str>,
    /// Whether a tag that cannot be checked is a problem.
    pub strict: bool,
}

/// What a validation found.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// In the order of the tree. The file is valid if there are none.
    pub problems: Vec<Problem>,
    /// One for each tag that has no usable schema, at its first node. `schema` is the tag.
    pub unchecked: Vec<Problem>,
}

/// Something that is wrong with a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The node's path in the tree.
    pub path: String,
    /// Its line, if it came from a file.
    pub line: Option<usize>,
    /// The `id` of the schema that it breaks; empty for a rule of the format itself.
    pub schema: String,
    /// A short sentence.
    pub message: String,
    /// How many nodes it stands for: more than one only for a tag that was not checked.
    pub count: usize,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.iter().try_for_each(|line| write!(f, "line {line}: "))?;
        write!(f, "{}: {}", self.path, self.message)?;
        if self.schema.is_empty() { Ok(()) } else { write!(f, " [{}]", self.schema) }
    }
}

/// A problem before its place is spelled out.
struct Finding {
    node: NodeId,
    schema: String,
    message: String,
    count: usize,
}

impl Finding {
    fn new(node: NodeId, schema: &str, message: String) -> Self {
        Self { node, schema: schema.into(), message, count: 1 }
    }
}

impl Schemas {
    /// Those under `folders`, then under `ASDF_SCHEMA_PATH`, then where Debian installs them.
    pub fn find(folders: &[PathBuf]) -> Result<Self> {
        Ok(Self {
            catalog: Catalog::new(folders)?,
            rules: Rules::default(),
            of_tags: HashMap::default(),
        })
    }

    /// Validates `file` as it now is. It reads block headers, but no array data.
    pub fn validate(&mut self, file: &File, options: Options) -> Result<Report> {
        if options.schema.is_none() && !self.catalog.has_manifests() {
            return Err(ErrorKind::NotFound.because(
                "no schemas were found. Install them (`pip install asdf` and your mission's package, \
                 or Debian's python3-asdf-standard), and name their folders in ASDF_SCHEMA_PATH; \
                 `python -m libasdf.schemas` prints them",
            ));
        }
        let (tree, standard) = (file.tree()?, Version::parse(file.standard_version()?.as_bytes()));
        let nodes = tree.descendants(tree.root());
        let custom = options.schema.map(|name| self.custom(name)).transpose()?;
        let mut jobs: Vec<_> = custom.map(|schema| (tree.root(), schema)).into_iter().collect();
        let unchecked = self.assign(tree, &nodes, standard.numbers, &mut jobs)?;

        let mut checker = Checker::new(tree, &self.rules, &nodes);
        if standard.numbers < [1, 6, 0] {
            jobs.iter().for_each(|&(node, schema)| checker.fill_defaults(node, schema));
        }
        let mut findings = Vec::new();
        for (node, schema) in jobs {
            let faults = checker.check(node, schema)?;
            findings.extend(faults.into_iter().map(|fault| describe::finding(&checker, fault)));
        }
        let faulty: HashSet<_> =
            findings.iter().flat_map(|it| [Some(it.node), tree.parent(it.node)]).collect();
        for &node in &nodes {
            findings.extend(literal_faults(tree, node, standard.numbers >= [1, 6, 0]));
            if !faulty.contains(&Some(node)) {
                findings.extend(arrays::overrun(file, node)?.map(|it| Finding::new(node, "", it)));
            }
        }
        let mut seen = HashSet::default();
        findings.retain(|it| seen.insert((it.node, it.message.clone())));
        findings.sort_by_key(|finding| finding.node.index());

        let is_quiet = findings.is_empty() && unchecked.is_empty();
        let lines = if is_quiet { Vec::new() } else { file.lines()? };
        let locate = |Finding { node, schema, message, count }| {
            let path = tree.path_of(node, true).unwrap_or_default();
            Problem { path, line: lines.get(node.index()).copied(), schema, message, count }
        };
        let mut problems: Vec<_> = findings.into_iter().map(locate).collect();
        let unchecked: Vec<_> = unchecked.into_iter().map(locate).collect();
        problems.extend(unchecked.iter().filter(|_| options.strict).cloned());
        Ok(Report { problems, unchecked })
    }

    fn custom(&mut self, name: &str) -> Result<SchemaId> {
        let uri =
            if self.catalog.has(name) { name.into() } else { self.catalog.add(Path::new(name))? };
        let compiled = self.rules.compile(&mut self.catalog, &uri)?;
        compiled.map_err(|cause| ErrorKind::Schema.because(cause).at(name))
    }

    /// Pairs each tagged node with its schemas, and gives the tags that have none.
    fn assign(
        &mut self,
        tree: &Tree,
        nodes: &[NodeId],
        standard: [u32; 3],
        jobs: &mut Vec<(NodeId, SchemaId)>,
    ) -> Result<Vec<Finding>> {
        let known = self.of_tags.entry(standard).or_default();
        let (mut unchecked, mut places) = (Vec::<Finding>::new(), HashMap::default());
        for &node in nodes {
            let Some(tag) = value::own_tag(tree, node) else { continue };
            if !known.contains_key(tag) {
                let mut schemas = Err("no schema was found for it".into());
                if let Some(uris) = self.catalog.schemas_of(tag, standard)? {
                    let compile = |uri: &String| self.rules.compile(&mut self.catalog, uri);
                    schemas = uris.iter().map(compile).collect::<Result<_>>()?;
                }
                known.insert(tag.into(), schemas);
            }
            match &known[tag] {
                Ok(schemas) => jobs.extend(schemas.iter().map(|&schema| (node, schema))),
                Err(cause) => {
                    let place = *places.entry(tag).or_insert_with(|| {
                        let message = format!("the tag was not checked: {cause}");
                        unchecked.push(Finding { count: 0, ..Finding::new(node, tag, message) });
                        unchecked.len() - 1
                    });
                    unchecked[place].count += 1;
                }
            }
        }
        Ok(unchecked)
    }
}

/// What the standard forbids whatever the schemas say.
fn literal_faults(
    tree: &Tree,
    node: NodeId,
    restricts_keys: bool,
) -> impl Iterator<Item = Finding> {
    use value::Value;
    let is_too_large = |node| match value::of(tree, node) {
        Value::Integer(it) => !(i128::from(i64::MIN) + 2..=i64::MAX.into()).contains(&it),
        other => matches!(other, Value::HugeInteger(_)),
    };
    let keys = if tree.kind(node) == Kind::Mapping { tree.entries(node) } else { &[] };
    let parts = [(node, false)].into_iter().chain(keys.iter().map(|&(key, _)| (key, true)));
    parts.filter_map(move |(part, is_key)| {
        let is_allowed_key = || {
            value::own_tag(tree, part).is_none()
                && matches!(
                    value::of(tree, part),
                    Value::Text(_) | Value::Integer(_) | Value::Bool(_)
                )
        };
        let cause = if is_too_large(part) {
            "is too large for a literal; store it as a core/integer"
        } else if is_key && restricts_keys && !is_allowed_key() {
            "is not allowed as a key, which must be a string, an integer or a boolean"
        } else {
            return None;
        };
        Some(Finding::new(node, "", format!("{} {cause}", describe::shown(tree, part))))
    })
}

impl fmt::Debug for Schemas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schemas").finish_non_exhaustive()
    }
}

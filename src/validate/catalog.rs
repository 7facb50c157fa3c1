//! Finds schemas by their `id`, and a tag's schemas through the manifests.

use std::cmp::Reverse;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use foldhash::{HashMap, HashSet};
use memchr::memmem;

use crate::tree::{NodeId, Tree};
use crate::version::Version;
use crate::{Error, Result};

const DEBIAN: &str = "/usr/lib/python3/dist-packages";
const DEBIAN_PACKAGES: [&str; 6] = [
    "asdf_standard",
    "asdf_astropy",
    "asdf_coordinates_schemas",
    "asdf_transform_schemas",
    "asdf_unit_schemas",
    "asdf_wcs_schemas",
];

pub(super) struct Catalog {
    documents: HashMap<String, Document>,
    /// Those of earlier folders first, and of each folder the newest first.
    manifests: Vec<Manifest>,
}

struct Document {
    path: PathBuf,
    tree: Option<Arc<Tree>>,
}

/// It is parsed only when its text shows a tag that is wanted.
struct Manifest {
    document: Document,
    text: Vec<u8>,
}

impl Catalog {
    pub fn new(given: &[PathBuf]) -> Result<Self> {
        let mut catalog = Self { documents: HashMap::default(), manifests: Vec::new() };
        let listed = env::var_os("ASDF_SCHEMA_PATH").unwrap_or_default();
        let debian =
            DEBIAN_PACKAGES.map(|package| Path::new(DEBIAN).join(package).join("resources"));
        let usual = env::split_paths(&listed).chain(debian).filter(|folder| folder.is_dir());
        let mut seen = HashSet::default();
        for folder in given.iter().cloned().chain(usual) {
            let mut paths =
                files_under(&folder, &mut seen).map_err(|error| error.at(folder.display()))?;
            paths.sort_by_cached_key(|path| (Reverse(version_in(path)), path.clone()));
            for path in paths {
                catalog.note(&path).map_err(|error| error.at(path.display()))?;
            }
        }
        Ok(catalog)
    }

    /// Lists a file under its `id`, which it finds without parsing.
    fn note(&mut self, path: &Path) -> Result<()> {
        const HEAD: u64 = 1 << 10;
        let (mut file, mut text) = (fs::File::open(path)?, Vec::with_capacity(HEAD as usize));
        file.by_ref().take(HEAD).read_to_end(&mut text)?;
        let is_manifest = |text: &[u8]| top_value(text, "extension_uri").is_some();
        if is_manifest(&text) || top_value(&text, "id").is_none_or(|id| id.contains("/manifests/"))
        {
            file.read_to_end(&mut text)?;
        }
        let document = Document { path: path.into(), tree: None };
        if is_manifest(&text) {
            self.manifests.push(Manifest { document, text });
        } else if let Some(id) =
            top_value(&text, "id").map(String::from).or_else(|| parsed_id(path, &text))
        {
            self.documents.entry(id.trim_end_matches('#').into()).or_insert(document);
        }
        Ok(())
    }

    pub fn has_manifests(&self) -> bool {
        !self.manifests.is_empty()
    }

    pub fn has(&self, id: &str) -> bool {
        self.documents.contains_key(id)
    }

    /// Reads the schema at `path` afresh, and gives a URI for it that no earlier one had.
    pub fn add(&mut self, path: &Path) -> Result<String> {
        let mut document = Document { path: std::path::absolute(path)?, tree: None };
        document.tree()?;
        let uri = format!("file://{}{}", self.documents.len(), document.path.display());
        self.documents.insert(uri.clone(), document);
        Ok(uri)
    }

    /// The schema with this URI. Only a schema that was given by its path can name a file.
    pub fn document(&mut self, uri: &str, from: &str) -> Result<Option<Arc<Tree>>> {
        if let Some(path) = local_path(uri).filter(|_| local_path(from).is_some()) {
            let new = || Document { path: path.into(), tree: None };
            self.documents.entry(uri.into()).or_insert_with(new);
        }
        self.documents.get_mut(uri).map(Document::tree).transpose()
    }

    /// The URIs of the schemas of `tag`; `None` if no manifest for this standard has it.
    pub fn schemas_of(&mut self, tag: &str, standard: [u32; 3]) -> Result<Option<Vec<String>>> {
        let finder = memmem::Finder::new(tag);
        for manifest in self.manifests.iter_mut().filter(|it| finder.find(&it.text).is_some()) {
            let tree = &*manifest.document.tree()?;
            if !admits(tree, tree.get(tree.root(), "asdf_standard_requirement"), standard) {
                continue;
            }
            let is_it = |&&entry: &&NodeId| {
                tree.text(tree.get(entry, "tag_uri").unwrap_or(entry)) == Some(tag)
            };
            let entries = tree.get(tree.root(), "tags").map_or(&[][..], |tags| tree.items(tags));
            if let Some(&entry) = entries.iter().find(is_it) {
                let given = tree.get(entry, "schema_uri");
                let uris = given.iter().flat_map(|it| [it].into_iter().chain(tree.items(*it)));
                return Ok(Some(
                    uris.filter_map(|&uri| tree.text(uri).map(String::from)).collect(),
                ));
            }
        }
        Ok(None)
    }
}

impl Document {
    fn tree(&mut self) -> Result<Arc<Tree>> {
        if let Some(tree) = &self.tree {
            return Ok(tree.clone());
        }
        let parsed =
            fs::read(&self.path).map_err(Error::from).and_then(|text| Tree::parse(&text, 1));
        let tree = Arc::new(parsed.map_err(|error| error.at(self.path.display()))?);
        Ok(self.tree.insert(tree).clone())
    }
}

/// The path in a URI from [`Catalog::add`], or in one that is relative to it.
pub(super) fn local_path(uri: &str) -> Option<&str> {
    uri.strip_prefix("file://").map(|rest| rest.trim_start_matches(|it: char| it.is_ascii_digit()))
}

/// The YAML and JSON files under `folder`, but for those of folders that were `seen`.
fn files_under(folder: &Path, seen: &mut HashSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let (mut due, mut files) = (vec![folder.to_owned()], Vec::new());
    while let Some(folder) = due.pop() {
        if !seen.insert(folder.canonicalize()?) {
            continue;
        }
        for entry in fs::read_dir(folder)? {
            let (kind, path) = entry.and_then(|entry| Ok((entry.file_type()?, entry.path())))?;
            let kind = if kind.is_symlink() {
                path.metadata().map_or(kind, |it| it.file_type())
            } else {
                kind
            };
            if kind.is_dir() {
                due.push(path);
            } else if kind.is_file()
                && path.extension().is_some_and(|it| it == "yaml" || it == "yml" || it == "json")
            {
                files.push(path);
            }
        }
    }
    Ok(files)
}

/// The version that ends a name such as `core-1.6.0.yaml`.
fn version_in(path: &Path) -> [u32; 3] {
    let name = path.file_stem().unwrap_or_default().as_encoded_bytes();
    Version::parse(name.rsplit(|&byte| byte == b'-').next().unwrap_or_default()).numbers
}

/// The word after `key:` at the start of a whole line.
fn top_value<'a>(text: &'a [u8], key: &str) -> Option<&'a str> {
    let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text);
    let mut lines =
        text.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    let rest = lines.find_map(|line| line.strip_prefix(key.as_bytes())?.strip_prefix(b":"))?;
    let word = str::from_utf8(rest).ok()?.split_whitespace().next()?;
    Some(word.trim_matches(['"', '\''])).filter(|word| !word.starts_with(['>', '|']))
}

/// The `id` of a schema that is JSON, or YAML of an unusual shape. Other files have none.
fn parsed_id(path: &Path, text: &[u8]) -> Option<String> {
    let may_have = path.extension()? == "json" || memmem::find(text, b"id:").is_some();
    let tree = may_have.then(|| Tree::parse(text, 1).ok())??;
    tree.text(tree.get(tree.root(), "id")?).map(String::from)
}

/// Whether a manifest's `requirement` lets it serve files of this standard.
fn admits(tree: &Tree, requirement: Option<NodeId>, standard: [u32; 3]) -> bool {
    let version = |node| tree.text(node).map(|text| Version::parse(text.as_bytes()).numbers);
    let holds = |&(key, bound): &(NodeId, NodeId)| match (tree.text(key), version(bound)) {
        (Some("gt"), Some(bound)) => standard > bound,
        (Some("gte"), Some(bound)) => standard >= bound,
        (Some("lt"), Some(bound)) => standard < bound,
        (Some("lte"), Some(bound)) => standard <= bound,
        _ => true,
    };
    requirement.is_none_or(|node| {
        version(node).map_or_else(|| tree.entries(node).iter().all(holds), |only| only == standard)
    })
}

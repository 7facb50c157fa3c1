//! Follows `$ref`, within a file and into those that its folder holds.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::file::File;
use crate::schema::{invalid, located};
use crate::tree::{Kind, Label, NodeId, Tree, join_path, split_path};
use crate::{Error, ErrorKind, Result};

/// The most references that may be on their way to being resolved at once.
const DEEPEST: usize = 100;
/// The most nodes that the result may have beyond those of the files that it comes from.
const MOST_REPEATED: usize = 4_000_000;

/// The most files that one value may be put together from.
const MOST_FILES: usize = 10_000;

/// A node, and the number of its file among those in use.
type Place = (usize, NodeId);

impl File {
    /// The key at which [`File::resolved`] puts its result.
    pub const RESOLVED: &str = "resolved";

    /// A new file that has the value at `path` under the key [`File::RESOLVED`], with its target in
    /// place of each `$ref`. Those on the way to `path` are followed too. Blocks are shared.
    ///
    /// ```
    /// use asdf::{File, Scalar};
    ///
    /// let mut file = File::new();
    /// file.set_scalar("detector/gain", Scalar::Float(2.5))?;
    /// file.set_scalar("link/$ref", Scalar::Str("#/detector"))?;
    /// assert_eq!(file.resolved("link/gain")?.scalar(File::RESOLVED)?, Scalar::Float(2.5));
    /// # Ok::<(), asdf::Error>(())
    /// ```
    pub fn resolved(&self, path: &str) -> Result<Self> {
        let mut resolver = Resolver::new(self)?;
        let mut place = (0, self.tree()?.root());
        for step in split_path(path)? {
            let missing = || ErrorKind::NotFound.because(format_args!("nothing at {path:?}"));
            place = resolver.child(place, &step)?.ok_or_else(missing)?;
        }
        let node = resolver.copy(place)?;
        resolver.out.set(Self::RESOLVED, node)?;
        Ok(resolver.out)
    }
}

/// The URI of `node`, if it is a reference.
fn uri_of(tree: &Tree, node: NodeId) -> Option<&str> {
    tree.as_str(tree.get(node, "$ref")?)
}

/// The file that is being resolved is borrowed, and the others are opened on the way.
#[derive(Clone)]
enum Held<'a> {
    First(&'a File),
    Other(Arc<File>),
}

impl std::ops::Deref for Held<'_> {
    type Target = File;

    fn deref(&self) -> &File {
        match self {
            Self::First(file) => file,
            Self::Other(file) => file,
        }
    }
}

struct Resolver<'a> {
    files: Vec<Held<'a>>,
    /// Where each lies: its real path or, under a URL, its path from the first one's folder.
    locations: Vec<PathBuf>,
    numbers: HashMap<PathBuf, usize>,
    /// Where each reference leads in the end.
    targets: HashMap<Place, Place>,
    copies: HashMap<Place, NodeId>,
    /// The references that are being followed, and those whose target is being copied.
    open: HashSet<(Place, Stage)>,
    /// How many nodes `out` may have.
    allowance: usize,
    out: File,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stage {
    Following,
    Copying,
}

impl<'a> Resolver<'a> {
    fn new(file: &'a File) -> Result<Self> {
        let own = file.source().and_then(|source| source.path()?.canonicalize().ok());
        let (own, mut out) = (own.unwrap_or_default(), File::new());
        out.limits = file.limits.clone();
        Ok(Self {
            files: vec![Held::First(file)],
            locations: vec![own.clone()],
            numbers: HashMap::from_iter([(own, 0)]),
            targets: HashMap::default(),
            copies: HashMap::default(),
            open: HashSet::default(),
            allowance: MOST_REPEATED + file.tree()?.node_count(),
            out,
        })
    }

    /// Runs `work` for the reference at `place`, unless that is already under way.
    fn enter<T>(
        &mut self,
        (place, stage): (Place, Stage),
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let file = self.files[place.0].clone();
        let tree = file.tree()?;
        if self.open.len() >= DEEPEST {
            let cause = format_args!("references lead through more than {DEEPEST} others");
            return Err(located(tree, place.1, ErrorKind::OverLimit.because(cause)));
        }
        if !self.open.insert((place, stage)) {
            return Err(invalid(tree, place.1, "the references form a cycle"));
        }
        let outcome = work(self);
        self.open.remove(&(place, stage));
        outcome
    }

    /// The first node that is no reference, from `place` on.
    fn target(&mut self, place: Place) -> Result<Place> {
        let file = self.files[place.0].clone();
        let tree = file.tree()?;
        let Some(uri) = uri_of(tree, place.1) else { return Ok(place) };
        if let Some(&target) = self.targets.get(&place) {
            return Ok(target);
        }
        let locate = |error: Error| match error.kind() {
            ErrorKind::OverLimit => error,
            _ => located(tree, place.1, error.at(format_args!("$ref {uri:?}"))),
        };
        let follow = |this: &mut Self| this.follow(place.0, uri).map_err(locate);
        let target = self.enter((place, Stage::Following), follow)?;
        self.targets.insert(place, target);
        Ok(target)
    }

    /// Where `uri` leads from the file with the number `from`.
    fn follow(&mut self, from: usize, uri: &str) -> Result<Place> {
        let (name, pointer) = uri.split_once('#').unwrap_or((uri, ""));
        let number = if name.is_empty() { from } else { self.open_file(from, name)? };
        let mut place = (number, self.files[number].tree()?.root());
        // Python asdf leaves out the slash that starts a JSON pointer.
        let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
        let pointer = pointer.strip_prefix('/').unwrap_or(&pointer);
        for step in pointer.split('/').filter(|_| !pointer.is_empty()) {
            let step = step.replace("~1", "/").replace("~0", "~");
            let missing = || ErrorKind::Schema.because(format_args!("nothing at {step:?}"));
            place = self.child(place, &step)?.ok_or_else(missing)?;
        }
        self.target(place)
    }

    fn open_file(&mut self, from: usize, name: &str) -> Result<usize> {
        let (parent, own) = (&self.files[from], &self.locations[from]);
        let location = if parent.is_remote() {
            own.with_file_name(name)
        } else {
            parent.external_path(name)?
        };
        if let Some(&number) = self.numbers.get(&location) {
            return Ok(number);
        }
        if self.files.len() >= MOST_FILES {
            let cause = format_args!("references name more than {MOST_FILES} files");
            return Err(ErrorKind::OverLimit.because(cause));
        }
        let mut file = File::from_source(parent.external_source(name)?);
        file.limits = parent.limits.clone();
        self.allowance += file.tree()?.node_count();
        self.numbers.insert(location.clone(), self.files.len());
        self.locations.push(location);
        self.files.push(Held::Other(file.into()));
        Ok(self.files.len() - 1)
    }

    /// The entry or the item `step` of what `place` leads to.
    fn child(&mut self, place: Place, step: &str) -> Result<Option<Place>> {
        let (number, node) = self.target(place)?;
        let tree = self.files[number].tree()?;
        let child = match tree.kind(node) {
            Kind::Mapping => tree.get(node, step),
            _ if step.trim().is_empty() || step.contains('/') => None,
            _ => tree.lookup(node, step),
        };
        Ok(child.map(|child| (number, child)))
    }

    /// The copy in `out` of what `place` leads to, with no reference left in it.
    fn copy(&mut self, place: Place) -> Result<NodeId> {
        let target @ (number, top) = self.target(place)?;
        if let Some(&copy) = self.copies.get(&target) {
            return Ok(copy);
        }
        let file = self.files[number].clone();
        let (tree, copy) = (file.tree()?, self.out.import(&file, top)?);
        if self.out.tree()?.node_count() > self.allowance {
            let cause = format_args!("references repeat more than {MOST_REPEATED} values");
            return Err(ErrorKind::OverLimit.because(cause));
        }
        for (node, twin) in
            tree.descendants(top).into_iter().zip(self.out.tree()?.descendants(copy))
        {
            let entries = tree.entries(node).iter();
            let entries =
                entries.filter_map(|&(key, value)| Some((Label::Key(tree.text(key)?), value)));
            let items = tree.items(node).iter().enumerate().map(|(at, &it)| (Label::Index(at), it));
            for (label, child) in entries.chain(items).filter(|it| uri_of(tree, it.1).is_some()) {
                let child = (number, child);
                let value = self.enter((child, Stage::Copying), |this| this.copy(child))?;
                match label {
                    Label::Key(key) => self.out.tree_mut()?.insert(twin, key, value),
                    _ => self.out.tree_mut()?.set_path(twin, &join_path(&[label]), value)?,
                }
            }
        }
        self.copies.insert(target, copy);
        Ok(copy)
    }
}

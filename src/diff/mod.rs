//! Compares two files by what they say, however they store it.
//!
//! ```
//! use asdf::diff::{self, Change};
//! use asdf::{Array, File, Placement};
//!
//! let (mut a, mut b) = (File::new(), File::new());
//! a.set_array("data", &Array::from_vec([3], vec![1.0, f64::NAN, 3.0])?, Placement::Block)?;
//! b.set_array("data", &Array::from_vec([3], vec![1.0, f64::NAN, 4.0])?, Placement::Inline)?;
//!
//! let mut found = Vec::new();
//! diff::compare([&a, &b], &[], &|_, _| {}, |difference| {
//!     found.push(difference);
//!     true
//! })?;
//! assert_eq!(found.len(), 1);
//! assert_eq!(found[0].path, "/data");
//! assert!(matches!(&found[0].change, Change::Elements { count: 1, first, .. } if first == &[2]));
//! # Ok::<(), asdf::Error>(())
//! ```

#![forbid(unsafe_code)]

mod arrays;
mod tolerance;

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

pub use self::tolerance::Tolerance;
use crate::ndarray::{Array, Form, Number, Value};
use crate::schema::ndarray::{STORAGE_KEYS, describes_array, is_array, read_sentinel};
use crate::schema::{self, has_tag};
use crate::tree::{self, Kind, Label, MAX_MERGED_ENTRIES, NodeId, Scalar, Tree, no_room};
use crate::{ErrorKind, File, Progress, Result};

/// Aliases may pair each node with this many others, on average.
const PAIRS_PER_NODE: usize = 16;

/// One way in which two files differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// Where in the tree; or `block N` for a block that no array uses, by its number in either file.
    pub path: String,
    /// What differs there.
    pub change: Change,
}

/// What differs. Each pair has the first file's part first.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// The nodes differ in kind or value, or one is missing.
    Value([Option<NodeId>; 2]),
    /// The tags of these nodes differ.
    Tag([NodeId; 2]),
    /// The arrays differ in datatype or shape.
    Form([Form; 2]),
    /// Some elements of the arrays differ.
    Elements {
        /// How many differ.
        count: u64,
        /// How many there are.
        total: u64,
        /// The indices of the first that differs.
        first: Vec<u64>,
        /// The field of that element that differs; empty unless it is a record.
        field: String,
        /// The values there.
        values: [Value; 2],
    },
}

/// Passes each difference to `found`, in the order of the first file, while that returns true.
///
/// Key order, aliases, spellings and the storage of arrays make no difference; NaN equals NaN, and
/// a masked element equals only a masked one. A difference under an alias is reported once. Nothing
/// at or under the `ignored` paths counts, and `*` in one stands for any key or index. `progress`
/// gets the bytes of arrays done and in all.
pub fn compare(
    files: [&File; 2],
    ignored: &[&str],
    progress: Progress,
    found: impl FnMut(Difference) -> bool,
) -> Result<()> {
    compare_within(files, ignored, Tolerance::default(), progress, found)
}

/// As [`compare`], but numbers within the `tolerance` make no difference.
pub fn compare_within(
    files: [&File; 2],
    ignored: &[&str],
    tolerance: Tolerance,
    progress: Progress,
    mut found: impl FnMut(Difference) -> bool,
) -> Result<()> {
    let ignored = ignored.iter().map(|path| tree::split_path(path)).collect::<Result<Vec<_>>>()?;
    let trees = both(|side| files[side].tree())?;
    let spare = both(|side| spare_blocks(files[side]))?;
    let total = both(|side| {
        Ok(files[side].blocks()?.fold(0, |sum, it| it.block.data_size().saturating_add(sum)))
    })?;
    let mut walk = Comparison {
        files,
        trees,
        arrays: arrays::Comparer::new(progress, total[0].max(total[1]), tolerance),
        compared: HashSet::default(),
        ahead: Vec::new(),
    };
    let ignored: Vec<&[Cow<str>]> = ignored.iter().map(|path| &path[..]).collect();
    walk.ahead.push(Pair {
        depth: 0,
        label: None,
        nodes: trees.map(|it| Some(it.root())),
        ignored,
    });

    let nodes = trees[0].node_count() + trees[1].node_count();
    let mut budget = nodes * PAIRS_PER_NODE + 2 * MAX_MERGED_ENTRIES;
    let mut labels = Vec::new();
    while let Some(pair) = walk.ahead.pop() {
        let too_many = "the aliases of the two trees pair their nodes in too many ways";
        budget = budget.checked_sub(1).ok_or_else(|| ErrorKind::OverLimit.because(too_many))?;
        labels.truncate(pair.depth.saturating_sub(1));
        labels.extend(pair.label);
        let path = || tree::join_path(&labels);
        for change in walk.step(&pair).map_err(|error| error.at(path()))?.into_iter().flatten() {
            if !found(Difference { path: path(), change }) {
                return Ok(());
            }
        }
    }
    for place in 0..spare[0].len().max(spare[1].len()) {
        let blocks = spare.each_ref().map(|blocks| blocks.get(place));
        let path = format!("block {}", blocks[0].or(blocks[1]).map_or(0, |block| block.0));
        let none = || Array::new(Form::packed(Number::Uint8, [0]), Vec::new());
        let arrays = blocks.map(|block| block.map_or_else(none, |block| block.1.clone()));
        if let Some(change) = walk.arrays.compare(arrays)?
            && !found(Difference { path, change })
        {
            break;
        }
    }
    Ok(())
}

/// Whether two arrays have the same type, shape and elements, in the sense of [`compare`].
pub(crate) fn are_equal(arrays: [Array; 2]) -> Result<bool> {
    Ok(arrays::Comparer::new(&|_, _| {}, 0, Tolerance::default()).compare(arrays)?.is_none())
}

/// The result for each file. An error says which file it is about.
fn both<T>(mut each: impl FnMut(usize) -> Result<T>) -> Result<[T; 2]> {
    let mut located = |side, name| each(side).map_err(|error| error.at(name));
    Ok([located(0, "first file")?, located(1, "second file")?])
}

/// The blocks with data that no array uses, and their numbers. Other tags may keep data there.
fn spare_blocks(file: &File) -> Result<Vec<(usize, Array)>> {
    file.check_whole()?;
    let used: HashSet<_> = file.tree()?.nodes().filter_map(|it| file.block_number(it)).collect();
    Ok((file.blocks()?.map(|outgoing| &outgoing.block).enumerate())
        .filter(|(number, block)| !used.contains(number) && block.data_size() > 0)
        .map(|(number, block)| {
            (number, Array::over(Form::packed(Number::Uint8, [block.data_size()]), block.clone()))
        })
        .collect())
}

/// What stands at one path in each file.
struct Pair<'a> {
    depth: usize,
    label: Option<Label<'a>>,
    nodes: [Option<NodeId>; 2],
    /// The rest of each ignored path that leads through here.
    ignored: Vec<&'a [Cow<'a, str>]>,
}

struct Comparison<'a> {
    files: [&'a File; 2],
    trees: [&'a Tree; 2],
    arrays: arrays::Comparer<'a>,
    /// Containers that were compared in full. Not doing so again ends cycles.
    compared: HashSet<[NodeId; 2]>,
    /// What is still to compare, last first.
    ahead: Vec<Pair<'a>>,
}

impl<'a> Comparison<'a> {
    /// Compares two nodes but for their children, which it queues.
    fn step(&mut self, pair: &Pair<'a>) -> Result<[Option<Change>; 2]> {
        let unlike = Ok([Some(Change::Value(pair.nodes)), None]);
        if pair.ignored.iter().any(|rest| rest.is_empty()) {
            return Ok([None, None]);
        }
        let [Some(a), Some(b)] = pair.nodes else { return unlike };
        let (nodes, sides) = ([a, b], [(self.trees[0], a), (self.trees[1], b)]);
        // The kind of an array's node is a matter of storage.
        let kinds =
            sides.map(|(tree, node)| (!describes_array(tree, node)).then(|| tree.kind(node)));
        if kinds[0] != kinds[1] {
            return unlike;
        }
        let tags = sides.map(|(tree, node)| telling_tag(tree, node));
        let tag = (tags[0] != tags[1]).then_some(Change::Tag(nodes));
        if kinds[0] == Some(Kind::Scalar) {
            return Ok([
                tag,
                (!same_scalar(sides, self.arrays.tolerance)).then_some(Change::Value(pair.nodes)),
            ]);
        }
        self.compared.try_reserve(1).map_err(no_room)?;
        if pair.ignored.is_empty() && !self.compared.insert(nodes) {
            return Ok([None, None]);
        }
        let first = self.ahead.len();
        self.ahead
            .try_reserve(sides.iter().map(|(tree, node)| tree.len(*node)).sum())
            .map_err(no_room)?;
        if kinds[0] == Some(Kind::Sequence) {
            let items = sides.map(|(tree, node)| tree.items(node));
            for index in 0..items[0].len().max(items[1].len()) {
                self.queue(pair, Label::Index(index), items.map(|it| it.get(index).copied()));
            }
        } else {
            self.queue_entries(pair, sides, if kinds[0].is_none() { STORAGE_KEYS } else { &[] })?;
        }
        self.ahead[first..].reverse();
        if kinds[0].is_some() {
            return Ok([tag, None]);
        }
        let arrays = both(|side| self.files[side].array_in_standard_type(nodes[side]))?;
        Ok([tag, self.arrays.compare(arrays)?])
    }

    fn queue_entries(
        &mut self,
        parent: &Pair<'a>,
        sides: [(&'a Tree, NodeId); 2],
        skipped: &[&str],
    ) -> Result<()> {
        let (mut places, mut entries) = (HashMap::default(), Vec::new());
        for (side, (tree, mapping)) in sides.into_iter().enumerate() {
            places.try_reserve(tree.len(mapping)).map_err(no_room)?;
            entries.try_reserve(tree.len(mapping)).map_err(no_room)?;
            for &(key, value) in tree.entries(mapping) {
                let place = *places.entry(key_identity(tree, key)?).or_insert(entries.len());
                if place == entries.len() {
                    entries.push((tree.text(key).unwrap_or("?"), [None; 2]));
                }
                entries[place].1[side] = Some(value);
            }
        }
        for (key, nodes) in entries.into_iter().filter(|(key, _)| !skipped.contains(key)) {
            self.queue(parent, Label::Key(key), nodes);
        }
        Ok(())
    }

    fn queue(&mut self, parent: &Pair<'a>, label: Label<'a>, nodes: [Option<NodeId>; 2]) {
        let length = parent.nodes[0].map_or(0, |node| self.trees[0].len(node)) as i64;
        let leads_here = |step: &str| match label {
            _ if step == "*" => true,
            Label::Key(key) => step == key,
            Label::Index(at) => {
                step.parse().is_ok_and(|n: i64| at as i64 == if n < 0 { n + length } else { n })
            }
        };
        let ignored = parent.ignored.iter().filter(|rest| leads_here(&rest[0]));
        let ignored = ignored.map(|rest| &rest[1..]).collect();
        self.ahead.push(Pair { depth: parent.depth + 1, label: Some(label), nodes, ignored });
    }
}

/// Equal for keys that mean the same, such as `1` and `0x1`, but not `'1'`.
fn key_identity(tree: &Tree, key: NodeId) -> Result<(bool, Cow<'_, [u8]>)> {
    let mut spelling = Vec::new();
    match tree.scalar(key) {
        Some(Scalar::Str(text)) => return Ok((true, text.as_bytes().into())),
        Some(Scalar::HugeInt(_)) | None => tree.emit_node(key, &mut spelling)?,
        Some(other) => spelling = other.to_string().into(),
    }
    Ok((false, spelling.into()))
}

/// The tag to compare. An array's version says only how it is stored.
fn telling_tag(tree: &Tree, node: NodeId) -> Option<&str> {
    if is_array(tree, node) { Some(schema::ndarray::TAG) } else { tree.telling_tag(node) }
}

fn same_scalar(sides: [(&Tree, NodeId); 2], tolerance: Tolerance) -> bool {
    let complex = |(tree, node)| {
        let number = has_tag(tree, node, "core/complex").then(|| read_sentinel(tree, node));
        number?.ok()?.to_element().map(Value::Complex)
    };
    if let [Some(a), Some(b)] = sides.map(complex) {
        return tolerance.admits(&a, &b);
    }
    match sides.map(|(tree, node)| tree.scalar(node)) {
        // As doubles they have lost digits.
        [Some(Scalar::HugeInt(_)), Some(Scalar::HugeInt(_))] => {
            let [a, b] =
                sides.map(|(tree, node)| tree.text(node).map(|it| it.replace(['_', '+'], "")));
            a == b
        }
        [Some(a), Some(b)] => tolerance.admits_scalars(a, b),
        _ => false,
    }
}

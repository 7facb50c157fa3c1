//! The mapping in the tree that holds a cube's derived arrays. docs/cubes.md has the layout.

use super::fingerprint::{Fingerprint, stored_checksum};
use super::grid::Grid;
use super::products::{Parts, Product};
use super::{Cube, Roles};
use crate::file::File;
use crate::ndarray::Array;
use crate::schema::insert_scalar;
use crate::tree::{Kind, NodeId, Scalar, Tree};
use crate::{ErrorKind, Result};

/// The version of the layout that is written, and the only one that is read.
pub const LAYOUT_VERSION: u32 = 1;

/// The key of the first entry at the root. Others get a number.
const KEY: &str = "derived";
/// What tells an entry from a user's mapping.
const LAYOUT: &str = "libasdf/cube";
const BUILT_FROM: &str = "built_from";
const AXES: &str = "axes";
/// The keys under which an entry has its arrays.
const SECTIONS: [&str; 5] = ["cube", "channel", "profile", "mipmaps", "permuted"];

/// The derived arrays that can be trusted.
#[derive(Debug, Default)]
pub(super) struct Derived(pub Vec<(Product, Grid)>);

impl Derived {
    pub fn get(&self, product: Product) -> Option<&Grid> {
        self.0.iter().find(|(known, _)| *known == product).map(|(_, grid)| grid)
    }

    /// Reads the entry of `array`, which stands at `node`, or says why it is not to be used.
    pub fn read(
        file: &File,
        entry: NodeId,
        (node, array): (NodeId, &Array),
        cube: &Cube,
    ) -> Result<Self, String> {
        let tree = file.tree().map_err(|error| error.to_string())?;
        check_version(tree, entry)?;
        let recorded = tree.get(entry, BUILT_FROM).ok_or("the derived data lacks `built_from`")?;
        let fingerprint = Fingerprint::of(tree, node, array, &stored_checksum)?;
        fingerprint.with_roles(cube.roles).compare(tree, recorded)?;
        let (mut derived, outline) = (Self::default(), cube.outline());
        for product in outline.products(Parts::default()) {
            let path = product.path();
            let Some(node) = tree.lookup(entry, &path) else { continue };
            let read = || {
                let (array, wanted) = (file.array_at(node)?, outline.form(product));
                let form = &array.form;
                if (&form.shape, &form.datatype) != (&wanted.shape, &wanted.datatype) {
                    return Err(
                        ErrorKind::Schema.because("its shape or type does not fit the source")
                    );
                }
                Grid::of(&array)
            };
            let grid =
                read().map_err(|error| format!("the derived array {path} is unusable: {error}"));
            derived.0.push((product, grid?));
        }
        Ok(derived)
    }
}

fn check_version(tree: &Tree, entry: NodeId) -> Result<(), String> {
    let version = tree.get(entry, "layout_version");
    if version.and_then(|node| tree.scalar(node)) == Some(Scalar::Int(LAYOUT_VERSION.into())) {
        return Ok(());
    }
    let version = version.and_then(|node| tree.text(node)).unwrap_or("unknown");
    Err(format!(
        "the derived data has layout version {version}, and this library knows only \
         {LAYOUT_VERSION}"
    ))
}

/// Each entry of the tree, and the array that it is for.
pub(crate) fn entries(tree: &Tree) -> impl Iterator<Item = (NodeId, NodeId)> {
    let text = |entry, key| tree.text(tree.get(entry, key)?);
    let values = tree.entries(tree.root()).iter().map(|&(_, value)| value);
    (values.filter(move |&entry| text(entry, "layout") == Some(LAYOUT)))
        .filter_map(move |entry| Some((entry, tree.lookup(tree.root(), text(entry, "path")?)?)))
}

/// The entry of the array at `node`, if it has one.
pub(super) fn find(tree: &Tree, node: NodeId) -> Option<NodeId> {
    entries(tree).find(|&(_, array)| array == node).map(|(entry, _)| entry)
}

/// The roles that a build of the array at `node` was given, if they still suit it.
pub(super) fn named_roles(tree: &Tree, node: NodeId, dimensions: usize) -> Option<Roles> {
    let roles: Roles = tree.text(tree.get(find(tree, node)?, AXES)?)?.parse().ok()?;
    (roles.as_slice().len() == dimensions).then_some(roles)
}

/// Keeps `roles` for later reads and builds.
pub(super) fn name_roles(tree: &mut Tree, entry: NodeId, roles: Roles) {
    insert_scalar(tree, entry, AXES, Scalar::Str(&roles.to_string()));
}

/// Gives the array at `node` an entry with no arrays in it: its old one, or one under a free key.
pub(super) fn renew(tree: &mut Tree, node: NodeId, path: &str) -> Result<NodeId> {
    if let Some(entry) = find(tree, node) {
        check_version(tree, entry).map_err(|cause| {
            ErrorKind::Schema.because(format_args!("{cause}; remove it to build anew"))
        })?;
        for section in SECTIONS {
            tree.remove(entry, section);
        }
        return Ok(entry);
    }
    let root = tree.root();
    if tree.kind(root) != Kind::Mapping || root == node {
        return Err(ErrorKind::Schema.because("the root of the tree has no room for derived data"));
    }
    let mut key = KEY.to_owned();
    for number in 2u32.. {
        if tree.get(root, &key).is_none() {
            break;
        }
        key = format!("{KEY}_{number}");
    }
    let entry = tree.add_mapping();
    insert_scalar(tree, entry, "layout", Scalar::Str(LAYOUT));
    insert_scalar(tree, entry, "layout_version", Scalar::Int(LAYOUT_VERSION.into()));
    insert_scalar(tree, entry, "path", Scalar::Str(path));
    tree.insert(root, &key, entry);
    Ok(entry)
}

/// Records what the entry's arrays are made from.
pub(super) fn record(tree: &mut Tree, entry: NodeId, fingerprint: &Fingerprint) {
    let node = fingerprint.write(tree);
    tree.insert(entry, BUILT_FROM, node);
}

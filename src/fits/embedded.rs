//! The tree of an `ASDF` HDU in a converted file. Its keys stand at the root, so that a path means
//! the same before and after, and edits of them go back into the HDU.

use super::container::{Names, array_of, form_of, link};
use super::entry::Entry;
use super::header::Header;
use super::physical::bytes_of;
use super::scan::Hdu;
use super::value::Value;
use crate::file::File;
use crate::ndarray::{Array, ByteOrder, Form};
use crate::schema::insert_scalar;
use crate::schema::ndarray::{
    STORAGE_KEYS, Source as Origin, describes_array, is_array, source, write_form,
};
use crate::storage::Source;
use crate::tree::{Kind, Label, NodeId, Scalar, Tree, join_path};
use crate::{ErrorKind, Result, diff};

/// The key under `fits` for those keys of the tree that the layout needs for itself.
pub(super) const DISPLACED: &str = "displaced";

/// The arrays of `tree` that name HDUs, in the order of the text.
pub(super) fn links(tree: &Tree) -> Vec<(NodeId, String)> {
    let nodes = tree.descendants(tree.root()).into_iter();
    nodes.filter_map(|node| Some((node, link(tree, node)?.into()))).collect()
}

/// Fails unless the tree of `file`, which is in a FITS file, can be written out whole.
pub(super) fn check(file: &File) -> Result<()> {
    let tree = file.tree()?;
    if tree.kind(tree.root()) != Kind::Mapping || is_array(tree, tree.root()) {
        return Err(ErrorKind::Schema.because("its root is not a mapping"));
    }
    // The way back finds values by their paths.
    let has_path = |node| {
        tree.path_of(node, true).is_some_and(|path| tree.lookup(tree.root(), &path) == Some(node))
    };
    if tree.entries(tree.root()).iter().any(|entry| tree.as_str(entry.0).is_none())
        || !links(tree).into_iter().all(|link| has_path(link.0))
    {
        return Err(ErrorKind::Schema.because("it has a key that no path can name"));
    }
    file.check_whole()?;
    for node in tree.descendants(tree.root()) {
        match source(tree, node) {
            Some(Origin::External(_)) if link(tree, node).is_none() => {
                return Err(ErrorKind::Schema.because("it has an array in another file"));
            }
            _ if describes_array(tree, node) => file.array_at(node)?.reader()?.check()?,
            _ => {}
        }
    }
    // The way back makes such a copy.
    file.source().map_or(Ok(()), |bytes| assemble(bytes, file, Tree::lookup).map(drop))
}

/// The root keys that say something of the data.
fn keys_of(tree: &Tree) -> Vec<String> {
    let keys = tree.entries(tree.root()).iter().filter_map(|entry| tree.as_str(entry.0));
    keys.filter(|&key| key != "asdf_library").map(String::from).collect()
}

/// The node that stands for `path` of the embedded tree, in a converted file with this `root`.
fn converted(tree: &Tree, root: NodeId, path: &str) -> Option<NodeId> {
    let (layout, path) = (tree.get(root, "fits"), path.trim_start_matches('/'));
    let displaced = layout.and_then(|layout| tree.lookup(tree.get(layout, DISPLACED)?, path));
    displaced.or_else(|| tree.lookup(root, path).filter(|&node| Some(node) != layout))
}

/// The ASDF file in `bytes`, with the value that `find` gives in the tree of `from` for each of
/// its root keys.
fn assemble(
    bytes: &Source,
    from: &File,
    find: impl Fn(&Tree, NodeId, &str) -> Option<NodeId>,
) -> Result<File> {
    let mut file = File::from_source(bytes.clone());
    let keys = keys_of(file.tree()?);
    // One copy of everything keeps the aliases between keys.
    let copy = file.import(from, from.tree()?.root())?;
    let tree = file.tree_mut()?;
    for key in keys {
        match find(tree, copy, &join_path(&[Label::Key(&key)])) {
            Some(node) => tree.insert(tree.root(), &key, node),
            None => drop(tree.remove(tree.root(), &key)),
        }
    }
    Ok(file)
}

/// Leaves an array's node without its elements, and gives its tag.
fn hollow(tree: &mut Tree, node: NodeId) -> Option<String> {
    // A detached node that names the block shows that it is unused, and not of unknown use.
    tree.copy(node);
    STORAGE_KEYS.iter().for_each(|key| _ = tree.remove(node, key));
    let tag = tree.tag(node).map(String::from);
    tree.set_tag(node, None);
    tag
}

/// A converted file on its way back to FITS.
pub(super) struct Edited<'a> {
    pub file: &'a File,
    pub entries: &'a [Entry],
}

impl Edited<'_> {
    /// All of the array that the HDU at `position` will hold.
    fn contents(&self, position: usize) -> Result<Option<Array>> {
        let Some(entry) = self.entries.get(position) else { return Ok(None) };
        Ok(match (entry.data, entry.opaque, &entry.imported) {
            (Some(data), ..) => Some(self.file.array_at(data)?),
            (None, Some(opaque), Some(structure)) => {
                let data = bytes_of(self.file.array_at(opaque)?)?;
                Some(array_of(&Hdu::new(position, entry.header.clone(), structure.clone(), data))?)
            }
            _ => None,
        })
    }

    /// How `node` is described as a link to the HDU at `position`, if that will hold its elements.
    /// `stated` is the link that it came from.
    fn as_link(
        &self,
        node: NodeId,
        position: usize,
        stated: (&Tree, NodeId),
    ) -> Result<Option<Form>> {
        let Some(mut whole) = self.contents(position)? else { return Ok(None) };
        let packed = Form::packed(whole.form.datatype.clone(), &whole.form.shape[..]);
        let form = form_of(stated.0, stated.1, &packed)?;
        if form != packed {
            whole = Array { form: form.clone(), ..Array::new(packed, whole.read_bytes()?) };
        }
        let unmasked = |array| Array { mask: None, ..array };
        let holds = self.entries[position].data == Some(node)
            || diff::are_equal([whole, self.file.array_at(node)?].map(unmasked))?;
        Ok(holds.then_some(Form { byteorder: ByteOrder::Big, ..form }))
    }

    /// The new ASDF file of the HDU at `position`; `None` if its tree says what it did.
    pub fn rewrite(
        &self,
        position: usize,
        note: &mut dyn FnMut(String),
    ) -> Result<Option<Vec<u8>>> {
        let Some(opaque) = self.entries[position].opaque else { return Ok(None) };
        let bytes = &bytes_of(self.file.array_at(opaque)?)?;
        let mut stored = File::from_source(bytes.clone());
        let mut edited = assemble(bytes, self.file, converted)?;
        let names = Names::of(self.entries.iter().map(|entry| &entry.header));
        let mut kept = Vec::new();
        for (stated, source) in links(stored.tree()?) {
            let path = stored.tree()?.path_of(stated, true).unwrap_or_default();
            let tree = self.file.tree()?;
            let is_link =
                |&node: &NodeId| tree.kind(node) == Kind::Mapping && describes_array(tree, node);
            if let Some(node) = converted(tree, tree.root(), &path).filter(is_link) {
                let as_link = |target| self.as_link(node, target, (stored.tree()?, stated));
                match names.find(&source).map(as_link).transpose()?.flatten() {
                    Some(form) => {
                        let copy = edited.node(&path)?;
                        kept.push((copy, hollow(edited.tree_mut()?, copy), source, form));
                    }
                    None => note(format!("{path} is no longer {source}, so it is stored here")),
                }
            }
            hollow(stored.tree_mut()?, stated);
        }
        // It takes the same way as the edited tree, since a copy may get other versions of tags.
        let unedited = assemble(bytes, &stored, Tree::lookup)?;
        let mut is_edited = false;
        diff::compare([&unedited, &edited], &["history/extensions"], &|_, _| {}, |_| {
            is_edited = true;
            false
        })?;
        if !is_edited {
            return Ok(None);
        }
        let tree = edited.tree_mut()?;
        for (node, tag, source, form) in kept {
            let described = write_form(tree, &form, 0);
            insert_scalar(tree, described, "source", Scalar::Str(&source));
            tree.update(node, described);
            tree.set_tag(node, tag.as_deref());
        }
        edited.to_bytes().map(Some)
    }
}

/// Makes the header of an `ASDF` HDU declare `size` bytes.
pub(super) fn resize(header: &mut Header, size: usize) -> Result<()> {
    header.set("NAXIS1", &Value::Integer(size as i128))?;
    if header.get("NAXIS2").is_some() {
        header.set("NAXIS2", &Value::Integer(1))?;
    }
    if header.get("TFORM1").is_some() {
        header.set("TFORM1", &Value::Text(format!("{size}B")))?;
        header.remove("TDIM1");
    }
    Ok(())
}

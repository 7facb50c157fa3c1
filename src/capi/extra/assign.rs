//! Makes a file's tree say what a flat list says, and keeps the nodes that say it already.

use std::ffi::{c_char, c_int};

use foldhash::HashMap;

use super::arrays::room;
use super::flat::asdfx_kind_t::*;
use super::flat::{asdfx_flat_t, asdfx_origin_t};
use super::unflatten::{Flat, fill, node_of, part};
use crate::capi::core::ndarray::read::invalid;
use crate::capi::diagnostics::{recorded, zero_or_failure};
use crate::capi::ffi::guard;
use crate::capi::file::create;
use crate::capi::pointers::{Ref, Text, null_argument, slice};
use crate::capi::types::*;
use crate::capi::value::read::status;
use crate::capi::value::store::{emitted, writable};
use crate::codec::Codec;
use crate::file::{Borrowing, Repack};
use crate::schema::{has_tag, inherit_tag};
use crate::tree::{Kind, NodeId};
use crate::{File, Result};

struct Assignment<'a> {
    flat: Flat<'a>,
    origins: &'a [asdfx_origin_t],
    /// The first is the one that the file was reopened from, whose nodes it has already.
    files: Vec<Option<(&'a File, Borrowing<'a>)>>,
}

impl<'a> Assignment<'a> {
    /// The file and the node that `origin` names.
    fn original(&self, origin: &asdfx_origin_t) -> Result<Option<(&'a File, NodeId)>> {
        let Some(place) = (origin.file as usize).checked_sub(1) else { return Ok(None) };
        let file = self.files.get(place).and_then(|file| Some(file.as_ref()?.0));
        let file = file.ok_or_else(|| invalid("an origin names no file"))?;
        let node = file.tree()?.node_at(origin.node as usize);
        Ok(Some((file, node.ok_or_else(|| invalid("an origin names no node"))?)))
    }

    /// The same node in the file that is being made.
    fn counterpart(&mut self, file: &mut File, origin: &asdfx_origin_t) -> Result<Option<NodeId>> {
        let Some((_, node)) = self.original(origin)? else { return Ok(None) };
        match &mut self.files[origin.file as usize - 1] {
            Some((_, borrowing)) if origin.file > 1 => borrowing.copy(file, node).map(Some),
            _ => file.tree()?.node_at(node.index()).map(Some).ok_or_else(|| invalid(UNRELATED)),
        }
    }

    /// Keeps free the block numbers that the subtrees of other files may rely on.
    fn reserve_blocks(&self, file: &mut File) -> Result<()> {
        let mut has_parent = vec![false; self.origins.len()];
        for (place, (item, origin)) in self.flat.items.iter().zip(self.origins).enumerate() {
            let original = self.original(origin)?.filter(|_| origin.is_same && origin.file > 1);
            let Some((_, node)) = original.filter(|_| item.is_container()) else { continue };
            if let Some((_, borrowing)) = &self.files[origin.file as usize - 1]
                && !has_parent[place]
            {
                borrowing.reserve(file, node)?;
            }
            for (at, child) in (item.integer as usize..).zip(part(self.origins, item)?) {
                has_parent[at] = child.file == origin.file;
            }
        }
        Ok(())
    }

    /// Whether the container at `place` has the tag and the children of its origin.
    fn is_untouched(&self, place: usize) -> Result<bool> {
        let (item, origin) = (&self.flat.items[place], &self.origins[place]);
        let Some((file, node)) = self.original(origin)? else { return Ok(false) };
        let (tree, mut children) = (file.tree()?, Vec::new());
        for (child, mut its) in part(self.flat.items, item)?.iter().zip(part(self.origins, item)?) {
            if child.kind.get() == Some(ASDFX_KIND_ALIAS) {
                its = &self.origins[child.integer as usize];
            }
            match self.original(its)? {
                Some((_, node)) if its.is_same && its.file == origin.file => children.push(node),
                _ => return Ok(false),
            }
        }
        Ok(tree.has_children(node, &children) && tree.telling_tag(node) == self.flat.tag(item)?)
    }

    fn run(&mut self, file: &mut File) -> Result<()> {
        let mut nodes = self.flat.make_room(file)?;
        let (mut retagged, mut replaced) = (Vec::new(), HashMap::default());
        for (item, origin) in self.flat.items.iter().zip(self.origins) {
            let old = self.counterpart(file, origin)?;
            if let Some(old) = old.filter(|_| origin.is_same) {
                nodes.push(old);
                continue;
            }
            let node = self.flat.tagged_node(file, item, &nodes)?;
            retagged.extend((item.tag > 0).then_some(node));
            replaced.extend(old.map(|old| (nodes.len(), old)));
            // To a list, a complex number is a kind of value, and has no tag to keep.
            let tree = file.tree_mut()?;
            if let Some(old) = old.filter(|&old| !has_tag(tree, old, "core/complex"))
                && item.kind.get() != Some(ASDFX_KIND_ALIAS)
            {
                inherit_tag(tree, old, node);
            }
            nodes.push(node);
        }
        let top = node_of(&nodes, &Default::default())?;
        let (tree, mut fillings) = (file.tree_mut()?, Vec::new());
        for (place, item) in self.flat.items.iter().enumerate().filter(|it| it.1.is_container()) {
            let (node, children) = (nodes[place], part(&nodes, item)?);
            if (tree.kind(node) == Kind::Mapping) != (item.kind.get() == Some(ASDFX_KIND_MAPPING))
                || tree.kind(node) == Kind::Scalar
            {
                return Err(invalid("a container's origin is of another kind"));
            }
            if !self.origins[place].is_same {
                fill(tree, node, children)?;
            } else if tree.is_merging(node) || !self.is_untouched(place)? {
                let tag = self.flat.tag(item)?;
                if node != tree.root() && tree.telling_tag(node) != tag {
                    tree.set_tag(node, tag);
                    retagged.push(node);
                }
                for (at, &child) in (item.integer as usize..).zip(children) {
                    replaced.get(&at).inspect(|&&old| tree.inherit_comments(node, old, child));
                }
                fillings.push((node, children.to_vec()));
            }
        }
        tree.graft(&fillings);
        if top != tree.root() {
            let tag = tree.tag(top).or(tree.tag(tree.root())).map(str::to_owned);
            tree.set_tag(top, tag.as_deref());
            tree.set_root(top);
        }
        file.suit_tags(&retagged)?;
        self.files.iter().flatten().try_for_each(|(_, borrowing)| borrowing.settle(file))
    }
}

const UNRELATED: &str = "the file was not reopened from the first of the files";

/// Makes the tree of `file` that which `flat` lists, as `asdfx_unflatten` does, but out of the
/// nodes that `origins` names, one for each item. These keep their spelling, anchors, comments and
/// blocks, and an array all its keys.
///
/// `files` has `file_count` open files, which are only read. The first is NULL, or the one that
/// `file` has just been made from by `asdfx_reopen`. The nodes of the others are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_assign(
    file: Ref<asdf_file_t>,
    flat: Option<&asdfx_flat_t>,
    arrays: *const *const asdf_ndarray_t,
    count: usize,
    origins: *const asdfx_origin_t,
    files: *const *const asdf_file_t,
    file_count: usize,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its lists, its arrays and its files. A set has `file` to itself, and
    // the files that are read meanwhile are others.
    let assign = |file: &asdf_file_t| unsafe {
        let flat = Flat::new(flat)?;
        let origins = slice(origins, flat.items.len()).ok_or_else(|| null_argument("origins"))?;
        let files = slice(files, file_count).ok_or_else(|| null_argument("files"))?;
        if files.iter().any(|&other| std::ptr::eq(other, file)) {
            return Err(invalid("a file cannot be among its own origins"));
        }
        let files = files.iter().map(|other| other.as_ref().map(asdf_file_t::file).transpose());
        let files = files.map(|other| Ok(other?.map(|other| (other, Borrowing::new(other)))));
        let mut assignment = Assignment { flat, origins, files: files.collect::<Result<_>>()? };
        file.edit(|file| assignment.reserve_blocks(file))?;
        assignment.flat.take_arrays(file, arrays, count)?;
        file.edit(|file| assignment.run(file))
    };
    status(|| writable(file).and_then(|file| emitted(file, assign(file))))
}

/// Opens again the bytes that `file` was opened from, as a file that may be changed and saved while
/// other threads read `file`. `config` may be NULL, and says how it logs and is written.
///
/// The caller closes the result with `asdf_close`; on failure it is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_reopen(
    file: Ref<asdf_file_t>,
    config: Ref<asdf_config_t>,
) -> *mut asdf_file_t {
    // SAFETY: C vouches for its configuration, and no one else has the new handle yet.
    guard(|| unsafe {
        let reopen = || Ok(file.ok_or_else(|| null_argument("file"))?.file()?.reopen());
        let Some(mut reopened) = recorded(file, reopen()) else { return std::ptr::null_mut() };
        let handle = create(Ok(None), false, config);
        _ = (*handle).edit(|empty| {
            reopened.options = empty.options.clone();
            *empty = reopened;
            Ok(())
        });
        handle
    })
}

/// The version of the standard that the file follows, such as `1.6.0`, in `size` bytes at `out`.
/// Returns 0, or -1 if it cannot be read or does not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_standard_version(
    file: Ref<asdf_file_t>,
    out: *mut c_char,
    size: usize,
) -> c_int {
    zero_or_failure(file, || {
        let version = file.ok_or_else(|| null_argument("file"))?.file()?.standard_version()?;
        // SAFETY: C vouches for its room.
        let out = unsafe { room(out.cast(), size) }?.get_mut(..=version.len());
        let out = out.ok_or_else(|| invalid("the version does not fit"))?;
        out.copy_from_slice(&[version.as_bytes(), b"\0"].concat());
        Ok(())
    })
}

/// Has the next write store every block with `compression`, or plain if that is empty. External
/// blocks are brought in. Returns 0, or -1 if a block to be decoded has a wrong checksum.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_recompress(file: Ref<asdf_file_t>, compression: Text) -> c_int {
    zero_or_failure(file, || {
        let name = compression.bytes().ok_or_else(|| null_argument("compression"))?;
        let options = Repack { compression: Some(Codec::from_name(name)?), ..Repack::default() };
        let file = file.ok_or_else(|| null_argument("file"))?;
        // SAFETY: a change has the file to itself, and only the core runs meanwhile.
        unsafe { file.edit(|file| file.repack(&options, &|_, _| {})) }
    })
}

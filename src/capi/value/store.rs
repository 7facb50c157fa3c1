//! The one body behind every setter: makes a node of an argument and puts it in its slot.

use std::ffi::c_char;
use std::sync::Arc;

use super::asdf_value_t;
use super::read::{Outcome, status};
use crate::capi::ffi::guard;
use crate::capi::file::asdf_file_t;
use crate::capi::pointers::{Owned, Ref, Text, null_argument, slice};
use crate::capi::types::asdf_value_err_t::{self, *};
use crate::capi::types::asdf_value_type_t;
use crate::schema::inherit_tag;
use crate::tree::{Kind, NodeId, Scalar, Tree};
use crate::{ErrorKind, Result};

/// Changes the tree of `file`.
#[inline]
pub fn edit_tree<T>(file: &asdf_file_t, change: impl FnOnce(&mut Tree) -> T) -> Result<T> {
    // SAFETY: only exports that change the file come here. They hold node numbers across the
    // call, not references, and their closures use nothing but the tree.
    unsafe { file.edit(|file| file.tree_mut().map(change)) }
}

/// An argument that can become a node.
pub trait Item {
    /// A detached node in the tree of `file`.
    fn into_node(self, file: &asdf_file_t) -> Result<NodeId>;
}

impl Item for Scalar<'_> {
    #[inline]
    fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        edit_tree(file, |tree| tree.add_scalar(self))
    }
}

macro_rules! scalars {
    ($($($type:ty),+ => $variant:ident;)*) => {$($(
        impl Item for $type {
            #[inline]
            fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
                Scalar::$variant(self.into()).into_node(file)
            }
        }
    )+)*};
}
scalars! {
    i8, i16, i32, i64, u8, u16, u32, u64 => Int;
    bool => Bool;
    f32 => Float32;
    f64 => Float;
}

/// A copy of a string argument. It may point into the very tree that is about to change.
pub struct Bytes(Option<smallvec::SmallVec<[u8; 64]>>);

impl Bytes {
    /// # Safety
    /// `text` is null or has `length` bytes; `SIZE_MAX` stands for all up to a terminator.
    pub unsafe fn counted(text: *const c_char, length: usize) -> Self {
        // SAFETY: the caller vouches for the bytes.
        let bytes = unsafe {
            if length == usize::MAX { Text::new(text).bytes() } else { slice(text.cast(), length) }
        };
        Self(bytes.map(Into::into))
    }

    /// The text, which YAML can hold only if it is Unicode.
    pub fn str(&self) -> Result<&str> {
        let bytes = self.0.as_ref().ok_or_else(|| null_argument("text"))?;
        str::from_utf8(bytes).map_err(|_| {
            let text = bytes.escape_ascii();
            ErrorKind::InvalidArgument
                .because(format_args!("invalid argument for text: \"{text}\" is not UTF-8"))
        })
    }
}

impl From<Text<'_>> for Bytes {
    fn from(text: Text<'_>) -> Self {
        Self(text.bytes().map(Into::into))
    }
}

impl Item for Bytes {
    fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        Scalar::Str(self.str()?).into_node(file)
    }
}

impl Item for Text<'_> {
    fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        Bytes::from(self).into_node(file)
    }
}

impl Item for Kind {
    fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        edit_tree(file, |tree| {
            if self == Kind::Mapping { tree.add_mapping() } else { tree.add_sequence() }
        })
    }
}

/// A deep copy, with the blocks of its arrays if it comes from another file.
impl Item for &asdf_value_t {
    fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        if std::ptr::eq(Arc::as_ptr(&self.file), file) {
            let copy =
                |tree: &mut Tree| tree.reserve_copy(None, self.node).map(|()| tree.copy(self.node));
            return edit_tree(file, copy)?;
        }
        let other = self.file.file()?;
        // SAFETY: as in `edit_tree`; `other` is another file.
        unsafe { file.edit(|file| file.import(other, self.node)) }
    }
}

/// The node itself if it is free to move, or else a copy.
impl Item for Owned<asdf_value_t> {
    fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        let value = self.ok_or_else(|| null_argument("value"))?;
        if std::ptr::eq(Arc::as_ptr(&value.file), file) && value.is_detached() {
            return Ok(value.node);
        }
        (&*value).into_node(file)
    }
}

impl asdf_value_t {
    /// Whether no container holds the node.
    pub(crate) fn is_detached(&self) -> bool {
        self.file
            .tree()
            .is_some_and(|tree| tree.parent(self.node).is_none() && tree.root() != self.node)
    }

    /// Checks that this is a container of `kind` that may be changed.
    pub(super) fn check_editable(&self, kind: Kind) -> Outcome<()> {
        let tree = self.tree_if(kind).ok_or(ASDF_VALUE_ERR_TYPE_MISMATCH)?;
        let is_locked = self.file.is_read_only && top(tree, self.node) == tree.root();
        if is_locked { Err(ASDF_VALUE_ERR_READ_ONLY) } else { Ok(()) }
    }

    /// Makes `item` a node that this container can take.
    fn admit(&self, kind: Kind, item: impl Item) -> Outcome<NodeId> {
        self.check_editable(kind)?;
        let node = item.into_node(&self.file);
        // A container that is put into itself goes in as a copy.
        let untied = |tree: &mut Tree, node| {
            if top(tree, self.node) == node { tree.copy(node) } else { node }
        };
        emitted(&self.file, node.and_then(|node| edit_tree(&self.file, |tree| untied(tree, node))))
    }
}

/// The outermost container around `node`, or `node` itself.
fn top(tree: &Tree, node: NodeId) -> NodeId {
    std::iter::successors(Some(node), |&node| tree.parent(node)).last().unwrap_or(node)
}

/// Records the error of `result`, and gives `status` for it unless memory ran out.
pub fn failing_as<T>(
    status: asdf_value_err_t,
    file: &asdf_file_t,
    result: Result<T>,
) -> Outcome<T> {
    let is_oom = result.as_ref().is_err_and(|error| error.kind() == ErrorKind::OutOfMemory);
    file.report(result).ok_or(if is_oom { ASDF_VALUE_ERR_OOM } else { status })
}

/// Records why something could not be stored.
pub fn emitted<T>(file: &asdf_file_t, result: Result<T>) -> Outcome<T> {
    failing_as(ASDF_VALUE_ERR_EMIT_FAILURE, file, result)
}

/// The file, if its tree may be changed.
pub fn writable<'a>(file: Ref<'a, asdf_file_t>) -> Outcome<&'a asdf_file_t> {
    let file = file.ok_or(ASDF_VALUE_ERR_UNKNOWN)?;
    if file.is_read_only { Err(ASDF_VALUE_ERR_READ_ONLY) } else { Ok(file) }
}

/// Puts `item` at `path`.
#[inline]
pub fn at_path(file: Ref<asdf_file_t>, path: Text, item: impl Item) -> asdf_value_err_t {
    status(|| {
        let (file, path) = (writable(file)?, Bytes::from(path));
        let path = emitted(file, path.str())?;
        let node = emitted(file, item.into_node(file))?;
        // SAFETY: as in `edit_tree`.
        unsafe { file.edit(|file| file.set(path, node)) }.or_else(|error| match error.kind() {
            ErrorKind::NotFound => Err(ASDF_VALUE_ERR_NOT_FOUND),
            ErrorKind::TypeMismatch => Err(ASDF_VALUE_ERR_TYPE_MISMATCH),
            _ => emitted(file, Err(error)),
        })
    })
}

/// Puts `item` under `key`.
#[inline]
pub fn at_key(
    mapping: Ref<asdf_value_t>,
    key: impl Into<Bytes>,
    item: impl Item,
) -> asdf_value_err_t {
    status(|| {
        let (mapping, key) = (mapping.ok_or(ASDF_VALUE_ERR_UNKNOWN)?, key.into());
        let key = emitted(&mapping.file, key.str())?;
        let node = mapping.admit(Kind::Mapping, item)?;
        let insert = |tree: &mut Tree| {
            if let Some(old) = tree.replace(mapping.node, key, node) {
                inherit_tag(tree, old, node);
            }
        };
        emitted(&mapping.file, edit_tree(&mapping.file, insert))
    })
}

/// Appends `item`.
#[inline]
pub fn at_end(sequence: Ref<asdf_value_t>, item: impl Item) -> asdf_value_err_t {
    status(|| {
        let sequence = sequence.ok_or(ASDF_VALUE_ERR_UNKNOWN)?;
        let node = sequence.admit(Kind::Sequence, item)?;
        emitted(&sequence.file, edit_tree(&sequence.file, |tree| tree.push(sequence.node, node)))
    })
}

/// A handle to `item` as a detached node, which reports `made_as` as its type.
pub fn detached(
    file: Ref<asdf_file_t>,
    item: impl Item,
    made_as: Option<asdf_value_type_t>,
) -> Owned<asdf_value_t> {
    guard(|| {
        let node = file?.report(item.into_node(file?))?;
        Some(Box::new(asdf_value_t { made_as, ..asdf_value_t::new(file?, node) }))
    })
}

/// A handle to a detached sequence of `items`.
pub fn sequence_of(
    file: Ref<asdf_file_t>,
    items: Option<impl Iterator<Item: Item>>,
) -> Owned<asdf_value_t> {
    guard(|| {
        let sequence = detached(file, Kind::Sequence, None)?;
        items?.all(|item| at_end(Some(&sequence), item) == ASDF_VALUE_OK).then_some(sequence)
    })
}

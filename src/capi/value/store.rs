//! The one body behind every setter: makes a node of an argument and puts it in its slot.
//!
//! `at_path`, `at_key`, `at_end`, `detached` and `sequence_of` are each the whole of an export that
//! C must not overlap with other uses of the file, so no reference into the file is alive in them.

use std::ffi::c_char;
use std::ptr::NonNull;
use std::sync::Arc;

use super::asdf_value_t;
use super::read::{Outcome, status};
use crate::capi::diagnostics::{Failure, required};
use crate::capi::ffi::guard;
use crate::capi::file::asdf_file_t;
use crate::capi::pointers::{Owned, Ref, Text, null_argument, slice, utf8_argument};
use crate::capi::types::asdf_error_code_t::ASDF_ERR_STREAM_READ_ONLY;
use crate::capi::types::asdf_value_err_t::{self, *};
use crate::capi::types::asdf_value_type_t;
use crate::schema::inherit_tag;
use crate::tree::{Kind, NodeId, Scalar, Tree};
use crate::{Error, ErrorKind, Result};

/// Changes the tree of `file`.
///
/// # Safety
/// As for [`asdf_file_t::edit`].
#[inline]
pub unsafe fn edit_tree<T>(file: &asdf_file_t, change: impl FnOnce(&mut Tree) -> T) -> Result<T> {
    // SAFETY: the caller's promise is the one needed.
    unsafe { file.edit(|file| file.tree_mut().map(change)) }
}

/// Room for the text of any number.
const NUMBER_BYTES: usize = 32;

/// An argument that can become a node.
pub trait Item {
    /// A detached node in the tree of `file`.
    ///
    /// # Safety
    /// The caller has the file to itself, and uses no reference into it afterwards; nor is `self` one.
    unsafe fn into_node(self, file: &asdf_file_t) -> Result<NodeId>;
}

impl Item for Scalar<'_> {
    #[inline]
    unsafe fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        let bytes = if let Scalar::Str(text) = self { text.len() } else { NUMBER_BYTES };
        // SAFETY: the caller has the file to itself, and a string here is a copy.
        unsafe { edit_tree(file, |tree| tree.reserve(1, bytes).map(|()| tree.add_scalar(self))) }?
    }
}

macro_rules! scalars {
    ($($($type:ty),+ => $variant:ident;)*) => {$($(
        impl Item for $type {
            #[inline]
            unsafe fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
                // SAFETY: the caller's promise is the one needed.
                unsafe { Scalar::$variant(self.into()).into_node(file) }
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
        utf8_argument(self.0.as_deref(), "text")
    }
}

impl From<Text<'_>> for Bytes {
    fn from(text: Text<'_>) -> Self {
        Self(text.bytes().map(Into::into))
    }
}

impl Item for Bytes {
    unsafe fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        // SAFETY: the caller's promise is the one needed.
        unsafe { Scalar::Str(self.str()?).into_node(file) }
    }
}

impl Item for Text<'_> {
    unsafe fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        // SAFETY: the caller has the file to itself; the text, which may be the tree's, is copied first.
        unsafe { Bytes::from(self).into_node(file) }
    }
}

impl Item for Kind {
    unsafe fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        let add = if self == Kind::Mapping { Tree::add_mapping } else { Tree::add_sequence };
        // SAFETY: the caller's promise is the one needed.
        unsafe { edit_tree(file, |tree| tree.reserve(1, 0).map(|()| add(tree))) }?
    }
}

/// A deep copy, with the blocks of its arrays if it comes from another file.
impl Item for &asdf_value_t {
    unsafe fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        if std::ptr::eq(Arc::as_ptr(&self.file), file) {
            let copy =
                |tree: &mut Tree| tree.reserve_copy(None, self.node).map(|()| tree.copy(self.node));
            // SAFETY: the caller has the file to itself, and the handle holds only a node's number.
            return unsafe { edit_tree(file, copy) }?;
        }
        let other = self.file.file()?;
        // SAFETY: the caller has the file to itself, and `other` is another file.
        unsafe { file.edit(|file| file.import(other, self.node)) }
    }
}

/// A handle that is consumed. It is freed only after the set, since it may be all that keeps
/// another argument alive.
pub struct Given<'a>(pub Ref<'a, asdf_value_t>);

/// Lends `set` a container and a value, and then frees the value's handle. They may be one handle.
///
/// # Safety
/// Each is null or a live handle, and the caller gives up `value`.
pub unsafe fn giving(
    container: *mut asdf_value_t,
    value: *mut asdf_value_t,
    set: impl FnOnce(Ref<asdf_value_t>, Given) -> asdf_value_err_t,
) -> asdf_value_err_t {
    // SAFETY: both references are shared, and have ended when the box is made.
    unsafe {
        let status = set(container.as_ref(), Given(value.as_ref()));
        guard(|| drop(NonNull::new(value).map(|value| Box::from_raw(value.as_ptr()))));
        status
    }
}

/// The node itself if it is free to move, or else a copy.
impl Item for Given<'_> {
    unsafe fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        let value = self.0.ok_or_else(|| null_argument("value"))?;
        if std::ptr::eq(Arc::as_ptr(&value.file), file) && value.is_detached() {
            return Ok(value.node);
        }
        // SAFETY: the caller's promise is the one needed.
        unsafe { value.into_node(file) }
    }
}

impl asdf_value_t {
    /// Whether no container holds the node.
    pub(crate) fn is_detached(&self) -> bool {
        self.file
            .tree()
            .is_some_and(|tree| tree.parent(self.node).is_none() && tree.root() != self.node)
    }

    /// Checks that this node may be changed.
    pub(crate) fn check_unlocked(&self) -> Outcome<()> {
        let tree = self.file.tree().ok_or(ASDF_VALUE_ERR_TYPE_MISMATCH)?;
        let is_locked = self.file.is_read_only && top(tree, self.node) == tree.root();
        if is_locked { Err(read_only(&self.file)) } else { Ok(()) }
    }

    /// Checks that this is a container of `kind`.
    pub(super) fn check_kind(&self, kind: Kind) -> Outcome<()> {
        if self.file.tree().ok_or(ASDF_VALUE_ERR_TYPE_MISMATCH)?.kind(self.node) == kind {
            return Ok(());
        }
        let wanted = if kind == Kind::Mapping { "mapping" } else { "sequence" };
        Err(refused(
            &self.file,
            ErrorKind::TypeMismatch.because(format_args!("the value is not a {wanted}")),
        ))
    }

    /// Checks that this is a container of `kind` that may be changed.
    pub(super) fn check_editable(&self, kind: Kind) -> Outcome<()> {
        self.check_kind(kind)?;
        self.check_unlocked()
    }

    /// Makes a node of `item`, and has `put` give it to this container under a key of `key_bytes`.
    ///
    /// # Safety
    /// As for [`Item::into_node`].
    #[inline]
    unsafe fn take(
        &self,
        kind: Kind,
        key_bytes: usize,
        item: impl Item,
        put: impl FnOnce(&mut Tree, NodeId),
    ) -> Outcome<()> {
        self.check_editable(kind)?;
        let take = |tree: &mut Tree, mut node| {
            // A container that is put into itself goes in as a copy.
            if top(tree, self.node) == node {
                tree.reserve_copy(None, node)?;
                node = tree.copy(node);
            }
            tree.reserve_in(self.node, 1, key_bytes).map(|()| put(tree, node))
        };
        // SAFETY: the caller has the file to itself, and only node numbers pass between the steps.
        emitted(&self.file, unsafe {
            item.into_node(&self.file)
                .and_then(|node| edit_tree(&self.file, |tree| take(tree, node))?)
        })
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

/// The status for a change that cannot be made, once the reason is kept.
#[cold]
pub fn refused(file: &asdf_file_t, error: Error) -> asdf_value_err_t {
    let status = match error.kind() {
        ErrorKind::NotFound => ASDF_VALUE_ERR_NOT_FOUND,
        ErrorKind::TypeMismatch => ASDF_VALUE_ERR_TYPE_MISMATCH,
        _ => return emitted::<()>(file, Err(error)).err().unwrap_or(ASDF_VALUE_ERR_UNKNOWN),
    };
    file.diagnostics.note(&error);
    status
}

#[cold]
fn read_only(file: &asdf_file_t) -> asdf_value_err_t {
    file.diagnostics.note(Failure::standard(ASDF_ERR_STREAM_READ_ONLY, ""));
    ASDF_VALUE_ERR_READ_ONLY
}

/// The argument `name`, which must not be null.
#[inline]
pub fn given<T>(argument: Option<T>, name: &str) -> Outcome<T> {
    required(argument, name).ok_or(ASDF_VALUE_ERR_UNKNOWN)
}

/// The file, if its tree may be changed.
pub fn writable<'a>(file: Ref<'a, asdf_file_t>) -> Outcome<&'a asdf_file_t> {
    let file = given(file, "file")?;
    if file.is_read_only { Err(read_only(file)) } else { Ok(file) }
}

/// Puts `item` at `path`.
#[inline]
pub fn at_path(file: Ref<asdf_file_t>, path: Text, item: impl Item) -> asdf_value_err_t {
    status(|| {
        let (file, path) = (writable(file)?, Bytes::from(path));
        let path = emitted(file, path.str())?;
        // SAFETY: the export has the file to itself, and `path` is a copy.
        unsafe {
            let node = emitted(file, item.into_node(file))?;
            file.edit(|file| file.set(path, node)).map_err(|error| refused(file, error))
        }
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
        let (mapping, key) = (given(mapping, "mapping")?, key.into());
        let key = emitted(&mapping.file, key.str())?;
        let mut old = None;
        let insert = |tree: &mut Tree, node| {
            old =
                tree.replace(mapping.node, key, node).inspect(|&old| inherit_tag(tree, old, node));
        };
        // SAFETY: the export has the file to itself, and `key` is a copy.
        unsafe {
            mapping.take(Kind::Mapping, key.len(), item, insert)?;
            let Some(old) = old else { return Ok(()) };
            let note = |file: &mut crate::File| {
                file.note_replaced(old);
                Ok(())
            };
            emitted(&mapping.file, mapping.file.edit(note))
        }
    })
}

/// Appends `item`.
#[inline]
pub fn at_end(sequence: Ref<asdf_value_t>, item: impl Item) -> asdf_value_err_t {
    status(|| {
        let sequence = given(sequence, "sequence")?;
        // SAFETY: the export has the file to itself.
        unsafe {
            sequence.take(Kind::Sequence, 0, item, |tree, node| tree.push(sequence.node, node))
        }
    })
}

/// A handle to `item` as a detached node, which reports `made_as` as its type.
pub fn detached(
    file: Ref<asdf_file_t>,
    item: impl Item,
    made_as: Option<asdf_value_type_t>,
) -> Owned<asdf_value_t> {
    guard(|| {
        let file = required(file, "file")?;
        // SAFETY: the export has the file to itself.
        let node = file.report(unsafe { item.into_node(file) })?;
        Some(Box::new(asdf_value_t { made_as, ..asdf_value_t::new(file, node) }))
    })
}

/// A handle to a detached sequence of `items`.
pub fn sequence_of(
    file: Ref<asdf_file_t>,
    items: Option<impl Iterator<Item: Item>>,
) -> Owned<asdf_value_t> {
    guard(|| {
        let sequence = detached(file, Kind::Sequence, None)?;
        required(items, "items")?
            .all(|item| at_end(Some(&sequence), item) == ASDF_VALUE_OK)
            .then_some(sequence)
    })
}

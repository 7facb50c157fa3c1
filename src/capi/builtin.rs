//! The extension types that the library brings. Each implements [`Builtin`], and its eleven
//! exports are calls to the functions here.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::{self, null_mut};

use crate::Result;
use crate::capi::core::asdf::libasdf_software;
use crate::capi::diagnostics::{recorded, required};
use crate::capi::extension;
use crate::capi::ffi::guard;
use crate::capi::heap::{Malloced, duplicate, free};
use crate::capi::pointers::{Out, Owned, Ref, Text, terminated};
use crate::capi::types::asdf_value_err_t::*;
use crate::capi::types::*;
use crate::capi::value::read::{status, value_at};
use crate::capi::value::store::failing_as;
use crate::tree::NodeId;

static ALL: &[&Descriptor] = &[
    asdf_ndarray_t::DESCRIPTOR,
    asdf_datatype_t::DESCRIPTOR,
    asdf_time_t::DESCRIPTOR,
    asdf_software_t::DESCRIPTOR,
    asdf_history_entry_t::DESCRIPTOR,
    asdf_extension_metadata_t::DESCRIPTOR,
    asdf_meta_t::DESCRIPTOR,
];

/// A public struct that stands for a tagged node.
pub trait Builtin: Deep {
    /// Refers to a `static`, as C compares descriptors by address.
    const DESCRIPTOR: &'static Descriptor;

    /// Fills a zeroed struct. After a failure, `deinit` frees what there is.
    fn deserialize(&mut self, value: &asdf_value_t) -> Result<()>;

    /// Makes a detached node in `file`. An array also changes its own `_reserved`.
    ///
    /// # Safety
    /// `this` and the pointers in it are valid.
    unsafe fn serialize(this: *const Self, file: &asdf_file_t) -> Result<NodeId>;
}

/// A public struct that owns what it points to, all of which comes from `malloc`.
pub trait Deep: Copy + Default {
    /// Fills a zeroed struct with a deep copy. After a failure, `deinit` frees what there is.
    ///
    /// # Safety
    /// The pointers in `original` are null or valid.
    unsafe fn copy_from(&mut self, original: &Self, file: Ref<asdf_file_t>) -> Result<()>;

    /// Frees what the struct points to.
    ///
    /// # Safety
    /// Its pointers are null or its own, and are not used again.
    unsafe fn deinit(&mut self);
}

/// An `asdf_extension_t` that can be a `static`.
pub struct Descriptor {
    extension: asdf_extension_t,
}

// SAFETY: it is never changed, and points only to other statics.
unsafe impl Sync for Descriptor {}

impl Descriptor {
    /// `tags` ends with a null pointer; new nodes get the first.
    pub const fn of<T: Builtin>(tags: &'static [*const c_char]) -> Self {
        let vtab = &const {
            asdf_extension_vtab_t {
                serialize: Some(serialize_slot::<T>),
                deserialize: Some(deserialize_slot::<T>),
                copy: Some(copy_slot::<T>),
                deinit: Some(deinit_slot::<T>),
                _reserved: [None; 4],
            }
        };
        let (tags, software) = (tags.as_ptr(), &raw mut libasdf_software);
        Self {
            extension: asdf_extension_t {
                tags,
                software,
                vtab,
                size: size_of::<T>(),
                userdata: null_mut(),
            },
        }
    }
}

/// The built-in extension for `tag`.
pub fn find(tag: &[u8]) -> Option<*const asdf_extension_t> {
    // SAFETY: the lists and their strings are static and terminated.
    let has_tag = |own: &&asdf_extension_t| unsafe {
        terminated(own.tags).any(|own| CStr::from_ptr(own).to_bytes() == tag)
    };
    ALL.iter().map(|descriptor| &descriptor.extension).find(has_tag).map(ptr::from_ref)
}

/// A zeroed struct after `fill`, or else cleaned up.
pub fn filled<T: Deep>(fill: impl FnOnce(&mut T) -> Result<()>) -> Result<T> {
    let mut object = T::default();
    // SAFETY: whatever `fill` has put in the struct is the struct's own.
    fill(&mut object).inspect_err(|_| unsafe { object.deinit() }).map(|()| object)
}

/// As [`filled`], in memory from `malloc`.
pub fn allocated<T: Deep>(fill: impl FnOnce(&mut T) -> Result<()>) -> Result<*mut T> {
    let mut object = filled(fill)?;
    // SAFETY: without a place for it, nothing else will free the struct.
    duplicate(&[object]).inspect_err(|_| unsafe { object.deinit() })
}

unsafe extern "C" fn serialize_slot<T: Builtin>(
    file: *mut asdf_file_t,
    object: *const c_void,
    _: *const c_void,
) -> *mut asdf_value_t {
    // SAFETY: the slot gets null or a file, and null or an object of its type.
    let serialize = || unsafe {
        let file = file.as_ref().filter(|_| !object.is_null())?;
        Some(Box::new(asdf_value_t::new(file, file.report(T::serialize(object.cast(), file))?)))
    };
    guard(|| serialize().map_or(null_mut(), Box::into_raw))
}

unsafe extern "C" fn deserialize_slot<T: Builtin>(
    value: *mut asdf_value_t,
    _: *const c_void,
    out: *mut *mut c_void,
) -> Unchecked<asdf_value_err_t> {
    let deserialize = || {
        // SAFETY: the slot gets null or a handle, and null or room for a pointer.
        let (value, out) =
            unsafe { value.as_ref().zip(out.cast::<MaybeUninit<*mut T>>().as_mut()) }
                .ok_or(ASDF_VALUE_ERR_UNKNOWN)?;
        let object = allocated(|object: &mut T| object.deserialize(value));
        out.write(failing_as(ASDF_VALUE_ERR_PARSE_FAILURE, &value.file, object)?);
        Ok(())
    };
    status(deserialize).into()
}

unsafe extern "C" fn copy_slot<T: Builtin>(
    file: *mut asdf_file_t,
    original: *const c_void,
    copy: *mut c_void,
) -> bool {
    // SAFETY: the slot gets null or a file, and objects of its type.
    unsafe { copy_into::<T>(file.as_ref(), original.cast(), copy.cast()) }
}

unsafe extern "C" fn deinit_slot<T: Builtin>(object: *mut c_void) {
    // SAFETY: the slot gets an object of its type.
    unsafe { deinit::<T>(object.cast()) }
}

fn extension_of<T: Builtin>() -> &'static asdf_extension_t {
    &T::DESCRIPTOR.extension
}

pub fn is<T: Builtin>(value: Ref<asdf_value_t>) -> bool {
    guard(|| value.is_some_and(|value| extension::is(value, Some(extension_of::<T>()))))
}

pub fn is_at<T: Builtin>(file: Ref<asdf_file_t>, path: Text) -> bool {
    guard(|| is::<T>(value_at(file, path).ok().as_ref()))
}

pub fn value_as<T: Builtin>(value: Ref<asdf_value_t>, out: Out<*mut T>) -> asdf_value_err_t {
    // SAFETY: the descriptor is ours, and room for one pointer is room for another.
    status(|| unsafe {
        let out = out.map(|out| &mut *ptr::from_mut(out).cast());
        extension::deserialize(
            required(value, "value").ok_or(ASDF_VALUE_ERR_TYPE_MISMATCH)?,
            Some(extension_of::<T>()),
            out,
        )
    })
}

pub fn get<T: Builtin>(file: Ref<asdf_file_t>, path: Text, out: Out<*mut T>) -> asdf_value_err_t {
    status(|| Err(value_as(Some(&value_at(file, path)?), out)))
}

/// # Safety
/// `object` is null, or it and its pointers are valid. The same holds for the functions below.
pub unsafe fn set<T: Builtin>(
    file: Ref<asdf_file_t>,
    path: Text,
    object: *const T,
) -> asdf_value_err_t {
    // SAFETY: the descriptor is ours, and the caller vouches for the object.
    unsafe { extension::set(file, path, object.cast(), Some(extension_of::<T>())) }
}

pub unsafe fn value_of<T: Builtin>(
    file: Ref<asdf_file_t>,
    object: *const T,
) -> Owned<asdf_value_t> {
    // SAFETY: as in `set`.
    guard(|| unsafe {
        extension::serialize(required(file, "file")?, object.cast(), extension_of::<T>())
    })
}

pub unsafe fn copy_into<T: Deep>(file: Ref<asdf_file_t>, original: *const T, copy: *mut T) -> bool {
    // SAFETY: the caller vouches for the original, and for room at `copy`.
    guard(|| unsafe {
        let Some(original) = required(original.as_ref().filter(|_| !copy.is_null()), "src or dst")
        else {
            return false;
        };
        let made = filled(|copy: &mut T| copy.copy_from(original, file));
        copy.write(*made.as_ref().unwrap_or(&T::default()));
        recorded(file, made).is_some()
    })
}

pub unsafe fn copy<T: Deep>(file: Ref<asdf_file_t>, original: *const T) -> *mut T {
    required((!original.is_null()).then_some(()), "src");
    // SAFETY: the caller vouches for the original.
    guard(|| reported(file, unsafe { copy_of(original, file) }))
}

pub unsafe fn array_copy<T: Deep>(
    file: Ref<asdf_file_t>,
    originals: *const *const T,
) -> *mut *mut T {
    required((!originals.is_null()).then_some(()), "src");
    // SAFETY: the caller vouches for the list.
    guard(|| reported(file, unsafe { copies_of(originals, file) })).cast()
}

fn reported<T>(file: Ref<asdf_file_t>, made: Result<*mut T>) -> *mut T {
    recorded(file, made).unwrap_or(null_mut())
}

/// A deep copy from `malloc`. Null stays null.
pub unsafe fn copy_of<T: Deep>(original: *const T, file: Ref<asdf_file_t>) -> Result<*mut T> {
    // SAFETY: the caller vouches for the original.
    unsafe {
        let Some(original) = original.as_ref() else { return Ok(null_mut()) };
        allocated(|copy: &mut T| copy.copy_from(original, file))
    }
}

/// As [`copy_of`], for a list that ends with null.
pub unsafe fn copies_of<T: Deep>(
    originals: *const *const T,
    file: Ref<asdf_file_t>,
) -> Result<*mut *const T> {
    if originals.is_null() {
        return Ok(null_mut());
    }
    // SAFETY: the caller vouches for the list and its items.
    unsafe {
        let originals: Vec<_> = terminated(originals).collect();
        list_of(&originals, |copy: &mut T, &original| copy.copy_from(&*original, file))
    }
}

/// A list from `malloc` with a struct for each of `sources`, and null after them.
pub fn list_of<T: Deep, S>(
    sources: &[S],
    fill: impl Fn(&mut T, &S) -> Result<()>,
) -> Result<*mut *const T> {
    let list: *mut *const T =
        Malloced::zeroed((sources.len() + 1) * size_of::<*const T>())?.hand_over();
    for (index, source) in sources.iter().enumerate() {
        // SAFETY: the list has this slot, and it is ours and terminated all along.
        unsafe {
            let item = allocated(|item| fill(item, source)).inspect_err(|_| destroy_list(list))?;
            list.add(index).write(item);
        }
    }
    Ok(list)
}

/// Destroys the items of a list that ends with null, and frees the list.
pub unsafe fn destroy_list<T: Deep>(list: *mut *const T) {
    // SAFETY: the caller gives up the list and its items.
    unsafe {
        terminated(list).for_each(|item| destroy(item.cast_mut()));
        free(list);
    }
}

pub unsafe fn deinit<T: Deep>(object: *mut T) {
    // SAFETY: the caller gives up all that the object points to.
    guard(|| unsafe {
        if let Some(object) = object.as_mut() {
            object.deinit();
            *object = T::default();
        }
    })
}

pub unsafe fn destroy<T: Deep>(object: *mut T) {
    // SAFETY: the caller gives up the object, which is from `malloc`.
    unsafe {
        deinit(object);
        free(object);
    }
}

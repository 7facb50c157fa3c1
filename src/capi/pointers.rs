//! Pointer parameters, typed by what the C caller promises about them.
//!
//! Each may be null, and each appears in the headers as a plain pointer. With them most exports
//! need no unsafe code of their own.

use std::ffi::{CStr, OsStr, c_char};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::capi::ffi::c_str;
use crate::{Error, ErrorKind};

/// A `T *` that is only read during the call, so that threads may share it.
pub type Ref<'a, T> = Option<&'a T>;

/// A `T *` that receives a result.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// A `T *` handle that changes hands.
pub type Owned<T> = Option<Box<T>>;

/// The error for a null pointer where `name` is needed, in libasdf's words.
#[cold]
pub fn null_argument(name: &str) -> Error {
    ErrorKind::InvalidArgument.because(format_args!("invalid argument for {name}: (null)"))
}

/// The text of the argument `name`, which must be there and be UTF-8.
#[inline]
pub fn utf8_argument<'a>(bytes: Option<&'a [u8]>, name: &str) -> Result<&'a str, Error> {
    let bytes = bytes.ok_or_else(|| null_argument(name))?;
    str::from_utf8(bytes).map_err(|_| {
        let text = bytes.escape_ascii();
        ErrorKind::InvalidArgument
            .because(format_args!("invalid argument for {name}: \"{text}\" is not UTF-8"))
    })
}

/// Stores a result, if the caller wants it.
#[inline]
pub fn put<T>(out: Out<T>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}

/// A terminated `const char *`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> Text<'a> {
    /// No text.
    pub const NULL: Self = Self(std::ptr::null(), PhantomData);

    /// # Safety
    /// `text` is null, or a terminated string that lasts for `'a`.
    pub unsafe fn new(text: *const c_char) -> Self {
        Self(text, PhantomData)
    }

    /// The bytes before the terminator.
    #[inline]
    pub fn bytes(self) -> Option<&'a [u8]> {
        // SAFETY: a `Text` comes from C or from `new`, which both promise this.
        unsafe { c_str(self.0) }.map(CStr::to_bytes)
    }

    /// The text, if it is UTF-8.
    #[inline]
    pub fn str(self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }

    /// The text, or why the argument `name` is none.
    #[inline]
    pub fn named(self, name: &str) -> Result<&'a str, Error> {
        utf8_argument(self.bytes(), name)
    }

    /// The text as a file name.
    pub fn path(self) -> Option<&'a Path> {
        self.bytes().map(|bytes| Path::new(OsStr::from_bytes(bytes)))
    }
}

/// Borrows `count` items; `None` if there should be some but the pointer is null.
///
/// # Safety
/// `items` is null or points to `count` items that last for `'a`.
#[inline]
pub unsafe fn slice<'a, T>(items: *const T, count: usize) -> Option<&'a [T]> {
    if items.is_null() {
        return (count == 0).then_some(&[]);
    }
    // SAFETY: the pointer is not null, and the caller vouches for the rest.
    Some(unsafe { std::slice::from_raw_parts(items, count) })
}

/// The items of a list that ends with a null pointer. A null list is empty.
///
/// # Safety
/// `list` is null, or such a list, and lasts as long as the iterator.
pub unsafe fn terminated<T>(list: *const *const T) -> impl Iterator<Item = *const T> {
    // SAFETY: the walk stops at the terminator, so each index is within the list.
    let item = move |index| (!list.is_null()).then(|| unsafe { *list.add(index) });
    (0..).map_while(item).take_while(|item| !item.is_null())
}

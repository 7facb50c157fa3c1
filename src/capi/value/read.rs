//! The one body behind every typed getter and test, whether by handle or by path.

use std::ffi::c_char;

use super::asdf_value_t;
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::file::asdf_file_t;
use crate::capi::pointers::{Out, Owned, Ref, Text, put};
use crate::capi::types::asdf_value_err_t::{self, *};
use crate::tree::{Kind, NodeId, Scalar, Tree};

/// A result, or the status that C gets instead.
pub type Outcome<T> = Result<T, asdf_value_err_t>;

/// Runs the body of an export that returns a status.
#[inline]
pub fn status(body: impl FnOnce() -> Outcome<()>) -> asdf_value_err_t {
    guard(|| body().err().unwrap_or(ASDF_VALUE_OK))
}

/// The arguments that name a node: a handle, or a file and a path.
pub trait Place<'a>: Copy {
    fn node(self) -> Outcome<(&'a Tree, NodeId)>;
}

impl<'a> Place<'a> for Ref<'a, asdf_value_t> {
    #[inline]
    fn node(self) -> Outcome<(&'a Tree, NodeId)> {
        let found =
            required(self, "value").and_then(|value| Some((value.file.tree()?, value.node)));
        found.ok_or(ASDF_VALUE_ERR_UNKNOWN)
    }
}

impl<'a> Place<'a> for (Ref<'a, asdf_file_t>, Text<'a>) {
    #[inline]
    fn node(self) -> Outcome<(&'a Tree, NodeId)> {
        let found = required(self.0, "file").and_then(|file| {
            let tree = file.tree()?;
            Some((tree, tree.lookup(tree.root(), file.text(self.1, "path")?)?))
        });
        found.ok_or(ASDF_VALUE_ERR_NOT_FOUND)
    }
}

/// A handle to the node at `path`.
pub fn value_at(file: Ref<asdf_file_t>, path: Text) -> Outcome<asdf_value_t> {
    let (_, node) = (file, path).node()?;
    Ok(asdf_value_t::new(file.ok_or(ASDF_VALUE_ERR_NOT_FOUND)?, node))
}

/// A C type that scalars can be read as.
pub trait FromScalar: Sized {
    /// The value, and whether it is in range; `None` if the scalar has another type.
    fn from_scalar(scalar: Scalar<'_>) -> Option<(Self, bool)>;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl FromScalar for $type {
            #[inline]
            fn from_scalar(scalar: Scalar<'_>) -> Option<(Self, bool)> {
                match scalar {
                    Scalar::Int(value) => Some((value as Self, Self::try_from(value).is_ok())),
                    Scalar::HugeInt(value) => Some((value as Self, false)),
                    _ => None,
                }
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, u8, u16, u32, u64, i128);

impl FromScalar for bool {
    fn from_scalar(scalar: Scalar<'_>) -> Option<(Self, bool)> {
        match scalar {
            Scalar::Bool(value) => Some((value, true)),
            Scalar::Int(value @ (0 | 1)) => Some((value == 1, true)),
            _ => None,
        }
    }
}

impl FromScalar for f64 {
    #[inline]
    fn from_scalar(scalar: Scalar<'_>) -> Option<(Self, bool)> {
        match scalar {
            Scalar::Float(value) => Some((value, true)),
            Scalar::Float32(value) => Some((value.into(), true)),
            Scalar::Int(value) => Some((value as Self, true)),
            Scalar::HugeInt(value) => Some((value, false)),
            _ => None,
        }
    }
}

impl FromScalar for f32 {
    fn from_scalar(scalar: Scalar<'_>) -> Option<(Self, bool)> {
        match scalar {
            Scalar::Float(value) => {
                Some((value as Self, (value as Self).is_finite() == value.is_finite()))
            }
            Scalar::Float32(value) => Some((value, true)),
            _ => None,
        }
    }
}

/// Reads a number or a boolean. One that is out of range is still stored.
#[inline]
pub fn number<'a, T: FromScalar>(place: impl Place<'a>, out: Out<T>) -> asdf_value_err_t {
    status(|| {
        let (tree, node) = place.node()?;
        let (value, is_in_range) =
            tree.scalar(node).and_then(T::from_scalar).ok_or(ASDF_VALUE_ERR_TYPE_MISMATCH)?;
        put(out, value);
        if is_in_range { Ok(()) } else { Err(ASDF_VALUE_ERR_OVERFLOW) }
    })
}

/// Reads the text that `pick` accepts: `Tree::as_str` or `Tree::text`.
#[inline]
pub fn text<'a>(
    place: impl Place<'a>,
    pick: impl FnOnce(&'a Tree, NodeId) -> Option<&'a str>,
    out: Out<*const c_char>,
    length: Out<usize>,
) -> asdf_value_err_t {
    status(|| {
        let (tree, node) = place.node()?;
        let text = pick(tree, node).ok_or(ASDF_VALUE_ERR_TYPE_MISMATCH)?;
        // The tree keeps a terminator after each text.
        put(out, text.as_ptr().cast());
        put(length, text.len());
        Ok(())
    })
}

/// Gives a handle to the container at `path`.
pub fn container(
    file: Ref<asdf_file_t>,
    path: Text,
    kind: Kind,
    out: Out<Owned<asdf_value_t>>,
) -> asdf_value_err_t {
    status(|| {
        let value = value_at(file, path)?;
        value.tree_if(kind).ok_or(ASDF_VALUE_ERR_TYPE_MISMATCH)?;
        put(out, Some(value.into()));
        Ok(())
    })
}

/// Whether there is a node, and it passes `test`.
#[inline]
pub fn is<'a>(place: impl Place<'a>, test: impl FnOnce(&Tree, NodeId) -> bool) -> bool {
    guard(|| place.node().is_ok_and(|(tree, node)| test(tree, node)))
}

/// Whether the node is a scalar that `T` holds.
#[inline]
pub fn fits<T: FromScalar>(tree: &Tree, node: NodeId) -> bool {
    tree.scalar(node).and_then(T::from_scalar).is_some_and(|(_, is_in_range)| is_in_range)
}

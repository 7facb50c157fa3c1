//! Enums as they arrive from C, which may pass any integer.

use std::ffi::c_int;
use std::fmt;
use std::marker::PhantomData;

use crate::capi::extra::{asdfx_kind_t, asdfx_order_t};
use crate::capi::types::*;

/// An enum of the C interface that is as wide as an `int`.
pub trait CEnum: Copy + strum::VariantArray {
    /// The enumerator's number.
    fn raw(self) -> c_int;
}

macro_rules! c_enums {
    ($($name:ident)*) => {$(
        impl CEnum for $name {
            #[inline]
            fn raw(self) -> c_int {
                self as c_int
            }
        }
    )*};
}

c_enums! {
    asdf_array_storage_t asdf_block_decomp_mode_t asdf_byteorder_t asdf_error_code_t
    asdf_event_type_t asdf_log_level_t asdf_ndarray_err_t asdf_scalar_datatype_t
    asdf_time_format_t asdf_time_scale_t asdf_value_err_t asdf_value_type_t
    asdf_yaml_event_type_t asdf_yaml_node_style_t asdfx_kind_t asdfx_order_t
}

/// An integer that ought to be an `E`. The headers show it as plain `E`.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Unchecked<E>(c_int, PhantomData<E>);

impl<E> Unchecked<E> {
    /// Wraps any integer.
    pub const fn from_raw(raw: c_int) -> Self {
        Self(raw, PhantomData)
    }

    /// The integer as it came.
    pub const fn raw(self) -> c_int {
        self.0
    }
}

impl<E: CEnum> Unchecked<E> {
    /// The enumerator with this number, if there is one.
    #[inline]
    pub fn get(self) -> Option<E> {
        let is_it = |variant: &&E| variant.raw() == self.0;
        // Most enums count up from zero, which spares the search.
        let by_position = E::VARIANTS.get(self.0 as usize).filter(is_it);
        by_position.or_else(|| E::VARIANTS.iter().find(is_it)).copied()
    }
}

impl<E: CEnum> From<E> for Unchecked<E> {
    fn from(variant: E) -> Self {
        Self::from_raw(variant.raw())
    }
}

impl<E> Default for Unchecked<E> {
    fn default() -> Self {
        Self::from_raw(0)
    }
}

impl<E> fmt::Debug for Unchecked<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

//! The types of `asdf/value.h`.

use std::ffi::{c_char, c_int};

use crate::capi::types::asdf_value_t;

/// The type of a value. An integer has the narrowest type that holds it, unsigned if it can.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
#[allow(missing_docs)]
pub enum asdf_value_type_t {
    ASDF_VALUE_UNKNOWN = 0,
    ASDF_VALUE_SEQUENCE = 1,
    ASDF_VALUE_MAPPING = 2,
    ASDF_VALUE_SCALAR = 3,
    ASDF_VALUE_STRING = 4,
    ASDF_VALUE_BOOL = 5,
    ASDF_VALUE_NULL = 6,
    ASDF_VALUE_INT8 = 7,
    ASDF_VALUE_INT16 = 8,
    ASDF_VALUE_INT32 = 9,
    ASDF_VALUE_INT64 = 10,
    ASDF_VALUE_UINT8 = 11,
    ASDF_VALUE_UINT16 = 12,
    ASDF_VALUE_UINT32 = 13,
    ASDF_VALUE_UINT64 = 14,
    ASDF_VALUE_FLOAT = 15,
    ASDF_VALUE_DOUBLE = 16,
    ASDF_VALUE_EXTENSION = 17,
}

/// The result of getting or setting a value.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_value_err_t {
    /// An argument is NULL, or the cause has no code of its own.
    ASDF_VALUE_ERR_UNKNOWN = -2,
    /// Nothing stands at the path. If the file itself is damaged, `asdf_error` says how.
    ASDF_VALUE_ERR_NOT_FOUND = -1,
    /// Success.
    ASDF_VALUE_OK = 0,
    /// The value has another type than the one asked for.
    ASDF_VALUE_ERR_TYPE_MISMATCH = 1,
    /// The value does not have the form that its tag promises.
    ASDF_VALUE_ERR_PARSE_FAILURE = 2,
    /// The object could not be turned into a value.
    ASDF_VALUE_ERR_EMIT_FAILURE = 3,
    /// The number does not fit the type asked for.
    ASDF_VALUE_ERR_OVERFLOW = 4,
    /// Memory could not be had.
    ASDF_VALUE_ERR_OOM = 5,
    /// The file was opened read-only.
    ASDF_VALUE_ERR_READ_ONLY = 6,
}

/// A walk over a mapping. Only the library can make one.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_mapping_iter_t {
    /// The current key.
    pub key: *const c_char,
    /// The current value. The iterator owns it until the next step.
    pub value: *mut asdf_value_t,
}

/// A walk over a sequence. Only the library can make one.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_sequence_iter_t {
    /// The current value. The iterator owns it until the next step.
    pub value: *mut asdf_value_t,
    /// Its position, from 0.
    pub index: c_int,
}

/// A walk over a mapping or a sequence. Only the library can make one.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_container_iter_t {
    /// The current key, or NULL in a sequence.
    pub key: *const c_char,
    /// The current position, from 0.
    pub index: c_int,
    /// The current value. The iterator owns it until the next step.
    pub value: *mut asdf_value_t,
}

/// A search that yields one match at a time. Only the library can make one.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_find_iter_t {
    /// The current value. The iterator owns it until the next step.
    pub value: *mut asdf_value_t,
}

/// A test of a value during a search. It borrows the value and must not destroy it.
pub type asdf_value_pred_t = Option<unsafe extern "C" fn(value: *mut asdf_value_t) -> bool>;

/// How many levels a search may descend; -1 sets no limit.
pub type asdf_depth_t = i64;

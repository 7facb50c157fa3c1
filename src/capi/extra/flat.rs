//! A subtree as one list, which lets another language convert it without a call for each node.

use std::ffi::c_char;

use crate::capi::types::Unchecked;

/// What an item is, and which of its fields count.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdfx_kind_t {
    /// Null.
    ASDFX_KIND_NULL = 0,
    /// True if `integer` is not 0.
    ASDFX_KIND_BOOL = 1,
    /// The value `integer`.
    ASDFX_KIND_INTEGER = 2,
    /// The value `real`.
    ASDFX_KIND_FLOAT = 3,
    /// The value with the parts `real` and `imaginary`.
    ASDFX_KIND_COMPLEX = 4,
    /// The `size` bytes of UTF-8 at offset `integer` of the text.
    ASDFX_KIND_STRING = 5,
    /// As a string that spells an integer. To write, it starts with `0x` or `-0x`; one that was
    /// read may also be decimal, or have `0o` or `0b`.
    ASDFX_KIND_BIG_INTEGER = 6,
    /// As a string that spells a date, or a date and time, in ISO 8601.
    ASDFX_KIND_TIMESTAMP = 7,
    /// The `size` items from number `integer` on.
    ASDFX_KIND_SEQUENCE = 8,
    /// The `size` items from number `integer` on, which are keys and values in turn.
    ASDFX_KIND_MAPPING = 9,
    /// An array. When read, `integer` is for `asdfx_ndarray_of_item`; to write, it is a place in
    /// the list of arrays.
    ASDFX_KIND_NDARRAY = 10,
    /// The same node as the earlier item number `integer`.
    ASDFX_KIND_ALIAS = 11,
    /// Only to write: an array as `asdfx_set_pending` takes one, at place `integer` in the list of
    /// arrays. If `size` is 1, the next in that list is its mask, which is pending too.
    ASDFX_KIND_PENDING = 12,
}

/// One node of a flattened subtree.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct asdfx_item_t {
    /// What it is.
    pub kind: Unchecked<asdfx_kind_t>,
    /// The offset in the text of the terminated tag of a string or a container; 0 for none.
    pub tag: u32,
    /// See `asdfx_kind_t`, as for the fields below.
    pub size: u64,
    #[allow(missing_docs)]
    pub integer: i64,
    #[allow(missing_docs)]
    pub real: f64,
    #[allow(missing_docs)]
    pub imaginary: f64,
}

impl asdfx_item_t {
    pub(super) fn is_container(&self) -> bool {
        use asdfx_kind_t::*;
        matches!(self.kind.get(), Some(ASDFX_KIND_SEQUENCE | ASDFX_KIND_MAPPING))
    }
}

/// The node of an open file that an item stands for, or takes the place of.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct asdfx_origin_t {
    /// The place of the file in a list, from 1; 0 for an item that is new.
    pub file: u32,
    /// The node's number, from `asdfx_flat_nodes`.
    pub node: u32,
    /// Whether the item is that node: a container then gets the item's tag and children, and any
    /// other item says nothing more. If not, the item takes over what a set would keep of the node.
    pub is_same: bool,
}

/// A flattened subtree. Its top is the first item, and children come after their container.
#[repr(C)]
pub struct asdfx_flat_t {
    /// The items.
    pub items: *const asdfx_item_t,
    /// How many there are.
    pub count: usize,
    /// The strings and tags that they refer to.
    pub text: *const c_char,
    /// Its bytes.
    pub text_size: usize,
}

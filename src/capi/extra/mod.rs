//! `asdf/extra.h`: the calls that only this implementation has.

mod arrays;
mod assign;
mod cube;
mod cutout;
mod error;
mod flat;
mod flatten;
mod handles;
mod interrupt;
mod masks;
mod memory;
mod pieces;
mod records;
mod remote;
mod resolve;
mod storage;
mod stream;
mod survey;
mod table;
mod tree;
mod unflatten;
mod validate;
mod views;
mod wcs;

pub(crate) use flat::asdfx_kind_t;
pub(crate) use views::asdfx_order_t;

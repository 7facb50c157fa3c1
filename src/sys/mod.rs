//! Safe wrappers around what the operating system and the processor offer.
#![allow(unsafe_code)]

mod fill_once;
mod hints;

pub use fill_once::FillOnce;
pub use hints::{map_ahead, prefer_huge_pages, prefetch};

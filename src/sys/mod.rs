//! Safe wrappers around what the operating system and the processor offer.
#![allow(unsafe_code)]

mod hints;

pub use hints::{prefer_huge_pages, prefetch};

//! The C interface: a module for each header.
#![allow(unsafe_code, non_camel_case_types)]

pub mod diagnostics;
pub mod error;
pub mod ffi;
pub mod log;
pub mod types;
mod variadic;

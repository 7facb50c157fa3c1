//! The C interface: a module for each header.
#![allow(unsafe_code, non_camel_case_types)]

mod block;
mod buffer;
mod builtin;
mod core;
mod diagnostics;
mod error;
mod event;
mod extension;
mod extension_util;
mod extra;
mod ffi;
mod file;
mod heap;
mod log;
mod parser;
mod pointers;
pub mod types;
mod util;
mod value;
mod variadic;
mod version;
mod yaml;

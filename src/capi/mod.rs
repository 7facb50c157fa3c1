//! The C interface: a module for each header.
#![allow(unsafe_code, non_camel_case_types)]

pub mod types;

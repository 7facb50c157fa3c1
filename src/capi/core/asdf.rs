//! `asdf/core/asdf.h`: this library's name and version.
#![allow(non_upper_case_globals)]

use std::ptr::null;

use crate::capi::types::{asdf_software_t, asdf_version_t};

const fn number(text: &str) -> u32 {
    match u32::from_str_radix(text, 10) {
        Ok(number) => number,
        Err(_) => panic!("Cargo gives a number"),
    }
}

/// The version of this library.
#[unsafe(no_mangle)]
pub static mut libasdf_version: asdf_version_t = asdf_version_t {
    version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
    major: number(env!("CARGO_PKG_VERSION_MAJOR")),
    minor: number(env!("CARGO_PKG_VERSION_MINOR")),
    patch: number(env!("CARGO_PKG_VERSION_PATCH")),
    extra: null(),
};

/// This library, as written files name it in `asdf_library`.
#[unsafe(no_mangle)]
pub static mut libasdf_software: asdf_software_t = asdf_software_t {
    name: c"libasdf-rust".as_ptr(),
    version: &raw const libasdf_version,
    author: null(),
    homepage: null(),
};

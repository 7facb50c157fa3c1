//! Checks that the C headers and the cffi declarations match the Rust source.
//!
//! A header is hand-written C around one generated part. `make headers` runs this test with
//! `ASDF_REWRITE_HEADERS` set, which rewrites what is stale instead of failing.

mod cffi;
mod declarations;

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The headers with a generated part, each after those whose types it uses.
const HEADERS: &[&str] = &[
    "util",
    "version",
    "error",
    "log",
    "event",
    "yaml",
    "emitter",
    "parser",
    "value",
    "block",
    "file",
    "extension",
    "extension_util",
    "core/software",
    "core/time",
    "core/extension_metadata",
    "core/history_entry",
    "core/asdf",
    "core/datatype",
    "core/ndarray",
    "extra",
];

const BEGIN: &str = "// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.\n";
const END: &str = "// END GENERATED\n";

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

#[test]
fn generated_files_are_fresh() {
    let mut wanted = Vec::new();
    let mut interface = cffi::PREAMBLE.to_owned();
    for name in HEADERS {
        let path = PathBuf::from(format!("include/asdf/{name}.h"));
        let current = read(&path);
        let (before, rest) = current.split_once(BEGIN).expect("the opening marker");
        let (_, after) = rest.split_once(END).expect("the closing marker");
        let generated = declarations::of_header(name);
        interface += &cffi::of_header(before, &generated, after);
        wanted.push((path, [before, BEGIN, &generated, END, after].concat()));
    }
    wanted.push(("python/libasdf/_interface.h".into(), interface));

    wanted.retain(|(path, text)| read(path) != *text);
    if env::var_os("ASDF_REWRITE_HEADERS").is_some() {
        wanted.drain(..).for_each(|(path, text)| fs::write(path, text).unwrap());
    }
    let stale: Vec<_> = wanted.iter().map(|(path, _)| path).collect();
    assert!(stale.is_empty(), "run `make headers`; these are stale: {stale:?}");
}

//! Each line is a path to look up and set; the tree must then survive a save.

#![no_main]

#[allow(dead_code)]
#[path = "../../tests/tree/checks.rs"]
mod checks;

libfuzzer_sys::fuzz_target!(|paths: &str| {
    let mut tree = checks::sample();
    for path in paths.split('\n').take(8) {
        checks::check_set(&mut tree, path);
    }
    // A long index pads with nulls, and a long path nests, past what is quick to save.
    if tree.nodes().count() < 500 {
        checks::survives_a_save(&tree);
    }
});

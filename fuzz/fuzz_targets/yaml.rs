//! The fast YAML parser agrees with the full one, and whatever parses survives a save.

#![no_main]

#[allow(dead_code)]
#[path = "../../tests/tree/checks.rs"]
mod checks;

libfuzzer_sys::fuzz_target!(|text: &[u8]| checks::check_yaml(text));

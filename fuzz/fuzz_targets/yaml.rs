//! The fast YAML parser agrees with the full one, and whatever parses survives a save.

#![no_main]

#[allow(dead_code)]
#[path = "../../tests/tree/checks.rs"]
mod checks;
mod hook;

libfuzzer_sys::fuzz_target!(init: hook::let_libyaml_unwind(), |text: &[u8]| checks::check_yaml(text));

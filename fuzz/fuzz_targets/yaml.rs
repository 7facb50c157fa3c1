//! The fast YAML parser agrees with the full one, and whatever parses survives a save.

#![no_main]

#[allow(dead_code)]
#[path = "../../tests/tree/checks.rs"]
mod checks;

use std::panic;

libfuzzer_sys::fuzz_target!(
    init: {
        // libFuzzer's hook aborts at once, also on the panics of libyaml that become errors.
        let abort = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !info.location().is_some_and(|place| place.file().contains("libyaml-safer")) {
                abort(info);
            }
        }));
    },
    |text: &[u8]| checks::check_yaml(text)
);

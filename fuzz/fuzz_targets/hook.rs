use std::panic;

/// libFuzzer's hook aborts at once, also on the panics of libyaml that become errors.
pub fn let_libyaml_unwind() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.location().is_some_and(|place| place.file().contains("libyaml-safer")) {
            abort(info);
        }
    }));
}

//! A progress bar on standard error, if that is a terminal and the work takes a while.

use std::time::{Duration, Instant};

use asdf::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Work that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(400);

/// Runs `work`, which reports how much is done and how much there is, in any one unit.
pub fn during<T>(label: &'static str, work: impl FnOnce(Progress) -> T) -> T {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta:>3} left");
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_message(label)
        .with_finish(ProgressFinish::AndClear);
    let start = Instant::now();
    work(&|done, total| {
        if start.elapsed() >= PATIENCE {
            bar.update(|state| {
                state.set_len(total);
                state.set_pos(done);
            });
        }
    })
}

/// As [`during`], for work that prints as it goes: a bar would garble that on a terminal.
pub fn while_printing<T>(label: &'static str, work: impl FnOnce(Progress) -> T) -> T {
    // What goes into a pipe usually comes out on the terminal too.
    let is_file = std::fs::metadata("/dev/stdout").is_ok_and(|output| output.is_file());
    if is_file { during(label, work) } else { work(&|_, _| {}) }
}

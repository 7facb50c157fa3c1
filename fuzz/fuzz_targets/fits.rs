//! Whatever is imported from FITS is exported as the same bytes.

#![no_main]

use asdf::File;
use asdf::fits::{Input, export, import};

/// Lets short inputs reach far: lines become cards, and a line `END` is followed by `0xff`-ended
/// data. Each part is padded to whole records.
fn expand(sketch: &[u8]) -> Vec<u8> {
    let pad = |fits: &mut Vec<u8>, to, with| fits.resize(fits.len().next_multiple_of(to), with);
    let mut fits = Vec::new();
    for hdu in sketch.split(|&byte| byte == 0xff).take(8) {
        let first = if fits.is_empty() { "SIMPLE  = T" } else { "XTENSION= " };
        fits.extend(first.as_bytes());
        let mut lines = hdu.split_inclusive(|&byte| byte == b'\n');
        for line in lines.by_ref() {
            fits.extend(line.strip_suffix(b"\n").unwrap_or(line));
            pad(&mut fits, 80, b' ');
            if line.starts_with(b"END") {
                break;
            }
        }
        pad(&mut fits, 2880, b' ');
        fits.extend(lines.flatten());
        pad(&mut fits, 2880, 0);
    }
    fits
}

fn check(fits: Vec<u8>) {
    let (mut asdf, mut back) = (Vec::new(), Vec::new());
    let input = Input::from_bytes(fits.clone());
    if input.and_then(|input| import(&input, &mut asdf, &mut Vec::new())).is_ok() {
        export(&File::from_bytes(asdf), None, &mut back, &mut Vec::new()).unwrap();
        assert!(back == fits);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match bytes {
    [b'S', ..] => check(bytes.into()),
    [cut, sketch @ ..] => {
        let mut fits = expand(sketch);
        fits.truncate(fits.len() - usize::from(cut.saturating_sub(0x80)));
        check(fits);
    }
    [] => {}
});

//! Whatever is imported from FITS is exported as the same bytes, and a FITS file that is opened
//! directly gives arrays or errors. Seed it with `tests/data/fits/layout-2.fits.gz`, unpacked.

#![no_main]

use asdf::File;
use asdf::fits::{Input, export, import};
use asdf::storage::Sink;

/// A few compressed tiles may hold any number of pixels, which would spend the fuzzer's time.
const LARGEST: usize = 4 << 20;

/// Output that fails once it is larger than that.
struct Bounded(Vec<u8>);

impl Sink for Bounded {
    fn write(&mut self, bytes: &[u8]) -> asdf::Result<()> {
        self.0.extend(bytes);
        (self.0.len() <= LARGEST).then_some(()).ok_or(asdf::ErrorKind::OverLimit.because("full"))
    }

    fn position(&self) -> u64 {
        self.0.len() as u64
    }

    fn can_patch(&self) -> bool {
        true
    }

    fn patch(&mut self, offset: u64, bytes: &[u8]) -> asdf::Result<()> {
        self.0.patch(offset, bytes)
    }
}

fn read_directly(fits: Vec<u8>) {
    let file = File::from_bytes(fits);
    let Ok(tree) = file.tree() else { return };
    let arrays = tree.nodes().filter(|&node| asdf::schema::ndarray::is_array(tree, node));
    for array in arrays.take(20).filter_map(|node| file.array_at(node).ok()) {
        let count = asdf::ndarray::element_count(&array.form.shape);
        if count.max(array.form.packed_size()) <= LARGEST as u64 {
            let _ = array.read_bytes();
        }
    }
}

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
    read_directly(fits.clone());
    let (mut asdf, mut back) = (Bounded(Vec::new()), Vec::new());
    let input = Input::from_bytes(fits.clone());
    if input.and_then(|input| import(&input, &mut asdf, &mut Vec::new())).is_ok() {
        export(&File::from_bytes(asdf.0), None, &mut back, &mut Vec::new()).unwrap();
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

//! Any bytes give arrays or errors, and a file that can be written reads back with the same arrays.

#![no_main]

use asdf::file::{File, Placement};
use asdf::ndarray::{Array, Datatype, element_count};
use asdf::schema::ndarray::is_array;

/// Larger arrays are legitimate, but would spend the fuzzer's time and memory.
const LARGEST: u64 = 1 << 16;

fn bytes_of(array: &Array) -> Option<Vec<u8>> {
    let block_size = array.block.as_ref().ok()?.data_size();
    let sizes = [array.form.packed_size(), element_count(&array.form.shape), block_size];
    sizes.iter().all(|&size| size <= LARGEST).then(|| array.read_bytes().ok())?
}

/// The first arrays, each with its elements if they can be read.
fn arrays(file: &File) -> Vec<Option<(Array, Vec<u8>)>> {
    let Ok(tree) = file.tree() else { return Vec::new() };
    let nodes = tree.descendants(tree.root()).into_iter().filter(|&node| is_array(tree, node));
    let read = |array: Array| bytes_of(&array).map(|bytes| (array, bytes));
    nodes.take(20).map(|node| file.array_at(node).ok().and_then(read)).collect()
}

fn check(bytes: &[u8]) {
    let mut file = File::from_bytes(bytes.to_vec());
    let before = arrays(&file);
    let mut copy = File::new();
    for (array, elements) in before.iter().flatten() {
        let _ = array.read::<f32>();
        // Empty axes and fields cost nothing in a block, but may be millions of lists in a tree.
        let is_small = !elements.is_empty() && !matches!(array.form.datatype, Datatype::Record(_));
        let placement = if is_small { Placement::Inline } else { Placement::Block };
        if array.mask.is_none() && copy.set_array("a", array, placement).is_ok() {
            let read = File::from_bytes(copy.to_bytes().unwrap()).array("a").unwrap();
            assert_eq!(read.form.shape, array.form.shape);
            // Text has one spelling for every NaN and for every true value.
            assert_eq!(read.read_bytes().unwrap().len(), elements.len());
            assert!(placement == Placement::Inline || read.read_bytes().unwrap() == *elements);
        }
    }
    file.options.sign = false;
    let Ok(written) = file.to_bytes() else { return };
    let saved = File::from_bytes(written);
    assert!(saved.tree().is_ok() && saved.damage().unwrap().is_none());
    let after = arrays(&saved);
    assert_eq!(before.len(), after.len());
    for (before, after) in before.iter().zip(&after) {
        let summary = |(array, bytes): &(Array, Vec<u8>)| (array.form.clone(), bytes.clone());
        assert_eq!(before.as_ref().map(summary), after.as_ref().map(summary));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(bytes));

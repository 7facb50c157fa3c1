//! Any tree gives tables, quantities and resolved values or errors, and a table that is exported to
//! FITS comes back with its rows. The target `fits` covers the import of tables.

#![no_main]

use asdf::File;
use asdf::fits::{Input, export, import};
use asdf::ndarray::element_count;
use asdf::table::Table;

/// Larger columns are legitimate, but would spend the fuzzer's time and memory.
const LARGEST: u64 = 1 << 12;

const PREAMBLE: &[u8] = b"#ASDF 1.0.0\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n---\n";

fn check_table(file: &File, table: &Table) {
    for column in table.columns() {
        let form = &column.values.form;
        if [table.rows(), element_count(&form.shape), form.packed_size()]
            .iter()
            .any(|&n| n > LARGEST)
        {
            return;
        }
        let _ = column.visit_text(0, table.rows(), |_| Ok(()));
        let _ = column.row(0).and_then(|row| row.values());
    }
    let (mut fits, mut asdf) = (Vec::new(), Vec::new());
    if export(file, Some("t"), &mut fits, &mut Vec::new()).is_ok() {
        import(&Input::from_bytes(fits).unwrap(), &mut asdf, &mut Vec::new()).unwrap();
        let back = Table::open(&File::from_bytes(asdf), "fits/hdus/1/data").unwrap();
        assert_eq!((back.rows(), back.columns().len()), (table.rows(), table.columns().len()));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_whole = bytes.starts_with(b"#ASDF");
    let bytes = if is_whole { bytes.into() } else { [PREAMBLE, bytes, b"\n...\n"].concat() };
    let file = File::from_bytes(bytes);
    let _ = (file.quantity("t"), file.resolved(""));
    if let Ok(table) = Table::open(&file, "t") {
        check_table(&file, &table);
    }
});

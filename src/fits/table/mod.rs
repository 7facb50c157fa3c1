//! Binary and ASCII tables.

// Until the importer uses it.
#[allow(dead_code)]
pub(super) mod binary;

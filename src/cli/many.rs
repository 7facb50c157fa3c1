//! Commands that take many files.

use std::path::{Path, PathBuf};

use asdf::Result;

use super::complain;
use super::streams::{is_closed_pipe, is_standard, shown, url};

/// Whether an operand is meant as a file, even if it is mistyped.
pub fn is_file(operand: &Path) -> bool {
    is_standard(operand)
        || operand.extension().is_some_and(|extension| extension == "asdf")
        || url(operand).is_some()
        || operand.metadata().is_ok_and(|found| !found.is_dir())
}

/// Takes the last of several operands off the list, if `is_text` says that it is no file.
pub fn take_text(
    operands: &mut Vec<PathBuf>,
    is_text: impl FnOnce(&Path) -> bool,
) -> Option<String> {
    let has_several = operands.len() > 1;
    operands.pop_if(|last| has_several && is_text(last)).map(|last| last.to_string_lossy().into())
}

/// Runs `each` on every file, with the name to put before its output if there are several. A
/// failure is reported and the rest go on. Returns the results of those that did not fail.
pub fn for_each<T>(
    files: &[PathBuf],
    mut each: impl FnMut(&Path, Option<&str>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut results = Vec::new();
    for file in files {
        let name = shown(file);
        match each(file, Some(&*name).filter(|_| files.len() > 1)) {
            Ok(result) => results.push(result),
            Err(error) if is_closed_pipe(&error) => return Err(error),
            Err(error) => complain("error", error),
        }
    }
    Ok(results)
}

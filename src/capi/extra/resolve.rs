//! Following `$ref`.

use std::ptr;

use crate::capi::pointers::{Out, Ref, Text};
use crate::capi::types::asdf_value_err_t::*;
use crate::capi::types::*;
use crate::capi::value::read::status;
use crate::capi::value::store::{failing_as, given};
use crate::{ErrorKind, File};

/// Gives the value at `path` with its target in place of each `$ref`: on the way to it, at it and
/// within it. A reference may name a file in the folder of its own file, or below that. One that
/// leads elsewhere, nowhere or in a cycle is `ASDF_VALUE_ERR_PARSE_FAILURE`, and `asdf_error(file)`
/// says why.
///
/// The value is a read-only copy that shares the blocks of its arrays. It lies in a file of its own,
/// so calls that take a file and a path get `asdf_value_file` and `asdf_value_path` of it. The
/// caller releases `*out` with `asdf_value_destroy`, before or after `file` is closed.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_resolve(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*mut asdf_value_t>,
) -> asdf_value_err_t {
    let out = out.map(|out| out.write(ptr::null_mut()));
    status(|| {
        let (file, out) = (given(file, "file")?, given(out, "out")?);
        let path = file.text(path, "path").ok_or(ASDF_VALUE_ERR_NOT_FOUND)?;
        let resolved = file.file().and_then(|own| own.resolved(path));
        if let Some(miss) = resolved.as_ref().err().filter(|it| it.kind() == ErrorKind::NotFound) {
            file.diagnostics.note(miss);
            return Err(ASDF_VALUE_ERR_NOT_FOUND);
        }
        let resolved = resolved.and_then(|made| Ok((made.node(File::RESOLVED)?, made)));
        let (node, resolved) = failing_as(ASDF_VALUE_ERR_PARSE_FAILURE, file, resolved)?;
        *out = Box::into_raw(asdf_value_t::new(&file.derive(resolved), node).into());
        Ok(())
    })
}

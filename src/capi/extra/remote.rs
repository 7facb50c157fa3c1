//! Opens files that are not on a disk: at a URL, or behind the caller's own callback.

use std::ffi::{c_char, c_int, c_void};
use std::io;
use std::ptr::null_mut;

use crate::capi::diagnostics::{recorded, required};
use crate::capi::ffi::guard;
use crate::capi::file::create;
use crate::capi::heap::duplicate_text;
use crate::capi::pointers::{Ref, Text, null_argument};
use crate::capi::types::{asdf_config_t, asdf_file_t};
use crate::storage::{RangeReader, Request, Source};
use crate::{Error, ErrorKind, Result, remote};

/// Bytes of a file that the library asks an `asdfx_read_t` for.
#[repr(C)]
pub struct asdfx_range_t {
    /// Where they start in the file.
    pub offset: u64,
    /// How many they are.
    pub size: usize,
    /// Where they go.
    pub buffer: *mut c_void,
}

/// Fills the buffers of all `count` ranges, which lie in the file, in order and apart. Returns 0,
/// or an `errno` value. Several threads may call it at once, the library's own among them. It must
/// not call the library on the same file.
pub type asdfx_read_t = Option<
    unsafe extern "C" fn(
        userdata: *mut c_void,
        ranges: *const asdfx_range_t,
        count: usize,
    ) -> c_int,
>;

struct Callback {
    read: unsafe extern "C" fn(*mut c_void, *const asdfx_range_t, usize) -> c_int,
    userdata: *mut c_void,
    size: u64,
}

// SAFETY: the caller of `asdfx_open_reader` lets any thread use the pointer.
unsafe impl Send for Callback {}
// SAFETY: and several at once.
unsafe impl Sync for Callback {}

impl RangeReader for Callback {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_ranges(&self, requests: &mut [Request<'_>]) -> Result<()> {
        let range = |(offset, out): &mut Request<'_>| asdfx_range_t {
            offset: *offset,
            size: out.len(),
            buffer: out.as_mut_ptr().cast(),
        };
        let ranges: Vec<_> = requests.iter_mut().map(range).collect();
        // SAFETY: C vouches for its function until the close, after which a lent source is not
        // read. Each buffer is ours alone for the call.
        match unsafe { (self.read)(self.userdata, ranges.as_ptr(), ranges.len()) } {
            0 => Ok(()),
            status => {
                let errno = if status > 0 { status } else { libc::EIO };
                Err(Error::from(io::Error::from_raw_os_error(errno)).at("the read callback"))
            }
        }
    }
}

fn url_text(url: Text<'_>) -> Result<&str> {
    url.bytes().ok_or_else(|| null_argument("url"))?;
    url.str().ok_or_else(|| ErrorKind::InvalidArgument.because("the URL is not UTF-8"))
}

/// Opens the file at an `http://`, `https://` or `s3://` URL, read-only. Every call that reads
/// works on it, and fetches what it needs. `config` may be NULL and is copied.
///
/// The caller closes the result with `asdf_close`. On failure it is NULL, and `asdf_error(NULL)`
/// says why. The `errno` is `ENOENT` for status 404, `EACCES` for 401 and 403, and `ETIMEDOUT`
/// for a server that stays silent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_open_url(url: Text, config: Ref<asdf_config_t>) -> *mut asdf_file_t {
    // SAFETY: C vouches for its configuration.
    guard(|| unsafe { create(url_text(url).and_then(Source::open_url).map(Some), true, config) })
}

/// Opens a file of `size` bytes that `read` supplies, read-only. `read` is given `userdata`, and
/// is called whenever bytes are needed, until `asdf_close`. The bytes must not change. Such a file
/// has no folder, and so no external blocks. `config` may be NULL and is copied.
///
/// The caller closes the result with `asdf_close`. On failure it is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_open_reader(
    read: asdfx_read_t,
    userdata: *mut c_void,
    size: u64,
    config: Ref<asdf_config_t>,
) -> *mut asdf_file_t {
    guard(|| {
        let read = read.ok_or_else(|| null_argument("read"));
        let source =
            read.and_then(|read| Source::from_lent_reader(Callback { read, userdata, size }));
        // SAFETY: C vouches for its configuration.
        unsafe { create(source.map(Some), true, config) }
    })
}

/// A text that differs between versions of a file from `asdfx_open_url`: its size, and its ETag or
/// time. With it, processes can check that they have opened the same one. NULL for any other file.
///
/// The caller frees the result with `asdf_free`.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_url_version(file: Ref<asdf_file_t>) -> *mut c_char {
    guard(|| {
        let version =
            required(file, "file").and_then(|file| file.file().ok()?.source()?.reader()?.version());
        version.and_then(|text| recorded(file, duplicate_text(text))).unwrap_or(null_mut())
    })
}

/// `url` without its user, password and query, for a message or a log. NULL on failure.
///
/// The caller frees the result with `asdf_free`.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_url_without_secrets(url: Text) -> *mut c_char {
    let shown = || duplicate_text(remote::without_secrets(url_text(url)?));
    guard(|| recorded(None, shown()).unwrap_or(null_mut()))
}

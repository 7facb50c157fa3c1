//! `asdf/file.h`: the file handle, and the calls that take a path into its tree.

mod config;
mod get;
mod is;
mod open;
mod set;
mod stdio;
mod write;

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, Weak};

pub(crate) use open::create;
pub(crate) use stdio::source_of_stream;

use crate::capi::buffer::Buffer;
use crate::capi::diagnostics::{Diagnostics, recorded};
use crate::capi::pointers::{Ref, Text};
use crate::capi::types::asdf_array_storage_t;
use crate::file::File;
use crate::log::Level;
use crate::tree::Tree;
use crate::{ErrorKind, Result};

/// An open file. Any number of threads may read it at once; a call that changes, writes or
/// closes it must be the only call that is using the file or its handles.
pub struct asdf_file_t {
    /// Other handles keep this struct alive, so that they can tell that the file was closed.
    this: Weak<Self>,
    file: UnsafeCell<Option<File>>,
    /// Buffers that arrays have given to the file.
    buffers: Mutex<Vec<Arc<Buffer>>>,
    pub(crate) diagnostics: Diagnostics,
    pub(crate) is_read_only: bool,
    /// Overrides each array's own choice, unless it is the default.
    pub(crate) array_storage: asdf_array_storage_t,
    pub(crate) inline_warning_threshold: u64,
    has_reported_tree: AtomicBool,
}

// SAFETY: `file` changes only in `edit` and `close`, whose callers have the file to themselves.
unsafe impl Sync for asdf_file_t {}
// SAFETY: nothing in it belongs to a thread.
unsafe impl Send for asdf_file_t {}

fn closed() -> crate::Error {
    ErrorKind::InvalidArgument.because("the file has been closed")
}

impl asdf_file_t {
    pub(crate) fn share(&self) -> Arc<Self> {
        self.this.upgrade().expect("whoever has a reference has a count")
    }

    /// A read-only handle with the same settings for `file`, which lasts as long as its values.
    pub(crate) fn derive(&self, file: File) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            file: Some(file).into(),
            buffers: Default::default(),
            diagnostics: self.diagnostics.fresh(),
            is_read_only: true,
            has_reported_tree: false.into(),
            ..*self
        })
    }

    /// The diagnostics of `file`, or the process-wide ones.
    pub(crate) fn diagnostics_of(file: Ref<'_, Self>) -> &Diagnostics {
        file.map_or(Diagnostics::global(), |file| &file.diagnostics)
    }

    /// Records the error of `result`, if it has one.
    #[inline]
    #[track_caller]
    pub(crate) fn report<T>(&self, result: Result<T>) -> Option<T> {
        recorded(Some(self), result)
    }

    /// The argument `name`; if it is null or not UTF-8, the file's error says so.
    #[inline]
    pub(crate) fn text<'a>(&self, text: Text<'a>, name: &str) -> Option<&'a str> {
        text.named(name).inspect_err(|error| self.diagnostics.note(error)).ok()
    }

    /// The file, to read it. The reference must not be used after a callback into C.
    #[inline]
    pub(crate) fn file(&self) -> Result<&File> {
        // SAFETY: `edit` is not running on any thread: see its contract.
        unsafe { &*self.file.get() }.as_ref().ok_or_else(closed)
    }

    /// The tree, or `None` once the reason is recorded.
    #[inline(always)]
    pub(crate) fn tree(&self) -> Option<&Tree> {
        // SAFETY: as in `file`.
        unsafe { &*self.file.get() }.as_ref().and_then(File::parsed_tree).or_else(|| self.parse())
    }

    #[cold]
    fn parse(&self) -> Option<&Tree> {
        let outcome = self.file().and_then(File::version_warnings);
        // A program that tries many paths is told once.
        match (outcome, self.has_reported_tree.swap(true, Relaxed)) {
            (Ok(warnings), false) => {
                warnings
                    .iter()
                    .for_each(|it| self.diagnostics.log(Level::Warn, format_args!("{it}")));
            }
            (Ok(_), true) => {}
            (Err(error), false) => self.diagnostics.record(&error),
            (Err(error), true) => self.diagnostics.note(&error),
        }
        self.file().ok()?.parsed_tree()
    }

    /// Changes the file.
    ///
    /// # Safety
    /// The export is one that C must not overlap with other uses of the file; no reference from
    /// `file` or `tree` is used again; and `change` does not reach this handle or call into C.
    #[inline]
    pub(crate) unsafe fn edit<T>(&self, change: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
        // SAFETY: by the contract, this is the only reference.
        change(unsafe { &mut *self.file.get() }.as_mut().ok_or_else(closed)?)
    }

    /// Moves the bytes of replaced arrays out of memory. Buffers that C may still point to keep
    /// their addresses.
    ///
    /// # Safety
    /// As for [`asdf_file_t::edit`], and no thread fills the buffer of a replaced array meanwhile.
    pub(crate) unsafe fn shelve_replaced(&self) -> Result<()> {
        let buffers = self.buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let page_out = |bytes: &[u8], folder: &std::path::Path| {
            let own = buffers.iter().rfind(|it| it.memory.as_ref().as_ptr() == bytes.as_ptr());
            // SAFETY: it is the buffer of a replaced array, which no thread is filling.
            own.inspect(|buffer| unsafe { buffer.page_out(folder) }).is_some()
        };
        // SAFETY: the caller has the file to itself, and `page_out` reaches only the buffers.
        unsafe {
            self.edit(|file| {
                file.shelve_replaced(page_out);
                Ok(())
            })
        }
    }

    /// Keeps `buffer` until the file is closed.
    pub(crate) fn hold(&self, buffer: Arc<Buffer>) {
        self.buffers.lock().unwrap_or_else(PoisonError::into_inner).push(buffer);
    }
}

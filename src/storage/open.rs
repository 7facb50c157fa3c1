//! The ways to make a [`Source`].

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::local::{Mapped, Route, Unmapped, read_at};
use super::reader::Fetched;
use super::source::{Medium, Store, Tenure};
use super::{Bytes, RangeReader, Source, cache_limit};
use crate::{Result, sys};

/// Up to this size, reading a file is quicker than mapping it.
const LARGEST_READ: u64 = 64 << 10;

impl Source {
    /// Opens `path`, which may be a pipe.
    pub fn open(path: &Path) -> Result<Self> {
        let file = fs::File::open(path)?;
        // Absolute, as the program may change its working directory.
        let path = std::path::absolute(path)?;
        let store = match regular(&file, 0, || Ok(Route::Path(path.clone())))? {
            Some(store) => store,
            None => read_stream(file)?,
        };
        Ok(Store { path: Some(path), ..store }.into())
    }

    /// Takes `file` from `offset` on; `None` if it is a pipe, a device or the like.
    pub fn from_regular_file(file: &fs::File, offset: u64) -> Result<Option<Self>> {
        Ok(regular(file, offset, || Ok(Route::Descriptor(file.try_clone()?)))?.map(Self::from))
    }

    /// Takes the rest of a stream whose owner may reuse it once the [`crate::File`] is dropped.
    /// `file` is what lies behind it and the position there. External blocks are beside `path`.
    pub(crate) fn from_lent_stream(
        stream: impl Read,
        file: Option<(&fs::File, u64)>,
        path: Option<&Path>,
    ) -> Result<Self> {
        let open =
            |(file, offset)| regular(file, offset, || Ok(Route::Descriptor(file.try_clone()?)));
        let (is_copied, store) = match file.map(open).transpose()?.flatten() {
            Some(store) => (matches!(store.medium, Medium::Memory(_)), store),
            None => (true, read_stream(stream)?),
        };
        let tenure = if is_copied { Tenure::Owned } else { Tenure::Lent };
        let path = path.and_then(|path| std::path::absolute(path).ok());
        Ok(Store { tenure, path, ..store }.into())
    }

    /// Takes a regular file, to be read by system calls so that none of it stays resident.
    pub fn unmapped(file: fs::File) -> Result<Self> {
        Self::from_reader(Unmapped::new(file, 0)?)
    }

    /// Reads `stream` to its end, unless its start already shows that it is neither ASDF nor FITS.
    pub fn from_stream(stream: impl Read) -> Result<Self> {
        read_stream(stream).map(Self::from)
    }

    /// Takes bytes in memory.
    pub fn from_bytes(bytes: Bytes) -> Self {
        Store::new(Medium::Memory(bytes)).into()
    }

    /// Takes bytes whose owner wants them back when their [`crate::File`] is dropped. Reads fail
    /// from then on, and other files get copies.
    pub(crate) fn from_lent_bytes(bytes: Bytes) -> Self {
        Store { tenure: Tenure::Lent, ..Store::new(Medium::Memory(bytes)) }.into()
    }

    /// Takes bytes that last while their array, or a file that it is set in, is in use.
    pub(crate) fn from_borrowed_bytes(bytes: Bytes) -> Self {
        Store { tenure: Tenure::Borrowed, ..Store::new(Medium::Memory(bytes)) }.into()
    }

    /// Takes bytes that `reader` gives when they are needed.
    pub fn from_reader(reader: impl RangeReader + 'static) -> Result<Self> {
        Ok(Store::new(Medium::Fetched(Fetched::new(Box::new(reader))?)).into())
    }

    /// As [`Source::from_reader`], for a reader whose owner wants it back as lent bytes are.
    pub(crate) fn from_lent_reader(reader: impl RangeReader + 'static) -> Result<Self> {
        let medium = Medium::Fetched(Fetched::new(Box::new(reader))?);
        Ok(Store { tenure: Tenure::Lent, ..Store::new(medium) }.into())
    }

    /// Where temporary files go, unless a file's settings say otherwise.
    pub(crate) fn spool_folder() -> PathBuf {
        env::var_os("ASDF_TMPDIR")
            .filter(|it| !it.is_empty())
            .map_or_else(env::temp_dir, Into::into)
    }

    /// What `write` puts into a temporary file in `folder`, mapped.
    pub(crate) fn spooled(
        folder: &Path,
        write: impl FnOnce(&fs::File) -> Result<()>,
    ) -> Result<Self> {
        let file = sys::temporary_file(folder)?;
        write(&file)?;
        let store = regular(&file, 0, || Ok(Route::None))?;
        Ok(store.map(Self::from).unwrap_or_default())
    }

    /// These bytes in a form that can be lent: themselves, or a copy in memory or in `folder`.
    pub(crate) fn lendable(&self, folder: impl FnOnce() -> PathBuf) -> Result<Self> {
        const LARGEST_IN_MEMORY: u64 = 1 << 20;
        if self.can_lend() {
            return Ok(self.clone());
        }
        if self.len() <= LARGEST_IN_MEMORY {
            return self.read(0..self.len()).map(Self::from_bytes);
        }
        let folder = folder();
        Self::spooled(&folder, |mut out| {
            self.visit(|piece| out.write_all(piece).map_err(sys::in_temporary_file(&folder)))
        })
    }
}

fn regular(
    file: &fs::File,
    offset: u64,
    route: impl FnOnce() -> Result<Route>,
) -> Result<Option<Store>> {
    let metadata = file.metadata()?;
    let size = metadata.len().saturating_sub(offset);
    let medium = if !metadata.is_file() {
        return Ok(None);
    } else if size <= LARGEST_READ {
        let mut bytes = vec![0; size as usize];
        read_at(file, &mut bytes, offset)?;
        Medium::Memory(bytes.into())
    } else if let Ok(mapped) = Mapped::new(file, &metadata, offset, route()?) {
        Medium::Mapped(mapped.into())
    } else {
        // As on a FUSE mount with `direct_io`, or under a cap on the address space.
        Medium::Fetched(Fetched::new(Box::new(Unmapped::new(file.try_clone()?, offset)?))?)
    };
    Ok(Some(Store { revision: Some((&metadata).into()), ..Store::new(medium) }))
}

/// A stream that is longer than the cache goes into a temporary file, if one can be made.
fn read_stream(mut stream: impl Read) -> Result<Store> {
    let in_memory = |bytes: Vec<u8>| Ok(Store::new(Medium::Memory(bytes.into())));
    let (mut bytes, most) = (Vec::new(), cache_limit().max(LARGEST_READ));
    stream.by_ref().take(16).read_to_end(&mut bytes)?;
    let is_ours =
        memchr::memmem::find(&bytes, b"#ASDF").is_some() || bytes.starts_with(b"SIMPLE  =");
    if !is_ours || (stream.by_ref().take(most).read_to_end(&mut bytes)? as u64) < most {
        return in_memory(bytes);
    }
    let folder = Source::spool_folder();
    let Ok(mut file) = sys::temporary_file(&folder) else {
        stream.read_to_end(&mut bytes)?;
        return in_memory(bytes);
    };
    while !bytes.is_empty() {
        file.write_all(&bytes).map_err(sys::in_temporary_file(&folder))?;
        bytes.clear();
        stream.by_ref().take(most.min(1 << 20)).read_to_end(&mut bytes)?;
    }
    let store = regular(&file, 0, || Ok(Route::None))?;
    store.map_or_else(|| in_memory(bytes), |store| Ok(Store { revision: None, ..store }))
}

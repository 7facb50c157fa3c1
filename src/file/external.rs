//! Blocks in neighbouring files. A file may not make its reader look anywhere else.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

use super::{File, Source};
use crate::block::Block;
use crate::{ErrorKind, Result};

/// The external blocks opened so far, so that arrays that name one file share its block.
#[derive(Debug, Default)]
pub(super) struct Externals(RwLock<HashMap<String, Arc<Block>>>);

impl File {
    /// The real path of the file that the URI `name` refers to.
    pub fn external_path(&self, name: &str) -> Result<PathBuf> {
        let refuse = |cause| Err(ErrorKind::InvalidArgument.because(cause));
        if name.split('/').next().is_some_and(|first| first.contains(':')) {
            return refuse("refused, because it is a URL");
        }
        let Some(folder) = self.source.as_ref().and_then(|source| source.path()?.parent()) else {
            return refuse("the file that names it was not opened by path, so it has no folder");
        };
        let decoded: Vec<u8> = percent_encoding::percent_decode_str(name).collect();
        let relative = Path::new(OsStr::from_bytes(&decoded));
        let descend = |depth: usize, part| match part {
            Component::Normal(_) => Some(depth + 1),
            Component::CurDir => Some(depth),
            Component::ParentDir => depth.checked_sub(1),
            _ => None,
        };
        if relative.components().try_fold(0, descend).is_none() {
            return refuse("refused, because it leaves the file's folder");
        }
        let path = folder.join(relative).canonicalize()?;
        if !path.starts_with(folder.canonicalize()?) {
            return refuse("refused, because a link leads out of the file's folder");
        }
        if path.is_file() { Ok(path) } else { refuse("refused, because it is not a regular file") }
    }

    /// The first block of the file that the URI `name` refers to.
    pub(super) fn external_block(&self, name: &str) -> Result<Arc<Block>> {
        if let Some(block) =
            self.externals.0.read().unwrap_or_else(PoisonError::into_inner).get(name)
        {
            return Ok(block.clone());
        }
        let open = || {
            let source = Source::open(&self.external_path(name)?)?;
            let file = Self { limits: self.limits.clone(), ..Self::from_source(source) };
            Ok(file.block(0)?.block.clone())
        };
        let opened = open()
            .map_err(|error: crate::Error| error.at(format_args!("external block {name:?}")))?;
        let mut known = self.externals.0.write().unwrap_or_else(PoisonError::into_inner);
        Ok(known.entry(name.into()).or_insert(opened).clone())
    }
}

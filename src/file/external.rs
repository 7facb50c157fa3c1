//! Blocks in neighbouring files, or in the HDUs of the FITS file around this one. A file may
//! not make its reader look anywhere else.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

use super::{File, Source};
use crate::block::Block;
use crate::fits::Container;
use crate::ndarray::Array;
use crate::tree::Tree;
use crate::{ErrorKind, Result};

/// The external blocks opened so far, so that arrays that name one file share its block.
#[derive(Debug, Default)]
pub(super) struct Externals {
    blocks: RwLock<HashMap<String, Arc<Block>>>,
    /// The FITS file that this one is in.
    container: Option<Arc<Container>>,
}

impl Externals {
    /// The same surroundings, of which no file is open yet.
    pub fn unopened(&self) -> Self {
        Self { container: self.container.clone(), ..Self::default() }
    }
}

fn refuse<T>(cause: &str) -> Result<T> {
    Err(ErrorKind::InvalidArgument.because(cause))
}

fn no_folder<T>() -> Result<T> {
    refuse("the file that names it was not opened by path or URL, so it has no folder")
}

/// The relative path that the URI `name` stands for, unless it leaves the folder. Also its steps
/// down from there, once `.` and `..` are taken out.
fn descent(name: &str) -> Result<(PathBuf, PathBuf)> {
    if name.split('/').next().is_some_and(|first| first.contains(':')) {
        return refuse("refused, because it is a URL");
    }
    let decoded: Vec<u8> = percent_encoding::percent_decode_str(name).collect();
    let relative = Path::new(OsStr::from_bytes(&decoded));
    let descend = |mut steps: PathBuf, part| match part {
        Component::Normal(step) => Some(steps.join(step)),
        Component::CurDir => Some(steps),
        Component::ParentDir => steps.pop().then_some(steps),
        _ => None,
    };
    match relative.components().try_fold(PathBuf::new(), descend) {
        Some(steps) => Ok((relative.into(), steps)),
        None => refuse("refused, because it leaves the file's folder"),
    }
}

impl File {
    /// The real path of the local file that the URI `name` refers to.
    pub fn external_path(&self, name: &str) -> Result<PathBuf> {
        let (relative, _) = descent(name)?;
        let Some(folder) = self.source.as_ref().and_then(|source| source.path()?.parent()) else {
            return no_folder();
        };
        let path = folder.join(relative).canonicalize()?;
        if !path.starts_with(folder.canonicalize()?) {
            return refuse("refused, because a link leads out of the file's folder");
        }
        if path.is_file() { Ok(path) } else { refuse("refused, because it is not a regular file") }
    }

    /// Whether this file, and so each of its neighbours, is at a URL.
    pub fn is_remote(&self) -> bool {
        self.source().and_then(Source::reader).is_some_and(|it| it.version().is_some())
    }

    /// The bytes of the file that the URI `name` refers to.
    pub(crate) fn external_source(&self, name: &str) -> Result<Source> {
        let Some(reader) = self.source().and_then(Source::reader).filter(|_| self.is_remote())
        else {
            return Source::open(&self.external_path(name)?);
        };
        // Parsers of URLs drop some control characters, and some servers take `\` for `/`: either
        // could make a `..`.
        let is_plain = |text: &&str| !text.contains(|c: char| c.is_control() || c == '\\');
        match descent(name)?.1.to_str().filter(is_plain) {
            None | Some("") => refuse("refused, because it is not a plain name"),
            Some(steps) => {
                reader.beside(&steps.split('/').collect::<Vec<_>>()).unwrap_or_else(no_folder)
            }
        }
    }

    /// Turns to the ASDF file within the source, if that is a FITS file.
    pub(super) fn unwrapped(mut self) -> Self {
        match self.source.as_ref().map_or(Ok(None), Container::open) {
            Ok(Some(container)) => {
                self.source = Some(container.asdf.clone());
                self.externals.container = Some(container.into());
            }
            Ok(None) => {}
            Err(error) => self.framing = Err(error).into(),
        }
        self
    }

    /// Has the arrays of a freshly parsed `tree` that name HDUs describe those.
    pub(super) fn describe_hdus(&self, tree: &mut Tree) -> Result<()> {
        self.externals.container.as_ref().map_or(Ok(()), |container| container.describe(tree))
    }

    /// The FITS file around this one, if `name` is that of one of its HDUs.
    pub(crate) fn container_of(&self, name: &str) -> Option<&Container> {
        self.externals.container.as_deref().filter(|_| Container::is_link(name))
    }

    /// What is wrong with each HDU that fails its checksums, if this file lies in a FITS file.
    pub fn failing_hdus(&self) -> impl Iterator<Item = crate::Error> {
        self.externals.container.iter().flat_map(|container| container.failures())
    }

    /// Fails if reads are verified and `array`, which is made from an HDU, is damaged.
    pub(crate) fn verify_hdu(&self, array: &Array) -> Result<()> {
        if self.limits.verifies { array.block.clone()?.ask_witness() } else { Ok(()) }
    }

    /// The first block of the file that the URI `name` refers to, or the values of an HDU.
    pub(super) fn external_block(&self, name: &str) -> Result<Arc<Block>> {
        if let Some(container) = self.container_of(name) {
            let array = container.array(name)?;
            return self.verify_hdu(array).and_then(|()| array.block.clone());
        }
        if let Some(block) =
            self.externals.blocks.read().unwrap_or_else(PoisonError::into_inner).get(name)
        {
            return Ok(block.clone());
        }
        let open = || {
            let source = self.external_source(name)?;
            let file = Self { limits: self.limits.clone(), ..Self::from_source(source) };
            Ok(file.block(0)?.block.clone())
        };
        let opened = open()
            .map_err(|error: crate::Error| error.at(format_args!("external block {name:?}")))?;
        let mut known = self.externals.blocks.write().unwrap_or_else(PoisonError::into_inner);
        Ok(known.entry(name.into()).or_insert(opened).clone())
    }
}

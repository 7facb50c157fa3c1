//! Writes the exploded form: the tree in one file, and each array's block in a file beside it.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind::AlreadyExists;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use foldhash::HashSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use tempfile::TempPath;

use super::save::{copy_attributes, folder, follow_links};
use super::{File, WriteOptions};
use crate::block::Outgoing;
use crate::schema::insert_scalar;
use crate::schema::ndarray::{Source, is_array, source};
use crate::tree::{NodeId, Scalar};
use crate::{Error, ErrorKind, Progress, Result};

/// The bytes of a file's name that a URI has to escape.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// A block that leaves the file, and the arrays that it holds.
struct Part {
    block: Outgoing,
    arrays: Vec<NodeId>,
}

impl File {
    /// Writes the tree to `path`, and the block of each array to a new file beside it: those of
    /// `a.asdf` are `a0000.asdf`, `a0001.asdf` and so on. Other blocks stay with the tree.
    ///
    /// A name that is taken is passed over, since any file may rely on it. `path` changes last, so
    /// it is whole at every moment, and after an error the new files are removed.
    pub fn save_exploded(mut self, path: &Path, progress: Progress) -> Result<()> {
        let about = |error: Error| error.at(path.display());
        expect_folder(path).and_then(|()| self.begin_replacement(path)).map_err(about)?;
        let (parts, named) = self.parts(path).map_err(about)?;
        let total = parts.iter().map(|part| part.block.work()).fold(0, u64::saturating_add);
        let old = fs::File::open(path).ok();
        let (mut numbers, mut written, mut done) = (0.., Vec::new(), 0u64);
        for Part { block, arrays } in parts {
            let (uri, place) = reserve(path, &mut numbers, &named, old.as_ref()).map_err(about)?;
            let options = WriteOptions { index: false, ..self.options.clone() };
            let (mut part, work) = (Self { options, ..Self::default() }, block.work());
            part.append_block(Outgoing { block: block.block.owned()?, ..block })?;
            part.save_reporting(&place, &|own, _| progress(done.saturating_add(own), total))?;
            done = done.saturating_add(work);
            written.push(place);
            for &array in &arrays {
                insert_scalar(self.tree_mut()?, array, "source", Scalar::Str(&uri));
            }
            self.exploded.extend(arrays);
        }
        let identity = || path.metadata().ok().map(|file| file.ino());
        let (before, outcome) = (identity(), self.save(path));
        // A save can fail once the new tree is in place, when it syncs the folder.
        if outcome.is_ok() || identity() != before {
            written.iter_mut().for_each(|place| place.disable_cleanup(true));
        }
        outcome
    }

    /// The blocks of arrays that a plain save to `path` would hold, in its order, and the URIs that
    /// it would leave in the tree.
    fn parts(&mut self, path: &Path) -> Result<(Vec<Part>, HashSet<String>)> {
        let plan = self.plan(Some(path))?;
        let (tree, mut parts, mut named) = (self.tree()?, BTreeMap::new(), HashSet::default());
        for node in tree.descendants(tree.root()) {
            let number = match (source(tree, node), plan.sources.get(&node)) {
                (Some(Source::External(uri)), None) => {
                    named.insert(uri.to_owned());
                    continue;
                }
                // The reader of another tag may know only of blocks that have a number.
                _ if !is_array(tree, node) => continue,
                (None, _) => continue,
                (_, Some(&number)) => number as usize,
                (Some(Source::Internal(number)), None) => {
                    self.resolve(node, number)?;
                    number.rem_euclid(plan.blocks.len() as i64) as usize
                }
            };
            let part = || Part { block: plan.blocks[number].clone(), arrays: Vec::new() };
            parts.entry(number).or_insert_with(part).arrays.push(node);
        }
        Ok((parts.into_values().collect(), named))
    }
}

/// Fails unless a file at `path` has one folder, in which every reader would look for its blocks.
fn expect_folder(path: &Path) -> Result<()> {
    let refuse = |cause| Err(ErrorKind::InvalidArgument.because(cause));
    let is_special = path.metadata().is_ok_and(|old| !old.is_file());
    match follow_links(path).filter(|_| !is_special) {
        None => refuse("only a regular file can have its blocks beside it"),
        Some(real) if folder(&real).canonicalize()? != folder(path).canonicalize()? => {
            refuse("it is a link into another folder, so its blocks have no one place to be")
        }
        Some(_) => Ok(()),
    }
}

/// Makes an empty file beside `path`, under the first of `numbers` whose name is free and not
/// `named`, and gives its URI. It is no more open to others than the `old` file at `path`.
fn reserve(
    path: &Path,
    numbers: &mut std::ops::RangeFrom<u64>,
    named: &HashSet<String>,
    old: Option<&fs::File>,
) -> Result<(String, TempPath)> {
    loop {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("{:04}.asdf", numbers.next().unwrap_or_default()));
        let uri = percent_encode(name.as_bytes(), RESERVED).to_string();
        if named.contains(&uri) {
            continue;
        }
        let place = path.with_file_name(name);
        match fs::File::create_new(&place) {
            Err(error) if error.kind() == AlreadyExists => {}
            file => {
                let (file, place) = (file?, TempPath::try_from_path(place)?);
                old.map(|old| copy_attributes(old, &file)).transpose()?;
                return Ok((uri, place));
            }
        }
    }
}

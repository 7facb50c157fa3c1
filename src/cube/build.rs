//! Writes a file anew with derived data for one of its cubes.

use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use super::derive::{Budget, DEFAULT_MEMORY, Job, meter};
use super::fingerprint::{Checksum, Fingerprint, stored_checksum};
use super::output::Output;
use super::products::{Outline, Parts, Product};
use super::unpack::Unpacker;
use super::{Cube, entry};
use crate::block::Block;
use crate::file::{File, Placement, Replacement};
use crate::ndarray::{Array, Form, Mask};
use crate::schema::ndarray::{Source, source};
use crate::storage::{Bytes, Sink};
use crate::tree::{NodeId, Scalar};
use crate::{Error, ErrorKind, Progress, Result};

/// What a build makes, and with how much memory.
#[derive(Clone, Copy, Debug)]
pub struct BuildOptions {
    /// The kinds of derived data.
    pub parts: Parts,
    /// The most bytes of resident memory to use.
    pub memory: u64,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self { parts: Parts::default(), memory: DEFAULT_MEMORY }
    }
}

/// Writes `file` to `target` with derived data for the array at `path`, in place of any it had.
///
/// It is all or nothing, and `target` may be the file's own path. Other blocks are copied as they
/// are stored, except that the source's gets a checksum if it has none.
pub fn build(
    mut file: File,
    path: &str,
    target: &Path,
    options: BuildOptions,
    progress: Progress,
) -> Result<()> {
    let (node, array) = (file.node(path)?, file.array(path)?);
    let cube = Cube::of(&array).map_err(|error| error.at(path))?;
    let budget = Budget::new(options.memory, cube.extent())?;
    let to_hash = make_verifiable(&mut file, node, &array)?;
    let entry = entry::renew(file.tree_mut()?, node, path)?;
    // The checksums are known only at the end, but the room that they take is.
    let prepare = |file: &mut File, checksum: Checksum| {
        let fingerprint = Fingerprint::of(file.tree()?, node, &array, checksum);
        let fingerprint = fingerprint.map_err(|cause| ErrorKind::InvalidArgument.because(cause))?;
        entry::record(file.tree_mut()?, entry, &fingerprint);
        file.prepare(Some(target))
    };
    prepare(&mut file, &|_| Some([0; 16]))?;
    let products = cube.outline().products(options.parts);
    let arrays = add_arrays(&mut file, entry, cube.outline(), &products)?;
    let (draft, blocks) = prepare(&mut file, &|_| Some([0; 16]))?;

    let about_target = |error: Error| match error.kind() {
        ErrorKind::System(_) => error.at(target.display()),
        _ => error,
    };
    let mut replacement = Replacement::begin(target, file.source()).map_err(about_target)?;
    if !replacement.sink().can_patch() {
        let cause =
            format_args!("{}: a cube can be built only into a regular file", target.display());
        return Err(ErrorKind::InvalidArgument.because(cause));
    }
    let out = replacement.sink().flush()?;
    let write_blocks = || {
        let folder = std::path::absolute(target)?.parent().map(Path::to_owned).unwrap_or_default();
        let unpacker = Unpacker { folder, memory: budget.buffer };
        let output = Output::new(out, (draft.len() as u64, &blocks), &arrays, &to_hash)?;
        let meter = &meter(progress, &cube, output.size_to_hash());
        let source = unpacker.pixels(&cube.source)?;
        let job = Job { cube: &cube, source, products: &products, budget, store: &output, meter };
        output.fill(meter, || job.run())
    };
    let headers = write_blocks().map_err(about_target)?;
    let checksum = |block: &Block| {
        let written = headers.iter().find(|(known, _)| std::ptr::eq(&**known, block));
        written.map(|(_, header)| header.checksum).or_else(|| stored_checksum(block))
    };
    let (head, _) = prepare(&mut file, &checksum)?;
    assert_eq!(head.len(), draft.len(), "only checksums differ, and all are of one length");
    out.write_all_at(&head, 0).map_err(|error| about_target(error.into()))?;
    replacement.commit().map_err(about_target)
}

/// Gives the blocks of the source and its mask that lack a checksum, and sees that they can get one.
fn make_verifiable(file: &mut File, node: NodeId, array: &Array) -> Result<Vec<Arc<Block>>> {
    let mut arrays = vec![(node, array)];
    if let Some((node, Mask::Where(mask))) = file.tree()?.get(node, "mask").zip(array.mask.as_ref())
    {
        arrays.push((node, mask));
    }
    let mut blocks = Vec::new();
    for (node, array) in arrays {
        let block = array.block.clone()?;
        let Some(source) = source(file.tree()?, node).filter(|_| stored_checksum(&block).is_none())
        else {
            continue;
        };
        file.options.embed_external |= matches!(source, Source::External(_));
        if block.is_streamed() {
            // It becomes an ordinary block, whose array must state its length.
            let tree = file.tree_mut()?;
            let length = tree.add_scalar(Scalar::Int(array.form.shape[0].into()));
            tree.set_path(node, "shape/0", length)?;
        }
        blocks.push(block);
    }
    Ok(blocks)
}

/// Puts the products into the tree, over empty blocks that stand for the ones to be computed.
fn add_arrays(
    file: &mut File,
    entry: NodeId,
    outline: Outline,
    products: &[Product],
) -> Result<Vec<(Product, Array)>> {
    let mut arrays: Vec<(Product, Array)> = Vec::new();
    for &product in products {
        let form = outline.form(product);
        let array = match (product, arrays.last()) {
            // A group's statistics share a block: each block costs a cold open another page.
            (Product::Statistic(_, 1..), Some((_, last))) => {
                let offset = last.form.offset + last.form.packed_size();
                Array { form: Form { offset, ..form }, ..last.clone() }
            }
            _ => Array::new(form, Bytes::new()),
        };
        let node = file.add_array(&array, Placement::Block)?;
        file.tree_mut()?.set_path(entry, &product.path(), node)?;
        arrays.push((product, array));
    }
    Ok(arrays)
}

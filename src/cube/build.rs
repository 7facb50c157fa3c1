//! Writes a file anew with derived data for one of its cubes.

use std::path::Path;
use std::sync::Arc;

use super::derive::{Budget, DEFAULT_MEMORY, Job, meter};
use super::fingerprint::{Checksum, Fingerprint, stored_checksum};
use super::output::{Filling, Slot};
use super::products::{Outline, Parts, Product};
use super::unpack::Unpacker;
use super::{Cube, Roles, entry};
use crate::block::{Block, Outgoing};
use crate::file::{File, Output};
use crate::ndarray::{Array, Form, Mask};
use crate::schema::ndarray::{Source, source};
use crate::storage::Sink;
use crate::tree::{NodeId, Scalar};
use crate::{Error, ErrorKind, Progress, Result};

/// What a build makes, and with how much memory.
#[derive(Clone, Copy, Debug)]
pub struct BuildOptions {
    /// The kinds of derived data.
    pub parts: Parts,
    /// The most bytes of resident memory to use.
    pub memory: u64,
    /// The roles of the axes, which later reads and builds then use too.
    pub roles: Option<Roles>,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self { parts: Parts::default(), memory: DEFAULT_MEMORY, roles: None }
    }
}

/// Writes `file` to `target` with derived data for the array at `path`, in place of any it had.
///
/// It is all or nothing, and `target` may be the file's own path. Other blocks are copied as they
/// are stored, except that the source's gets a checksum if it has none. If it has a wrong one,
/// nothing is written.
pub fn build(
    mut file: File,
    path: &str,
    target: &Path,
    options: BuildOptions,
    progress: Progress,
) -> Result<()> {
    let (node, array) = (file.node(path)?, file.array(path)?);
    let cube = Cube::of(&file, (node, &array), options.roles).map_err(|error| error.at(path))?;
    let budget = Budget::new(options.memory, cube.extent())?;
    let sources = make_verifiable(&mut file, node, &array)?;
    let entry = entry::renew(file.tree_mut()?, node, path)?;
    if let Some(roles) = options.roles {
        entry::name_roles(file.tree_mut()?, entry, roles);
    }
    // The checksums are known only at the end, but the room that they take is.
    let record = |file: &mut File, checksum: Checksum| {
        let fingerprint = Fingerprint::of(file.tree()?, node, &array, checksum);
        let fingerprint = fingerprint.map_err(|cause| ErrorKind::InvalidArgument.because(cause))?;
        file.tree_mut().map(|tree| entry::record(tree, entry, &fingerprint.with_roles(cube.roles)))
    };
    record(&mut file, &|_| Some([0; 16]))?;
    let products = cube.outline().products(options.parts);
    let arrays = add_arrays(&mut file, entry, cube.outline(), &products)?;
    let mut output = Output::plan(&mut file, Some(target))?;

    let about_target = |error: Error| match error.kind() {
        ErrorKind::System(_) => error.at(target.display()),
        _ => error,
    };
    let mut replacement = file.begin_replacement(target).map_err(about_target)?;
    if !replacement.sink().can_patch() {
        let cause =
            format_args!("{}: a cube can be built only into a regular file", target.display());
        return Err(ErrorKind::InvalidArgument.because(cause));
    }
    let unpacker = Unpacker { folder: replacement.folder()?, memory: budget.buffer };
    let write = || {
        let sink = replacement.sink();
        // The source is copied as it is read, so that it comes from the disk only once.
        let is_source = |block: &Arc<Block>| sources.iter().any(|it| Arc::ptr_eq(it, block));
        let is_deferred = |next: &Outgoing| {
            let holds =
                |array: &Array| array.block.as_ref().is_ok_and(|it| Arc::ptr_eq(it, &next.block));
            is_source(&next.block) || arrays.iter().any(|(_, array)| holds(array))
        };
        let mut slots = Vec::new();
        while let Some(next) = output.write_until(sink, is_deferred)? {
            let is_copied = is_source(&next.block);
            let header = if is_copied { next.copied_header()? } else { *next.block.header() };
            slots.push(Slot {
                block: next.block,
                room: output.leave_room(sink, header)?,
                is_copied,
            });
        }
        let store = Filling::new(sink.flush()?, &slots, &arrays);
        let meter = &meter(progress, &cube, store.size_to_hash());
        let source = unpacker.pixels(&cube.source)?;
        let job = Job { cube: &cube, source, products: &products, budget, store: &store, meter };
        let digests = store.fill(meter, || job.run())?;

        // The checksums of derived data would vouch for a damaged source.
        for (slot, &digest) in slots.iter().zip(&digests) {
            if slot.is_copied {
                slot.block.expect_digest(digest)?;
            }
            slot.room.seal(sink, stored_checksum(&slot.block).unwrap_or(digest))?;
        }
        sources.iter().try_for_each(|block| block.expect_intact())?;
        let checksum = |block: &Block| {
            let place = slots.iter().position(|slot| std::ptr::eq(&*slot.block, block));
            stored_checksum(block).or(place.map(|place| digests[place]))
        };
        record(&mut file, &checksum)?;
        output.rewrite_head(&file, sink)?;
        output.finish(sink)?;
        replacement.commit()
    };
    write().map_err(about_target)
}

/// Gives the blocks of the source and its mask, and sees that those without a checksum can get one.
fn make_verifiable(file: &mut File, node: NodeId, array: &Array) -> Result<Vec<Arc<Block>>> {
    let mut arrays = vec![(node, array)];
    if let Some((node, Mask::Where(mask))) = file.tree()?.get(node, "mask").zip(array.mask.as_ref())
    {
        arrays.push((node, mask));
    }
    let mut blocks = Vec::new();
    for (node, array) in arrays {
        let block = array.block.clone()?;
        blocks.push(block.clone());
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
    }
    Ok(blocks)
}

/// Puts the products into the tree, over pending blocks.
fn add_arrays(
    file: &mut File,
    entry: NodeId,
    outline: Outline,
    products: &[Product],
) -> Result<Vec<(Product, Array)>> {
    let mut arrays = Vec::new();
    // A group's statistics share a block: each block costs a cold open another page.
    for group in products.chunk_by(|_, next| matches!(next, Product::Statistic(_, 1..))) {
        let size = group.iter().map(|&product| outline.form(product).packed_size()).sum();
        let (block, mut offset) = (Arc::new(Block::pending(size)), 0);
        let number = file.append_block(block.clone().into())?;
        for &product in group {
            let form = Form { offset, ..outline.form(product) };
            offset += form.packed_size();
            let node = file.add_over(&form, number)?;
            file.tree_mut()?.set_path(entry, &product.path(), node)?;
            arrays.push((product, Array::over(form, block.clone())));
        }
    }
    Ok(arrays)
}

//! Changes how a file stores its arrays, and nothing that it says.

use foldhash::HashMap;

use super::{File, Placement};
use crate::block::{self, Block};
use crate::codec::Codec;
use crate::ndarray::{Array, Field, Form, element_count};
use crate::schema::datatype;
use crate::schema::ndarray::{self as schema, STORAGE_KEYS, Source};
use crate::tree::{Kind, NodeId, Tree};
use crate::{ErrorKind, Progress, Result};

/// The most values that [`Arrays::Inline`] puts into a tree. Many more could not be read back.
pub const MAX_INLINED_VALUES: u64 = 50_000_000;

/// Where [`File::repack`] puts the elements of arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrays {
    /// Where they are.
    #[default]
    Unmoved,
    /// In blocks.
    Blocks,
    /// In the tree, if there are at most this many. Arrays that would not read back stay in
    /// blocks: those with no axes or an empty one among several, garbled text, and records other
    /// than the rows of a flat table.
    Inline(u64),
}

/// What [`File::repack`] changes. By default it embeds external blocks and drops padding.
#[derive(Clone, Copy, Debug, Default)]
pub struct Repack {
    /// The compressor of every block, or none; `None` leaves each block its own.
    pub compression: Option<Option<Codec>>,
    /// Where the elements of arrays go.
    pub arrays: Arrays,
    /// Leaves external blocks in their files.
    pub keep_external: bool,
    /// Decodes blocks even if their checksums are wrong, which the output then no longer shows.
    pub ignore_checksums: bool,
}

/// What an array's node has under each of [`STORAGE_KEYS`].
type Storage = HashMap<&'static str, NodeId>;

impl File {
    /// Changes how the next write stores the file. Array nodes are edited in place, so their tags,
    /// anchors and other keys stay. After an error the file may be partly changed.
    pub fn repack(&mut self, options: &Repack, progress: Progress) -> Result<()> {
        options.compression.map(Codec::for_writing).transpose()?;
        self.check_whole()?;
        self.options.ignore_checksums = options.ignore_checksums;
        let tree = self.tree()?;
        let mut nodes = tree.descendants(tree.root());
        nodes.retain(|&node| schema::describes_array(tree, node));
        let (mut moves, mut inlined) = (Vec::new(), 0u64);
        for &node in &nodes {
            let planned = self.plan_move(node, options).map_err(|error| self.at(node, error))?;
            if let Some((array, Placement::Inline)) = &planned {
                let each = array.form.datatype.fields().len().max(1) as u64;
                let count = element_count(&array.form.shape).saturating_mul(each);
                inlined = inlined.saturating_add(count);
            }
            moves.push(planned);
        }
        if inlined > MAX_INLINED_VALUES {
            return Err(ErrorKind::OverLimit.because(format_args!(
                "{inlined} values are too many for the tree: the limit is {MAX_INLINED_VALUES}"
            )));
        }
        let is_recoded =
            |block: &Block| options.compression.is_some_and(|to| block.codec() != Ok(to));
        // Blocks that are encoded anew are checked by the write.
        if !options.ignore_checksums {
            let inlined = moves.iter().flatten().filter(|(_, to)| *to == Placement::Inline);
            block::expect_all_intact(inlined.filter_map(|it| it.0.block.as_ref().ok()), progress)?;
        }

        // One array may take keys from another by `<<`, so all are read before any is changed.
        let mut wanted = Vec::new();
        for (&node, planned) in nodes.iter().zip(moves) {
            wanted.push(match planned {
                Some((array, to)) => self.moved(node, array, to).map_err(|it| self.at(node, it))?,
                None => storage_of(self.tree()?, node),
            });
        }
        let tree = self.tree_mut()?;
        nodes.into_iter().zip(wanted).for_each(|(node, wanted)| set_storage(tree, node, &wanted));
        for entry in &mut self.table_mut()?.entries {
            entry.allocated_size = Some(0);
            if is_recoded(&entry.block) {
                entry.recode = options.compression;
            }
        }
        Ok(())
    }

    fn at(&self, node: NodeId, error: crate::Error) -> crate::Error {
        match self.tree().ok().and_then(|tree| tree.path_of(node, true)) {
            Some(path) if error.kind() != ErrorKind::Schema => error.at(path),
            _ => error,
        }
    }

    /// The array at `node` and where it goes, if its node has to change.
    fn plan_move(&self, node: NodeId, options: &Repack) -> Result<Option<(Array, Placement)>> {
        let tree = self.tree()?;
        let source = schema::source(tree, node);
        let needs_block = match source {
            Some(Source::External(name))
                if options.keep_external && self.container_of(name).is_none() =>
            {
                return Ok(None);
            }
            Some(Source::External(_)) => true,
            // A compressed block cannot grow, so its array needs a fixed shape.
            Some(_) => {
                matches!(options.compression, Some(Some(_))) && schema::is_open_ended(tree, node)
            }
            None => options.arrays == Arrays::Blocks,
        };
        // Under another tag, only its `source` tells readers that the node is an array.
        if let (Arrays::Inline(most), Some(_)) = (options.arrays, source)
            && schema::is_array(tree, node)
        {
            let array = self.unmasked_array_at(node)?;
            if element_count(&array.form.shape) <= most && suits_lists(&array.form) {
                return Ok(Some((array, Placement::Inline)));
            }
        }
        let array = || self.in_standard_type(node, self.unmasked_array_at(node)?);
        needs_block.then(|| Ok((array()?, Placement::Block))).transpose()
    }

    /// Stores `array` as `placement` says, and gives the keys that `node` then needs.
    fn moved(&mut self, node: NodeId, mut array: Array, placement: Placement) -> Result<Storage> {
        let old = storage_of(self.tree()?, node);
        if old.contains_key("mask") {
            array.mask = None;
        }
        array.reader()?.check()?;
        let fresh = match self.add_array(&array, placement) {
            Err(error) if error.kind() == ErrorKind::InvalidArgument => {
                self.add_array(&array, Placement::Block)?
            }
            fresh => fresh?,
        };
        if let Some(number) = self.block_number(node) {
            // A write drops a block only if it can see that an array once used it.
            schema::write_form(self.tree_mut()?, &array.form, number);
        }
        let tree = self.tree_mut()?;
        let mut new = storage_of(tree, fresh);
        if new.contains_key("data") {
            // Fails if readers would refuse it.
            schema::read_inline(tree, fresh)?;
        }
        STORAGE_KEYS.iter().for_each(|key| _ = tree.remove(fresh, key));

        let spell = |&node: &NodeId| Vec::from_iter(tree.items(node).iter().map(|&n| tree.text(n)));
        let is_open = schema::is_open_ended(tree, node);
        let same_shape = !is_open && old.get("shape").map(spell) == new.get("shape").map(spell);
        let read = |&node: &NodeId| datatype::read(tree, node, array.form.byteorder);
        let same_type = old.get("datatype").map(read) == Some(Ok(array.form.datatype.clone()));
        for (key, stays) in [("shape", same_shape), ("datatype", same_type), ("mask", true)] {
            new.extend(old.get(key).filter(|_| stays).map(|&value| (key, value)));
        }
        Ok(new)
    }
}

/// Whether Python asdf, too, gets the same array back from nested lists.
fn suits_lists(form: &Form) -> bool {
    let is_flat = |field: &Field| field.shape.is_empty() && field.datatype.fields().is_empty();
    match (&form.shape[..], form.datatype.fields()) {
        ([_], fields) => fields.iter().all(is_flat),
        (axes, fields) => !axes.is_empty() && !axes.contains(&0) && fields.is_empty(),
    }
}

pub(super) fn storage_of(tree: &Tree, node: NodeId) -> Storage {
    STORAGE_KEYS.iter().filter_map(|&key| Some((key, tree.get(node, key)?))).collect()
}

pub(super) fn set_storage(tree: &mut Tree, node: NodeId, wanted: &Storage) {
    if tree.kind(node) == Kind::Sequence && !wanted.is_empty() {
        tree.turn_into_mapping(node);
    }
    for (place, &key) in STORAGE_KEYS.iter().enumerate() {
        match wanted.get(key).copied() {
            value if value == tree.get(node, key) => {}
            Some(value) => tree.insert_at(node, place.saturating_sub(1), key, value),
            None => _ = tree.remove(node, key),
        }
    }
}

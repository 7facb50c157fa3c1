//! Keeps arrays that were replaced from filling memory. Their nodes and blocks stay usable until
//! the file is dropped, so their bytes move to a temporary file.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::File;
use crate::block::Block;
use crate::storage::Source;
use crate::tree::{Kind, NodeId};
use crate::{Result, sys};

/// So many bytes of replaced arrays may stay in memory.
const ALLOWANCE: u64 = 64 << 20;

/// Added blocks whose arrays were replaced, though another array may still use them.
#[derive(Debug, Default)]
pub(super) struct Replaced {
    numbers: Vec<usize>,
    size: u64,
}

impl File {
    /// Hears that `old` has been replaced in the tree.
    #[inline]
    pub(crate) fn note_replaced(&mut self, old: NodeId) {
        let Some((tree, Ok(table))) = self.parsed_tree().zip(self.table.get()) else { return };
        if table.entries.len() == table.stored || tree.kind(old) == Kind::Scalar {
            return;
        }
        let numbers = tree.descendants(old).into_iter().filter_map(|node| self.block_number(node));
        let sized = |number: usize| Some((number, in_memory(&table.entries[number].block)?.len()));
        for (number, size) in numbers.filter_map(sized).collect::<Vec<_>>() {
            self.replaced.numbers.push(number);
            self.replaced.size += size;
        }
    }

    /// Moves the bytes of replaced arrays out of memory, if they are many. `take_over` is offered
    /// those of each first, and says whether it has dealt with them.
    pub(crate) fn shelve_replaced(&mut self, take_over: impl Fn(&[u8], &Path) -> bool) {
        if self.replaced.size > ALLOWANCE {
            let numbers = std::mem::take(&mut self.replaced).numbers;
            // Without room on disk they stay where they are.
            let _ = self.shelve(numbers, take_over);
        }
    }

    fn shelve(
        &mut self,
        mut numbers: Vec<usize>,
        take_over: impl Fn(&[u8], &Path) -> bool,
    ) -> Result<()> {
        let (tree, table, folder) = (self.tree()?, self.table()?, self.limits.folder());
        let stored = |number: usize| in_memory(&table.entries[number].block);
        let bytes = |number| stored(number).and_then(Source::exposed);
        let live = tree.descendants(tree.root()).into_iter().filter_map(|it| self.block_number(it));
        // Several blocks may lie over one buffer.
        let mut seen: HashSet<_> = live.filter_map(bytes).map(<[u8]>::as_ptr).collect();
        numbers.retain(|&number| {
            // While an array shares the block, moving it would free nothing.
            bytes(number).is_some_and(|it| seen.insert(it.as_ptr()) && !take_over(it, &folder))
                && Arc::strong_count(&table.entries[number].block) == 1
        });
        if numbers.is_empty() {
            return Ok(());
        }
        let shelf = Source::spooled(&folder, |mut out| {
            let mut write =
                |piece: &[u8]| out.write_all(piece).map_err(sys::in_temporary_file(&folder));
            numbers
                .iter()
                .filter_map(|&number| stored(number))
                .try_for_each(|it| it.visit(&mut write))
        })?;
        let (entries, mut start) = (&mut self.table_mut()?.entries, 0);
        for number in numbers {
            let block = &mut entries[number].block;
            let end = start + block.stored()?.len();
            (*block, start) = (block.moved_to(shelf.slice(start..end)).into(), end);
        }
        Ok(())
    }
}

/// The stored bytes of `block`, if they take memory that is not the caller's.
fn in_memory(block: &Block) -> Option<&Source> {
    block.offset().is_none().then(|| block.stored().ok())?.filter(|stored| stored.is_own_memory())
}

#[cfg(test)]
mod tests {
    use crate::{Array, File, Placement};

    #[test]
    fn replaced_arrays_leave_memory_and_can_be_set_again() {
        let (mut file, mut nodes) = (File::new(), Vec::new());
        for value in 0..6u8 {
            let array = Array::from_vec([20 << 20], vec![value; 20 << 20]).unwrap();
            file.set_array("frame", &array, Placement::Block).unwrap();
            nodes.push(file.node("frame").unwrap());
        }
        let in_memory = file.blocks().unwrap().filter_map(|it| super::in_memory(&it.block));
        assert_eq!(in_memory.count(), 2);
        file.set("frame", nodes[2]).unwrap();
        let saved = File::from_bytes(file.to_bytes().unwrap());
        assert!(saved.array("frame").unwrap().read_bytes().unwrap() == vec![2; 20 << 20]);
    }
}

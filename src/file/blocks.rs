//! A file's blocks: those of its source, then those added since. Their numbers never change
//! while the file is open; a write renumbers them only in its output.

use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::{File, loaded, shared};
use crate::block::{self, Block, Outgoing};
use crate::codec::Codec;
use crate::{Error, ErrorKind, Result};

#[derive(Debug, Default)]
pub(super) struct Table {
    pub entries: Vec<Entry>,
    /// How many came from the source.
    pub stored: usize,
    /// Why the source may have more, or less of the last one, than is listed.
    pub damage: Option<Error>,
    /// The number of each block that an array can bring back, by its address. The `Weak` keeps
    /// that address from being used again.
    numbers: HashMap<usize, (Weak<Block>, usize)>,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub outgoing: Outgoing,
    pub is_lent: bool,
}

impl Entry {
    fn new(block: Arc<Block>, is_lent: bool) -> Self {
        Self { outgoing: block.into(), is_lent }
    }
}

impl Table {
    pub fn entry(&self, number: usize) -> Result<&Entry> {
        self.entries.get(number).ok_or_else(|| self.missing(number))
    }

    pub fn missing(&self, source: impl std::fmt::Display) -> Error {
        match &self.damage {
            Some(damage) => damage.clone().at(format_args!("block {source} cannot be reached")),
            None => ErrorKind::Truncated
                .because(format_args!("there is no block {source}: the file has {}", self.stored)),
        }
    }

    fn remember(&mut self, block: &Arc<Block>, number: usize) {
        self.numbers.insert(Arc::as_ptr(block).addr(), (Arc::downgrade(block), number));
    }

    /// The number of `block`, which is added unless it is here already and stored as asked.
    pub fn adopt(
        &mut self,
        block: &Arc<Block>,
        is_lent: bool,
        recode: Option<Option<Codec>>,
    ) -> Result<usize> {
        if self.numbers.is_empty() {
            for number in 0..self.stored {
                self.remember(&self.entries[number].outgoing.block.clone(), number);
            }
        }
        block.stored()?;
        let is_chosen = recode.is_some();
        let recode = recode.filter(|codec| block.codec().as_ref() != Ok(codec));
        if let Some(&(_, number)) = self.numbers.get(&Arc::as_ptr(block).addr())
            && (!is_chosen || recode == self.entries[number].outgoing.recode)
        {
            return Ok(number);
        }
        let mut entry =
            Entry::new(if is_lent { block.copied()?.into() } else { block.clone() }, false);
        entry.outgoing.recode = recode;
        self.remember(block, self.entries.len());
        self.entries.push(entry);
        Ok(self.entries.len() - 1)
    }
}

impl File {
    pub(super) fn table(&self) -> Result<&Table> {
        shared(self.table.get_or_init(|| {
            let Some((source, framing)) = self.source.as_ref().zip(self.framing()?) else {
                return Ok(Table::default());
            };
            let found = block::scan(source.bytes(), framing.blocks_from, &self.limits);
            let entries: Vec<_> =
                found.list.into_iter().map(|block| Entry::new(block, source.is_lent())).collect();
            Ok(Table { stored: entries.len(), entries, damage: found.damage, ..Table::default() })
        }))
    }

    pub(super) fn table_mut(&mut self) -> Result<&mut Table> {
        self.table()?;
        Ok(loaded(&mut self.table))
    }

    /// Every block, with how it will be written.
    pub fn blocks(&self) -> Result<impl ExactSizeIterator<Item = &Outgoing>> {
        Ok(self.table()?.entries.iter().map(|entry| &entry.outgoing))
    }

    /// What is wrong with the part of the source that holds the blocks, if anything.
    pub fn damage(&self) -> Result<Option<&Error>> {
        Ok(self.table()?.damage.as_ref())
    }

    /// Fails with that damage, if there is any.
    pub fn check_whole(&self) -> Result<()> {
        self.damage()?.cloned().map_or(Ok(()), Err)
    }

    /// One block, with how it will be written.
    pub fn block(&self, number: usize) -> Result<&Outgoing> {
        Ok(&self.table()?.entry(number)?.outgoing)
    }

    pub(crate) fn is_block_lent(&self, number: usize) -> bool {
        self.table().and_then(|table| table.entry(number)).is_ok_and(|entry| entry.is_lent)
    }

    /// Changes how a block will be written. For other bytes use [`File::replace_block`].
    pub fn block_mut(&mut self, number: usize) -> Result<&mut Outgoing> {
        self.block(number)?;
        Ok(&mut self.table_mut()?.entries[number].outgoing)
    }

    /// Gives a block other bytes; `is_lent` as for [`File::append_block`].
    pub fn replace_block(
        &mut self,
        number: usize,
        outgoing: Outgoing,
        is_lent: bool,
    ) -> Result<()> {
        self.block(number)?;
        let table = self.table_mut()?;
        table.numbers.retain(|_, known| known.1 != number);
        table.entries[number] = Entry { outgoing, is_lent };
        Ok(())
    }

    /// Replaces each block whose bytes are lent by a copy, so that the lender may have them back.
    pub fn copy_lent_blocks(&mut self) -> Result<()> {
        self.tree()?;
        for entry in self.table_mut()?.entries.iter_mut().filter(|entry| entry.is_lent) {
            (entry.outgoing.block, entry.is_lent) = (entry.outgoing.block.copied()?.into(), false);
        }
        Ok(())
    }

    /// Adds a block and gives its number, which it keeps in written files if no array uses it.
    ///
    /// With `is_lent`, its bytes last only as long as this file, so other files get copies.
    pub fn append_block(&mut self, outgoing: Outgoing, is_lent: bool) -> Result<usize> {
        let entries = &mut self.table_mut()?.entries;
        entries.push(Entry { outgoing, is_lent });
        Ok(entries.len() - 1)
    }
}

//! A file's blocks: those of its source, then those added since. Their numbers never change
//! while the file is open; a write renumbers them only in its output.

use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::{File, loaded};
use crate::block::{self, Block, Directory, Outgoing};
use crate::codec::Codec;
use crate::storage::{Source, Tenure};
use crate::{Error, Result};

#[derive(Debug, Default)]
pub(super) struct Table {
    pub entries: Vec<Outgoing>,
    /// How many came from the source.
    pub stored: usize,
    /// Why the source may have more, or less of the last one, than is listed.
    pub damage: Option<Error>,
    /// The number of each block that an array can bring back, by its address. The `Weak` keeps
    /// that address from being used again.
    numbers: HashMap<usize, (Weak<Block>, usize)>,
}

/// Bytes that were lent to a file. They go back when it is dropped, whoever else still has them.
#[derive(Debug, Default)]
pub(super) struct Loans(Vec<Source>);

impl Loans {
    pub fn of(source: &Source) -> Self {
        let mut loans = Self::default();
        loans.note(source);
        loans
    }

    fn note(&mut self, source: &Source) {
        self.0.extend((source.tenure() == Tenure::Lent).then(|| source.clone()));
    }
}

impl Drop for Loans {
    fn drop(&mut self) {
        self.0.iter().for_each(Source::revoke);
    }
}

impl Table {
    pub fn entry(&self, number: usize) -> Result<&Outgoing> {
        self.entries.get(number).ok_or_else(|| self.missing(number))
    }

    pub fn missing(&self, source: impl std::fmt::Display) -> Error {
        block::missing(source, self.stored, self.damage.as_ref())
    }

    fn remember(&mut self, block: &Arc<Block>, number: usize) {
        self.numbers.insert(Arc::as_ptr(block).addr(), (Arc::downgrade(block), number));
    }
}

impl File {
    /// The number of `block`, which is added unless it is here already and stored as asked.
    pub(super) fn adopt(
        &mut self,
        block: &Arc<Block>,
        recode: Option<Option<Codec>>,
    ) -> Result<usize> {
        let (table, stored) = (self.table_mut()?, block.stored()?);
        if table.numbers.is_empty() {
            for number in 0..table.stored {
                table.remember(&table.entries[number].block.clone(), number);
            }
        }
        let is_chosen = recode.is_some();
        let recode = recode.filter(|codec| block.codec().as_ref() != Ok(codec));
        if let Some(&(_, number)) = table.numbers.get(&Arc::as_ptr(block).addr())
            && (!is_chosen || recode == table.entries[number].recode)
        {
            return Ok(number);
        }
        // Borrowed bytes last as long as this file; those lent to another may not.
        let kept = match stored.shared().filter(|_| stored.tenure() == Tenure::Borrowed) {
            Some(bytes) => block.moved_to(Source::from_lent_bytes(bytes)).into(),
            None => block.owned()?,
        };
        let number = table.entries.len();
        [block, &kept].into_iter().for_each(|block| table.remember(block, number));
        self.append_block(Outgoing { recode, ..kept.into() })
    }

    /// The number that [`File::adopt`] has given `block`.
    pub(super) fn number_of(&self, block: &Arc<Block>) -> Result<Option<usize>> {
        Ok(self.table()?.numbers.get(&Arc::as_ptr(block).addr()).map(|known| known.1))
    }

    fn directory(&self) -> Result<Option<&Directory>> {
        let open = |(source, framing): (_, &crate::framing::Framing)| {
            let from = framing.blocks_from as u64;
            self.directory.get_or_make(|| Ok(Directory::new(source, from, &self.limits)))
        };
        self.source.as_ref().zip(self.framing()?).map(open).transpose()
    }

    /// Block `number` of a slow source, if it can be had before the others are listed.
    pub(super) fn early_block(&self, number: i64) -> Option<&Arc<Block>> {
        self.table
            .get()
            .is_none()
            .then(|| self.directory().ok()??.early(number.try_into().ok()?))?
    }

    /// Whether a block has been asked for. [`File::limits`] has no effect from then on.
    pub fn has_used_blocks(&self) -> bool {
        self.directory.get().is_some()
    }

    pub(super) fn table(&self) -> Result<&Table> {
        self.table.settle(|| {
            let found = self.directory()?.map(Directory::scan).transpose()?.unwrap_or_default();
            let entries: Vec<_> = found.list.into_iter().map(Outgoing::from).collect();
            Ok(Table { stored: entries.len(), entries, damage: found.damage, ..Table::default() })
        })
    }

    pub(super) fn table_mut(&mut self) -> Result<&mut Table> {
        self.expect_no_writer()?;
        self.table()?;
        Ok(loaded(&mut self.table))
    }

    /// Every block, with how it will be written.
    pub fn blocks(&self) -> Result<impl ExactSizeIterator<Item = &Outgoing>> {
        Ok(self.table()?.entries.iter())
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
        self.table()?.entry(number)
    }

    /// Changes how a block will be written. For other bytes use [`File::replace_block`].
    pub fn block_mut(&mut self, number: usize) -> Result<&mut Outgoing> {
        self.block(number)?;
        Ok(&mut self.table_mut()?.entries[number])
    }

    /// Gives a block other bytes.
    pub fn replace_block(&mut self, number: usize, outgoing: Outgoing) -> Result<()> {
        self.block(number)?;
        outgoing.block.stored().into_iter().for_each(|stored| self.loans.note(stored));
        let table = self.table_mut()?;
        table.numbers.retain(|_, known| known.1 != number);
        table.entries[number] = outgoing;
        Ok(())
    }

    /// Adds a block and gives its number, which it keeps in written files if no array uses it.
    pub fn append_block(&mut self, outgoing: Outgoing) -> Result<usize> {
        self.table()?;
        outgoing.block.stored().into_iter().for_each(|stored| self.loans.note(stored));
        let entries = &mut self.table_mut()?.entries;
        entries.push(outgoing);
        Ok(entries.len() - 1)
    }

    /// Copies what it needs of the bytes that were lent to it, and gives those back.
    pub(crate) fn end_loans(&mut self) -> Result<()> {
        self.tree()?;
        for outgoing in &mut self.table_mut()?.entries {
            outgoing.block = outgoing.block.owned()?;
        }
        self.loans = Loans::default();
        Ok(())
    }
}

//! Decides which blocks a write holds, in what order, and what the tree must then say.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::File;
use super::save::follow_links;
use crate::block::{Block, Outgoing};
use crate::schema::ndarray::{Source, source};
use crate::storage::Bytes;
use crate::tree::NodeId;
use crate::{ErrorKind, Result};

/// The blocks of a write, and the arrays whose `source` changes with them.
pub(super) struct Plan {
    pub blocks: Vec<Outgoing>,
    pub sources: HashMap<NodeId, u64>,
}

/// The blocks that no array has ever named. Something that we do not understand may, by their
/// numbers. Each plan looks only at what is new, so that repeated saves do not slow down.
#[derive(Debug, Default)]
pub(super) struct Naming {
    /// In ascending order.
    unnamed: Vec<usize>,
    /// How many blocks, and how many nodes, have been looked at.
    seen: (usize, usize),
}

impl File {
    /// Plans a write to `target`, or to somewhere that has no folder.
    pub(super) fn plan(&mut self, target: Option<&Path>) -> Result<Plan> {
        let mut naming = std::mem::take(&mut self.naming);
        let plan = self.plan_with(&mut naming, target);
        self.naming = naming;
        plan
    }

    fn plan_with(&self, naming: &mut Naming, target: Option<&Path>) -> Result<Plan> {
        let (tree, table) = (self.tree()?, self.table()?);
        if let Some(damage) = &table.damage {
            return Err(damage.clone().at("a damaged file cannot be written whole"));
        }
        let arrays = tree.descendants(tree.root());
        let arrays: Vec<_> =
            arrays.into_iter().filter_map(|node| Some((node, source(tree, node)?))).collect();
        let live = sorted(arrays.iter().filter_map(|array| self.block_number(array.0)));
        let is_live = |number: &usize| live.binary_search(number).is_ok();

        let Naming { unnamed, seen } = naming;
        unnamed.extend(seen.0..table.entries.len());
        unnamed.retain(|number| !is_live(number));
        seen.0 = table.entries.len();
        if !unnamed.is_empty() {
            let new = (seen.1..tree.node_count()).filter_map(|index| tree.node_at(index));
            let named = sorted(new.filter_map(|node| self.block_number(node)));
            unnamed.retain(|number| named.binary_search(number).is_err());
            seen.1 = tree.node_count();
        }
        // Up to the last unnamed block, numbers stay: blocks whose arrays have left become empty.
        let fixed = unnamed.last().map_or(0, |last| last + 1);
        let is_streamed =
            |number: usize| number >= fixed && table.entries[number].block.is_streamed();
        let kept = (0..fixed).chain(live.iter().copied().filter(|&number| number >= fixed));
        let (streamed, ordinary): (Vec<_>, Vec<_>) = kept.partition(|&number| is_streamed(number));

        let mut plan = Plan { blocks: Vec::new(), sources: HashMap::default() };
        let mut numbers = HashMap::default();
        let mut keep = |plan: &mut Plan, number: usize| {
            let outgoing = match is_live(&number) || unnamed.binary_search(&number).is_ok() {
                true => table.entries[number].clone(),
                false => Arc::new(Block::new(Bytes::new())).into(),
            };
            numbers.insert(number, plan.push(outgoing));
        };
        ordinary.into_iter().for_each(|number| keep(&mut plan, number));
        self.embed_externals(&arrays, target, &mut plan)?;
        streamed.into_iter().for_each(|number| keep(&mut plan, number));

        let count = plan.blocks.len() as i64;
        for &(node, source) in &arrays {
            let Source::Internal(source) = source else { continue };
            let would_name = if source < 0 { source + count } else { source };
            match self.resolve(node, source) {
                Ok(number) if numbers[&number] as i64 != would_name => {
                    plan.sources.insert(node, numbers[&number]);
                }
                Err(missing) if (0..count).contains(&would_name) => {
                    let place = tree.path_of(node, true).unwrap_or_default();
                    return Err(missing.at(format_args!("{place} would get another array's data")));
                }
                _ => {}
            }
        }
        Ok(plan)
    }

    /// Whether a file at `target` has the same neighbours as the source, through links or not.
    fn is_beside(&self, target: &Path) -> bool {
        let folder = |path: &Path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
        let folders = |path: &Path| folder(path).zip(folder(&follow_links(path)?));
        let own = self.source().and_then(|source| folders(source.path()?));
        let is_special = target.metadata().is_ok_and(|metadata| !metadata.is_file());
        own.zip(folders(target))
            .is_some_and(|(own, new)| new == own || new == (own.0.clone(), own.0))
            && !is_special
    }

    /// Brings in the external blocks that a file at `target` would no longer find, and HDUs.
    fn embed_externals(
        &self,
        arrays: &[(NodeId, Source<'_>)],
        target: Option<&Path>,
        plan: &mut Plan,
    ) -> Result<()> {
        let stays_beside = LazyCell::new(|| target.is_some_and(|target| self.is_beside(target)));
        let mut embedded = HashMap::<PathBuf, u64>::default();
        for &(node, source) in arrays.iter().filter(|array| !self.exploded.contains(&array.0)) {
            let Source::External(name) = source else { continue };
            if self.container_of(name).is_some() {
                let block = self.external_block(name)?;
                let number =
                    *embedded.entry(name.into()).or_insert_with(|| plan.push(block.into()));
                plan.sources.insert(node, number);
                continue;
            }
            let place = match self.is_remote() {
                true => self.external_block(name).map(|_| name.into()),
                false => self.external_path(name),
            };
            let path = match place {
                Ok(path) => path,
                // It cannot be read from here either; the reference is all there is to keep.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::InvalidArgument | ErrorKind::System(libc::ENOENT)
                    ) =>
                {
                    continue;
                }
                Err(error) => return Err(error.at(format_args!("external block {name:?}"))),
            };
            let is_replaced =
                || target.and_then(|it| it.canonicalize().ok()).as_ref() == Some(&path);
            if self.options.embed_external || !*stays_beside || is_replaced() {
                let block = self.external_block(name)?;
                let number = *embedded.entry(path).or_insert_with(|| plan.push(block.into()));
                plan.sources.insert(node, number);
            }
        }
        Ok(())
    }
}

fn sorted(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut numbers: Vec<_> = numbers.collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

impl Plan {
    fn push(&mut self, block: Outgoing) -> u64 {
        self.blocks.push(block);
        self.blocks.len() as u64 - 1
    }
}

//! Vectors whose size follows a cube's, so that a lack of memory is an error.

use crate::{ErrorKind, Result};

/// Makes room for `more` items.
pub(super) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    let no_room = |_| ErrorKind::OutOfMemory.because(format_args!("no room for {more} elements"));
    items.try_reserve(more).map_err(no_room)
}

/// Brings `items` to `count`, with `value` for the new ones.
pub(super) fn resize<T: Clone>(items: &mut Vec<T>, count: usize, value: T) -> Result<()> {
    reserve(items, count.saturating_sub(items.len())).map(|()| items.resize(count, value))
}

/// `count` times `value`.
pub(super) fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    resize(&mut items, count, value).map(|()| items)
}

/// The items of an iterator that knows its length.
pub(super) fn collected<T>(source: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, source.size_hint().0)?;
    items.extend(source);
    Ok(items)
}

//! Vectors whose size follows the input, so that a lack of memory is an error.

use crate::{Error, ErrorKind, Result};

#[cold]
fn no_room(count: usize) -> Error {
    ErrorKind::OutOfMemory.because(format_args!("no room for {count} elements"))
}

/// `count` zeros, whose pages cost nothing until they are written.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(count).map_err(|()| no_room(count))
}

/// Makes room for `more` items.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve(more).map_err(|_| no_room(more))
}

/// Brings `items` to `count`, with `value` for the new ones.
pub(crate) fn resize<T: Clone>(items: &mut Vec<T>, count: usize, value: T) -> Result<()> {
    reserve(items, count.saturating_sub(items.len())).map(|()| items.resize(count, value))
}

/// `count` times `value`.
pub(crate) fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    resize(&mut items, count, value).map(|()| items)
}

/// The items of an iterator that knows its length.
pub(crate) fn collected<T>(source: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, source.size_hint().0)?;
    items.extend(source);
    Ok(items)
}

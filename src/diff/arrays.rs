//! Compares arrays part by part, so that memory does not grow with them.

use super::{Change, Tolerance, both};
use crate::ndarray::{Array, Datatype, Mask, Order, Value, element_count};
use crate::progress::Meter;
use crate::storage::Source;
use crate::{Progress, Result};

/// The bytes of each array that are held at once.
const PART: u64 = 1 << 20;

pub(super) struct Comparer<'a> {
    meter: Meter<'a>,
    pub tolerance: Tolerance,
}

/// Two values that differ, and where in a part they stand.
struct Mismatch {
    position: usize,
    field: String,
    values: [Value; 2],
}

impl<'a> Comparer<'a> {
    pub fn new(progress: Progress<'a>, total: u64, tolerance: Tolerance) -> Self {
        Self { meter: Meter::new(progress, total), tolerance }
    }

    pub fn compare(&self, arrays: [Array; 2]) -> Result<Option<Change>> {
        let [a, b] = arrays.each_ref().map(|it| (it.form.datatype.in_host_order(), &it.form.shape));
        if a != b {
            return Ok(Some(Change::Form(arrays.map(|array| array.form))));
        }
        both(|side| arrays[side].reader()?.check())?;
        if is_stored_alike(&arrays[0], &arrays[1]) {
            self.meter.add(arrays[0].form.packed_size());
            return Ok(None);
        }
        both(|side| arrays[side].check_repeats())?;
        let (shape, size) = (arrays[0].form.shape.clone(), arrays[0].form.datatype.size());
        let (mut count, mut total, mut first) = (0, 0, None);
        let [a, b] = arrays.map(|array| array.parts(PART / size.max(1)));
        for (a, b) in a.zip(b) {
            let parts = [a?, b?];
            let mut differs = vec![false; element_count(&parts[0].form.shape) as usize];
            if let Some(mismatch) = mark(&parts, "", self.tolerance, &mut differs)? {
                count += differs.iter().filter(|&&differs| differs).count() as u64;
                first.get_or_insert((total, mismatch));
            }
            total += differs.len() as u64;
            self.meter.add(parts[0].form.packed_size());
        }
        let Some((before, Mismatch { position, field, values })) = first else { return Ok(None) };
        let first = Order::RowMajor.indices(&shape, before + position as u64)?;
        Ok(Some(Change::Elements { count, total, first, field, values }))
    }
}

/// Whether the arrays have the same stored bytes and read them alike, which spares decoding.
fn is_stored_alike(a: &Array, b: &Array) -> bool {
    let same_mask = match (&a.mask, &b.mask) {
        (None, None) => true,
        (Some(Mask::Equal(a)), Some(Mask::Equal(b))) => a == b,
        (Some(Mask::Where(a)), Some(Mask::Where(b))) => is_stored_alike(a, b),
        _ => false,
    };
    let (Ok(left), Ok(right)) = (&a.block, &b.block) else { return false };
    // A small view of a large block is quicker to read.
    same_mask
        && a.form == b.form
        && a.form.packed_size() >= left.data_size()
        && left.header().compression == right.header().compression
        && matches!((left.stored(), right.stored()), (Ok(left), Ok(right)) if is_same(left, right))
}

fn is_same(a: &Source, b: &Source) -> bool {
    let is_same_from = |start: u64| {
        let [a, b] = [a, b].map(|source| source.slice(start..start + a.piece_size()));
        a.with_bytes(|a| b.with_bytes(|b| Ok(a == b))) == Ok(true)
    };
    a.len() == b.len() && (0..a.len()).step_by(a.piece_size() as usize).all(is_same_from)
}

/// Sets the flag of each element in which `views`, which show one field of them, differ.
fn mark(
    views: &[Array; 2],
    field: &str,
    tolerance: Tolerance,
    differs: &mut [bool],
) -> Result<Option<Mismatch>> {
    if let Datatype::Record(fields) = &views[0].form.datatype {
        let mut mismatches = Vec::new();
        for (index, inner) in fields.iter().enumerate() {
            let name = inner.name.clone().unwrap_or_else(|| index.to_string());
            let name = if field.is_empty() { name } else { format!("{field}/{name}") };
            mismatches.extend(mark(
                &both(|side| views[side].field_at(index))?,
                &name,
                tolerance,
                differs,
            )?);
        }
        return Ok(mismatches.into_iter().min_by_key(|mismatch| mismatch.position));
    }
    let [a, b] = both(|side| views[side].values())?;
    if a.is_identical(&b) {
        return Ok(None);
    }
    let (per_element, mut first) = (a.count() / differs.len(), None);
    for at in (0..a.count()).filter(|&at| a.stored(at) != b.stored(at)) {
        let (position, values) = (at / per_element, [a.get(at), b.get(at)]);
        if !tolerance.admits(&values[0], &values[1]) {
            differs[position] = true;
            first.get_or_insert_with(|| Mismatch { position, field: field.into(), values });
        }
    }
    Ok(first)
}

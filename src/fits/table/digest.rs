//! The CRC-32 of a table's columns, which shows whether they were edited.
//!
//! Files keep it, so it must not change. It is blind to what a mere save may change: the order of
//! the columns, how they are stored, the values under a mask, and a mask that hides nothing.

use crc32fast::Hasher;

use super::BATCH;
use crate::ndarray::{Array, Datatype};
use crate::table::{Column, Table};
use crate::{Result, parallel};

/// The values of `rows` in the host's byte order, with zeros under the mask, and a flag for each
/// if there is a mask.
pub(super) fn values_and_flags(rows: &Array) -> Result<(Vec<u8>, Vec<u8>)> {
    let mut values = rows.read_bytes()?;
    let flags = rows.mask_array()?.map(|mask| mask.read::<u8>()).transpose()?.unwrap_or_default();
    let elements = values.chunks_exact_mut(rows.form.datatype.size().max(1) as usize);
    elements.zip(&flags).filter(|(_, flag)| **flag != 0).for_each(|(value, _)| value.fill(0));
    rows.evict_behind();
    Ok((values, flags))
}

#[derive(Clone, Default)]
struct Sums {
    values: Hasher,
    flags: Hasher,
    has_missing: bool,
}

/// `passed` hears of each batch of rows that is done with.
pub(super) fn digest(columns: &[Column], passed: &dyn Fn(u64, u64)) -> Result<u32> {
    let mut columns = columns.to_vec();
    columns.sort_by(|one, other| one.heading.name.cmp(&other.heading.name));
    let mut all = Hasher::new();
    let mut add = |columns: Vec<Column>, passed: &dyn Fn(u64, u64)| {
        sums(columns, passed).map(|sums| sums.iter().for_each(|sum| all.update(&sum.to_be_bytes())))
    };
    let (ragged, fixed): (Vec<_>, _) = columns.iter().cloned().partition(|it| it.offsets.is_some());
    add(fixed, passed)?;
    for array in ragged.into_iter().flat_map(|it| [Some(it.values), it.offsets]).flatten() {
        add(vec![Column::new("", array)], &|_, _| {})?;
    }
    for Column { heading, values, .. } in &columns {
        let datatype = match values.form.datatype {
            Datatype::Number(number) => number.name(),
            Datatype::Ascii(_) => "ascii",
            _ => "ucs4",
        };
        let time = heading.time.as_ref().map(|_| "time".into());
        let labels = [&heading.unit, &heading.description, &time].into_iter().flatten();
        for text in [&heading.name, datatype].into_iter().chain(labels.map(String::as_str)) {
            all.update(&[text.as_bytes(), b"\0"].concat());
        }
        values.form.shape.iter().for_each(|length| all.update(&length.to_be_bytes()));
    }
    Ok(all.finalize())
}

/// The sums of columns of one length, from one pass over their rows.
fn sums(mut columns: Vec<Column>, passed: &dyn Fn(u64, u64)) -> Result<Vec<u32>> {
    columns.retain(|column| column.values.form.packed_size() > 0);
    columns.iter().try_for_each(|column| column.values.check_repeats())?;
    let table = Table::new(columns)?;
    let hashed = |bytes: &[u8]| {
        let mut hasher = Hasher::new();
        hasher.update(bytes);
        hasher
    };
    let work = |(first, count)| {
        let sums = table.columns().iter().map(|column| {
            let (values, flags) = values_and_flags(&column.rows(first, count)?)?;
            let has_missing = flags.iter().any(|&flag| flag != 0);
            Ok(Sums { values: hashed(&values), flags: hashed(&flags), has_missing })
        });
        Ok((first, count, sums.collect::<Result<Vec<_>>>()?))
    };
    let mut all = vec![Sums::default(); table.columns().len()];
    parallel::in_order(table.batches(BATCH), work, |(first, count, sums)| {
        for (all, next) in all.iter_mut().zip(sums) {
            all.values.combine(&next.values);
            all.flags.combine(&next.flags);
            all.has_missing |= next.has_missing;
        }
        passed(first, count);
        Ok(())
    })?;
    let finish = |it: Sums| [Some(it.values), it.has_missing.then_some(it.flags)];
    Ok(all.into_iter().flat_map(finish).flatten().map(Hasher::finalize).collect())
}

//! Reads records into structs whose layout the caller chooses.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Array, Datatype, Fit, Number, Slice, element_count};
use crate::{ErrorKind, Result, parallel};

/// The rows that are taken apart at a time stay in the second-level cache.
pub(super) const BATCH_BYTES: usize = 128 << 10;
/// A thread gets this many batches at a time.
const BATCHES_PER_SHARE: usize = 8;

/// Where one field goes in the caller's struct.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// The field's name; `outer/inner` for a field of a field.
    pub name: &'a str,
    /// The member's type; `None` for the field's own.
    pub number: Option<Number>,
    /// Bytes from the start of the struct.
    pub offset: usize,
    /// The member's bytes. One for a single string may have more than the field, which are zeroed.
    pub size: usize,
}

/// A member, and the view of its field.
struct Column<'a> {
    member: &'a Member<'a>,
    view: Array,
    /// The bytes that the field of one record comes to.
    size: usize,
}

impl Array {
    /// Fills `out` with a struct of `struct_size` bytes for each record, in row-major order and
    /// the host's byte order. Bytes that belong to no member stay as they are.
    pub fn read_records(
        &self,
        members: &[Member],
        struct_size: usize,
        out: &mut [u8],
    ) -> Result<Fit> {
        let Some((&rows, within)) = self.form.shape.split_first() else {
            return self.reshape(&[1])?.read_records(members, struct_size, out);
        };
        let column =
            |member| self.column(member, struct_size).map_err(|error| error.at(member.name));
        let columns = members.iter().map(column).collect::<Result<Vec<_>>>()?;
        let row_size = element_count(within).saturating_mul(struct_size as u64);
        if row_size.saturating_mul(rows) != out.len() as u64 {
            let cause = format_args!("{} bytes do not suit {rows} rows of {row_size}", out.len());
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let row_size = (row_size as usize).max(1);
        let batch = (BATCH_BYTES / row_size).max(1);
        let (share, is_beyond) = (batch * BATCHES_PER_SHARE, AtomicBool::new(false));
        parallel::for_each(out.chunks_mut(share * row_size).enumerate(), |(number, out)| {
            let mut packed = Vec::new();
            for (first, out) in
                (number * share..).step_by(batch).zip(out.chunks_mut(batch * row_size))
            {
                let rows = Slice::run(first as u64, (out.len() / row_size) as u64);
                for column in &columns {
                    let fit = column.read(rows, &mut packed)?;
                    is_beyond.fetch_or(fit == Fit::Overflow, Relaxed);
                    column.scatter(&packed, struct_size, out);
                }
            }
            Ok(())
        })?;
        Ok(if is_beyond.into_inner() { Fit::Overflow } else { Fit::InRange })
    }

    fn column<'a>(&self, member: &'a Member, struct_size: usize) -> Result<Column<'a>> {
        let (view, size) = self.field_of(member, struct_size)?;
        view.reader()?.all(member.number)?;
        Ok(Column { member, view, size })
    }

    /// The view of the field that `member` names, and the bytes that it comes to in a struct.
    pub(super) fn field_of(&self, member: &Member, struct_size: usize) -> Result<(Self, usize)> {
        let whole = self.under(self.form.clone());
        let view = whole
            .field(member.name)
            .or_else(|_| member.name.split('/').try_fold(whole, |view, name| view.field(name)))?;
        let (datatype, within) = (&view.form.datatype, &view.form.shape[self.form.shape.len()..]);
        if member.number.is_some() && !matches!(datatype, Datatype::Number(_)) {
            return Err(ErrorKind::Conversion.because("the field does not hold numbers"));
        }
        let each = member.number.map_or(datatype.size(), |number| number.size() as u64);
        let size = element_count(within).saturating_mul(each) as usize;
        let is_string =
            within.is_empty() && matches!(datatype, Datatype::Ascii(_) | Datatype::Ucs4(_));
        let cause = if member.size < size || member.size > size && !is_string {
            format!("the field comes to {size} bytes, but its member has {}", member.size)
        } else if member.offset.saturating_add(member.size) > struct_size {
            format!("the member does not lie within a struct of {struct_size} bytes")
        } else {
            return Ok((view, size));
        };
        Err(ErrorKind::InvalidArgument.because(cause))
    }
}

impl Column<'_> {
    fn read(&self, rows: Slice, packed: &mut Vec<u8>) -> Result<Fit> {
        let part = self.view.slice(&[rows])?;
        let read = part.reader()?.all(self.member.number)?;
        packed.resize(read.size(), 0);
        read.fill(packed)
    }

    fn scatter(&self, packed: &[u8], struct_size: usize, out: &mut [u8]) {
        let Member { offset, size: room, .. } = *self.member;
        // A constant size turns each copy into one move.
        match self.size {
            0 => {}
            1 => spread(1, packed, struct_size, &mut out[offset..]),
            2 => spread(2, packed, struct_size, &mut out[offset..]),
            4 => spread(4, packed, struct_size, &mut out[offset..]),
            8 => spread(8, packed, struct_size, &mut out[offset..]),
            size => spread(size, packed, struct_size, &mut out[offset..]),
        }
        if room > self.size {
            out[offset..]
                .chunks_mut(struct_size)
                .for_each(|member| member[self.size..room].fill(0));
        }
    }
}

#[inline(always)]
pub(super) fn spread(size: usize, packed: &[u8], stride: usize, out: &mut [u8]) {
    for (value, member) in packed.chunks_exact(size).zip(out.chunks_mut(stride)) {
        member[..size].copy_from_slice(value);
    }
}

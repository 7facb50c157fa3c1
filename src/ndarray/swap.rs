//! Brings packed elements into the host's byte order.

use std::sync::OnceLock;

use bytemuck::{Pod, bytes_of, pod_read_unaligned as read};
use multiversion::multiversion;

use super::{ByteOrder, Datatype, Field};
use crate::sys::{Shuffle, shuffle_records};

const RECORDS_WORTH_SHUFFLING: usize = 16;

/// What to reverse in each element of a type.
#[derive(Debug)]
pub(super) enum Swap {
    Nothing,
    /// Every unit of this many bytes.
    Units(usize),
    /// Parts of each record.
    Fields(Box<RecordSwap>),
}

#[derive(Debug)]
pub(super) struct RecordSwap {
    size: usize,
    fields: Vec<FieldSwap>,
    /// The same swap as byte shuffles, made once a read is long enough to repay it.
    shuffles: OnceLock<Vec<Shuffle>>,
}

#[derive(Debug)]
struct FieldSwap {
    offset: usize,
    size: usize,
    swap: Swap,
}

impl Swap {
    #[inline]
    pub fn new(datatype: &Datatype, byteorder: ByteOrder) -> Self {
        let unit = match datatype {
            Datatype::Number(number) => number.part_size(),
            Datatype::Ascii(_) => 1,
            Datatype::Ucs4(_) => 4,
            Datatype::Record(fields) => return Self::of_record(fields),
        };
        if unit == 1 || byteorder == ByteOrder::HOST { Self::Nothing } else { Self::Units(unit) }
    }

    fn of_record(record: &[Field]) -> Self {
        let (mut offset, mut fields) = (0usize, Vec::<FieldSwap>::new());
        for field in record {
            let size = field.size() as usize;
            match (Self::new(&field.datatype, field.byteorder), fields.last_mut()) {
                (Self::Nothing, _) => {}
                _ if size == 0 => {}
                (
                    Self::Units(unit),
                    Some(FieldSwap { offset: at, size: run, swap: Self::Units(last) }),
                ) if unit == *last && at.saturating_add(*run) == offset => {
                    *run = run.saturating_add(size);
                }
                (swap, _) => fields.push(FieldSwap { offset, size, swap }),
            }
            offset = offset.saturating_add(size);
        }
        match &fields[..] {
            [] => Self::Nothing,
            [only] if only.size == offset => fields.remove(0).swap,
            _ => Self::Fields(Box::new(RecordSwap {
                size: offset,
                fields,
                shuffles: OnceLock::new(),
            })),
        }
    }

    #[inline]
    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Nothing)
    }

    /// Copies whole elements and swaps them, in one pass where it can.
    #[inline]
    pub fn copy(&self, elements: &[u8], out: &mut [u8]) {
        match self {
            Self::Units(2) => copy_reversed::<2>(elements, out),
            Self::Units(4) => copy_reversed::<4>(elements, out),
            Self::Units(_) => copy_reversed::<8>(elements, out),
            Self::Fields(record) if elements.len() / record.size >= RECORDS_WORTH_SHUFFLING => {
                let shuffles = record.shuffles.get_or_init(|| self.shuffles(record.size));
                let done = shuffle_records(shuffles, record.size, elements, out);
                out[done..].copy_from_slice(&elements[done..]);
                self.apply(&mut out[done..]);
            }
            _ => {
                out.copy_from_slice(elements);
                self.apply(out);
            }
        }
    }

    /// Cuts a record into stretches of at most 16 bytes that no reversed unit straddles.
    fn shuffles(&self, size: usize) -> Vec<Shuffle> {
        // Units are short, so the low byte of a position tells where each byte came from.
        let mut sources: Vec<u8> = (0..size).map(|position| position as u8).collect();
        self.apply(&mut sources);
        let (mut shuffles, mut offset) = (Vec::new(), 0);
        while offset < size {
            let source = |index: usize| {
                sources.get(offset + index).map_or(0, |at| at.wrapping_sub(offset as u8))
            };
            let order: [u8; 16] = std::array::from_fn(source);
            let is_closed =
                |&length: &usize| order[..length].iter().all(|&at| usize::from(at) < length);
            shuffles.push(Shuffle { offset, order });
            offset +=
                (1..=(size - offset).min(16)).rfind(is_closed).expect("a unit has at most 8 bytes");
        }
        shuffles
    }

    /// Swaps whole elements in place.
    pub fn apply(&self, elements: &mut [u8]) {
        match self {
            Self::Nothing => {}
            Self::Units(2) => reverse_all::<2>(elements),
            Self::Units(4) => reverse_all::<4>(elements),
            Self::Units(_) => reverse_all::<8>(elements),
            // A field at a time, so that the choice of loop is not made for each record.
            Self::Fields(record) => record.fields.iter().for_each(|field| {
                let records = elements.chunks_exact_mut(record.size);
                let parts = records.map(|record| &mut record[field.offset..][..field.size]);
                match (&field.swap, field.size) {
                    (Self::Units(2), 2) => parts.for_each(reverse::<2>),
                    (Self::Units(4), 4) => parts.for_each(reverse::<4>),
                    (Self::Units(8), 8) => parts.for_each(reverse::<8>),
                    (swap, _) => parts.for_each(|part| swap.apply(part)),
                }
            }),
        }
    }
}

/// Reverses the first `N` bytes, in a form that compiles to one instruction.
#[inline(always)]
pub(super) fn reverse<const N: usize>(unit: &mut [u8]) {
    let unit = &mut unit[..N];
    match N {
        2 => put(read::<u16>(unit).swap_bytes(), unit),
        4 => put(read::<u32>(unit).swap_bytes(), unit),
        _ => put(read::<u64>(unit).swap_bytes(), unit),
    }
}

#[inline(always)]
fn put(value: impl Pod, unit: &mut [u8]) {
    unit.copy_from_slice(bytes_of(&value));
}

#[multiversion(targets("x86_64+avx2"))]
fn reverse_all<const N: usize>(units: &mut [u8]) {
    for unit in units.chunks_exact_mut(N) {
        reverse::<N>(unit);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn copy_reversed<const N: usize>(units: &[u8], out: &mut [u8]) {
    for (&(mut unit), out) in units.as_chunks::<N>().0.iter().zip(out.as_chunks_mut().0) {
        reverse::<N>(&mut unit);
        *out = unit;
    }
}

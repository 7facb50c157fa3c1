//! Converts runs of packed, host-endian numbers. One loop serves every pair of types.

use bytemuck::{bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};
use half::{f16, slice::HalfFloatSliceExt};
use multiversion::multiversion;

use super::element::BeforeHalf;
use super::{Datatype, Element, Number, with_element};
use crate::{Error, ErrorKind, Result};

/// Converts the first slice into the second and says whether any value was out of range.
pub(super) type Kernel = fn(&[u8], &mut [u8]) -> bool;

/// The numeric type of `from`, if it converts to `to`.
#[inline(always)]
pub(super) fn source_number(from: &Datatype, to: Number) -> Option<Number> {
    match *from {
        Datatype::Number(number) if to.is_complex() || !number.is_complex() => Some(number),
        _ => None,
    }
}

#[cold]
fn no_conversion(from: &Datatype, to: Number) -> Error {
    let (kind, from) = match from {
        Datatype::Number(number) => (ErrorKind::Conversion, number.name()),
        Datatype::Record(_) => (ErrorKind::InvalidArgument, "records"),
        _ => (ErrorKind::InvalidArgument, "text"),
    };
    kind.because(format_args!("cannot read {from} as {}", to.name()))
}

/// The kernel for a pair of types; `None` if a copy will do.
#[inline]
pub(super) fn kernel(from: &Datatype, to: Number) -> Result<Option<Kernel>> {
    let from = source_number(from, to).ok_or_else(|| no_conversion(from, to))?;
    Ok((from != to).then(|| with_element!(from, S => with_element!(to, D => choose::<S, D>()))))
}

fn choose<S: Element, D: Element>() -> Kernel {
    // The conditions are constants, so only one loop a pair is compiled.
    if const { matches!(S::NUMBER, Number::Float16) } {
        from_half::<D>
    } else if const { matches!(D::NUMBER, Number::Float16) } {
        to_half::<S>
    } else {
        cast::<S, D>
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn cast<S: Element, D: Element>(source: &[u8], out: &mut [u8]) -> bool {
    let mut is_beyond = false;
    for (from, to) in source.chunks_exact(size_of::<S>()).zip(out.chunks_exact_mut(size_of::<D>()))
    {
        let (value, beyond) = pod_read_unaligned::<S>(from).cast::<D>();
        to.copy_from_slice(bytes_of(&value));
        is_beyond |= beyond;
    }
    is_beyond
}

/// `half` uses the processor's conversion only on aligned slices, so halves go in batches.
const HALF_BATCH: usize = 256;

fn from_half<D: Element>(source: &[u8], out: &mut [u8]) -> bool {
    let (mut halves, mut floats) = ([f16::ZERO; HALF_BATCH], [0.0; HALF_BATCH]);
    let batches = source.chunks(2 * HALF_BATCH).zip(out.chunks_mut(size_of::<D>() * HALF_BATCH));
    batches.fold(false, |is_beyond, (from, to)| {
        let (halves, floats) = (&mut halves[..from.len() / 2], &mut floats[..from.len() / 2]);
        cast_slice_mut(halves).copy_from_slice(from);
        halves.convert_to_f32_slice(floats);
        is_beyond | cast::<f32, D>(cast_slice(floats), to)
    })
}

fn to_half<S: Element>(source: &[u8], out: &mut [u8]) -> bool {
    let (mut halves, mut floats) = ([f16::ZERO; HALF_BATCH], [0.0; HALF_BATCH]);
    let batches = source.chunks(size_of::<S>() * HALF_BATCH).zip(out.chunks_mut(2 * HALF_BATCH));
    batches.fold(false, |is_beyond, (from, to)| {
        let (halves, floats) = (&mut halves[..to.len() / 2], &mut floats[..to.len() / 2]);
        let beyond = cast::<S, BeforeHalf>(from, cast_slice_mut(floats));
        halves.convert_from_f32_slice(floats);
        to.copy_from_slice(cast_slice(halves));
        is_beyond | beyond
    })
}

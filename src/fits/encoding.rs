//! `BITPIX`, `BSCALE`, `BZERO` and `BLANK`: between stored numbers and physical values.
//!
//! Stored numbers are big-endian, and physical values in the host's byte order.

use std::ops::{Add, Mul};

use bytemuck::{Pod, bytes_of, bytes_of_mut, pod_read_unaligned};
use multiversion::multiversion;

use super::header::Header;
use super::value::Value;
use crate::ndarray::{ByteOrder, Element, Number, Numeric};
use crate::{ErrorKind, Result};

/// The integer types that FITS lacks, the type that holds each, and the `BZERO` between them.
const SHIFTED: [(Number, Number, i128); 4] = [
    (Number::Int8, Number::Uint8, -(1 << 7)),
    (Number::Uint16, Number::Int16, 1 << 15),
    (Number::Uint32, Number::Int32, 1 << 31),
    (Number::Uint64, Number::Int64, 1 << 63),
];

/// The `BZERO` or `TZEROn` with which FITS stores an integer type.
pub(super) fn zero_of(physical: Number) -> i128 {
    SHIFTED.iter().find(|entry| entry.0 == physical).map_or(0, |entry| entry.2)
}

/// The bytes that are converted at a time: they stay in the cache, and their buffers in the heap.
pub(super) const STEP: usize = 32 << 10;

/// How an image's values are stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Encoding {
    pub physical: Number,
    pub raw: Number,
    scale: f64,
    zero: f64,
    /// The stored number of a missing pixel.
    pub blank: Option<i128>,
}

/// Calls `$function::<R, P>` with the raw and physical types of a scaled encoding.
macro_rules! scaled {
    ($encoding:expr, $function:ident $arguments:tt) => {
        match $encoding.raw {
            Number::Uint8 => $function::<u8, f32> $arguments,
            Number::Int16 => $function::<i16, f32> $arguments,
            Number::Int32 => $function::<i32, f64> $arguments,
            Number::Int64 => $function::<i64, f64> $arguments,
            Number::Float32 => $function::<f32, f32> $arguments,
            _ => $function::<f64, f64> $arguments,
        }
    };
}

impl Encoding {
    /// The encoding that a header declares, with the physical type that astropy gives.
    /// `None` if `BSCALE` or `BZERO` is no number.
    pub fn of(header: &Header, raw: Number) -> Option<Self> {
        let blank = match header.get("BLANK") {
            Some(&Value::Integer(blank)) => Some(blank),
            _ => None,
        };
        Self::with(header, raw, blank)
    }

    /// The same, with `blank` in place of the header's `BLANK`.
    pub fn with(header: &Header, raw: Number, blank: Option<i128>) -> Option<Self> {
        let scale = header.get("BSCALE").unwrap_or(&Value::Integer(1));
        let zero = header.get("BZERO").unwrap_or(&Value::Integer(0));
        let blank = blank.filter(|_| raw.is_integer());
        let shifted = SHIFTED.iter().find(|entry| entry.1 == raw && zero.is(entry.2));
        let exact = shifted.map(|entry| entry.0).or(zero.is(0).then_some(raw));
        let physical = match exact.filter(|_| scale.is(1)) {
            // No float holds every 64-bit integer, so those get a mask in place of NaN.
            Some(exact) if blank.is_none() || raw == Number::Int64 => exact,
            _ if matches!(raw, Number::Uint8 | Number::Int16 | Number::Float32) => Number::Float32,
            _ => Number::Float64,
        };
        Some(Self { physical, raw, scale: scale.real()?, zero: zero.real()?, blank })
    }

    /// The usual encoding of an integer type, `float32` or `float64`.
    pub fn plain(physical: Number) -> Self {
        let shifted = SHIFTED.iter().find(|entry| entry.0 == physical);
        let (raw, zero) = shifted.map_or((physical, 0), |entry| (entry.1, entry.2));
        Self { physical, raw, scale: 1.0, zero: zero as f64, blank: None }
    }

    /// The same with another `BLANK`.
    pub fn with_blank(self, blank: i128) -> Self {
        Self { blank: Some(blank), ..self }
    }

    /// The physical value of a missing pixel, if that is not NaN.
    pub fn masked_value(&self) -> Option<Numeric> {
        let blank = self.blank.filter(|_| self.physical.is_integer())?;
        Some(Numeric::Integer(blank.saturating_add(self.zero as i128)))
    }

    /// Whether values are computed in floating point, which may lose some.
    pub fn is_scaled(&self) -> bool {
        !self.physical.is_integer() && Self::plain(self.physical) != *self
    }

    /// Makes `header` declare this encoding, if it does not.
    pub fn impose(&self, header: &mut Header) -> Result<()> {
        if self.blank.is_none() {
            header.remove("BLANK");
        }
        if self.is_scaled() {
            // Only a header makes a scaled encoding, and it keeps its own spelling.
            return Ok(());
        }
        if self.zero == 0.0 {
            header.cards.retain(|card| match card.keyword.as_str() {
                "BSCALE" => card.value.is(1),
                "BZERO" => card.value.is(0),
                _ => true,
            });
        } else {
            for (keyword, number) in [("BSCALE", 1), ("BZERO", self.zero as i128)] {
                if !header.get(keyword).is_some_and(|value| value.is(number)) {
                    header.set(keyword, &Value::Integer(number))?;
                }
            }
        }
        self.blank.map_or(Ok(()), |blank| header.set("BLANK", &Value::Integer(blank)))
    }

    /// The stored bytes of a missing pixel, if `BLANK` is within the stored type.
    fn blank_bytes(&self) -> Option<Vec<u8>> {
        let blank = self.blank.filter(|blank| self.raw_range().contains(blank))?;
        Some(blank.to_be_bytes()[16 - self.raw.size()..].into())
    }

    /// The numbers that an integer `BITPIX` holds.
    pub fn raw_range(&self) -> std::ops::RangeInclusive<i128> {
        let half = 1 << (8 * self.raw.size() - 1);
        if self.raw == Number::Uint8 { 0..=2 * half - 1 } else { -half..=half - 1 }
    }

    /// A byte for each stored 64-bit integer, which is 1 if the pixel is missing.
    pub fn mask(&self, raw: &[u8]) -> Vec<u8> {
        let blank = self.blank_bytes().and_then(|blank| blank.try_into().ok());
        raw.as_chunks::<8>().0.iter().map(|&number| (Some(number) == blank).into()).collect()
    }

    /// Physical values.
    pub fn decode(&self, mut raw: Vec<u8>) -> Vec<u8> {
        if self.is_scaled() {
            return scaled!(self, decode(self, &raw));
        }
        self.recode(&mut raw, true);
        raw
    }

    /// Stored numbers. `mask` is not zero for each integer that is missing. Fails with
    /// [`ErrorKind::Conversion`] unless they would read back as exactly these values.
    pub fn encode(&self, mut values: Vec<u8>, mask: Option<&[u8]>) -> Result<Vec<u8>> {
        if self.is_scaled() {
            // Stored numbers are never the wider, so they can take the place of the values.
            let mut size = 0;
            for start in (0..values.len()).step_by(STEP) {
                let piece = &values[start..values.len().min(start + STEP)];
                let raw = scaled!(self, encode(self, piece));
                self.expect(&raw, piece)?;
                values[size..][..raw.len()].copy_from_slice(&raw);
                size += raw.len();
            }
            values.truncate(size);
            return Ok(values);
        }
        self.recode(&mut values, false);
        let fits = match self.blank_bytes() {
            None => mask.is_none_or(|mask| mask.iter().all(|&flag| flag == 0)),
            Some(blank) => {
                let unmasked = vec![0; if mask.is_some() { 0 } else { values.len() / blank.len() }];
                let put = match blank.len() {
                    1 => put_blanks::<u8>,
                    2 => put_blanks::<u16>,
                    4 => put_blanks::<u32>,
                    _ => put_blanks::<u64>,
                };
                put(&mut values, mask.unwrap_or(&unmasked), &blank)
            }
        };
        if fits { Ok(values) } else { Err(misfit()) }
    }

    /// Fails with [`ErrorKind::Conversion`] unless `raw` is scaled to `values`.
    pub fn expect(&self, raw: &[u8], values: &[u8]) -> Result<()> {
        if scaled!(self, agrees(self, raw, values)) { Ok(()) } else { Err(misfit()) }
    }

    /// Whether these stored numbers can be had back from their scaled values.
    pub fn restores(&self, raw: &[u8]) -> bool {
        scaled!(self, encode(self, &self.decode(raw.into()))) == raw
    }

    /// Whether that is known of any stored numbers.
    pub fn restores_all(&self) -> bool {
        match self.raw {
            _ if !self.is_scaled() => true,
            Number::Uint8 => self.restores(&Vec::from_iter(0..=u8::MAX)),
            Number::Int16 => {
                self.restores(&Vec::from_iter((0..=u16::MAX).flat_map(u16::to_be_bytes)))
            }
            // Within these bounds the four roundings, there and back, stay far below half a step.
            Number::Int32 => {
                (1e-200..1e200).contains(&self.scale.abs()) && (self.zero / self.scale).abs() < 1e13
            }
            _ => false,
        }
    }

    /// Changes the byte order, and the sign bit of a shifted type.
    fn recode(&self, bytes: &mut [u8], is_decoding: bool) {
        let sign = if self.zero == 0.0 { 0 } else { 0x80 };
        macro_rules! words {
            ($type:ty) => {{
                let stored = <$type>::from_ne_bytes(std::array::from_fn(|i| [sign, 0][i.min(1)]));
                let flip = if is_decoding { <$type>::from_be(stored) } else { stored };
                rewrite(bytes, |word: $type| word.to_be() ^ flip)
            }};
        }
        match self.raw.size() {
            1 if sign == 0 => {}
            1 => words!(u8),
            2 => words!(u16),
            4 => words!(u32),
            _ => words!(u64),
        }
    }
}

fn misfit() -> crate::Error {
    ErrorKind::Conversion.because("the values do not fit this encoding")
}

#[multiversion(targets("x86_64+avx2"))]
fn rewrite<T: Pod, F: Fn(T) -> T>(bytes: &mut [u8], change: F) {
    for word in bytes.chunks_exact_mut(size_of::<T>()) {
        let changed = change(pod_read_unaligned(word));
        word.copy_from_slice(bytes_of(&changed));
    }
}

/// Puts `blank` under the mask, and says whether no other number equals it.
#[multiversion(targets("x86_64+avx2"))]
fn put_blanks<T: Pod + PartialEq>(raw: &mut [u8], mask: &[u8], blank: &[u8]) -> bool {
    let (blank, mut is_free) = (pod_read_unaligned::<T>(blank), true);
    for (bytes, &flag) in raw.chunks_exact_mut(size_of::<T>()).zip(mask) {
        let number: T = pod_read_unaligned(bytes);
        is_free &= (flag != 0) | (number != blank);
        bytes.copy_from_slice(bytes_of(&if flag == 0 { number } else { blank }));
    }
    is_free
}

/// Between big-endian and the host's order.
#[inline(always)]
fn swapped<T: Pod>(mut number: T) -> T {
    if ByteOrder::HOST == ByteOrder::Little {
        bytes_of_mut(&mut number).reverse();
    }
    number
}

#[inline(always)]
fn cast<S: Element, D: Element>(number: S) -> D {
    number.cast().0
}

trait Real: Element + PartialEq + Add<Output = Self> + Mul<Output = Self> {
    const NAN: Self;

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.ne(&self)
    }
}

impl Real for f32 {
    const NAN: Self = Self::NAN;
}

impl Real for f64 {
    const NAN: Self = Self::NAN;
}

/// A scaled encoding in the precision of its physical type, which is how numpy applies it.
#[derive(Clone, Copy)]
struct Line<R, P> {
    scale: P,
    zero: P,
    blank: R,
    has_blank: bool,
}

impl<R: Element + PartialEq, P: Real> Line<R, P> {
    fn new(encoding: &Encoding) -> Self {
        let blank = encoding.blank_bytes().map(|bytes| swapped(pod_read_unaligned(&bytes)));
        // Adding -0 changes nothing, whereas +0 would change the sign of -0.
        let zero = if encoding.zero == 0.0 { -0.0 } else { encoding.zero };
        let has_blank = blank.is_some();
        let blank = blank.unwrap_or(R::zeroed());
        Self { scale: cast(encoding.scale), zero: cast(zero), blank, has_blank }
    }

    #[inline(always)]
    fn decode(self, raw: R) -> P {
        let number: P = cast(raw);
        let value = number * self.scale + self.zero;
        if R::NUMBER.is_integer() {
            if self.has_blank & (raw == self.blank) { P::NAN } else { value }
        } else {
            // Arithmetic on a NaN may change its payload.
            if number.is_nan() { number } else { value }
        }
    }

    #[inline(always)]
    fn encode(self, value: P) -> R {
        let number =
            (cast::<P, f64>(value) - cast::<P, f64>(self.zero)) / cast::<P, f64>(self.scale);
        let (missing, number) = match R::NUMBER.is_integer() {
            true => (self.blank, number.round_ties_even()),
            false => (cast(value), number),
        };
        if value.is_nan() { missing } else { cast(number) }
    }
}

#[multiversion(targets("x86_64+avx2+sse4.1"))]
fn convert<S: Pod, D: Pod, F: Fn(S) -> D>(source: &[u8], change: F) -> Vec<u8> {
    let mut out = vec![0; source.len() / size_of::<S>() * size_of::<D>()];
    for (from, to) in source.chunks_exact(size_of::<S>()).zip(out.chunks_exact_mut(size_of::<D>()))
    {
        to.copy_from_slice(bytes_of(&change(pod_read_unaligned(from))));
    }
    out
}

fn decode<R: Element + PartialEq, P: Real>(encoding: &Encoding, raw: &[u8]) -> Vec<u8> {
    let line = Line::<R, P>::new(encoding);
    convert(raw, move |raw| line.decode(swapped(raw)))
}

fn encode<R: Element + PartialEq, P: Real>(encoding: &Encoding, values: &[u8]) -> Vec<u8> {
    let line = Line::<R, P>::new(encoding);
    convert(values, move |value| swapped(line.encode(value)))
}

#[multiversion(targets("x86_64+avx2"))]
fn agrees<R: Element + PartialEq, P: Real>(encoding: &Encoding, raw: &[u8], values: &[u8]) -> bool {
    let line = Line::<R, P>::new(encoding);
    let mut agrees = true;
    for (raw, value) in raw.chunks_exact(size_of::<R>()).zip(values.chunks_exact(size_of::<P>())) {
        let scaled = line.decode(swapped(pod_read_unaligned(raw)));
        let value: P = pod_read_unaligned(value);
        agrees &= (scaled == value) | (scaled.is_nan() & value.is_nan());
    }
    agrees
}

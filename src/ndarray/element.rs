//! The Rust types of numeric elements, and the rule for converting one value.
//!
//! A conversion is written once per family (integer, float) and has no branches that the
//! compiler cannot turn into selects, so that loops over it vectorise.
#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use half::f16;

use super::Number;

/// A `bool8` element: any byte but zero is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Bool8(pub u8);

/// A type that elements can be read as. Complex numbers are `[f32; 2]` and `[f64; 2]`.
///
/// Each conversion gives the value and whether it was out of range.
pub trait Element: Pod + Send + Sync {
    /// The element type in a file.
    const NUMBER: Number;
    #[doc(hidden)]
    fn from_integer<I: Integer>(value: I) -> (Self, bool);
    #[doc(hidden)]
    fn from_float<F: Float>(value: F) -> (Self, bool);
    #[doc(hidden)]
    fn from_complex<F: Float>([real, _]: [F; 2]) -> (Self, bool) {
        Self::from_float(real)
    }
    /// Converts to `D`. Integers clamp, floats overflow to infinity, and NaN becomes integer 0.
    fn cast<D: Element>(self) -> (D, bool);
}

pub trait Integer: Copy + Ord {
    const RANGE: [i128; 2];
    fn wrap(value: i128) -> Self;
    fn wide(self) -> i128;
    fn to_f32(self) -> f32;
    fn to_f64(self) -> f64;
}

pub trait Float: Copy + PartialOrd {
    const DIGITS: u32;
    fn exactly(value: i128) -> Self;
    fn to_f32(self) -> f32;
    fn to_f64(self) -> f64;
}

/// The largest number up to `max` that has at most `digits` significant bits.
const fn keep_digits(max: i128, digits: u32) -> i128 {
    let dropped = (i128::BITS - max.leading_zeros()).saturating_sub(digits);
    max >> dropped << dropped
}

macro_rules! integers {
    ($($type:ty => $number:ident),*) => {$(
        impl Integer for $type {
            const RANGE: [i128; 2] = [<$type>::MIN as i128, <$type>::MAX as i128];
            #[inline(always)]
            fn wrap(value: i128) -> Self { value as Self }
            #[inline(always)]
            fn wide(self) -> i128 { self.into() }
            #[inline(always)]
            fn to_f32(self) -> f32 { self as f32 }
            #[inline(always)]
            fn to_f64(self) -> f64 { self as f64 }
        }

        impl Element for $type {
            const NUMBER: Number = Number::$number;

            #[inline(always)]
            fn from_integer<I: Integer>(value: I) -> (Self, bool) {
                let low = I::wrap(I::RANGE[0].max(Self::RANGE[0]));
                let high = I::wrap(I::RANGE[1].min(Self::RANGE[1]));
                let clamped = value.max(low).min(high);
                (Self::wrap(clamped.wide()), clamped != value)
            }

            #[inline(always)]
            fn from_float<F: Float>(value: F) -> (Self, bool) {
                let top = const { keep_digits(Self::RANGE[1], F::DIGITS) };
                let (low, high) = (F::exactly(Self::RANGE[0]), F::exactly(top));
                let is_number = value.partial_cmp(&value).is_some();
                let inside = if is_number { value } else { F::exactly(0) };
                let inside = if inside > low { inside } else { low };
                let inside = if inside < high { inside } else { high };
                // SAFETY: `inside` is not NaN and lies between two values of `Self`. A checked
                // cast would keep the loop from vectorising.
                let cut = unsafe { inside.to_f64().to_int_unchecked() };
                let is_short = top != Self::RANGE[1] && value > high;
                (if is_short { Self::MAX } else { cut }, (value < low) | (value > high))
            }

            #[inline(always)]
            fn cast<D: Element>(self) -> (D, bool) { D::from_integer(self) }
        }
    )*};
}

integers!(i8 => Int8, u8 => Uint8, i16 => Int16, u16 => Uint16);
integers!(i32 => Int32, u32 => Uint32, i64 => Int64, u64 => Uint64);

/// Turns a finite `value` beyond `max` into an infinity.
#[inline(always)]
fn overflow(value: f64, max: f64) -> (f64, bool) {
    let is_beyond = (value.abs() > max) & (value.abs() < f64::INFINITY);
    (if is_beyond { f64::INFINITY.copysign(value) } else { value }, is_beyond)
}

macro_rules! floats {
    ($($type:ty, $to:ident => $number:ident, $complex:ident);*) => {$(
        impl Float for $type {
            const DIGITS: u32 = <$type>::MANTISSA_DIGITS;
            #[inline(always)]
            fn exactly(value: i128) -> Self { value as Self }
            #[inline(always)]
            fn to_f32(self) -> f32 { self as f32 }
            #[inline(always)]
            fn to_f64(self) -> f64 { self.into() }
        }

        impl Element for $type {
            const NUMBER: Number = Number::$number;

            #[inline(always)]
            fn from_integer<I: Integer>(value: I) -> (Self, bool) { (value.$to(), false) }

            #[inline(always)]
            fn from_float<F: Float>(value: F) -> (Self, bool) {
                if F::DIGITS <= <Self as Float>::DIGITS {
                    return (value.$to(), false);
                }
                let (value, is_beyond) = overflow(value.to_f64(), Self::MAX.into());
                (value.$to(), is_beyond)
            }

            #[inline(always)]
            fn cast<D: Element>(self) -> (D, bool) { D::from_float(self) }
        }

        impl Element for [$type; 2] {
            const NUMBER: Number = Number::$complex;

            #[inline(always)]
            fn from_integer<I: Integer>(value: I) -> (Self, bool) { ([value.$to(), 0.0], false) }

            #[inline(always)]
            fn from_float<F: Float>(value: F) -> (Self, bool) {
                Self::from_complex([value, F::exactly(0)])
            }

            #[inline(always)]
            fn from_complex<F: Float>([real, imaginary]: [F; 2]) -> (Self, bool) {
                let (real, imaginary) = (<$type>::from_float(real), <$type>::from_float(imaginary));
                ([real.0, imaginary.0], real.1 | imaginary.1)
            }

            #[inline(always)]
            fn cast<D: Element>(self) -> (D, bool) { D::from_complex(self) }
        }
    )*};
}

floats!(f32, to_f32 => Float32, Complex64; f64, to_f64 => Float64, Complex128);

/// An `f32` that rounds to the same `f16` as the value it came from would.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct BeforeHalf(f32);

impl Element for BeforeHalf {
    const NUMBER: Number = Number::Float32;

    #[inline(always)]
    fn from_integer<I: Integer>(value: I) -> (Self, bool) {
        Self::from_float(value.to_f32())
    }

    #[inline(always)]
    fn from_float<F: Float>(value: F) -> (Self, bool) {
        const DROPPED: u64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;
        let (value, is_beyond) = overflow(value.to_f64(), f16::MAX.to_f64_const());
        // Rounding to odd keeps the second rounding from seeing a tie that was not there.
        let bits = value.to_bits();
        let odd = (bits | ((bits & DROPPED) + DROPPED)) & !DROPPED;
        (Self(f64::from_bits(odd) as f32), is_beyond)
    }

    fn cast<D: Element>(self) -> (D, bool) {
        self.0.cast()
    }
}

impl Element for f16 {
    const NUMBER: Number = Number::Float16;

    fn from_integer<I: Integer>(value: I) -> (Self, bool) {
        Self::from_float(value.to_f32())
    }

    fn from_float<F: Float>(value: F) -> (Self, bool) {
        let (BeforeHalf(value), is_beyond) = BeforeHalf::from_float(value);
        (Self::from_f32(value), is_beyond)
    }

    fn cast<D: Element>(self) -> (D, bool) {
        self.to_f32().cast()
    }
}

impl Element for Bool8 {
    const NUMBER: Number = Number::Bool8;

    #[inline(always)]
    fn from_integer<I: Integer>(value: I) -> (Self, bool) {
        (Self((value != I::wrap(0)).into()), false)
    }

    #[inline(always)]
    fn from_float<F: Float>(value: F) -> (Self, bool) {
        (Self((value != F::exactly(0)).into()), false)
    }

    #[inline(always)]
    fn cast<D: Element>(self) -> (D, bool) {
        self.0.min(1).cast()
    }
}

/// Evaluates `$body` with `$type` standing for the [`Element`] of a [`Number`].
macro_rules! with_element {
    ($number:expr, $type:ident => $body:expr) => {
        $crate::ndarray::with_element!(@arms $number, $type, $body,
            Int8 i8, Uint8 u8, Int16 i16, Uint16 u16, Int32 i32, Uint32 u32, Int64 i64, Uint64 u64,
            Float16 half::f16, Float32 f32, Float64 f64, Complex64 [f32; 2], Complex128 [f64; 2],
            Bool8 $crate::ndarray::Bool8)
    };
    (@arms $number:expr, $type:ident, $body:expr, $($variant:ident $element:ty),*) => {
        match $number {
            $($crate::ndarray::Number::$variant => {
                type $type = $element;
                $body
            })*
        }
    };
}
pub(crate) use with_element;

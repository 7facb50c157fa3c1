//! When two values count as the same.

use crate::ndarray::Value;
use crate::tree::Scalar;

/// How far apart real and complex numbers may be, as for `numpy.isclose`: by `absolute` and
/// `relative` times the size of the second. Integers must always be equal. The default is none.
///
/// ```
/// use asdf::diff::{self, Tolerance};
/// use asdf::{File, Scalar};
///
/// let (mut a, mut b) = (File::new(), File::new());
/// a.set_scalar("gain", Scalar::Float(1.8))?;
/// b.set_scalar("gain", Scalar::Float(1.8001))?;
/// let tolerance = Tolerance { relative: 1e-3, absolute: 0.0 };
/// diff::compare_within([&a, &b], &[], tolerance, &|_, _| {}, |_| unreachable!())?;
/// # Ok::<(), asdf::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    /// The part of the second number's size.
    pub relative: f64,
    /// The difference that is allowed at any size.
    pub absolute: f64,
}

impl Tolerance {
    /// Whether two elements with different bytes are the same all the same. Texts never are.
    pub(super) fn admits(self, a: &Value, b: &Value) -> bool {
        match (a, b) {
            (Value::Scalar(a), Value::Scalar(b)) => self.admits_scalars(*a, *b),
            (Value::Complex(a), Value::Complex(b)) => self.admits_numbers(*a, *b),
            _ => false,
        }
    }

    pub(super) fn admits_scalars(self, a: Scalar<'_>, b: Scalar<'_>) -> bool {
        let real = |value| match value {
            Scalar::Float(value) => Some([value, 0.0]),
            Scalar::Float32(value) => Some([value.into(), 0.0]),
            _ => None,
        };
        real(a).zip(real(b)).map_or(a == b, |(a, b)| self.admits_numbers(a, b))
    }

    fn admits_numbers(self, a: [f64; 2], b: [f64; 2]) -> bool {
        let is_equal = |(a, b): (f64, f64)| a == b || a.is_nan() && b.is_nan();
        let gap = (a[0] - b[0]).hypot(a[1] - b[1]);
        a.into_iter().zip(b).all(is_equal)
            || gap.is_finite() && gap <= self.absolute + self.relative * b[0].hypot(b[1])
    }
}

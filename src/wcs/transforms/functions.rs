//! Elementary functions, with numpy's names and results.

use std::f64::consts::{LN_2, TAU};

use super::{Arithmetic, Transform};
use crate::Result;

/// The periodic functions that have a transform of their own.
#[derive(Clone, Copy)]
pub enum Wave {
    Sine,
    Cosine,
    Tangent,
}

impl Transform {
    pub(in crate::wcs) fn unary(function: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        Self::pointwise(1, 1, move |x, out| out[0] = function(x[0]))
    }

    fn binary(function: fn(f64, f64) -> f64) -> Self {
        Self::pointwise(2, 1, move |x, out| out[0] = function(x[0], x[1]))
    }

    pub(in crate::wcs) fn wave(wave: Wave, amplitude: f64, frequency: f64, phase: f64) -> Self {
        let [function, inverse]: [fn(f64) -> f64; 2] = match wave {
            Wave::Sine => [f64::sin, f64::asin],
            Wave::Cosine => [f64::cos, f64::acos],
            Wave::Tangent => [f64::tan, f64::atan],
        };
        Self::unary(move |x| amplitude * function(TAU * (frequency * x + phase)))
            .with_inverse(&Self::unary(move |y| (inverse(y / amplitude) / TAU - phase) / frequency))
    }

    pub(in crate::wcs) fn exponential(amplitude: f64, tau: f64) -> Self {
        Self::unary(move |x| amplitude * (x / tau).exp())
            .with_inverse(&Self::unary(move |y| tau * (y / amplitude).ln()))
    }

    /// numpy's function of this name. As in astropy, none has an inverse.
    pub(in crate::wcs) fn function(name: &str) -> Result<Option<Self>> {
        let arithmetic = |how| Self::remap(2, &[0]).combined(how, &Self::remap(2, &[1]));
        let place = format!("`{name}`");
        let between = |from, to, f: fn(f64) -> f64| Self::unary(f).converting(&place, from, to);
        let pure = |function| between("", "", function);
        let pure_binary = |function| Self::binary(function).converting(&place, "", "");
        let ratio = |function, unit| Self::binary(function).giving(unit);
        Ok(Some(match name {
            "add" => arithmetic(Arithmetic::Add)?,
            "subtract" => arithmetic(Arithmetic::Subtract)?,
            "multiply" => arithmetic(Arithmetic::Multiply)?,
            "divide" | "true_divide" => arithmetic(Arithmetic::Divide)?,
            "power" => arithmetic(Arithmetic::Power)?,
            "square" => Self::identity(1).combined(Arithmetic::Multiply, &Self::identity(1))?,
            "reciprocal" => {
                Self::constant(1, 1.0).combined(Arithmetic::Divide, &Self::identity(1))?
            }
            "positive" => Self::identity(1).forward.into(),
            "negative" => Self::unary(|x| -x).keeping_units(),
            "absolute" | "fabs" => Self::unary(f64::abs).keeping_units(),
            "rint" => Self::unary(f64::round_ties_even).keeping_units(),
            "deg2rad" => between("deg", "rad", f64::to_radians),
            "rad2deg" => between("rad", "deg", f64::to_degrees),
            "sin" => between("rad", "", f64::sin),
            "cos" => between("rad", "", f64::cos),
            "tan" => between("rad", "", f64::tan),
            "sinh" => between("rad", "", f64::sinh),
            "cosh" => between("rad", "", f64::cosh),
            "tanh" => between("rad", "", f64::tanh),
            "arcsin" => between("", "rad", f64::asin),
            "arccos" => between("", "rad", f64::acos),
            "arctan" => between("", "rad", f64::atan),
            "arcsinh" => between("", "rad", f64::asinh),
            "arccosh" => between("", "rad", f64::acosh),
            "arctanh" => between("", "rad", f64::atanh),
            "sqrt" => pure(f64::sqrt),
            "cbrt" => pure(f64::cbrt),
            "exp" => pure(f64::exp),
            "exp2" => pure(f64::exp2),
            "expm1" => pure(f64::exp_m1),
            "log" => pure(f64::ln),
            "log2" => pure(f64::log2),
            "log10" => pure(f64::log10),
            "log1p" => pure(f64::ln_1p),
            "logaddexp" => pure_binary(log_add_exp),
            "logaddexp2" => pure_binary(|a, b| log_add_exp(a * LN_2, b * LN_2) / LN_2),
            "arctan2" => ratio(f64::atan2, "rad"),
            "floor_divide" => ratio(|a, b| divide_down(a, b)[0], ""),
            "hypot" => Self::binary(f64::hypot).keeping_units(),
            "fmod" => Self::binary(|a, b| a % b).keeping_units(),
            "remainder" | "mod" => Self::binary(|a, b| divide_down(a, b)[1]).keeping_units(),
            "divmod" => {
                Self::pointwise(2, 2, |x, out| out.copy_from_slice(&divide_down(x[0], x[1])))
                    .converting(&place, "", "")
            }
            _ => return Ok(None),
        }))
    }
}

fn log_add_exp(a: f64, b: f64) -> f64 {
    if a == b { a + LN_2 } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

/// The quotient rounded down, and the remainder, which has the divisor's sign.
fn divide_down(a: f64, b: f64) -> [f64; 2] {
    let rest = a % b;
    let rest = if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest };
    [if b == 0.0 { a / b } else { ((a - rest) / b).round() }, rest]
}

//! Plain and orthogonal polynomials of one or two variables.

use std::sync::Arc;

use super::{Map, Transform};
use crate::wcs::machine::Operation;

/// A family of orthogonal polynomials.
#[derive(Clone, Copy)]
pub enum Family {
    Chebyshev,
    Legendre,
    /// The physicists' kind.
    Hermite,
}

impl Family {
    /// The polynomials at `x`, from degree 0 up. `skew` is added to the degree in Hermite's recurrence.
    fn at(self, x: f64, skew: f64) -> impl Iterator<Item = f64> {
        let next = move |&(n, before, this): &(f64, f64, f64)| {
            let next = match self {
                Self::Chebyshev if n == 0.0 => x,
                Self::Chebyshev => 2.0 * x * this - before,
                Self::Legendre => ((2.0 * n + 1.0) * x * this - n * before) / (n + 1.0),
                Self::Hermite => 2.0 * (x * this - (n + skew) * before),
            };
            Some((n + 1.0, this, next))
        };
        std::iter::successors(Some((0.0, 0.0, 1.0)), next).map(|state| state.2)
    }

    fn sum(self, x: f64, skew: f64, coefficients: impl Iterator<Item = f64>) -> f64 {
        coefficients.zip(self.at(x, skew)).map(|(coefficient, value)| coefficient * value).sum()
    }
}

impl Transform {
    /// From (x, y) to the sum of `coefficients[i][j] x^i y^j`. Rows may differ in length.
    pub fn polynomial(coefficients: &[Vec<f64>]) -> Self {
        let is_linear = |(i, row): (usize, &Vec<f64>)| {
            row.iter().skip(2usize.saturating_sub(i)).all(|&coefficient| coefficient == 0.0)
        };
        if coefficients.iter().enumerate().all(is_linear) {
            let at = |i: usize, j: usize| {
                *coefficients.get(i).and_then(|row| row.get(j)).unwrap_or(&0.0)
            };
            return Self::affine(vec![vec![at(1, 0), at(0, 1)]], vec![at(0, 0)], false);
        }
        let rows: Arc<[_]> = coefficients.into();
        Map::new(2, 1, move |graph, values| {
            graph.apply(Operation::Polynomial(rows.clone()), [&values[1], &values[0]])
        })
        .into()
    }

    /// From x to the sum of `coefficients[i] x^i`. As in astropy, not even a line has an inverse.
    pub(in crate::wcs) fn polynomial_of_one(coefficients: Vec<f64>) -> Self {
        match coefficients[..] {
            [constant] => Self::constant(1, constant),
            [offset, factor] => Self::lines([[factor, offset]]).forward.into(),
            _ => {
                let rows: Arc<[_]> = [coefficients].into();
                Map::new(1, 1, move |graph, values| {
                    graph.apply(Operation::Polynomial(rows.clone()), [&values[0], &values[0]])
                })
                .into()
            }
        }
    }

    /// A series in one variable, or in two if `row` gives the length of the coefficients' rows.
    pub(in crate::wcs) fn orthogonal(
        family: Family,
        coefficients: Vec<f64>,
        row: Option<usize>,
    ) -> Self {
        // astropy's `Hermite2D` counts the degrees in y on from those in x. Stored coefficients were
        // fitted to what it evaluates, not to Hermite's polynomials.
        let skew = row.map_or(0, |length| coefficients.len() / length) as f64;
        Self::pointwise(if row.is_some() { 2 } else { 1 }, 1, move |x, out| {
            let inner = |row: &[f64]| family.sum(x[1], skew, row.iter().copied());
            out[0] = match row {
                Some(length) => family.sum(x[0], 0.0, coefficients.chunks(length).map(inner)),
                None => family.sum(x[0], 0.0, coefficients.iter().copied()),
            };
        })
    }
}

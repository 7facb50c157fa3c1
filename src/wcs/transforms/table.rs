//! Lookup tables and splines.

use std::sync::Arc;

use super::Transform;
use crate::{ErrorKind, Result};

/// Linear interpolation visits two to this power of values for a point.
const MOST_TABLE_AXES: usize = 8;
const HIGHEST_SPLINE_DEGREE: usize = 15;

/// What a table gives outside its grid.
#[derive(Clone, Copy)]
pub enum Beyond {
    Fill(f64),
    Extrapolate,
}

/// Values on a grid, in row-major order.
pub struct Table {
    pub grid: Vec<Arc<[f64]>>,
    pub values: Arc<[f64]>,
    pub is_nearest: bool,
    pub beyond: Beyond,
}

fn is_monotonic(points: &[f64]) -> bool {
    points.is_sorted_by(|a, b| a < b) || points.is_sorted_by(|a, b| a > b)
}

impl Table {
    /// The transform; a table of one axis whose values rise or fall throughout has an inverse.
    pub fn into_transform(self) -> Result<Transform> {
        let size = self.grid.iter().try_fold(1usize, |size, axis| size.checked_mul(axis.len()));
        if size != Some(self.values.len()) || self.values.is_empty() {
            return Err(ErrorKind::Schema.because("`points` do not fit `lookup_table`"));
        }
        if !(1..=MOST_TABLE_AXES).contains(&self.grid.len()) {
            let cause = format_args!("a table must have 1 to {MOST_TABLE_AXES} axes");
            return Err(ErrorKind::OverLimit.because(cause));
        }
        if !self.grid.iter().all(|points| is_monotonic(points)) {
            return Err(ErrorKind::Schema.because("`points` must rise or fall throughout"));
        }
        let inverse = (self.grid.len() == 1 && is_monotonic(&self.values)).then(|| Self {
            grid: vec![self.values.clone()],
            values: self.grid[0].clone(),
            ..self
        });
        let [forward, backward] = [Some(self), inverse].map(|table| {
            let table = table?;
            Some(
                Transform::pointwise(table.grid.len(), 1, move |x, out| out[0] = table.at(x))
                    .forward,
            )
        });
        Ok(Transform { forward: forward.expect("it was given"), backward: Ok(backward) })
    }

    fn at(&self, point: &[f64]) -> f64 {
        // For each axis: the cell's lower and upper index, and how far the point is towards the upper.
        let mut cells = [(0, 0, 0.0); MOST_TABLE_AXES];
        if point.iter().any(|x| x.is_nan()) {
            return f64::NAN;
        }
        for ((points, &x), cell) in self.grid.iter().zip(point).zip(&mut cells) {
            let last = points.len() - 1;
            let is_rising = points[0] <= points[last];
            let index = |rank: usize| if is_rising { rank } else { last - rank };
            if let Beyond::Fill(fill) = self.beyond
                && (x < points[index(0)] || x > points[index(last)])
            {
                return fill;
            }
            if last > 0 {
                let reached = match is_rising {
                    true => points.partition_point(|&point| point <= x),
                    false => points.len() - points.partition_point(|&point| point > x),
                };
                let rank = reached.clamp(1, last);
                let (low, high) = (index(rank - 1), index(rank));
                *cell = (low, high, (x - points[low]) / (points[high] - points[low]));
            }
        }
        self.blend(&cells[..point.len()], 0)
    }

    /// Interpolates along the last axes, in the part of the values that the others chose.
    fn blend(&self, cells: &[(usize, usize, f64)], part: usize) -> f64 {
        let [(low, high, way), rest @ ..] = cells else { return self.values[part] };
        let length = self.grid[self.grid.len() - cells.len()].len();
        let at = |index: &usize| self.blend(rest, part * length + index);
        match self.is_nearest {
            true => at(if *way <= 0.5 { low } else { high }),
            false => at(low) * (1.0 - way) + at(high) * way,
        }
    }
}

impl Transform {
    /// A B-spline, whose end pieces go on beyond its knots.
    pub(in crate::wcs) fn spline(
        knots: Vec<f64>,
        coefficients: Vec<f64>,
        degree: usize,
    ) -> Result<Self> {
        if degree > HIGHEST_SPLINE_DEGREE {
            let cause = format_args!("a spline's degree is over {HIGHEST_SPLINE_DEGREE}");
            return Err(ErrorKind::OverLimit.because(cause));
        }
        let count = knots.len().saturating_sub(degree + 1);
        if count <= degree || coefficients.len() < count || !knots.is_sorted() {
            return Err(ErrorKind::Schema.because("the knots do not fit the spline"));
        }
        // De Boor's algorithm.
        Ok(Self::unary(move |x| {
            let first =
                knots.partition_point(|&knot| knot <= x).clamp(degree + 1, count) - degree - 1;
            let mut points = [0.0; HIGHEST_SPLINE_DEGREE + 1];
            points[..=degree].copy_from_slice(&coefficients[first..=first + degree]);
            for round in 1..=degree {
                for index in (round..=degree).rev() {
                    let (low, high) =
                        (knots[first + index], knots[first + index + degree + 1 - round]);
                    let way = (x - low) / (high - low);
                    points[index] = (1.0 - way) * points[index - 1] + way * points[index];
                }
            }
            points[degree]
        }))
    }
}

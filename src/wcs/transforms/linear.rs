//! Transforms that leave at most one instruction for each output, however many follow each other.

use super::{Map, Parameters, Transform};
use crate::wcs::machine::Value;

impl Map {
    fn remap(inputs: usize, sources: Vec<usize>) -> Self {
        Self::new(inputs, sources.len(), move |_, values| {
            sources.iter().map(|&source| values[source].clone()).collect()
        })
    }

    /// With `is_sparse`, a zero leaves an output independent of an input, even of a NaN.
    fn affine(rows: Vec<Vec<f64>>, offsets: Vec<f64>, is_sparse: bool) -> Self {
        Self::new(rows.first().map_or(0, Vec::len), rows.len(), move |graph, values| {
            let sum = |(row, &offset): (&Vec<f64>, &f64)| {
                let parts = row.iter().copied().zip(values);
                graph.sum(offset, parts.filter(|part| !is_sparse || part.0 != 0.0))
            };
            rows.iter().zip(&offsets).map(sum).collect()
        })
    }

    /// A factor and an offset for each axis.
    fn lines(lines: Vec<[f64; 2]>) -> Self {
        Self::new(lines.len(), lines.len(), move |graph, values| {
            let line =
                |(&[factor, offset], value): (&[f64; 2], _)| graph.sum(offset, [(factor, value)]);
            lines.iter().zip(values).map(line).collect()
        })
    }
}

impl Transform {
    /// Leaves `axes` coordinates as they are.
    pub fn identity(axes: usize) -> Self {
        Self::remap(axes, &(0..axes).collect::<Vec<_>>())
    }

    /// Gives the inputs that `sources` name. It has an inverse unless one is dropped.
    ///
    /// # Panics
    /// If a source is not below `inputs`.
    pub fn remap(inputs: usize, sources: &[usize]) -> Self {
        assert!(sources.iter().all(|&source| source < inputs));
        let places = (0..inputs).map(|input| sources.iter().position(|&source| source == input));
        let backward = places.collect::<Option<_>>().map(|back| Map::remap(sources.len(), back));
        Self { forward: Map::remap(inputs, sources.to_vec()), backward: Ok(backward) }
            .with_parameters(Parameters::None)
    }

    /// Adds an offset to each axis.
    pub fn shift(offsets: &[f64]) -> Self {
        Self::lines(offsets.iter().map(|&offset| [1.0, offset]))
    }

    /// Multiplies each axis by a factor.
    pub fn scale(factors: &[f64]) -> Self {
        Self::lines(factors.iter().map(|&factor| [factor, 0.0]))
    }

    pub(in crate::wcs) fn lines(lines: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let lines: Vec<_> = lines.into_iter().collect();
        let inverse = |&[factor, offset]: &[f64; 2]| {
            (factor != 0.0).then(|| [1.0 / factor, -offset / factor])
        };
        let backward = lines.iter().map(inverse).collect::<Option<_>>().map(Map::lines);
        Self { forward: Map::lines(lines), backward: Ok(backward) }
    }

    /// Multiplies by the matrix of these rows. A zero leaves two axes independent.
    pub fn matrix(rows: &[Vec<f64>]) -> Self {
        Self::affine(rows.to_vec(), vec![0.0; rows.len()], true)
    }

    pub(in crate::wcs) fn affine(rows: Vec<Vec<f64>>, offsets: Vec<f64>, is_sparse: bool) -> Self {
        let backward = inverted(&rows).map(|rows| {
            let moved = |row: &Vec<f64>| -row.iter().zip(&offsets).map(|(a, b)| a * b).sum::<f64>();
            let offsets = rows.iter().map(moved).collect();
            Map::affine(rows, offsets, is_sparse)
        });
        Self { forward: Map::affine(rows, offsets, is_sparse), backward: Ok(backward) }
    }

    /// Gives `value`, whatever its inputs.
    pub(in crate::wcs) fn constant(inputs: usize, value: f64) -> Self {
        Map::new(inputs, 1, move |_, _| vec![Value::constant(value)]).into()
    }

    /// Takes the inputs that `all` has no value for, and gives them with those values between.
    pub(in crate::wcs) fn filling(all: Vec<Option<Value>>) -> Self {
        let inputs = all.iter().filter(|value| value.is_none()).count();
        let fill = Map::new(inputs, all.len(), move |_, values| {
            let mut free = values.iter();
            all.iter().filter_map(|value| value.as_ref().or_else(|| free.next()).cloned()).collect()
        });
        fill.into()
    }
}

/// The inverse by Gauss-Jordan elimination; `None` unless the matrix is square and regular.
fn inverted(rows: &[Vec<f64>]) -> Option<Vec<Vec<f64>>> {
    let size = rows.len();
    let augmented = |(index, row): (usize, &Vec<f64>)| {
        let unit = (0..size).map(|column| f64::from(column == index));
        (row.len() == size).then(|| row.iter().copied().chain(unit).collect())
    };
    let mut rows: Vec<Vec<f64>> = rows.iter().enumerate().map(augmented).collect::<Option<_>>()?;
    for column in 0..size {
        let magnitude = |&row: &usize| rows[row][column].abs();
        let best = (column..size).max_by(|a, b| magnitude(a).total_cmp(&magnitude(b)))?;
        rows.swap(column, best);
        let pivot = Some(rows[column][column]).filter(|&pivot| pivot != 0.0)?;
        let scaled: Vec<f64> = rows[column].iter().map(|value| value / pivot).collect();
        for row in &mut rows {
            let factor = row[column];
            row.iter_mut().zip(&scaled).for_each(|(value, scaled)| *value -= factor * scaled);
        }
        rows[column] = scaled;
    }
    Some(rows.into_iter().map(|mut row| row.split_off(size)).collect())
}

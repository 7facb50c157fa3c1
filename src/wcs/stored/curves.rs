//! Polynomials and tables.

use super::Reader;
use crate::Result;
use crate::schema::{self, invalid, optional};
use crate::tree::{NodeId, Scalar};
use crate::wcs::Transform;
use crate::wcs::transforms::{Beyond, Family, Table};

impl Reader<'_> {
    pub(super) fn polynomial(&mut self, node: NodeId, is_plain: bool) -> Result<Transform> {
        let coefficients = self.parameter(node, "coefficients")?;
        let row = match coefficients.shape[..] {
            [(1..)] if coefficients.unit.is_none() => None,
            [rows @ (1..), row @ (1..)]
                if coefficients.unit.is_none() && (rows == row || !is_plain) =>
            {
                Some(row)
            }
            _ => {
                return Err(invalid(
                    self.tree,
                    node,
                    "the coefficients have a unit or a wrong shape",
                ));
            }
        };
        let values = coefficients.values;
        let series = match (self.word(node, "polynomial_type", "")?, row) {
            (_, None) if is_plain => Transform::polynomial_of_one(values),
            // Terms above the degree do not count.
            (_, Some(row)) if is_plain => Transform::polynomial(
                &values
                    .chunks(row)
                    .enumerate()
                    .map(|(i, all)| all[..row - i].to_vec())
                    .collect::<Vec<_>>(),
            ),
            ("chebyshev", _) => Transform::orthogonal(Family::Chebyshev, values, row),
            ("legendre", _) => Transform::orthogonal(Family::Legendre, values, row),
            ("hermite", _) => Transform::orthogonal(Family::Hermite, values, row),
            (other, _) => {
                return Err(self.unsupported(node, format_args!("the polynomial type {other:?}")));
            }
        };
        let mut lines = Vec::new();
        for axis in 0..series.inputs() {
            let [domain, window] =
                ["domain", "window"].map(|key| self.interval(node, key, row.map(|_| axis)));
            // An orthogonal polynomial without a domain ignores its window.
            let (domain, window) =
                (domain?.or(is_plain.then_some([-1.0, 1.0])), window?.unwrap_or([-1.0, 1.0]));
            lines.push(domain.map_or([1.0, 0.0], |[low, high]| {
                [window[1] - window[0], window[0] * high - window[1] * low]
                    .map(|x| x / (high - low))
            }));
        }
        Transform::lines(lines).then(&series)
    }

    /// The interval at `key`, or the one for `axis` of those there.
    fn interval(
        &mut self,
        node: NodeId,
        key: &str,
        axis: Option<usize>,
    ) -> Result<Option<[f64; 2]>> {
        let tree = self.tree;
        let interval = optional(tree, node, key)
            .map(|all| axis.and_then(|axis| tree.items(all).get(axis).copied()).unwrap_or(all));
        let interval = interval.filter(|&interval| tree.scalar(interval) != Some(Scalar::Null));
        interval.map(|interval| Ok(self.numbers(interval)?.exactly()?.0)).transpose()
    }

    pub(super) fn table(&mut self, node: NodeId) -> Result<Transform> {
        let tree = self.tree;
        let values = self.parameter(node, "lookup_table")?;
        let (mut grid, mut unit) = (Vec::new(), None);
        if let Some(points) = optional(tree, node, "points") {
            for &points in schema::items(tree, points)? {
                let points = self.numbers(points)?.to(unit)?;
                unit = unit.or(points.unit);
                grid.push(std::sync::Arc::<[f64]>::from(points.values));
            }
        } else {
            grid.extend(values.shape.iter().map(|&length| (0..length).map(|x| x as f64).collect()));
        }
        if !grid.iter().map(|points| points.len()).eq(values.shape.iter().copied()) {
            return Err(invalid(tree, node, "`points` do not fit `lookup_table`"));
        }
        let is_nearest = match self.word(node, "method", "linear")? {
            "linear" => false,
            "nearest" => true,
            other => return Err(self.unsupported(node, format_args!("the method {other:?}"))),
        };
        let is_strict = optional(tree, node, "bounds_error").and_then(|flag| tree.scalar(flag))
            != Some(Scalar::Bool(false));
        let beyond = match optional(tree, node, "fill_value") {
            _ if is_strict => Beyond::Fill(f64::NAN),
            Some(_) => Beyond::Fill(self.number(node, "fill_value", values.unit)?),
            None => Beyond::Extrapolate,
        };
        let table = Table { grid, values: values.values.into(), is_nearest, beyond };
        Ok(self.at(node, table.into_transform())?.in_units("a table's points", unit, values.unit))
    }
}

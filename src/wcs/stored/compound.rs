//! Transforms that are made of others, and bounding boxes.

use super::{Inverses, Reader, TRANSFORM, unversioned};
use crate::Result;
use crate::schema::{self, invalid, optional, required};
use crate::tree::{Kind, NodeId, Scalar};
use crate::wcs::machine::Value;
use crate::wcs::transforms::{Arithmetic, Parameters};
use crate::wcs::{Frame, Transform};

pub const NAMES: [&str; 7] =
    ["compose", "concatenate", "add", "subtract", "multiply", "divide", "power"];

impl Reader<'_> {
    pub(super) fn compound(
        &mut self,
        name: &str,
        node: NodeId,
        inverses: Inverses,
    ) -> Result<Transform> {
        let parts = schema::items(self.tree, required(self.tree, node, "forward")?)?;
        let [first, rest @ ..] = parts else {
            return Err(invalid(self.tree, node, "`forward` is empty"));
        };
        let mut whole = self.transform(*first, inverses)?;
        for &part in rest {
            let part = self.transform(part, inverses)?;
            whole = self.at(node, joined(name, &whole, &part))?;
        }
        Ok(whole)
    }

    pub(super) fn fix_inputs(&mut self, node: NodeId) -> Result<Transform> {
        let tree = self.tree;
        let &[inner, fixed] = schema::items(tree, required(tree, node, "forward")?)? else {
            return Err(invalid(tree, node, "expected a transform, and its fixed inputs"));
        };
        let transform = self.transform(inner, Inverses::Skip)?;
        let keys = schema::items(tree, required(tree, fixed, "keys")?)?;
        let values = schema::items(tree, required(tree, fixed, "values")?)?;
        if keys.len() != values.len() {
            return Err(invalid(tree, fixed, "`keys` and `values` differ in number"));
        }
        let (mut all, mut parameters) = (vec![None; transform.inputs()], Parameters::None);
        for (&key, &value) in keys.iter().zip(values) {
            let ([value], unit) = self.numbers(value)?.exactly()?;
            parameters = parameters.max(unit.map_or(Parameters::None, |_| Parameters::Quantities));
            all[self.input(inner, key, transform.inputs())?] =
                Some(Value::constant(value).with_unit(unit));
        }
        self.at(node, Transform::filling(all).with_parameters(parameters).then(&transform))
    }

    /// Which of the `count` inputs of `transform` the name or number at `key` means.
    fn input(&self, transform: NodeId, key: NodeId, count: usize) -> Result<usize> {
        let tree = self.tree;
        let index = match (tree.scalar(key), optional(tree, transform, "inputs")) {
            (Some(Scalar::Int(index)), _) => usize::try_from(index).ok(),
            (_, Some(names)) => {
                tree.items(names).iter().position(|&name| tree.text(name) == tree.text(key))
            }
            (_, None) => match schema::text(tree, key)? {
                "x" => Some(0),
                "y" => Some(1),
                other => other.strip_prefix('x').and_then(|number| number.parse().ok()),
            },
        };
        let name = tree.text(key).unwrap_or_default();
        let unknown = || invalid(tree, transform, format_args!("it has no input {name:?}"));
        index.filter(|&index| index < count).ok_or_else(unknown)
    }

    /// The box of a WCS whose first transform is at `node`. Those of other transforms do not count.
    pub(super) fn bounding_box(
        &mut self,
        node: NodeId,
        frame: &Frame,
    ) -> Result<Option<Vec<[f64; 2]>>> {
        let (tree, count) = (self.tree, frame.axes.len());
        let Some(stored) = optional(tree, node, "bounding_box") else {
            return self.own_bounding_box(node, frame);
        };
        let intervals: Vec<(usize, NodeId)> = match tree.items(stored) {
            // The old form is a list with the last axis first.
            [_, _] if count == 1 => vec![(0, stored)],
            all if all.len() == count => all.iter().copied().rev().enumerate().collect(),
            _ if tree.kind(stored) != Kind::Mapping => {
                return Err(invalid(tree, stored, format_args!("expected {count} intervals")));
            }
            _ if unversioned(tree, stored).ends_with("compound_bounding_box") => {
                return Err(self.unsupported(stored, tree.tag(stored).unwrap_or_default()));
            }
            _ => {
                let entries = tree.entries(required(tree, stored, "intervals")?).iter();
                let place = |&(key, interval)| Ok((self.input(node, key, count)?, interval));
                entries.map(place).collect::<Result<_>>()?
            }
        };
        let mut limits = vec![[f64::NEG_INFINITY, f64::INFINITY]; count];
        for (axis, interval) in intervals {
            (limits[axis], _) = self.numbers(interval)?.in_unit_of(&frame.axes[axis]).exactly()?;
        }
        Ok(Some(limits))
    }

    /// The box that astropy gives a table without a stored one.
    fn own_bounding_box(&mut self, node: NodeId, frame: &Frame) -> Result<Option<Vec<[f64; 2]>>> {
        let is_table = unversioned(self.tree, node).strip_prefix(TRANSFORM) == Some("tabular");
        let Some(grid) = optional(self.tree, node, "points").filter(|_| is_table) else {
            return Ok(None);
        };
        let mut limits = Vec::new();
        for (&points, axis) in self.tree.items(grid).iter().zip(&frame.axes) {
            let points = self.numbers(points)?.in_unit_of(axis).values;
            limits
                .push([f64::min, f64::max].map(|pick| points.iter().copied().fold(f64::NAN, pick)));
        }
        Ok(Some(limits))
    }
}

// Apart from the recursion, to keep its stack frames small.
#[inline(never)]
fn joined(name: &str, a: &Transform, b: &Transform) -> Result<Transform> {
    match name {
        "compose" => a.then(b),
        "concatenate" => a.beside(b),
        "add" => a.combined(Arithmetic::Add, b),
        "subtract" => a.combined(Arithmetic::Subtract, b),
        "multiply" => a.combined(Arithmetic::Multiply, b),
        "divide" => a.combined(Arithmetic::Divide, b),
        _ => a.combined(Arithmetic::Power, b),
    }
}

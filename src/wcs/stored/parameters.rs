//! The numbers of a transform: scalars, lists, arrays, and quantities of any of them.

use super::{Reader, unversioned};
use crate::schema::{self, invalid, optional, required};
use crate::tree::{Kind, NodeId, Scalar, Tree};
use crate::wcs::{Axis, MAX_NUMBERS, Unit};
use crate::{ErrorKind, Result};

/// How many numbers of an array are read in the time of one in the tree.
const COST_IN_A_LIST: u64 = 64;

/// A parameter in row-major order.
pub struct Numbers<'a> {
    pub values: Vec<f64>,
    pub shape: Vec<usize>,
    pub unit: Option<Unit>,
    tree: &'a Tree,
    node: NodeId,
}

impl Numbers<'_> {
    /// The values, of which there must be `N`, and their unit.
    pub fn exactly<const N: usize>(self) -> Result<([f64; N], Option<Unit>)> {
        let wrong = |found: Vec<f64>| {
            invalid(self.tree, self.node, format_args!("expected {N} numbers, not {}", found.len()))
        };
        Ok((self.values.try_into().map_err(wrong)?, self.unit))
    }

    /// The same in the unit of `axis`, if they have one that converts to it.
    pub fn in_unit_of(mut self, axis: &Axis) -> Self {
        let factor = self.unit.and_then(|own| own.factor_to(Unit::parse(&axis.unit)));
        self.values.iter_mut().for_each(|value| *value *= factor.unwrap_or(1.0));
        self
    }

    /// The same in `unit`, if both it and they have one.
    pub fn to(mut self, unit: Option<Unit>) -> Result<Self> {
        if let Some((own, unit)) = self.unit.zip(unit) {
            let wrong = || invalid(self.tree, self.node, "the unit does not suit the parameter");
            let factor = own.factor_to(unit).ok_or_else(wrong)?;
            self.values.iter_mut().for_each(|value| *value *= factor);
            self.unit = Some(unit);
        }
        Ok(self)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn numbers(&mut self, node: NodeId) -> Result<Numbers<'a>> {
        self.nested_numbers(node, 0)
    }

    fn nested_numbers(&mut self, node: NodeId, depth: usize) -> Result<Numbers<'a>> {
        let tree = self.tree;
        let mut numbers = Numbers { values: Vec::new(), shape: Vec::new(), unit: None, tree, node };
        match tree.kind(node) {
            // This also ends a cycle.
            _ if depth > 10 => return Err(invalid(tree, node, "expected numbers")),
            Kind::Scalar => {
                self.count(COST_IN_A_LIST)?;
                numbers.values.push(match tree.scalar(node) {
                    Some(Scalar::Bool(value)) => value.into(),
                    _ => schema::real(tree, node)?,
                });
            }
            Kind::Sequence => {
                self.count(COST_IN_A_LIST)?;
                for (index, &item) in tree.items(node).iter().enumerate() {
                    let item = self.nested_numbers(item, depth + 1)?.to(numbers.unit)?;
                    if index > 0 && item.shape != numbers.shape {
                        return Err(invalid(tree, node, "the rows differ in length"));
                    }
                    numbers.values.extend(item.values);
                    (numbers.shape, numbers.unit) = (item.shape, numbers.unit.or(item.unit));
                }
                numbers.shape.insert(0, tree.len(node));
            }
            Kind::Mapping
                if tree.get(node, "unit").is_some()
                    && !schema::has_tag(tree, node, "core/ndarray") =>
            {
                numbers = self.nested_numbers(required(tree, node, "value")?, depth + 1)?;
                numbers.unit =
                    Some(Unit::parse(schema::text(tree, required(tree, node, "unit")?)?));
                self.has_units = true;
            }
            Kind::Mapping if unversioned(tree, node).ends_with("core/ndarray") => {
                let array = self.file.array_at(node)?;
                self.count(
                    array.form.shape.iter().fold(1, |all, &own| own.max(1).saturating_mul(all)),
                )?;
                numbers.values = self.at(node, array.read())?;
                numbers.shape = array.form.shape.iter().map(|&length| length as usize).collect();
            }
            Kind::Mapping => return Err(invalid(tree, node, "expected numbers")),
        }
        Ok(numbers)
    }

    fn count(&mut self, numbers: u64) -> Result<()> {
        self.numbers = self.numbers.saturating_add(numbers);
        if self.numbers > MAX_NUMBERS {
            let cause =
                format_args!("the WCS has over {MAX_NUMBERS} numbers once aliases are expanded");
            return Err(ErrorKind::OverLimit.because(cause));
        }
        Ok(())
    }

    pub(super) fn parameter(&mut self, node: NodeId, key: &str) -> Result<Numbers<'a>> {
        self.numbers(required(self.tree, node, key)?)
    }

    /// One number and its unit.
    pub(super) fn quantity(&mut self, node: NodeId, key: &str) -> Result<(f64, Option<Unit>)> {
        let ([value], unit) = self.parameter(node, key)?.exactly()?;
        Ok((value, unit))
    }

    /// `N` numbers, in `unit` if they have one.
    pub(super) fn fixed<const N: usize>(
        &mut self,
        node: NodeId,
        key: &str,
        unit: Option<Unit>,
    ) -> Result<[f64; N]> {
        Ok(self.parameter(node, key)?.to(unit)?.exactly()?.0)
    }

    /// One number, in `unit` if it has one.
    pub(super) fn number(&mut self, node: NodeId, key: &str, unit: Option<Unit>) -> Result<f64> {
        self.fixed(node, key, unit).map(|[value]| value)
    }

    pub(super) fn word(&self, node: NodeId, key: &str, default: &'a str) -> Result<&'a str> {
        optional(self.tree, node, key).map_or(Ok(default), |word| schema::text(self.tree, word))
    }

    /// A number of axes, or `default` if there is none.
    pub(super) fn axes(&self, node: NodeId, key: &str, default: usize) -> Result<usize> {
        let count = optional(self.tree, node, key).map(|count| schema::integer(self.tree, count));
        match count.transpose()?.unwrap_or(default) {
            count @ 1..=crate::wcs::MAX_AXES => Ok(count),
            count => Err(self.unsupported(node, format_args!("a transform of {count} axes"))),
        }
    }
}

//! A number or an array with a unit.

use super::unit;
use crate::file::{File, Placement};
use crate::ndarray::{Array, ByteOrder, Datatype, Number, Numeric, with_element};
use crate::schema::ndarray::read_sentinel;
use crate::schema::{datatype, invalid, located, optional};
use crate::tree::{Kind, NodeId, Scalar, Tree};
use crate::{ErrorKind, Result};

/// Values with a unit: `unit/quantity`, or anything of its form, such as astropy's angles.
///
/// ```
/// use asdf::table::Quantity;
/// use asdf::{Array, File, Placement};
///
/// let mut file = File::new();
/// let exposure = Quantity { values: Array::from_vec([], vec![140.25])?, unit: "s".into() };
/// file.set_quantity("exposure", &exposure, Placement::Block)?;
/// assert_eq!(file.quantity("exposure")?.values.read::<f64>()?, [140.25]);
/// # Ok::<(), asdf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Quantity {
    /// The values, with their mask. A single number has no axes.
    pub values: Array,
    /// The unit as the file spells it; empty if there is no dimension.
    pub unit: String,
}

impl File {
    /// The quantity at `path`.
    pub fn quantity(&self, path: &str) -> Result<Quantity> {
        self.quantity_at(self.node(path)?)
    }

    /// The quantity that `node` describes, whatever its tag.
    pub fn quantity_at(&self, node: NodeId) -> Result<Quantity> {
        let tree = self.tree()?;
        let Some((value, unit)) = tree.get(node, "value").zip(tree.get(node, "unit")) else {
            let cause = "not a quantity, which has a `value` and a `unit`";
            return Err(located(tree, node, ErrorKind::TypeMismatch.because(cause)));
        };
        let values = match tree.kind(value) {
            Kind::Scalar => single(tree, value, optional(tree, node, "datatype"))?,
            _ => self.array_in_standard_type(value)?,
        };
        Ok(Quantity { values, unit: unit::read(tree, unit)? })
    }

    /// Puts a quantity at `path`, with the tags of this file's standard.
    pub fn set_quantity(
        &mut self,
        path: &str,
        quantity: &Quantity,
        placement: Placement,
    ) -> Result<()> {
        let Quantity { values, unit } = quantity;
        let is_single = values.form.shape.is_empty() && values.mask.is_none();
        self.admit_quantity(&values.form.datatype)?;
        let value = if is_single && values.form.datatype == Number::Float64.into() {
            self.tree_mut()?.add_scalar(Scalar::Float(values.read()?[0]))
        } else {
            self.add_array(values, placement)?
        };
        let node = self.add_quantity(value, unit)?;
        self.set(path, node)
    }

    /// Makes sure that this file can hold a quantity of `datatype`.
    pub(crate) fn admit_quantity(&mut self, datatype: &Datatype) -> Result<()> {
        if !matches!(datatype, Datatype::Number(_)) {
            return Err(ErrorKind::InvalidArgument.because("a quantity must hold numbers"));
        }
        self.admit(datatype)?;
        self.tag_for("quantity").map(drop)
    }

    /// Makes a detached quantity of `value`, the node of a number or an array.
    pub(crate) fn add_quantity(&mut self, value: NodeId, unit: &str) -> Result<NodeId> {
        let (tag, tree) = (self.tag_for("quantity")?, self.tree_mut()?);
        let (node, unit) = (tree.add_mapping(), unit::write(tree, unit));
        tree.set_tag(node, Some(&tag));
        tree.insert(node, "value", value);
        tree.insert(node, "unit", unit);
        Ok(node)
    }
}

/// The number at `node` as an array without axes, of the `stated` type or else of its own.
fn single(tree: &Tree, node: NodeId, stated: Option<NodeId>) -> Result<Array> {
    let value = read_sentinel(tree, node)?;
    let stated = stated.map(|stated| datatype::read(tree, stated, ByteOrder::HOST)).transpose()?;
    let number = match (stated, value) {
        (Some(Datatype::Number(number)), _) => number,
        (_, Numeric::Integer(value)) if i64::try_from(value).is_ok() => Number::Int64,
        (_, Numeric::Complex(_)) => Number::Complex128,
        _ => Number::Float64,
    };
    let misfit = || invalid(tree, node, format_args!("the value is no {}", number.name()));
    with_element!(number, T => Array::from_vec([], vec![value.to_element::<T>().ok_or_else(misfit)?]))
}

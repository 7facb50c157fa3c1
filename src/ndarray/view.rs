//! Views: other forms over the same block. Each carries its array's mask along.

use super::{Array, Datatype, Form, MAX_DIMENSIONS, Mask, element_count};
use crate::block::Block;
use crate::storage::Bytes;
use crate::{Error, ErrorKind, Result};

/// `count` indices along one axis: `start`, `start + step` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    /// The first index.
    pub start: u64,
    /// The number of indices.
    pub count: u64,
    /// The distance between them; negative to go backwards, never zero.
    pub step: i64,
}

impl Slice {
    /// `count` neighbours from `start` on.
    pub fn run(start: u64, count: u64) -> Self {
        Self { start, count, step: 1 }
    }

    fn fits(self, length: u64) -> bool {
        let Some(steps) = self.count.checked_sub(1) else { return self.start <= length };
        let last = i128::from(self.start) + i128::from(steps) * i128::from(self.step);
        self.start < length && (0..length.into()).contains(&last)
    }
}

fn invalid(cause: std::fmt::Arguments) -> Error {
    ErrorKind::InvalidArgument.because(cause)
}

impl Form {
    /// The strides, if no sum of them can overflow.
    fn checked_strides(&self) -> Result<Vec<i64>> {
        if self.strides.as_ref().is_some_and(|strides| strides.len() != self.shape.len()) {
            return Err(invalid(format_args!("the strides and the shape differ in length")));
        }
        self.layout().check(i64::MAX as u64)?;
        Ok(self.layout().explicit_strides())
    }

    /// The same elements' type over other axes.
    fn with_axes(&self, shape: Vec<u64>, strides: Vec<i64>, offset: u64) -> Result<Self> {
        if shape.len() > MAX_DIMENSIONS {
            let cause = format_args!("{} axes are more than {MAX_DIMENSIONS}", shape.len());
            return Err(ErrorKind::OverLimit.because(cause));
        }
        let (datatype, byteorder) = (self.datatype.clone(), self.byteorder);
        let mut form = Self { datatype, byteorder, shape, strides: Some(strides), offset };
        if form.shape.contains(&0) {
            (form.strides, form.offset) = (None, 0);
        } else if form.layout().is_packed() {
            form.strides = None;
        }
        Ok(form)
    }

    fn sliced(&self, slices: &[Slice]) -> Result<Self> {
        if slices.len() > self.shape.len() {
            let (given, axes) = (slices.len(), self.shape.len());
            return Err(invalid(format_args!("{given} slices for an array of {axes} axes")));
        }
        let (mut shape, mut strides) = (self.shape.clone(), self.checked_strides()?);
        let mut offset = self.offset;
        for (axis, &slice) in slices.iter().enumerate() {
            let Slice { start, count, step } = slice;
            if step == 0 {
                return Err(invalid(format_args!("the step on axis {axis} is zero")));
            }
            if !slice.fits(shape[axis]) {
                return Err(ErrorKind::OutOfBounds.because(format_args!(
                    "{count} indices from {start} in steps of {step} leave axis {axis}, of length {}",
                    shape[axis]
                )));
            }
            offset = offset.wrapping_add_signed(strides[axis].wrapping_mul(start as i64));
            strides[axis] = strides[axis].wrapping_mul(if count > 1 { step } else { 1 });
            shape[axis] = count;
        }
        self.with_axes(shape, strides, offset)
    }

    fn permuted(&self, axes: &[usize]) -> Result<Self> {
        let rank = self.shape.len();
        if axes.len() != rank || !(0..rank).all(|axis| axes.contains(&axis)) {
            return Err(invalid(format_args!("{axes:?} is not an order of {rank} axes")));
        }
        let strides = self.checked_strides()?;
        let (shape, strides) = axes.iter().map(|&axis| (self.shape[axis], strides[axis])).unzip();
        self.with_axes(shape, strides, self.offset)
    }

    fn reshaped(&self, shape: &[u64]) -> Result<Self> {
        let (old, count) = (&self.shape, element_count(&self.shape));
        if element_count(shape) != count || count == u64::MAX {
            return Err(invalid(format_args!("shapes {old:?} and {shape:?} differ in size")));
        }
        let axes = old.iter().copied().zip(self.checked_strides()?);
        let mut axes = axes.filter(|&(length, _)| length > 1).rev();
        let mut strides = vec![0; shape.len()];
        // Evenly spaced elements that no new axis has taken yet, and their spacing.
        let (mut left, mut stride) = (1, self.datatype.size() as i64);
        for (axis, &length) in shape.iter().enumerate().rev().filter(|_| count > 0) {
            while left % length != 0 {
                (left, stride) = match axes.next() {
                    Some(next) if left == 1 => next,
                    Some((more, next)) if stride.checked_mul(left as i64) == Some(next) => {
                        (left * more, stride)
                    }
                    _ => {
                        let cause = format_args!("this view needs a copy to have shape {shape:?}");
                        return Err(invalid(cause));
                    }
                };
            }
            strides[axis] = stride;
            (left, stride) = (left / length, stride.wrapping_mul(length as i64));
        }
        self.with_axes(shape.to_vec(), strides, self.offset)
    }

    /// Repeats the elements to fill `shape`, by numpy's rules.
    pub(crate) fn broadcast(&self, shape: &[u64]) -> Result<Self> {
        let pairs = || self.shape.iter().rev().zip(shape.iter().rev());
        if self.shape.len() > shape.len() || pairs().any(|(&own, &to)| own != to && own != 1) {
            let cause = format_args!("a mask of shape {:?} does not suit {shape:?}", self.shape);
            return Err(ErrorKind::Schema.because(cause));
        }
        let mut strides = vec![0; shape.len() - self.shape.len()];
        let own = self.checked_strides()?.into_iter().zip(&self.shape).zip(&shape[strides.len()..]);
        strides.extend(own.map(|((stride, own), to)| if own == to { stride } else { 0 }));
        self.with_axes(shape.to_vec(), strides, self.offset)
    }

    /// Adds faster axes.
    fn extended(&self, shape: &[u64], strides: &[i64]) -> Result<Self> {
        let strides = [&self.checked_strides()?, strides].concat();
        self.with_axes([&self.shape, shape].concat(), strides, self.offset)
    }

    fn field(&self, index: usize) -> Result<Self> {
        let fields = self.datatype.fields();
        let Some(field) = fields.get(index) else {
            let cause = format_args!("no field {index}: the elements have {}", fields.len());
            return Err(ErrorKind::NotFound.because(cause));
        };
        let before = fields[..index].iter().fold(0u64, |sum, f| sum.saturating_add(f.size()));
        let within = Self::packed(field.datatype.clone(), &field.shape[..]);
        let column = Self {
            datatype: field.datatype.clone(),
            byteorder: field.byteorder,
            shape: self.shape.clone(),
            strides: Some(self.checked_strides()?),
            offset: self.offset.saturating_add(before),
        };
        column.extended(&field.shape, &within.checked_strides()?)
    }
}

impl Datatype {
    /// The fields of a record; none for any other type.
    pub fn fields(&self) -> &[super::Field] {
        if let Self::Record(fields) = self { fields } else { &[] }
    }

    /// The place of the field called `name`.
    pub fn field_index(&self, name: &str) -> Result<usize> {
        let names = || self.fields().iter().map(|field| field.name.as_deref());
        names().position(|own| own == Some(name)).ok_or_else(|| {
            let names: Vec<_> = names().flatten().collect();
            ErrorKind::NotFound.because(format_args!("no field {name:?} among {names:?}"))
        })
    }
}

impl Array {
    /// The same block under `form`, with no mask.
    pub(super) fn under(&self, form: Form) -> Self {
        Self { form, block: self.block.clone(), mask: None, is_view: true }
    }

    /// The view that repeats the elements to fill `shape`, by numpy's rules, with no mask.
    pub(crate) fn broadcast(&self, shape: &[u64]) -> Result<Self> {
        Ok(self.under(self.form.broadcast(shape)?))
    }

    /// The block under `form`, with a mask array that is broadcast and then changed by `follow`.
    fn view(&self, form: Form, follow: impl FnOnce(&Self) -> Result<Self>) -> Result<Self> {
        let mask = match &self.mask {
            Some(Mask::Where(mask)) => {
                Some(Mask::Where(follow(&mask.broadcast(&self.form.shape)?)?.into()))
            }
            other => other.clone(),
        };
        Ok(Self { mask, ..self.under(form) })
    }

    /// The view that takes one slice of each leading axis, and all of the other axes.
    pub fn slice(&self, slices: &[Slice]) -> Result<Self> {
        self.view(self.form.sliced(slices)?, |mask| mask.slice(slices))
    }

    /// The view whose axis `n` is this array's `axes[n]`.
    pub fn transpose(&self, axes: &[usize]) -> Result<Self> {
        self.view(self.form.permuted(axes)?, |mask| mask.transpose(axes))
    }

    /// The view with the axes in reverse order. Its row-major order is this one's column-major.
    pub fn reversed_axes(&self) -> Result<Self> {
        self.transpose(&(0..self.form.shape.len()).rev().collect::<Vec<_>>())
    }

    /// The view of the same elements, in row-major order, under `shape`. Fails if no strides give
    /// that. A mask whose own strides do not allow it is copied.
    pub fn reshape(&self, shape: &[u64]) -> Result<Self> {
        let follow = |mask: &Self| mask.reshape(shape).or_else(|_| mask.packed()?.reshape(shape));
        self.view(self.form.reshaped(shape)?, follow)
    }

    /// The view of one field of each record. The field's own axes follow the array's.
    pub fn field(&self, name: &str) -> Result<Self> {
        self.field_at(self.form.datatype.field_index(name)?)
    }

    /// As [`Array::field`], by the field's place.
    pub fn field_at(&self, index: usize) -> Result<Self> {
        self.view(self.form.field(index)?, |mask| {
            if !mask.form.datatype.fields().is_empty() {
                return mask.field_at(index);
            }
            let within = &self.form.datatype.fields()[index].shape;
            Ok(mask.under(mask.form.extended(within, &vec![0; within.len()])?))
        })
    }

    /// Whether a file can hold this array by sharing its block. The standard has no zero strides,
    /// and a small view must not bring along all that it leaves out.
    pub(crate) fn can_share_block(&self) -> bool {
        let is_part = |block: &std::sync::Arc<Block>| self.form.packed_size() < block.data_size();
        let repeats = self.form.strides.as_ref().is_some_and(|strides| strides.contains(&0));
        !(repeats || self.is_view && self.block.as_ref().is_ok_and(is_part))
    }

    /// Fails if the array's block has a wrong checksum. Call it before storing the elements anew.
    ///
    /// A block that is slow to read is not read whole for a small part of it. [`Array::packed`]
    /// gives such a part no checksum.
    pub(crate) fn expect_intact(&self) -> Result<()> {
        const ALWAYS_CHECKED: u64 = 256 << 20;
        let block = self.reader()?.block;
        let stored = block.stored()?;
        let is_quick = !stored.is_slow() && stored.len() <= ALWAYS_CHECKED;
        let is_much = self.form.packed_size() >= block.data_size() / 8;
        if is_quick || is_much { block.expect_intact() } else { Ok(()) }
    }

    /// A copy of the elements, packed and in the host's byte order, with no mask. If the block has a
    /// checksum that was not found right, the copy is written without one.
    pub fn packed(&self) -> Result<Self> {
        let form = Form::packed(self.form.datatype.in_host_order(), &self.form.shape[..]);
        let copy = Block::new(Bytes::from(self.read_bytes()?));
        Ok(Self::over(
            form,
            if self.reader()?.block.is_trusted() { copy } else { copy.doubted() }.into(),
        ))
    }
}

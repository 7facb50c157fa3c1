//! An array that owns its description and shares its block.

use std::sync::Arc;

use super::{ByteOrder, Datatype, Element, Layout, Reader, element_count};
use crate::block::Block;
use crate::storage::Bytes;
use crate::{ErrorKind, Result};

/// All that describes an array but its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    /// The type of the elements.
    pub datatype: Datatype,
    /// Their byte order; a record's fields have their own.
    pub byteorder: ByteOrder,
    /// The length of each axis, slowest first.
    pub shape: Vec<u64>,
    /// Bytes between neighbours along each axis; `None` for packed row-major order.
    pub strides: Option<Vec<i64>>,
    /// The position in the block of the element whose indices are all zero.
    pub offset: u64,
}

impl Form {
    /// Packed elements in row-major order and the host's byte order.
    pub fn packed(datatype: impl Into<Datatype>, shape: impl Into<Vec<u64>>) -> Self {
        let (datatype, shape) = (datatype.into(), shape.into());
        Self { datatype, byteorder: ByteOrder::HOST, shape, strides: None, offset: 0 }
    }

    /// Where the elements lie.
    pub fn layout(&self) -> Layout<'_> {
        let (strides, item_size) = (self.strides.as_deref(), self.datatype.size());
        Layout { shape: &self.shape, strides, offset: self.offset, item_size }
    }

    /// Turns packed elements in the host's byte order into the stored order, or back.
    pub(crate) fn swap_bytes(&self, elements: &mut [u8]) {
        super::swap::Swap::new(&self.datatype, self.byteorder).apply(elements);
    }

    /// The size of all elements when packed, saturating.
    pub fn packed_size(&self) -> u64 {
        element_count(&self.shape).saturating_mul(self.datatype.size())
    }
}

/// A number as the tree spells it, before it has an element type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Numeric {
    Integer(i128),
    Float(f64),
    Complex([f64; 2]),
}

impl Numeric {
    /// The value as an element, if that type has it. Floats may round, as they do in any file.
    #[inline]
    pub fn to_element<T: Element>(self) -> Option<T> {
        let (value, is_beyond) = match self {
            Self::Integer(value) if value < 0 => i64::try_from(value).ok()?.cast(),
            Self::Integer(value) => u64::try_from(value).ok()?.cast(),
            Self::Float(value) if !T::NUMBER.is_integer() || value.fract() == 0.0 => value.cast(),
            Self::Complex(value) if T::NUMBER.is_complex() => value.cast(),
            _ => return None,
        };
        // The largest `f32`, written in few digits, is a little beyond itself as an `f64`.
        match self {
            Self::Float(written) if is_beyond && !T::NUMBER.is_integer() => {
                let (value, is_beyond) = (written as f32).cast();
                (!is_beyond && (written as f32).is_finite()).then_some(value)
            }
            _ => (!is_beyond).then_some(value),
        }
    }
}

/// Which elements of an array are missing.
#[derive(Clone, Debug)]
pub enum Mask {
    /// Those where this array, broadcast to the shape, is not zero.
    Where(Box<Array>),
    /// Those that equal this value.
    Equal(Numeric),
}

impl Mask {
    /// The same mask, with a copy of its block if that is only lent.
    pub(crate) fn owned(&self) -> Result<Self> {
        match self {
            Self::Where(mask) if mask.block.is_ok() => {
                let block = mask.block.clone()?;
                Ok(Self::Where(Array { block: Ok(block.owned()?), ..(**mask).clone() }.into()))
            }
            other => Ok(other.clone()),
        }
    }
}

/// An array of a file, or one to put into a file. Clones share the bytes.
#[derive(Clone, Debug)]
pub struct Array {
    /// Its type and layout. Changing them gives another view of the same block.
    pub form: Form,
    /// Its block, or why there is none: a damaged file still describes its arrays.
    pub block: Result<Arc<Block>>,
    /// Its mask. Reads give the stored values under it.
    pub mask: Option<Mask>,
    /// Whether it was cut from another array, whose other elements must not be written with it.
    pub(crate) is_view: bool,
}

impl Array {
    /// An array over `block`.
    pub fn over(form: Form, block: Arc<Block>) -> Self {
        Self { form, block: Ok(block), mask: None, is_view: false }
    }

    /// An array over `bytes`.
    pub fn new(form: Form, bytes: impl Into<Bytes>) -> Self {
        Self::over(form, Arc::new(Block::new(Into::<Bytes>::into(bytes))))
    }

    /// An array of `shape` that takes over `values`, given in row-major order.
    pub fn from_vec<T: Element>(shape: impl Into<Vec<u64>>, values: Vec<T>) -> Result<Self> {
        struct Values<T>(Vec<T>);
        impl<T: Element> AsRef<[u8]> for Values<T> {
            fn as_ref(&self) -> &[u8] {
                bytemuck::cast_slice(&self.0)
            }
        }
        let form = Form::packed(T::NUMBER, shape);
        if element_count(&form.shape) != values.len() as u64 {
            let cause = format_args!("{} values do not have shape {:?}", values.len(), form.shape);
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        Ok(Self::new(form, Bytes::from_owner(Values(values))))
    }

    /// The way to every kind of read.
    pub fn reader(&self) -> Result<Reader<'_>> {
        let Form { datatype, byteorder, .. } = &self.form;
        let block = self.block.as_ref().map_err(Clone::clone)?;
        Ok(Reader { datatype, byteorder: *byteorder, layout: self.form.layout(), block })
    }

    /// All elements as `T`, in row-major order. Values out of range are clamped.
    pub fn read<T: Element>(&self) -> Result<Vec<T>> {
        Ok(self.reader()?.all(Some(T::NUMBER))?.to_vec()?.0)
    }

    /// The tile of `shape` at `origin` as `T`, in row-major order. Values out of range are clamped.
    pub fn read_tile<T: Element>(&self, origin: &[u64], shape: &[u64]) -> Result<Vec<T>> {
        Ok(self.reader()?.tile(origin, shape, Some(T::NUMBER))?.to_vec()?.0)
    }

    /// All elements in their own type: packed, in row-major order and the host's byte order.
    pub fn read_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.reader()?.all(None)?.to_vec()?.0)
    }
}

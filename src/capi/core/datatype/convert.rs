//! Between `asdf_datatype_t` and the core's [`Datatype`].

use strum::VariantArray;

use crate::capi::heap::{Malloced, duplicate, duplicate_text};
use crate::capi::pointers::{Text, slice};
use crate::capi::types::asdf_byteorder_t::*;
use crate::capi::types::asdf_scalar_datatype_t::*;
use crate::capi::types::*;
use crate::ndarray::{ByteOrder, Datatype, Field, Number, element_count};
use crate::schema::datatype::{check_dimensions, check_record_limits};
use crate::{Error, ErrorKind, Result};

/// The numeric types, which C counts from 1 in the core's order.
#[inline]
pub fn number_of(datatype: Unchecked<asdf_scalar_datatype_t>) -> Option<Number> {
    Number::VARIANTS.get((datatype.raw() as usize).wrapping_sub(1)).copied()
}

/// The inverse of [`number_of`].
pub fn scalar_type_of(number: Number) -> Unchecked<asdf_scalar_datatype_t> {
    Unchecked::from_raw(number as i32 + 1)
}

#[inline(always)]
pub fn known_byteorder(
    byteorder: Unchecked<asdf_byteorder_t>,
    default: ByteOrder,
) -> Option<ByteOrder> {
    match byteorder {
        order if order == ASDF_BYTEORDER_LITTLE.into() => Some(ByteOrder::Little),
        order if order == ASDF_BYTEORDER_BIG.into() => Some(ByteOrder::Big),
        order => (order == ASDF_BYTEORDER_DEFAULT.into()).then_some(default),
    }
}

#[inline]
pub fn byteorder_of(
    byteorder: Unchecked<asdf_byteorder_t>,
    default: ByteOrder,
) -> Result<ByteOrder> {
    known_byteorder(byteorder, default).ok_or_else(|| invalid("its byte order is unknown"))
}

impl From<ByteOrder> for Unchecked<asdf_byteorder_t> {
    fn from(order: ByteOrder) -> Self {
        if order == ByteOrder::Big { ASDF_BYTEORDER_BIG } else { ASDF_BYTEORDER_LITTLE }.into()
    }
}

#[cold]
fn invalid(cause: &str) -> Error {
    ErrorKind::InvalidArgument.because(format_args!("invalid datatype: {cause}"))
}

/// The unsafe methods all need the struct's pointers to be null or valid.
impl asdf_datatype_t {
    unsafe fn parts(&self) -> Result<(&[u64], &[Self])> {
        check_dimensions(self.ndim as usize)?;
        // SAFETY: the caller vouches for the pointers and their counts.
        let parts = unsafe {
            slice(self.shape, self.ndim as usize).zip(slice(self.fields, self.nfields as usize))
        };
        parts.ok_or_else(|| invalid("its shape or its fields are NULL"))
    }

    /// The size that the parts add up to. Only text and padded records go by the stated size: a
    /// struct that serves several arrays keeps that of the first.
    pub(crate) unsafe fn measure(&self, depth: usize) -> u64 {
        // SAFETY: the caller vouches for the pointers, those of the fields included.
        unsafe {
            let Ok((shape, fields)) = self.parts() else { return 0 };
            match number_of(self.r#type) {
                Some(number) => element_count(shape).saturating_mul(number.size() as u64),
                None if self.r#type == ASDF_DATATYPE_STRUCTURED.into()
                    && depth < Datatype::MAX_DEPTH =>
                {
                    let size = fields
                        .iter()
                        .map(|field| field.measure(depth + 1))
                        .fold(0, u64::saturating_add);
                    size.saturating_mul(element_count(shape)).max(self.size)
                }
                None => self.size,
            }
        }
    }

    /// The type of a whole element, whose fields default to `byteorder`.
    #[inline]
    pub(crate) unsafe fn to_datatype(self, byteorder: ByteOrder) -> Result<Datatype> {
        match number_of(self.r#type) {
            _ if self.ndim > 0 => Err(invalid("only a field can have a shape")),
            Some(number) => Ok(number.into()),
            // SAFETY: the caller's promise is the one needed.
            None => unsafe { self.to_field(byteorder, 0, &mut 0) }.map(|field| field.datatype),
        }
    }

    unsafe fn to_field(
        self,
        byteorder: ByteOrder,
        depth: usize,
        count: &mut usize,
    ) -> Result<Field> {
        // SAFETY: the caller vouches for the pointers.
        let ((shape, fields), name) = unsafe { (self.parts()?, Text::new(self.name)) };
        let length = |unit: u64| match element_count(shape).saturating_mul(unit) {
            0 => Ok(0),
            step if self.size.is_multiple_of(step) => Ok(self.size / step),
            _ => Err(invalid("the size of its text is not a whole number of characters")),
        };
        let datatype = match self.r#type.get() {
            Some(ASDF_DATATYPE_ASCII) => Datatype::Ascii(length(1)?),
            Some(ASDF_DATATYPE_UCS4) => Datatype::Ucs4(length(4)?),
            Some(ASDF_DATATYPE_STRUCTURED) => {
                *count += fields.len();
                check_record_limits(depth, *count)?;
                // SAFETY: the caller vouches for the fields too.
                let convert = |field: &Self| unsafe {
                    field.to_field(byteorder_of(field.byteorder, byteorder)?, depth + 1, count)
                };
                Datatype::Record(fields.iter().map(convert).collect::<Result<_>>()?)
            }
            _ => number_of(self.r#type).ok_or_else(|| invalid("its type is unknown"))?.into(),
        };
        let name = name
            .bytes()
            .map(|_| name.str().ok_or_else(|| invalid("a name is not UTF-8")))
            .transpose()?;
        let field = Field { name: name.map(Into::into), datatype, byteorder, shape: shape.into() };
        if matches!(field.datatype, Datatype::Record(_)) && ![0, field.size()].contains(&self.size)
        {
            return Err(invalid("records are packed, but its size is not the sum of its fields'"));
        }
        Ok(field)
    }

    /// Fills a zeroed struct.
    pub(crate) fn describe(&mut self, datatype: &Datatype, byteorder: ByteOrder) -> Result<()> {
        (self.size, self.byteorder) = (datatype.size(), byteorder.into());
        self.r#type = match datatype {
            Datatype::Number(number) => scalar_type_of(*number),
            Datatype::Ascii(_) => ASDF_DATATYPE_ASCII.into(),
            Datatype::Ucs4(_) => ASDF_DATATYPE_UCS4.into(),
            Datatype::Record(_) => ASDF_DATATYPE_STRUCTURED.into(),
        };
        let Datatype::Record(fields) = datatype else { return Ok(()) };
        for (slot, field) in self.add_fields(fields.len())?.iter_mut().zip(fields) {
            slot.describe(&field.datatype, field.byteorder)?;
            slot.size = field.size();
            slot.label(field.name.as_ref().map(String::as_bytes), &field.shape)?;
        }
        Ok(())
    }

    /// Fills a zeroed struct with a deep copy, even of one that is not a valid type.
    pub(super) unsafe fn duplicate(&mut self, original: &Self, depth: usize) -> Result<()> {
        (self.r#type, self.size, self.byteorder) =
            (original.r#type, original.size, original.byteorder);
        // SAFETY: the caller vouches for the pointers, those of the fields included.
        unsafe {
            let (shape, fields) = original.parts()?;
            self.label(Text::new(original.name).bytes(), shape)?;
            if !fields.is_empty() {
                check_record_limits(depth, fields.len())?;
                for (slot, field) in self.add_fields(fields.len())?.iter_mut().zip(fields) {
                    slot.duplicate(field, depth + 1)?;
                }
            }
        }
        Ok(())
    }

    fn label(&mut self, name: Option<&[u8]>, shape: &[u64]) -> Result<()> {
        if let Some(name) = name {
            self.name = duplicate_text(name)?;
        }
        if !shape.is_empty() {
            (self.shape, self.ndim) = (duplicate(shape)?, shape.len() as u32);
        }
        Ok(())
    }

    /// Gives the struct `count` zeroed fields, and one more after them, as C programs expect.
    fn add_fields(&mut self, count: usize) -> Result<&mut [Self]> {
        let fields = Malloced::zeroed((count + 1) * size_of::<Self>())?.hand_over::<Self>();
        (self.fields, self.nfields) = (fields, count as u32);
        // SAFETY: the block has room for them, zeros are a valid value, and `self` owns it.
        Ok(unsafe { std::slice::from_raw_parts_mut(fields, count) })
    }
}

//! Finds the missing elements of an array, and reads with a value in their place.

use bytemuck::pod_read_unaligned;

use super::{Array, Bool8, Datatype, Element, Fit, Form, Mask, Number, Numeric, with_element};
use crate::storage::Tenure;
use crate::{ErrorKind, Result};

impl Array {
    /// This array, missing the elements where `flags`, broadcast to its shape, is not zero.
    pub fn with_mask(self, flags: Self) -> Result<Self> {
        // Python asdf does not broadcast, so a new mask is stored at its full shape.
        let is_full = flags.form.shape == self.form.shape;
        let flags = if is_full { flags } else { flags.broadcast(&self.form.shape)? };
        // The flags may be of a file that is closed before this array's.
        let is_lent = flags.block.as_ref().is_ok_and(|block| block.tenure() == Tenure::Lent);
        let mask = Mask::Where(Self { mask: None, ..flags }.into());
        Ok(Self { mask: Some(if is_lent { mask.owned()? } else { mask }), ..self })
    }

    /// A `bool8` array of this shape that is true where an element is missing; `None` if the array
    /// has no mask. A mask of records, which flags each field apart, stays one.
    ///
    /// A `bool8` mask is shared. Others are computed, so slice the array first to get a part.
    pub fn mask_array(&self) -> Result<Option<Self>> {
        let shape = &self.form.shape[..];
        let flags = match &self.mask {
            None => return Ok(None),
            Some(Mask::Equal(sentinel)) => {
                let Datatype::Number(number) = self.form.datatype else {
                    return Err(ErrorKind::Schema.because("only numbers can be masked by a value"));
                };
                let bytes = self.read_bytes()?;
                Self::from_vec(shape, with_element!(number, T => matches::<T>(&bytes, *sentinel)))?
            }
            Some(Mask::Where(mask)) => match mask.form.datatype {
                Datatype::Number(Number::Bool8) | Datatype::Record(_) => (**mask).clone(),
                _ => Self::from_vec(&mask.form.shape[..], mask.read::<Bool8>()?)?,
            },
        };
        flags.broadcast(shape).map(Some)
    }

    /// The mask as it can be stored: as `bool8`, since the schema allows no other type.
    pub(crate) fn standard_mask(&self) -> Result<Option<Self>> {
        if let Some(Mask::Where(mask)) = &self.mask
            && mask.form.datatype == Datatype::Number(Number::Bool8)
        {
            return Ok(Some((**mask).clone()));
        }
        let mask = self.mask_array()?;
        let Some(records) = mask.as_ref().filter(|mask| !mask.form.datatype.fields().is_empty())
        else {
            return Ok(mask);
        };
        let whole = |fields: &[u8]| match fields.iter().filter(|&&flag| flag != 0).count() {
            count if count == 0 || count == fields.len() => Ok(Bool8((count != 0).into())),
            _ => Err(ErrorKind::InvalidArgument.because(
                "ASDF masks whole records, and these have only some fields masked; write a column \
                 for each field",
            )),
        };
        let (bytes, size) = (records.read_bytes()?, records.form.datatype.size().max(1) as usize);
        let flags = bytes.chunks_exact(size).map(whole).collect::<Result<Vec<_>>>()?;
        Self::from_vec(&self.form.shape[..], flags).map(Some)
    }

    /// Reads all elements into `out`, as `to` or else as their own type, with the element `fill`
    /// for the missing ones. Those never count as an overflow.
    pub fn read_filled_into(&self, to: Option<Number>, fill: &[u8], out: &mut [u8]) -> Result<Fit> {
        let (own_size, read) = (self.form.datatype.size() as usize, self.reader()?.all(to)?);
        if fill.len() != to.map_or(own_size, Number::size) {
            return Err(ErrorKind::InvalidArgument.because("the fill value is not one element"));
        }
        let mut fit = read.fill(out)?;
        if fit == Fit::Overflow && self.mask.is_some() {
            let mut present = self.read_bytes()?;
            self.fill_missing(&vec![0; own_size], &mut present)?;
            let form = Form::packed(self.form.datatype.clone(), &self.form.shape[..]);
            fit = Self::new(form, present).reader()?.all(to)?.fill(out)?;
        }
        self.fill_missing(fill, out).map(|()| fit)
    }

    /// Overwrites the missing ones among the packed `elements`.
    fn fill_missing(&self, fill: &[u8], elements: &mut [u8]) -> Result<()> {
        let Some(mask) = self.mask_array()? else { return Ok(()) };
        if !mask.form.datatype.fields().is_empty() {
            let cause = "the mask flags each field apart; fill the view of one field";
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let flags = mask.read_bytes()?;
        // A constant size turns each copy into a select.
        match fill.len() {
            0 => {}
            1 => overwrite(&fill[..1], &flags, elements),
            2 => overwrite(&fill[..2], &flags, elements),
            4 => overwrite(&fill[..4], &flags, elements),
            8 => overwrite(&fill[..8], &flags, elements),
            _ => overwrite(fill, &flags, elements),
        }
        Ok(())
    }
}

#[inline(always)]
fn overwrite(fill: &[u8], flags: &[u8], elements: &mut [u8]) {
    for (element, &flag) in elements.chunks_exact_mut(fill.len()).zip(flags) {
        let keep = u8::from(flag != 0).wrapping_sub(1);
        element.iter_mut().zip(fill).for_each(|(byte, fill)| *byte = *byte & keep | fill & !keep);
    }
}

/// Which of the packed elements equal `sentinel`. NaN matches every NaN.
#[allow(clippy::eq_op)]
fn matches<T: Element + PartialEq>(bytes: &[u8], sentinel: Numeric) -> Vec<Bool8> {
    let values = bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned::<T>);
    match sentinel.to_element::<T>() {
        Some(wanted) if wanted == wanted => values.map(|v| Bool8((v == wanted).into())).collect(),
        Some(_) => values.map(|value| Bool8((value != value).into())).collect(),
        None => vec![Bool8(0); values.len()],
    }
}

//! An array on its way to FITS: which encoding holds its values exactly, and its stored bytes.

use bytemuck::bytes_of;

use super::checksum::Sums;
use super::elements::Elements;
use super::encoding::Encoding;
use crate::file::File;
use crate::ndarray::{Array, Datatype, Form, Mask, Number, Numeric, Region};
use crate::{ErrorKind, Result};

enum Missing<'a> {
    Where(Box<Elements<'a>>),
    Equal(Numeric),
}

pub(super) struct Image<'a> {
    pub values: Elements<'a>,
    missing: Option<Missing<'a>>,
    /// The numbers that the values were scaled from, unless they have been edited since.
    unscaled: Option<Elements<'a>>,
    /// The type of the values, or the next wider one that FITS has.
    number: Number,
    pub encoding: Encoding,
}

impl<'a> Image<'a> {
    pub fn new(file: &'a File, array: &Array) -> Result<Self> {
        let refuse = |what: &str, advice: &str| {
            Err(ErrorKind::Conversion
                .because(format_args!("a FITS image cannot hold {what}{advice}")))
        };
        let number = match array.form.datatype {
            _ if array.form.shape.is_empty() => return refuse("an array without axes", ""),
            Datatype::Number(number) if number.is_complex() => {
                return refuse(
                    number.name(),
                    "; export the real and imaginary parts as two arrays",
                );
            }
            Datatype::Number(Number::Bool8) => Number::Uint8,
            Datatype::Number(Number::Float16) => Number::Float32,
            Datatype::Number(number) => number,
            Datatype::Record(_) => return refuse("records", ", only numbers"),
            _ => return refuse("text", ", only numbers"),
        };
        let missing = match &array.mask {
            None => None,
            Some(Mask::Where(mask)) => {
                let mask = mask.broadcast(&array.form.shape)?;
                Some(Missing::Where(Elements::new(file, &mask)?.into()))
            }
            // A value is rounded to the array's own type before it is compared.
            Some(Mask::Equal(value)) if array.form.datatype == Number::Float16.into() => {
                let rounded = value.to_element::<half::f16>();
                rounded.map(|half| Missing::Equal(Numeric::Float(half.into())))
            }
            Some(Mask::Equal(value)) => Some(Missing::Equal(*value)),
        };
        array.reader()?.check()?;
        array.check_repeats()?;
        let values = Elements::in_order(file, array)?;
        Ok(Self { values, missing, unscaled: None, number, encoding: Encoding::plain(number) })
    }

    /// Takes the first encoding that holds all values exactly: the `declared` one if it does.
    /// Gives the sums of the stored bytes, if asked to or if it had to read them anyway.
    pub fn choose(
        &mut self,
        declared: Option<Encoding>,
        unscaled: Option<Elements<'a>>,
        needs_sums: bool,
    ) -> Result<Sums> {
        let declared = declared.filter(|declared| declared.physical == self.number);
        self.unscaled = unscaled.filter(|unscaled| {
            unscaled.form.shape == self.values.form.shape
                && declared
                    .is_some_and(|to| to.is_scaled() && unscaled.form.datatype == to.raw.into())
        });
        let again = declared.filter(|_| self.unscaled.is_some());
        for encoding in declared.into_iter().chain(again).chain(self.fallbacks()) {
            self.encoding = encoding;
            let may_fail = encoding.is_scaled()
                || encoding.physical.is_integer()
                    && (encoding.blank.is_some() || self.missing.is_some());
            let mut sums = Sums::default();
            if !may_fail && !needs_sums {
                return Ok(sums);
            }
            let sum = |bytes: Vec<u8>| Sums::of(if needs_sums { &bytes } else { &[] });
            let append = |piece| {
                sums.append(&piece);
                Ok(())
            };
            match self.map(sum, append) {
                Err(error) if error.kind() == ErrorKind::Conversion => self.unscaled = None,
                outcome => return outcome.map(|()| sums),
            }
        }
        let cause = "the masked pixels need a value for BLANK, but the other pixels use those at \
                     both ends of the 64-bit range";
        Err(ErrorKind::Conversion.because(cause))
    }

    /// The type's usual encoding; for a mask, then with a `BLANK` at either end, then a wider one.
    fn fallbacks(&self) -> Vec<Encoding> {
        let plain = Encoding::plain(self.number);
        if !self.number.is_integer() {
            return vec![plain];
        }
        let (low, high) = plain.raw_range().into_inner();
        let ends = if self.number == Number::Uint8 { [high, low] } else { [low, high] };
        let wider = [Number::Int16, Number::Int32, Number::Int64].map(Encoding::plain);
        let wider = wider.into_iter().find(|wider| wider.raw.size() > self.number.size());
        let wider = wider.map(|wider| wider.with_blank(*wider.raw_range().start()));
        let inner = (1..3).flat_map(|step| [low + step, high - step]).filter(|_| wider.is_none());
        let blanks = ends.into_iter().chain(inner).map(|blank| plain.with_blank(blank));
        std::iter::once(plain).chain(blanks).chain(wider).collect()
    }

    /// Runs `work` on each piece of the stored bytes, and `take` on the results in order.
    pub fn map<T: Send>(
        &self,
        work: impl Fn(Vec<u8>) -> T + Sync,
        take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let store = |region: &Region, values| self.store(region, values).map(&work);
        self.values.map(self.encoding.physical, store, take)
    }

    fn store(&self, region: &Region, mut values: Vec<u8>) -> Result<Vec<u8>> {
        let Encoding { physical, raw, .. } = self.encoding;
        let mask = match &self.missing {
            None => None,
            Some(Missing::Where(mask)) => Some(mask.read(region, Number::Bool8)?),
            Some(Missing::Equal(value)) => {
                let form = Form::packed(physical, [(values.len() / physical.size()) as u64]);
                let piece =
                    Array { mask: Some(Mask::Equal(*value)), ..Array::new(form, values.clone()) };
                piece.mask_array()?.map(|mask| mask.read_bytes()).transpose()?
            }
        };
        if let Some(mask) = mask.as_ref().filter(|_| !physical.is_integer()) {
            let nan =
                if physical == Number::Float32 { bytes_of(&f32::NAN) } else { bytes_of(&f64::NAN) };
            let pixels = values.chunks_mut(nan.len()).zip(mask);
            pixels.filter(|pixel| *pixel.1 != 0).for_each(|pixel| pixel.0.copy_from_slice(nan));
        }
        match &self.unscaled {
            Some(unscaled) => {
                let stored = Encoding::plain(raw).encode(unscaled.read(region, raw)?, None)?;
                self.encoding.expect(&stored, &values).map(|()| stored)
            }
            None => self.encoding.encode(values, mask.as_deref().filter(|_| physical.is_integer())),
        }
    }
}

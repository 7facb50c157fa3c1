//! An image's physical values as an array whose bytes are computed when they are read.

use std::ops::Range;
use std::sync::Arc;

use super::encoding::{Encoding, STEP};
use super::scan::Hdu;
use super::structure::Kind;
use super::tiled::{Tiled, Tiles};
use crate::block::Block;
use crate::ndarray::{Array, ByteOrder, Form, Mask, Number};
use crate::storage::{Held, RangeReader, Request, Source};
use crate::{ErrorKind, Result, parallel};

/// The bytes of output that are worth a thread's turn.
pub(super) const SHARE: usize = 256 << 10;

/// What is made of stored numbers.
#[derive(Clone, Copy, Debug)]
pub(super) enum Conversion {
    Values(Encoding),
    Mask(Encoding),
}

impl Conversion {
    /// The type of the result.
    pub fn number(self) -> Number {
        match self {
            Self::Values(encoding) => encoding.physical,
            Self::Mask(_) => Number::Bool8,
        }
    }

    pub fn run(self, raw: Vec<u8>) -> Vec<u8> {
        match self {
            Self::Values(encoding) => encoding.decode(raw),
            Self::Mask(encoding) => encoding.mask(&raw),
        }
    }
}

/// The pixels of an HDU, plain or tile-compressed.
pub(super) struct Pixels {
    pub encoding: Encoding,
    shape: Vec<u64>,
    data: Source,
    tiled: Option<Tiled>,
    /// That of the HDU, for messages.
    position: usize,
}

impl Pixels {
    /// `None` if the HDU is no image or has no pixels.
    pub fn of(hdu: &Hdu) -> Result<Option<Self>> {
        let Hdu { header, structure, position, .. } = hdu;
        Ok(match structure.kind {
            Kind::Image => {
                let encoding = Encoding::of(header, structure.raw)
                    .ok_or_else(|| ErrorKind::Schema.because("BSCALE or BZERO is no number"))?;
                let (shape, data) = (structure.shape.clone(), hdu.data.clone());
                Some(Self { encoding, shape, data, tiled: None, position: *position })
            }
            Kind::CompressedImage => Tiled::of(header, structure)?
                .map(|tiled| Self::tiled(tiled, hdu.data.clone(), *position)),
            _ => None,
        })
    }

    /// Those whose table and heap are `data`.
    pub fn tiled(tiled: Tiled, data: Source, position: usize) -> Self {
        let (encoding, shape) = (tiled.encoding, tiled.shape().into());
        Self { encoding, shape, data, tiled: Some(tiled), position }
    }

    /// The physical values in the host's byte order, with a mask if NaN cannot stand for `BLANK`.
    pub fn values(&self) -> Result<Array> {
        let mut values = self.array(Conversion::Values(self.encoding))?;
        if self.encoding.masked_value().is_some() {
            values.mask = Some(Mask::Where(self.array(Conversion::Mask(self.encoding))?.into()));
        }
        Ok(values)
    }

    /// As [`Pixels::values`], but where they lie if they are stored as they are, and with a value
    /// for a mask.
    pub fn in_place(&self) -> Result<Array> {
        let Encoding { physical, raw, .. } = self.encoding;
        let array = if self.tiled.is_none() && physical == raw && !self.encoding.is_scaled() {
            let form = Form { byteorder: ByteOrder::Big, ..Form::packed(raw, &self.shape[..]) };
            Array::over(form, Block::new(self.data.clone()).into())
        } else {
            self.array(Conversion::Values(self.encoding))?
        };
        Ok(Array { mask: self.encoding.masked_value().map(Mask::Equal), ..array })
    }

    /// The stored numbers, in the host's byte order.
    pub fn unscaled(&self) -> Result<Array> {
        self.array(Conversion::Values(Encoding::plain(self.encoding.raw)))
    }

    fn array(&self, conversion: Conversion) -> Result<Array> {
        let data = self.data.clone();
        let source = match &self.tiled {
            Some(tiled) => {
                Source::from_reader(Tiles::new(tiled.clone(), data, conversion, self.position)?)
            }
            None => Source::from_reader(Converted { data, raw: self.encoding.raw, conversion }),
        };
        let form = Form::packed(conversion.number(), &self.shape[..]);
        Ok(Array::over(form, Block::new(source?).into()))
    }
}

/// The elements of an array of bytes, however it is stored.
pub(super) fn bytes_of(array: Array) -> Result<Source> {
    struct Decoded(Arc<Block>);
    impl RangeReader for Decoded {
        fn size(&self) -> u64 {
            self.0.data_size()
        }

        fn read_ranges(&self, requests: &mut [Request<'_>]) -> Result<()> {
            requests.iter_mut().try_for_each(|(offset, out)| self.0.read_into(*offset, out))
        }

        fn is_slow(&self) -> bool {
            false
        }
    }
    if array.form.datatype != Number::Uint8.into() || array.mask.is_some() {
        return Err(ErrorKind::Schema.because("opaque bytes must be uint8 without a mask"));
    }
    array.reader()?.check()?;
    let Array { form, block, .. } =
        if array.form.layout().is_packed() { array } else { array.packed()? };
    let block = block?;
    let all = match block.header().is_compressed() {
        true => Source::from_reader(Decoded(block))?,
        false => block.stored()?.clone(),
    };
    Ok(all.slice(form.offset..form.offset + form.packed_size()))
}

/// Ranges of a source that were asked for in one go, if asking is slow.
pub(super) struct Batch<'a> {
    source: &'a Source,
    held: Option<Held>,
}

impl<'a> Batch<'a> {
    pub fn fetch(source: &'a Source, ranges: impl Iterator<Item = Range<u64>>) -> Result<Self> {
        let held = source.is_slow().then(|| source.hold(ranges.collect(), false)).transpose()?;
        Ok(Self { source, held })
    }

    /// A copy of bytes within those ranges.
    pub fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        if range.end > self.source.len() {
            return Err(ErrorKind::Truncated.because("the HDU has fewer bytes than it declares"));
        }
        let mut bytes = crate::room::zeroed((range.end - range.start) as usize)?;
        match &self.held {
            Some(held) => held.copy(range.start, &mut bytes),
            None => self.source.read_into(range.start, &mut bytes)?,
        }
        Ok(bytes)
    }
}

/// The conversion of a plain image.
struct Converted {
    data: Source,
    raw: Number,
    conversion: Conversion,
}

impl Converted {
    /// The stored numbers behind `size` bytes of the result from `offset` on.
    fn behind(&self, offset: u64, size: usize) -> Range<u64> {
        let (from, to) = (self.raw.size() as u64, self.conversion.number().size() as u64);
        offset / to * from..(offset + size as u64).div_ceil(to) * from
    }
}

/// Cuts a request into those of at most `size` bytes.
fn cut(offset: u64, out: &mut [u8], size: usize) -> impl Iterator<Item = Request<'_>> {
    (offset..).step_by(size).zip(out.chunks_mut(size))
}

impl RangeReader for Converted {
    fn size(&self) -> u64 {
        self.data.len() / self.raw.size() as u64 * self.conversion.number().size() as u64
    }

    fn read_ranges(&self, requests: &mut [Request<'_>]) -> Result<()> {
        let ranges = requests.iter().map(|(offset, out)| self.behind(*offset, out.len()));
        let batch = Batch::fetch(&self.data, ranges)?;
        let convert = |(offset, out): Request<'_>| {
            let whole = self.behind(offset, out.len());
            for (offset, out) in cut(offset, out, STEP) {
                let values = self.conversion.run(batch.read(self.behind(offset, out.len()))?);
                let skipped = offset as usize % self.conversion.number().size();
                out.copy_from_slice(&values[skipped..][..out.len()]);
            }
            if out.len() == SHARE {
                self.data.slice(whole).evict();
            }
            Ok(())
        };
        let is_large = requests.iter().map(|request| request.1.len()).sum::<usize>() > SHARE;
        let mut shares = requests.iter_mut().flat_map(|(offset, out)| cut(*offset, out, SHARE));
        if is_large { parallel::for_each(shares, convert) } else { shares.try_for_each(convert) }
    }

    fn is_slow(&self) -> bool {
        self.data.is_slow()
    }

    fn check(&self) -> Result<()> {
        self.data.guard(0, || ())
    }
}

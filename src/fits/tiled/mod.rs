//! Tile-compressed images (FITS 4.0, section 10): a binary table with a row for each tile.

mod algorithm;
mod grid;
mod keywords;
mod quantize;
mod reader;
mod rice;
#[cfg(test)]
mod tests;

use std::ops::Range;

use algorithm::{Algorithm, Samples};
use grid::Grid;
use keywords::Keywords;
use multiversion::multiversion;
use quantize::{Dither, Quantized};
pub(super) use reader::Tiles;

use super::MAX_TILE_PIXELS;
use super::encoding::Encoding;
use super::header::Header;
use super::structure::Structure;
use super::table::binary::{BinaryTable, Code, Field};
use super::table::stored_real;
use super::value::Value;
use crate::ndarray::{Array, ByteOrder, Element, Form, MAX_DIMENSIONS, Number, element_count};
use crate::room::zeroed;
use crate::{ErrorKind, Result};

/// What the header says of a compressed image. Its table has a row for every tile.
#[derive(Clone, Debug)]
pub(super) struct Tiled {
    /// That of the image once its tiles are decoded.
    pub encoding: Encoding,
    grid: Grid,
    table: BinaryTable,
    /// The columns that may hold a tile, and how. The first that is not empty does.
    stores: Vec<Store>,
    /// `ZSCALE` and `ZZERO`, if floats are quantized.
    line: Option<[Setting; 2]>,
    dither: Option<Dither>,
    /// The integer that stands for a missing pixel within a tile.
    blank: Option<Setting>,
    /// What was added to the stored integers, because PLIO holds no negative ones.
    lift: i32,
}

#[derive(Clone, Debug)]
struct Store {
    field: Field,
    algorithm: Algorithm,
    /// Whether it is for tiles that could not be quantized.
    is_exact: bool,
}

/// A number that all tiles share, or the column in which each has its own.
#[derive(Clone, Debug)]
enum Setting {
    Shared(f64),
    Column(Range<usize>, Number),
}

impl Setting {
    fn of(name: &str, table: &BinaryTable, keywords: &Keywords<'_>) -> Result<Option<Self>> {
        match table.field(name) {
            Some(Field {
                code: Code::Number(number), repeat: 1, descriptor: None, place, ..
            }) if !number.is_complex() => Ok(Some(Self::Column(place.clone(), *number))),
            Some(_) => {
                Err(ErrorKind::Schema.because(format_args!("column {name} must hold one number")))
            }
            None => Ok(keywords.real(name)?.map(Self::Shared)),
        }
    }

    fn in_row(&self, row: &[u8]) -> f64 {
        match self {
            Self::Shared(value) => *value,
            Self::Column(place, number) => stored_real(*number, &row[place.clone()]),
        }
    }
}

impl Tiled {
    /// `None` if the image has no pixels.
    pub fn of(header: &Header, structure: &Structure) -> Result<Option<Self>> {
        let keywords = Keywords::of(header);
        let Some(grid) = grid_of(&keywords)? else { return Ok(None) };
        let table = BinaryTable::of(header, structure)?;
        let refuse = |cause: String| Err(ErrorKind::Schema.because(cause));
        if table.rows != grid.tile_count() {
            let (tiles, rows) = (grid.tile_count(), table.rows);
            return refuse(format!("the image has {tiles} tiles, but its table {rows} rows"));
        }
        if table.field("NULL_PIXEL_MASK").is_some() {
            return refuse("a NULL_PIXEL_MASK column is not supported".into());
        }
        let algorithm = Algorithm::of(&keywords)?;
        let store = |(name, algorithm, is_exact)| {
            let field = table.field(name).filter(|it| it.descriptor.is_some() && it.repeat == 1)?;
            Some(Store { field: field.clone(), algorithm, is_exact })
        };
        let stores = [
            ("COMPRESSED_DATA", algorithm, false),
            ("GZIP_COMPRESSED_DATA", Algorithm::Gzip { is_shuffled: false }, true),
            ("UNCOMPRESSED_DATA", Algorithm::None, true),
        ];
        let stores: Vec<_> = stores.into_iter().filter_map(store).collect();
        if stores.is_empty() {
            return refuse("there is no column COMPRESSED_DATA of variable-length arrays".into());
        }

        let raw = (keywords.get("ZBITPIX").and_then(Structure::raw_named))
            .ok_or_else(|| keywords.unusable("ZBITPIX", "8, 16, 32, 64, -32 or -64"))?;
        let setting = |name| Setting::of(name, &table, &keywords);
        let line = match setting("ZSCALE")? {
            Some(_) if raw.is_integer() => return refuse("integers cannot have a ZSCALE".into()),
            Some(scale) => Some([scale, setting("ZZERO")?.unwrap_or(Setting::Shared(0.0))]),
            None => None,
        };
        let dither = if line.is_some() { Dither::of(&keywords)? } else { None };
        let stated = |keyword| match keywords.get(keyword) {
            Some(&Value::Integer(blank)) => Some(blank),
            _ => None,
        };
        let blank = setting("ZBLANK")?;
        // The image's own number for a missing pixel. If only the tiles have one, its lowest.
        let own = (stated("BLANK").or(stated("ZBLANK")))
            .or(blank.as_ref().map(|_| *Encoding::plain(raw).raw_range().start()));
        let blank = blank.or(own.filter(|_| line.is_some()).map(|it| Setting::Shared(it as f64)));
        let encoding = Encoding::with(header, raw, own)
            .ok_or_else(|| ErrorKind::Schema.because("BSCALE or BZERO is no number"))?;
        let is_unsigned = raw == Number::Int16 && header.get("BZERO").is_some_and(|z| z.is(32768));
        let lift = if algorithm == Algorithm::Plio && is_unsigned { 32768 } else { 0 };
        Ok(Some(Self { encoding, grid, table, stores, line, dither, blank, lift }))
    }

    /// Slowest axis first.
    pub fn shape(&self) -> &[u64] {
        &self.grid.shape
    }

    /// Turns the header of the table into that of the plain image, but for its axes.
    pub fn unpack(&self, header: &mut Header) -> Result<()> {
        if let Some(bitpix) = header.get("ZBITPIX").cloned() {
            header.set("BITPIX", &bitpix)?;
        }
        header.cards.retain(|card| !keywords::is_reserved(&card.keyword));
        match self.encoding.blank {
            Some(blank) => header.set("BLANK", &Value::Integer(blank))?,
            None => header.remove("BLANK"),
        }
        Ok(())
    }

    /// Which column holds the tile of `row`, and where in the HDU's data.
    fn locate(&self, row: &[u8]) -> Result<(&Store, Range<u64>)> {
        for store in &self.stores {
            let span = self.table.span(&store.field, row)?;
            if span.count > 0 {
                return Ok((store, span.bytes));
            }
        }
        Err(ErrorKind::Compression.because("it has no bytes"))
    }

    /// The numbers of a tile as a plain image would store them.
    fn decode(&self, tile: u64, row: &[u8], store: &Store, bytes: &[u8]) -> Result<Vec<u8>> {
        let (raw, count) = (self.encoding.raw, self.grid.tile_size(tile) as usize);
        let line = self.line.as_ref().filter(|_| !store.is_exact);
        let blank = self.blank.as_ref().map(|blank| blank.in_row(row) as i128);
        let samples = store.algorithm.decode(bytes, count)?;
        if let Some([scale, zero]) = line {
            let integers = match samples {
                Samples::Integers(integers) => integers,
                Samples::Words(words) => numbers(words, count, false)?,
            };
            let (scale, zero) = (scale.in_row(row), zero.in_row(row));
            let blank = blank.and_then(|blank| blank.try_into().ok());
            let quantized = Quantized { scale, zero, blank, dither: self.dither };
            return quantized.restore(tile, &integers, raw);
        }
        let mut stored = match samples {
            Samples::Words(words) if words.len() == count * raw.size() => words,
            Samples::Words(words) if raw == Number::Float32 => {
                stored(&numbers(words, count, true)?, f32::to_be_bytes)?
            }
            Samples::Words(words) if raw == Number::Float64 => {
                stored(&numbers(words, count, true)?, f64::to_be_bytes)?
            }
            Samples::Words(words) => narrowed(&numbers(words, count, false)?, 0, raw)?,
            Samples::Integers(integers) => narrowed(&integers, self.lift, raw)?,
        };
        if let Some((old, new)) = blank.zip(self.encoding.blank).filter(|(old, new)| old != new)
            && self.encoding.raw_range().contains(&old)
        {
            let [old, new] = [old, new].map(i128::to_be_bytes);
            let (old, new) = (&old[16 - raw.size()..], &new[16 - raw.size()..]);
            let missing = stored.chunks_exact_mut(raw.size()).filter(|number| *number == old);
            missing.for_each(|number| number.copy_from_slice(new));
        }
        Ok(stored)
    }
}

/// `None` if the image has no pixels.
fn grid_of(keywords: &Keywords<'_>) -> Result<Option<Grid>> {
    let rank = keywords.count("ZNAXIS", 0, None)?;
    if rank > MAX_DIMENSIONS as u64 {
        return Err(keywords.unusable("ZNAXIS", &format!("at most {MAX_DIMENSIONS}")));
    }
    let (mut shape, mut tile) = (Vec::new(), Vec::new());
    for axis in (1..=rank).rev() {
        let length = keywords.count(&format!("ZNAXIS{axis}"), 0, None)?;
        if length == 0 {
            return Ok(None);
        }
        let by_rows = if axis == 1 { length } else { 1 };
        tile.push(keywords.count(&format!("ZTILE{axis}"), 1, Some(by_rows))?.min(length));
        shape.push(length);
    }
    if element_count(&tile) > MAX_TILE_PIXELS || element_count(&shape) >= 1 << 60 {
        return Err(ErrorKind::OverLimit.because(format_args!(
            "a tile may have {MAX_TILE_PIXELS} pixels and an image 2^60, but these are {tile:?} \
             of {shape:?}"
        )));
    }
    Ok((rank > 0).then_some(Grid { shape, tile }))
}

/// The `count` big-endian numbers in `words`. Only those of 4 or 8 bytes can be floats.
fn numbers<T: Element>(words: Vec<u8>, count: usize, are_floats: bool) -> Result<Vec<T>> {
    let number = match (words.len() / count, are_floats) {
        (1, _) => Number::Uint8,
        (2, _) => Number::Int16,
        (4, false) => Number::Int32,
        (4, true) => Number::Float32,
        (_, false) => Number::Int64,
        (_, true) => Number::Float64,
    };
    let form = Form { byteorder: ByteOrder::Big, ..Form::packed(number, [count as u64]) };
    Array::new(form, words).read()
}

/// Integers as big-endian `to`. Lossy compression may leave some just beyond it, which are clamped.
fn narrowed(integers: &[i32], lift: i32, to: Number) -> Result<Vec<u8>> {
    match to {
        Number::Uint8 => stored(integers, |it: i32| [it.clamp(0, 255) as u8]),
        Number::Int16 => stored(integers, move |it: i32| {
            (it.wrapping_sub(lift).clamp(-32768, 32767) as i16).to_be_bytes()
        }),
        Number::Int32 => stored(integers, i32::to_be_bytes),
        Number::Int64 => stored(integers, |it| i64::from(it).to_be_bytes()),
        Number::Float32 => stored(integers, |it| (it as f32).to_be_bytes()),
        _ => stored(integers, |it| f64::from(it).to_be_bytes()),
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn stored<T: Copy, const SIZE: usize, F: Fn(T) -> [u8; SIZE]>(
    numbers: &[T],
    store: F,
) -> Result<Vec<u8>> {
    let mut bytes = zeroed(numbers.len() * SIZE)?;
    for (word, &number) in bytes.as_chunks_mut().0.iter_mut().zip(numbers) {
        *word = store(number);
    }
    Ok(bytes)
}

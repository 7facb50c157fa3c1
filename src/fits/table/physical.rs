//! A table's physical values as lazy arrays. Where it can be, a column is a view of the stored rows.

use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use super::binary;
use super::coding::Conversion;
use super::computed::{Arrays, Computed, Joined, Offsets, Product, Rows};
use super::layout::{Declared, Layout};
use super::stored::{Findings, Stored};
use crate::block::Block;
use crate::fits::scan::Hdu;
use crate::ndarray::{Array, ByteOrder, Datatype, Field, Form, Mask, Number, element_count};
use crate::storage::{Bytes, Source};
use crate::sys::in_temporary_file;
use crate::table::Column;
use crate::{ErrorKind, Result, parallel};

pub(super) struct Physical {
    pub stored: Arc<Stored>,
    findings: Vec<Findings>,
    /// The data as they are stored.
    pub block: Arc<Block>,
}

fn big_endian(datatype: impl Into<Datatype>, shape: Vec<u64>) -> Form {
    Form { byteorder: ByteOrder::Big, ..Form::packed(datatype, shape) }
}

fn block_of(computed: impl Computed) -> Result<Arc<Block>> {
    Ok(Block::new(computed.into_source()?).into())
}

impl Physical {
    /// `is_import` pays for a look at all text and at each column with a `TNULLn`, which may then
    /// need neither converting nor a mask.
    pub fn new(hdu: &Hdu, is_import: bool) -> Result<Self> {
        let block = Block::new(hdu.data.clone()).into();
        let stored = Stored::of(hdu)?;
        Ok(Self { findings: stored.survey(is_import)?, stored, block })
    }

    pub fn columns(&self) -> Result<Vec<Column>> {
        let columns = self.stored.layout.columns.iter().zip(&self.findings);
        let column = |(column, found): (&Declared, _)| match &column.ragged {
            Some(field) => self.ragged(column, field, found),
            None => self.fixed(column, found),
        };
        columns.map(column).collect()
    }

    fn fixed(&self, column: &Declared, found: &Findings) -> Result<Column> {
        let Declared { coding, place, .. } = column;
        let table = &self.stored.layout.table;
        let form = |datatype| big_endian(datatype, [&[table.rows], &column.shape[..]].concat());
        let computed = |datatype, product| {
            let mut rows = Rows::new(&self.stored);
            rows.push(product, place.clone(), element_count(&column.shape));
            Ok::<_, crate::Error>(Array::over(form(datatype), block_of(rows)?))
        };
        let is_verbatim = matches!(coding.conversion, Conversion::Same | Conversion::Text);
        let packed = form(coding.physical.clone());
        let values = if packed.shape.contains(&0) {
            Array::new(packed, Bytes::new())
        } else if is_verbatim && !found.has_padding && !found.has_nulls {
            let mut strides = packed.layout().explicit_strides();
            strides[0] = table.row_size as i64;
            let view = Form { strides: Some(strides), offset: place.start as u64, ..packed };
            Array::over(view, self.block.clone())
        } else {
            // What has a mask is never a view: Python asdf may drop the mask of one when it saves.
            let flags = || computed(Number::Bool8.into(), Product::Flags(coding.clone()));
            let mask = found.has_nulls.then(flags).transpose()?.map(|it| Mask::Where(it.into()));
            Array { mask, ..computed(packed.datatype, Product::Values(coding.clone()))? }
        };
        Ok(Column { heading: column.heading.clone(), values, offsets: None })
    }

    /// Computes the arrays of `columns` that need it in one pass over the rows, into a temporary
    /// file in `folder`, if a pass for each would cost much more.
    pub fn compute_together(&self, columns: &mut [Column], folder: &Path) -> Result<()> {
        const MOST_PASSES: usize = 8;
        const QUICKLY_PASSED: u64 = 8 << 20;
        let is_computed = |array: &Array| {
            array.block.as_ref().is_ok_and(|block| !Arc::ptr_eq(block, &self.block))
        };
        let mut blocks = Vec::new();
        for Column { values, offsets, .. } in columns {
            if offsets.is_none() && is_computed(values) {
                blocks.push(&mut values.block);
                if let Some(Mask::Where(mask)) = &mut values.mask {
                    blocks.push(&mut mask.block);
                }
            }
        }
        let (stored, rows) = (&self.stored, self.stored.layout.table.rows);
        if blocks.len() <= MOST_PASSES || stored.bytes_of(0..rows).len() <= QUICKLY_PASSED {
            return Ok(());
        }
        let (mut parts, mut end) = (Vec::new(), 0);
        for block in &blocks {
            let source = block.as_ref().map_err(Clone::clone)?.stored()?.clone();
            end += source.len();
            parts.push((end - source.len()..end, source));
        }
        // Long batches, since each column's part of one is written by itself.
        let step = 16 * stored.step();
        let spool = Source::spooled(folder, |file| {
            parallel::for_each((0..rows).step_by(step as usize).collect::<Vec<_>>(), |first| {
                parts.iter().try_for_each(|(place, source)| {
                    let size = source.len() / rows;
                    let bytes = source.read(first * size..rows.min(first + step) * size)?;
                    let written = file.write_all_at(&bytes, place.start + first * size);
                    written.map_err(in_temporary_file(folder))
                })
            })
        })?;
        for (block, (place, _)) in blocks.into_iter().zip(parts) {
            *block = Ok(Block::new(spool.slice(place)).into());
        }
        Ok(())
    }

    fn ragged(&self, column: &Declared, field: &binary::Field, found: &Findings) -> Result<Column> {
        let (stored, field) = (self.stored.clone(), field.clone());
        let arrays = Arrays { stored, field, ends: found.ends[..].into() };
        let is_flat = found.has_odd_length || found.elements() == 0;
        let within = if is_flat { &[] } else { &column.shape[..] };
        let unit = element_count(within);
        let shape = [&[found.elements() / unit], within].concat();
        let joined = |datatype: Datatype, product: fn(_) -> Product| {
            let block = block_of(Joined(arrays.clone(), product(column.coding.clone())))?;
            Ok::<_, crate::Error>(Array::over(big_endian(datatype, shape.clone()), block))
        };
        let mut values = joined(column.coding.physical.clone(), Product::Values)?;
        if found.has_nulls {
            values.mask = Some(Mask::Where(joined(Number::Bool8.into(), Product::Flags)?.into()));
        }
        let form = big_endian(Number::Int64, vec![self.stored.layout.table.rows + 1]);
        let offsets = Some(Array::over(form, block_of(Offsets(arrays, unit))?));
        Ok(Column { heading: column.heading.clone(), values, offsets })
    }
}

/// The physical values of a table as one array of records, which has no mask.
pub(in crate::fits) fn records(hdu: &Hdu) -> Result<Array> {
    let stored = Stored::of(hdu)?;
    stored.checked_size()?;
    let Layout { table, columns } = &stored.layout;
    let (mut fields, mut computed) = (Vec::new(), Rows::new(&stored));
    for Declared { heading, coding, shape, place, ragged } in columns {
        if ragged.is_some() {
            let cause = format_args!("records cannot hold the ragged column {:?}", heading.name);
            return Err(ErrorKind::Conversion.because(cause));
        }
        let (name, datatype) = (Some(heading.name.clone()), coding.physical.clone());
        fields.push(Field { name, datatype, byteorder: ByteOrder::Big, shape: shape.clone() });
        computed.push(Product::Values(coding.clone()), place.clone(), element_count(shape));
    }
    let is_verbatim = computed.row_size() == table.row_size
        && columns.iter().all(|column| column.coding.conversion == Conversion::Same);
    let block = match is_verbatim {
        true => Block::new(stored.bytes_of(0..table.rows)).into(),
        false => block_of(computed)?,
    };
    Ok(Array::over(big_endian(Datatype::Record(fields), vec![table.rows]), block))
}

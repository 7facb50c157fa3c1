//! A table's physical values as lazy arrays. Where it can be, a column is a view of the stored rows.

use std::sync::Arc;

use super::coding::Conversion;
use super::computed::{Arrays, Computed, Joined, Offsets, Product, Rows};
use super::layout::{Declared, Layout};
use super::stored::{Findings, Stored};
use crate::block::Block;
use crate::fits::scan::Hdu;
use crate::ndarray::{Array, ByteOrder, Datatype, Field, Form, Mask, Number, element_count};
use crate::storage::Bytes;
use crate::table::Column;
use crate::{ErrorKind, Result};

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

/// The view of a field of `shape` that starts `offset` bytes into each of `rows` rows.
fn field_of(block: &Arc<Block>, field: Form, rows: u64, row_size: usize, offset: usize) -> Array {
    let shape = [&[rows], &field.shape[..]].concat();
    if shape.contains(&0) {
        return Array::new(Form { shape, ..field }, Bytes::new());
    }
    let strides = Some([vec![row_size as i64], field.layout().explicit_strides()].concat());
    Array::over(Form { shape, strides, offset: offset as u64, ..field }, block.clone())
}

impl Physical {
    /// With `minds_padding`, text is read once to see whether it needs converting.
    pub fn new(hdu: &Hdu, minds_padding: bool) -> Result<Self> {
        let block = Block::new(hdu.data.clone()).into();
        let stored = Stored::of(hdu)?;
        Ok(Self { findings: stored.survey(minds_padding)?, stored, block })
    }

    fn declared(&self) -> impl Iterator<Item = (&Declared, &Findings)> {
        self.stored.layout.columns.iter().zip(&self.findings)
    }

    /// Each column computes its own values, so reading one costs nothing for the others.
    pub fn columns_apart(&self) -> Result<Vec<Column>> {
        let columns = self.declared().map(|column| self.columns_of(&[column]));
        Ok(columns.collect::<Result<Vec<_>>>()?.concat())
    }

    /// All that must be computed shares a block, so writing it takes one pass over the rows.
    pub fn columns_together(&self) -> Result<Vec<Column>> {
        self.columns_of(&Vec::from_iter(self.declared()))
    }

    fn columns_of(&self, columns: &[(&Declared, &Findings)]) -> Result<Vec<Column>> {
        let mut computed = Rows::new(&self.stored);
        let mut offsets = Vec::new();
        for &(column, found) in columns {
            let mut add = |is_wanted: bool, product: fn(_) -> Product| {
                let (product, count) =
                    (product(column.coding.clone()), element_count(&column.shape));
                (is_wanted && column.ragged.is_none())
                    .then(|| computed.push(product, column.place.clone(), count))
            };
            let values = add(!is_verbatim(column, found), Product::Values);
            offsets.push((values, add(found.has_nulls, Product::Flags)));
        }
        let (table, size) = (&self.stored.layout.table, computed.row_size());
        let computed = block_of(computed)?;
        let column = |(&(column, found), (values, flags)): (&(&Declared, &Findings), _)| {
            if column.ragged.is_some() {
                return self.ragged(column, found);
            }
            let form = |datatype| big_endian(datatype, column.shape.clone());
            let view =
                |datatype, offset| field_of(&computed, form(datatype), table.rows, size, offset);
            let (physical, start) = (column.coding.physical.clone(), column.place.start);
            let mut values = match values {
                Some(offset) => view(physical, offset),
                None => field_of(&self.block, form(physical), table.rows, table.row_size, start),
            };
            values.mask =
                Option::map(flags, |at| Mask::Where(view(Number::Bool8.into(), at).into()));
            Ok(Column { heading: column.heading.clone(), values, offsets: None })
        };
        columns.iter().zip(offsets).map(column).collect()
    }

    fn ragged(&self, column: &Declared, found: &Findings) -> Result<Column> {
        let field = column.ragged.clone().expect("the column is ragged");
        let arrays = Arrays { stored: self.stored.clone(), field, ends: found.ends[..].into() };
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

/// Whether the stored bytes of a column are its physical values.
fn is_verbatim(column: &Declared, found: &Findings) -> bool {
    matches!(column.coding.conversion, Conversion::Same | Conversion::Text) && !found.has_padding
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

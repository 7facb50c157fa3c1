//! Packs structs whose layout the caller chooses into records.

use super::records::{BATCH_BYTES, spread};
use super::{Array, Datatype, Fit, Form, Member, element_count};
use crate::storage::Bytes;
use crate::{ErrorKind, Result};

impl Form {
    /// Fills the packed records in `out`, which have this form's type, from `structs` of
    /// `struct_size` bytes each. Fields that no member names stay as they are. A string ends at its
    /// first NUL, and must fit its field.
    ///
    /// ```
    /// use asdf::ndarray::{ByteOrder, Datatype, Field, Form, Member, Number};
    ///
    /// let (name, datatype) = (Some("id".into()), Number::Uint16.into());
    /// let id = Field { name, datatype, byteorder: ByteOrder::Big, shape: vec![] };
    /// let form = Form::packed(Datatype::Record([id].into()), [2]);
    /// let member = Member { name: "id", number: Some(Number::Uint8), offset: 2, size: 1 };
    /// let mut records = [0; 4];
    /// form.pack_records(&[member], 3, &[0, 0, 7, 0, 0, 9], &mut records)?;
    /// assert_eq!(records, [0, 7, 0, 9]);
    /// # Ok::<(), asdf::Error>(())
    /// ```
    pub fn pack_records(
        &self,
        members: &[Member],
        struct_size: usize,
        structs: &[u8],
        out: &mut [u8],
    ) -> Result<Fit> {
        let one = Self { shape: Vec::new(), strides: None, offset: 0, ..self.clone() };
        let (record_size, one) = (self.datatype.size() as usize, Array::new(one, Bytes::new()));
        let field = |member: &Member| {
            let (field, _) = one.field_of(member, struct_size).map_err(|it| it.at(member.name))?;
            Ok(field.form)
        };
        let fields = members.iter().map(field).collect::<Result<Vec<_>>>()?;
        let count = structs.len().checked_div(struct_size).unwrap_or(0);
        if count * struct_size != structs.len() || count.checked_mul(record_size) != Some(out.len())
        {
            return Err(ErrorKind::InvalidArgument.because(format_args!(
                "{} bytes of structs of {struct_size} do not fill {} of records of {record_size}",
                structs.len(),
                out.len()
            )));
        }
        if out.is_empty() {
            return Ok(Fit::InRange);
        }
        let (batch, mut fit) = ((BATCH_BYTES / struct_size).max(1), Fit::InRange);
        let batches = structs.chunks(batch * struct_size).zip(out.chunks_mut(batch * record_size));
        for (structs, out) in batches {
            for (member, field) in members.iter().zip(&fields) {
                let size = field.packed_size() as usize;
                if size == 0 {
                    continue;
                }
                let mut values = gather(member, field, structs.chunks(struct_size), &mut fit)
                    .map_err(|error| error.at(member.name))?;
                field.swap_bytes(&mut values);
                spread(size, &values, record_size, &mut out[field.offset as usize..]);
            }
        }
        Ok(fit)
    }
}

/// The member of each struct, packed, in the type of `field` and the host's byte order.
fn gather<'a>(
    member: &Member,
    field: &Form,
    structs: impl Iterator<Item = &'a [u8]>,
    fit: &mut Fit,
) -> Result<Vec<u8>> {
    let members = structs.map(|each| &each[member.offset..][..member.size]);
    let mut values = Vec::new();
    let unit = match field.datatype {
        Datatype::Ascii(_) => 1,
        Datatype::Ucs4(_) => 4,
        _ => 0,
    };
    if unit > 0 {
        let (room, each) = (field.datatype.size() as usize, element_count(&field.shape) as usize);
        for text in members.flat_map(|member| member.chunks(member.len() / each)) {
            // What follows the terminator is whatever the memory held before.
            let length = text.chunks(unit).take_while(|it| it.iter().any(|&b| b != 0)).flatten();
            let text = &text[..length.count()];
            if text.len() > room {
                let cause = format_args!("a string of {} bytes does not fit in {room}", text.len());
                return Err(ErrorKind::InvalidArgument.because(cause));
            }
            values.extend_from_slice(text);
            values.resize(values.len() + room - text.len(), 0);
        }
        return Ok(values);
    }
    members.for_each(|member| values.extend_from_slice(member));
    let (Some(from), Datatype::Number(to)) = (member.number, &field.datatype) else {
        return Ok(values);
    };
    let given = Array::new(Form::packed(from, [(values.len() / from.size()) as u64]), values);
    let (values, own) = given.reader()?.all(Some(*to))?.to_vec()?;
    if own == Fit::Overflow {
        *fit = own;
    }
    Ok(values)
}

//! Quantities: numbers and arrays with a unit.

use std::ffi::c_char;
use std::ptr;

use super::set::array_of;
use super::struct_of;
use crate::capi::builtin::Builtin;
use crate::capi::heap::{duplicate_text, free};
use crate::capi::pointers::{Out, Ref, Text, put};
use crate::capi::types::asdf_value_err_t::*;
use crate::capi::types::*;
use crate::capi::value::read::{Outcome, status, value_at};
use crate::capi::value::store::{Bytes, Item, at_path, failing_as};
use crate::ndarray::{Number, element_count};
use crate::table::Quantity;
use crate::tree::{NodeId, Scalar};
use crate::{ErrorKind, Result};

/// Gives C the unit of the quantity at `path`, once `deliver` has taken its values.
fn get(
    (file, path): (Ref<asdf_file_t>, Text),
    unit: Out<*mut c_char>,
    deliver: impl FnOnce(&asdf_file_t, Quantity) -> Outcome<()>,
) -> asdf_value_err_t {
    let unit = unit.map(|unit| unit.write(ptr::null_mut()));
    status(|| {
        let value = value_at(file, path)?;
        let file = &*value.file;
        let quantity = file.file().and_then(|own| own.quantity_at(value.node));
        if quantity.as_ref().is_err_and(|error| error.kind() == ErrorKind::TypeMismatch) {
            return Err(ASDF_VALUE_ERR_TYPE_MISMATCH);
        }
        let quantity = parsed(file, quantity)?;
        let text = parsed(file, duplicate_text(&quantity.unit))?;
        let outcome = deliver(file, quantity);
        match unit {
            Some(unit) if outcome.is_ok() => *unit = text,
            // SAFETY: the text is from `malloc`, and nobody else has it.
            _ => unsafe { free(text) },
        }
        outcome
    })
}

fn parsed<T>(file: &asdf_file_t, result: Result<T>) -> Outcome<T> {
    failing_as(ASDF_VALUE_ERR_PARSE_FAILURE, file, result)
}

/// Reads the quantity at `path`: anything with a `value` and a `unit`, such as an angle. A single
/// number gives an array without axes. The caller releases `*values` with `asdf_ndarray_destroy`
/// and `*unit` with `asdf_free`. Either pointer may be NULL; after a failure both results are.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_quantity_get(
    file: Ref<asdf_file_t>,
    path: Text,
    values: Out<*mut asdf_ndarray_t>,
    unit: Out<*mut c_char>,
) -> asdf_value_err_t {
    let values = values.map(|values| values.write(ptr::null_mut()));
    get((file, path), unit, |file, quantity| {
        if let Some(values) = values {
            *values = parsed(file, struct_of(quantity.values, file))?;
        }
        Ok(())
    })
}

/// As `asdfx_quantity_get`, for one real number. That is NaN if it is masked.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_quantity_get_double(
    file: Ref<asdf_file_t>,
    path: Text,
    value: Out<f64>,
    unit: Out<*mut c_char>,
) -> asdf_value_err_t {
    get((file, path), unit, |file, Quantity { values, .. }| {
        let (datatype, mut number) = (&values.form.datatype, [0; 8]);
        let is_complex = [Number::Complex64, Number::Complex128].map(Into::into).contains(datatype);
        if element_count(&values.form.shape) != 1 || is_complex {
            return Err(ASDF_VALUE_ERR_TYPE_MISMATCH);
        }
        let nan = f64::NAN.to_ne_bytes();
        parsed(file, values.read_filled_into(Some(Number::Float64), &nan, &mut number))?;
        put(value, f64::from_ne_bytes(number));
        Ok(())
    })
}

/// The values and the unit of a new quantity.
enum New {
    Number(f64, Bytes),
    /// The struct and its pointers are null or valid.
    Array(*const asdf_ndarray_t, Bytes),
}

impl Item for New {
    unsafe fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        let (Self::Number(_, unit) | Self::Array(_, unit)) = &self;
        let unit = unit.str()?;
        // SAFETY: the type promises valid pointers, and the caller has the file to itself.
        unsafe {
            let datatype = match self {
                Self::Number(..) => Number::Float64.into(),
                Self::Array(values, _) => array_of(values)?.form.datatype,
            };
            file.edit(|file| file.admit_quantity(&datatype))?;
            let value = match self {
                Self::Number(value, _) => Scalar::Float(value).into_node(file)?,
                Self::Array(values, _) => asdf_ndarray_t::serialize(values, file)?,
            };
            file.edit(|file| file.add_quantity(value, unit))
        }
    }
}

/// Sets `path` to an array of numbers with a unit, which astropy opens as a `Quantity`. The unit is
/// in the syntax of VOUnits or astropy's, such as `km/s`. The array is taken as by
/// `asdf_set_ndarray`, and the tags suit the file's version of the standard.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_quantity_set(
    file: Ref<asdf_file_t>,
    path: Text,
    values: *const asdf_ndarray_t,
    unit: Text,
) -> asdf_value_err_t {
    at_path(file, path, New::Array(values, unit.into()))
}

/// As `asdfx_quantity_set`, for one number.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_quantity_set_double(
    file: Ref<asdf_file_t>,
    path: Text,
    value: f64,
    unit: Text,
) -> asdf_value_err_t {
    at_path(file, path, New::Number(value, unit.into()))
}

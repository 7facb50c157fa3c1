//! An array as an extension object: getting, setting, copying and destroying it.

use std::ptr::{null, null_mut};

use super::private::{Choices, Origin, Private, Reserved, ticket};
use crate::capi::buffer::Buffer;
use crate::capi::builtin::{self, Builtin, Deep, Descriptor};
use crate::capi::heap::{Malloced, duplicate, free};
use crate::capi::pointers::{Out, Owned, Ref, Text, slice};
use crate::capi::types::asdf_array_storage_t::*;
use crate::capi::types::*;
use crate::file::{File, Placement};
use crate::log::Level;
use crate::ndarray::{Array, Form, element_count};
use crate::schema::ndarray as schema;
use crate::tree::NodeId;
use crate::{ErrorKind, Result};

static NDARRAY: Descriptor = Descriptor::of::<asdf_ndarray_t>(&[
    c"tag:stsci.edu:asdf/core/ndarray-1.1.0".as_ptr(),
    c"tag:stsci.edu:asdf/core/ndarray-1.0.0".as_ptr(),
    null(),
]);

impl asdf_ndarray_t {
    /// Fills a zeroed struct with `array`, which is that of `value`.
    pub(crate) fn stand_for(&mut self, value: &asdf_value_t, array: Array) -> Result<()> {
        let (file, node) = (value.file.file()?, value.node);
        let origin = Origin { file: value.file.clone(), block_number: file.block_number(node) };
        let (tree, mut private) = (file.tree()?, Private::new(array, Some(origin)));
        let mut warning = None;
        if schema::source(tree, node).is_none() {
            private.choices.set_storage(ASDF_ARRAY_STORAGE_INLINE);
            let shape = &private.array.form.shape;
            if schema::contradicts(tree, node, shape) {
                let cause = format_args!("the data has shape {shape:?}, which overrules `shape`");
                warning = Some(crate::schema::invalid(tree, node, cause));
            }
        } else if let Some(codec) = file.chosen_codec(node) {
            private.choices.set_compressor(Ok(codec));
        }
        // This is how a struct with no shape is written, and it reads back as one.
        let is_shapeless = private.array.form.shape == [0]
            && tree.get(node, "data").is_some()
            && tree.get(node, "shape").is_none();
        self.describe(private)?;
        if is_shapeless {
            // SAFETY: `describe` has just allocated it.
            unsafe { free(self.shape) };
            (self.shape, self.ndim) = (null(), 0);
        }
        // The log may call into C, which may change the tree, so this comes last.
        warning.inspect(|it| value.file.diagnostics.log(Level::Warn, format_args!("{it}")));
        Ok(())
    }
}

impl Builtin for asdf_ndarray_t {
    const DESCRIPTOR: &'static Descriptor = &NDARRAY;

    fn deserialize(&mut self, value: &asdf_value_t) -> Result<()> {
        self.stand_for(value, value.file.file()?.array_at(value.node)?)
    }

    unsafe fn serialize(this: *const Self, file: &asdf_file_t) -> Result<NodeId> {
        // SAFETY: the caller vouches for the struct. It is written only if this library has done so
        // before, so it is not in read-only memory. The set has the file to itself.
        unsafe {
            let ndarray = *this;
            file.shelve_replaced()?;
            let (node, buffer) = ndarray.with_private(|private| {
                let array = private.map(|private| ndarray.to_array(private)).transpose()?;
                Ok::<_, crate::Error>((
                    add(&ndarray, array, file)?,
                    private.and_then(|private| private.buffer.clone()),
                ))
            })?;
            if let Some(buffer) = buffer {
                (*this.cast_mut()).replace_reserved(ticket(buffer.ticket(), Choices::default()));
                file.hold(buffer);
            } else if let Reserved::Ticket(0, choices) = ndarray.reserved()
                && choices != Choices::default()
            {
                (*this.cast_mut()).replace_reserved(null_mut());
            }
            Ok(node)
        }
    }
}

impl Deep for asdf_ndarray_t {
    unsafe fn copy_from(&mut self, original: &Self, file: Ref<asdf_file_t>) -> Result<()> {
        let Self { source, ndim, byteorder, offset, .. } = *original;
        *self = Self { source, ndim, byteorder, offset, ..Self::default() };
        // SAFETY: the caller vouches for the original.
        unsafe {
            if let Some(shape) =
                slice(original.shape, ndim as usize).filter(|_| !original.shape.is_null())
            {
                self.shape = duplicate(shape)?;
            }
            if let Some(strides) =
                slice(original.strides, ndim as usize).filter(|strides| !strides.is_empty())
            {
                self.strides = duplicate(strides)?;
            }
            self.datatype.copy_from(&original.datatype, file)?;
            let copy = original.with_private(|private| private.map(copy_bytes).transpose())?;
            self._reserved = copy.map_or_else(|| ticket(0, original.choices()), Private::into_word);
        }
        Ok(())
    }

    unsafe fn deinit(&mut self) {
        // SAFETY: the caller gives up all of these.
        unsafe {
            self.replace_reserved(null_mut());
            self.datatype.deinit();
            free(self.shape);
            free(self.strides);
        }
    }
}

/// The same bytes, mask and choices, in a buffer of their own.
fn copy_bytes(private: &Private) -> Result<Private> {
    let block = private.array.reader()?.block;
    block.check()?;
    // The copy gets a new checksum when it is written.
    block.expect_intact()?;
    let mut memory = Malloced::new(block.data_size() as usize)?;
    block.decode_into(memory.as_mut())?;
    private.with_buffer(Buffer::new(memory))
}

/// Adds the node of `ndarray`, whose bytes are in `array`, to `file`.
///
/// # Safety
/// The struct's pointers are null or valid, and the caller has the file to itself.
unsafe fn add(
    ndarray: &asdf_ndarray_t,
    array: Option<Array>,
    file: &asdf_file_t,
) -> Result<NodeId> {
    let warn = |message: std::fmt::Arguments<'_>| file.diagnostics.log(Level::Warn, message);
    // SAFETY: the caller vouches for the struct.
    let (choices, reserved, form) =
        unsafe { (ndarray.choices(), ndarray.reserved(), ndarray.form()?) };
    let compressor = choices.compressor()?;
    let array = match (array, reserved) {
        (Some(array), _) if !ndarray.is_shapeless() => array,
        (None, _) if form.packed_size() == 0 && !ndarray.is_shapeless() => {
            Array::new(form, Vec::new())
        }
        (None, Reserved::Ticket(1.., _)) => {
            return Err(ErrorKind::InvalidArgument
                .because("the array's data went with a file that is now closed"));
        }
        _ => {
            warn(format_args!("the array has no data, so it is written with an empty list"));
            // SAFETY: the caller has the file to itself.
            return unsafe { file.edit(|file| add_empty(&form, file)) };
        }
    };
    let storage = if file.array_storage == ASDF_ARRAY_STORAGE_DEFAULT {
        choices.storage()
    } else {
        file.array_storage
    };
    let placement = if storage == ASDF_ARRAY_STORAGE_INLINE {
        let (count, threshold) = (element_count(&array.form.shape), file.inline_warning_threshold);
        if count > threshold {
            warn(format_args!(
                "an inline array has {count} elements, exceeding the threshold of {threshold}"
            ));
        }
        if compressor.flatten().is_some() {
            warn(format_args!("an inline array cannot be compressed"));
        }
        Placement::Inline
    } else {
        if let Err(problem) = array.form.layout().check(array.reader()?.block.data_size()) {
            warn(format_args!("the array will not be readable: {problem}"));
        }
        compressor.map_or(Placement::Block, Placement::Compressed)
    };
    // SAFETY: the caller has the file to itself, and only the core runs meanwhile.
    unsafe { file.edit(|file| file.add_array(&array, placement)) }
}

fn add_empty(form: &Form, file: &mut File) -> Result<NodeId> {
    let (tag, tree) = (file.admit(&form.datatype)?, file.tree_mut()?);
    let node = schema::write_empty(tree, &form.datatype);
    tree.set_tag(node, Some(tag));
    Ok(node)
}

/// Whether the value at `path` is an array.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_ndarray(file: Ref<asdf_file_t>, path: Text) -> bool {
    builtin::is_at::<asdf_ndarray_t>(file, path)
}

/// Whether the value is an array.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_ndarray(value: Ref<asdf_value_t>) -> bool {
    builtin::is::<asdf_ndarray_t>(value)
}

/// Reads an array at `path`. The caller releases it with `asdf_ndarray_destroy`. It may outlive
/// the file, unless that was opened from memory or from a stream.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_ndarray(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*mut asdf_ndarray_t>,
) -> asdf_value_err_t {
    builtin::get(file, path, out)
}

/// Reads the value as an array. The caller releases it with `asdf_ndarray_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_ndarray(
    value: Ref<asdf_value_t>,
    out: Out<*mut asdf_ndarray_t>,
) -> asdf_value_err_t {
    builtin::value_as(value, out)
}

/// Sets `path` to an array. The struct stays the caller's. Its description is copied at once.
///
/// A buffer from `asdf_ndarray_data_alloc` moves to the file, which keeps it until `asdf_close`.
/// It may be filled until the write, unless the array is stored inline. An array that was read
/// from a file shares its block and brings its mask.
///
/// Once an array has been replaced, a later set may move its buffer from memory to a temporary
/// file. The address and the contents stay, but no thread may fill it during that call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_set_ndarray(
    file: Ref<asdf_file_t>,
    path: Text,
    obj: *const asdf_ndarray_t,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::set(file, path, obj) }
}

/// As `asdf_set_ndarray`, into a detached value that the caller inserts or destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_of_ndarray(
    file: Ref<asdf_file_t>,
    obj: *const asdf_ndarray_t,
) -> Owned<asdf_value_t> {
    // SAFETY: C vouches for its object.
    unsafe { builtin::value_of(file, obj) }
}

/// A deep copy; NULL on failure. The caller releases it with `asdf_ndarray_destroy`. It has its
/// own buffer and keeps the compressor. An array whose checksum is wrong is not copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_copy(
    file: Ref<asdf_file_t>,
    src: *const asdf_ndarray_t,
) -> *mut asdf_ndarray_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy(file, src) }
}

/// Makes a deep copy in `dst`, which the caller releases with `asdf_ndarray_deinit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_copy_into(
    file: Ref<asdf_file_t>,
    src: *const asdf_ndarray_t,
    dst: *mut asdf_ndarray_t,
) -> bool {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy_into(file, src, dst) }
}

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_array_copy(
    file: Ref<asdf_file_t>,
    src: *mut *const asdf_ndarray_t,
) -> *mut *mut asdf_ndarray_t {
    // SAFETY: C vouches for its list.
    unsafe { builtin::array_copy(file, src) }
}

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_deinit(obj: *mut asdf_ndarray_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::deinit(obj) }
}

/// As `asdf_ndarray_deinit`, and then frees the struct. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_destroy(obj: *mut asdf_ndarray_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::destroy(obj) }
}

//! Iteration over mappings and sequences. The three public structs are faces of one cursor.

use std::ffi::{c_char, c_int};
use std::ptr::{null, null_mut};

use super::{asdf_mapping_t, asdf_sequence_t, asdf_value_t};
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::pointers::Ref;
use crate::capi::types::{asdf_container_iter_t, asdf_mapping_iter_t, asdf_sequence_iter_t};
use crate::tree::{Kind, NodeId};

/// What C holds a pointer to: its public face, then our state.
#[repr(C)]
pub(super) struct Iter<Face, State> {
    pub face: Face,
    pub state: State,
}

impl<Face, State> Iter<Face, State> {
    pub fn hand_over(self) -> *mut Face {
        Box::into_raw(Box::new(self)).cast()
    }

    /// Runs `step`, and destroys the iterator if it says that there is no more.
    ///
    /// # Safety
    /// `*iter` is null, or from `hand_over` with the same types.
    #[inline]
    pub unsafe fn advance(
        iter: Option<&mut *mut Face>,
        step: impl FnOnce(&mut Self) -> Option<()>,
    ) -> bool {
        guard(|| {
            let Some(iter) = required(iter, "iter") else { return false };
            // SAFETY: the face is the start of such a struct, which only this thread is using.
            let has_more = unsafe { iter.cast::<Self>().as_mut() }.and_then(step).is_some();
            if !has_more {
                // SAFETY: as above, and the caller's pointer is cleared.
                unsafe { Self::destroy(std::mem::replace(iter, null_mut())) };
            }
            has_more
        })
    }

    /// # Safety
    /// `iter` is null, or from `hand_over` with the same types, and is not used again.
    pub unsafe fn destroy(iter: *mut Face) {
        // SAFETY: the caller's promise is the one needed.
        guard(|| drop((!iter.is_null()).then(|| unsafe { Box::from_raw(iter.cast::<Self>()) })))
    }
}

struct Cursor {
    container: NodeId,
    /// That of the current item; one step outside before the first.
    index: isize,
    step: isize,
    /// The one handle that stands for each item in turn.
    current: asdf_value_t,
}

trait Face: Default {
    fn show(&mut self, key: *const c_char, index: c_int, value: *mut asdf_value_t);
}

impl Face for asdf_mapping_iter_t {
    fn show(&mut self, key: *const c_char, _: c_int, value: *mut asdf_value_t) {
        *self = Self { key, value };
    }
}

impl Face for asdf_sequence_iter_t {
    fn show(&mut self, _: *const c_char, index: c_int, value: *mut asdf_value_t) {
        *self = Self { value, index };
    }
}

impl Face for asdf_container_iter_t {
    fn show(&mut self, key: *const c_char, index: c_int, value: *mut asdf_value_t) {
        *self = Self { key, index, value };
    }
}

const FORWARD: isize = 1;
const BACKWARD: isize = -1;

fn start<F: Face>(container: Ref<asdf_value_t>, kinds: &[Kind], step: isize) -> *mut F {
    let start = || {
        let container = required(container, "container")?;
        let tree = kinds.iter().find_map(|&kind| container.tree_if(kind))?;
        let index = if step == FORWARD { -1 } else { tree.len(container.node) as isize };
        let mut face = F::default();
        face.show(null(), index as c_int, null_mut());
        let current = asdf_value_t::new(&container.file, container.node);
        Some(
            Iter { face, state: Cursor { container: container.node, index, step, current } }
                .hand_over(),
        )
    };
    guard(|| start().unwrap_or(null_mut()))
}

#[inline]
fn step<F: Face>(Iter { face, state }: &mut Iter<F, Cursor>) -> Option<()> {
    state.index += state.step;
    let (container, index) = (state.container, usize::try_from(state.index).ok()?);
    // SAFETY: `current` keeps the file alive, and moving it to another node leaves its file.
    let tree = unsafe { &*std::sync::Arc::as_ptr(&state.current.file) }.tree()?;
    let mut key = None;
    if let Some(&item) = tree.items(container).get(index) {
        state.current.move_to_child(tree, container, item, index);
    } else {
        let &(name, value) = tree.entries(container).get(index)?;
        key = tree.text(name);
        state.current.move_to_child(tree, container, value, key.unwrap_or_default());
    }
    face.show(
        key.map_or(null(), |key| key.as_ptr().cast()),
        index as c_int,
        &raw mut state.current,
    );
    Some(())
}

/// An iterator that stands before the first item; NULL if the value is not a mapping. The caller
/// runs it to its end or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_iter_init(mapping: Ref<asdf_mapping_t>) -> *mut asdf_mapping_iter_t {
    start(mapping, &[Kind::Mapping], FORWARD)
}

/// As `asdf_mapping_iter_init`, from the last item to the first.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_reverse_iter_init(
    mapping: Ref<asdf_mapping_t>,
) -> *mut asdf_mapping_iter_t {
    start(mapping, &[Kind::Mapping], BACKWARD)
}

/// Moves to the next item, whose handle belongs to the iterator until the next step. At the end it
/// destroys the iterator, sets `*iter` to NULL and returns false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_mapping_iter_next(
    iter: Option<&mut *mut asdf_mapping_iter_t>,
) -> bool {
    // SAFETY: C passes an iterator from `start`.
    unsafe { Iter::advance(iter, step) }
}

/// Destroys an iterator that has not reached its end; NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_mapping_iter_destroy(iter: *mut asdf_mapping_iter_t) {
    // SAFETY: C passes an iterator from `start`, once.
    unsafe { Iter::<_, Cursor>::destroy(iter) }
}

/// An iterator that stands before the first item; NULL if the value is not a sequence. The caller
/// runs it to its end or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_iter_init(
    sequence: Ref<asdf_sequence_t>,
) -> *mut asdf_sequence_iter_t {
    start(sequence, &[Kind::Sequence], FORWARD)
}

/// As `asdf_sequence_iter_init`, from the last item to the first.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_reverse_iter_init(
    sequence: Ref<asdf_sequence_t>,
) -> *mut asdf_sequence_iter_t {
    start(sequence, &[Kind::Sequence], BACKWARD)
}

/// Moves to the next item, whose handle belongs to the iterator until the next step. At the end it
/// destroys the iterator, sets `*iter` to NULL and returns false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_iter_next(
    iter: Option<&mut *mut asdf_sequence_iter_t>,
) -> bool {
    // SAFETY: C passes an iterator from `start`.
    unsafe { Iter::advance(iter, step) }
}

/// Destroys an iterator that has not reached its end; NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_iter_destroy(iter: *mut asdf_sequence_iter_t) {
    // SAFETY: C passes an iterator from `start`, once.
    unsafe { Iter::<_, Cursor>::destroy(iter) }
}

/// An iterator that stands before the first item; NULL if the value is not a container. The caller
/// runs it to its end or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_container_iter_init(
    container: Ref<asdf_value_t>,
) -> *mut asdf_container_iter_t {
    start(container, &[Kind::Mapping, Kind::Sequence], FORWARD)
}

/// As `asdf_container_iter_init`, from the last item to the first.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_container_reverse_iter_init(
    container: Ref<asdf_value_t>,
) -> *mut asdf_container_iter_t {
    start(container, &[Kind::Mapping, Kind::Sequence], BACKWARD)
}

/// Moves to the next item, whose handle belongs to the iterator until the next step. At the end it
/// destroys the iterator, sets `*iter` to NULL and returns false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_container_iter_next(
    iter: Option<&mut *mut asdf_container_iter_t>,
) -> bool {
    // SAFETY: C passes an iterator from `start`.
    unsafe { Iter::advance(iter, step) }
}

/// Destroys an iterator that has not reached its end; NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_container_iter_destroy(iter: *mut asdf_container_iter_t) {
    // SAFETY: C passes an iterator from `start`, once.
    unsafe { Iter::<_, Cursor>::destroy(iter) }
}

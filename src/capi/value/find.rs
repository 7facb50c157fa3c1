//! Searching a tree with predicates, which may call back into the library.

use std::ptr::null_mut;

use super::iter::Iter;
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Owned, Ref};
use crate::capi::types::*;
use crate::tree::{Kind, NodeId, Walk};

struct Search {
    walk: Walk,
    root: NodeId,
    pred: asdf_value_pred_t,
    descend_pred: asdf_value_pred_t,
    /// The one handle that stands for each node in turn.
    current: asdf_value_t,
}

impl Search {
    fn new(
        root: &asdf_value_t,
        pred: asdf_value_pred_t,
        depth_first: bool,
        descend_pred: asdf_value_pred_t,
        max_depth: asdf_depth_t,
    ) -> Self {
        let walk = Walk::new(root.node, depth_first, max_depth.try_into().ok());
        Self {
            walk,
            root: root.node,
            pred,
            descend_pred,
            current: asdf_value_t::new(&root.file, root.node),
        }
    }

    fn passes(&mut self, pred: asdf_value_pred_t) -> bool {
        // SAFETY: C vouches for its predicate, and no borrow of the tree spans the call.
        pred.is_none_or(|pred| unsafe { pred(&raw mut self.current) })
    }

    /// Moves `current` to the next match.
    fn advance(&mut self) -> Option<()> {
        loop {
            let tree = self.current.file.tree()?;
            let node = self.walk.next(tree)?;
            let is_branch = node != self.root && tree.kind(node) != Kind::Scalar;
            self.current.move_to(node);
            if is_branch && !self.passes(self.descend_pred) {
                self.walk.skip_children();
            } else if self.passes(self.pred) {
                return Some(());
            }
        }
    }
}

pub fn find(
    root: &asdf_value_t,
    pred: asdf_value_pred_t,
    depth_first: bool,
    descend_pred: asdf_value_pred_t,
    max_depth: asdf_depth_t,
) -> Owned<asdf_value_t> {
    let mut search = Search::new(root, pred, depth_first, descend_pred, max_depth);
    search.advance().map(|()| search.current.into())
}

/// A handle, which the caller destroys, to the first value that `pred` accepts; NULL if there is
/// none. The search tests `root` first and is breadth-first. A predicate borrows its argument.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_find(
    root: Ref<asdf_value_t>,
    pred: asdf_value_pred_t,
) -> Owned<asdf_value_t> {
    asdf_value_find_ex(root, pred, false, None, -1)
}

/// As `asdf_value_find`. A container that `descend_pred` refuses, or that lies deeper than
/// `max_depth` (-1 for no limit), is skipped whole. One that aliases share is entered once.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_find_ex(
    root: Ref<asdf_value_t>,
    pred: asdf_value_pred_t,
    depth_first: bool,
    descend_pred: asdf_value_pred_t,
    max_depth: asdf_depth_t,
) -> Owned<asdf_value_t> {
    guard(|| find(required(root, "root")?, pred, depth_first, descend_pred, max_depth))
}

/// An iterator over all that `asdf_value_find` could give; NULL if `root` is not a container.
/// The caller runs it to its end or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_find_iter_init(
    root: Ref<asdf_value_t>,
    pred: asdf_value_pred_t,
) -> *mut asdf_find_iter_t {
    asdf_find_iter_init_ex(root, pred, false, None, -1)
}

/// As `asdf_find_iter_init`, with the choices of `asdf_value_find_ex`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_find_iter_init_ex(
    root: Ref<asdf_value_t>,
    pred: asdf_value_pred_t,
    depth_first: bool,
    descend_pred: asdf_value_pred_t,
    max_depth: asdf_depth_t,
) -> *mut asdf_find_iter_t {
    guard(|| {
        let Some(root) =
            required(root, "root").filter(|_| super::is::asdf_value_is_container(root))
        else {
            return null_mut();
        };
        let state = Search::new(root, pred, depth_first, descend_pred, max_depth);
        Iter { face: asdf_find_iter_t::default(), state }.hand_over()
    })
}

/// Moves to the next match, whose handle belongs to the iterator until the next step. At the end
/// it destroys the iterator, sets `*iter` to NULL and returns false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_find_iter_next(
    iter: Option<&mut *mut asdf_find_iter_t>,
) -> bool {
    let step = |iter: &mut Iter<asdf_find_iter_t, Search>| {
        iter.state.advance().map(|()| iter.face.value = &raw mut iter.state.current)
    };
    // SAFETY: C passes an iterator from `asdf_find_iter_init_ex`.
    unsafe { Iter::advance(iter, step) }
}

/// Destroys an iterator that has not reached its end; NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_find_iter_destroy(iter: *mut asdf_find_iter_t) {
    // SAFETY: C passes an iterator from `asdf_find_iter_init_ex`, once.
    unsafe { Iter::<_, Search>::destroy(iter) }
}

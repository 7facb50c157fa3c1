//! What mappings and sequences have in common.

use std::ffi::c_int;

use super::asdf_value_t;
use super::store::edit_tree;
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Owned, Ref};
use crate::capi::types::Unchecked;
use crate::capi::types::asdf_yaml_node_style_t::{self, *};
use crate::tree::{Kind, NodeId, Style, Tree};

pub(super) fn size(container: Ref<asdf_value_t>, kinds: &[Kind]) -> c_int {
    let size = |container: &asdf_value_t| {
        let tree = kinds.iter().find_map(|&kind| container.tree_if(kind))?;
        c_int::try_from(tree.len(container.node)).ok()
    };
    guard(|| required(container, "container").and_then(size).unwrap_or(-1))
}

pub(super) fn set_style(
    container: Ref<asdf_value_t>,
    kind: Kind,
    style: Unchecked<asdf_yaml_node_style_t>,
) {
    let style = match style.get() {
        Some(ASDF_YAML_NODE_STYLE_FLOW) => Style::Flow,
        Some(ASDF_YAML_NODE_STYLE_BLOCK) => Style::Block,
        _ => Style::Auto,
    };
    guard(|| {
        if let Some(container) = container.filter(|container| container.tree_if(kind).is_some()) {
            let restyle = |tree: &mut Tree| tree.set_style(container.node, style);
            // SAFETY: C has the file to itself, and the tree that was looked at is not used again.
            container.file.report(unsafe { edit_tree(&container.file, restyle) });
        }
    })
}

/// A handle to the node that `remove` takes out of the container.
pub(super) fn pop(
    container: &asdf_value_t,
    kind: Kind,
    remove: impl FnOnce(&mut Tree, NodeId) -> Option<NodeId>,
) -> Owned<asdf_value_t> {
    container.check_editable(kind).ok()?;
    // SAFETY: a pop has the file to itself, and `remove` uses only the tree that it is given.
    let node =
        unsafe { edit_tree(&container.file, |tree| remove(tree, container.node)) }.ok()??;
    Some(asdf_value_t::new(&container.file, node).into())
}

/// The number of entries or items; -1 if the value is a scalar.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_container_size(container: Ref<asdf_value_t>) -> c_int {
    size(container, &[Kind::Mapping, Kind::Sequence])
}

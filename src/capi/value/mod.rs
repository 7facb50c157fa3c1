//! `asdf/value.h`: handles to the nodes of a tree.

mod as_type;
mod container;
mod find;
mod is;
mod iter;
mod mapping;
mod node;
mod of;
pub(crate) mod read;
mod sequence;
pub(crate) mod store;

use std::ffi::CString;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

pub(crate) use as_type::asdf_value_as_type;
pub(crate) use find::find;
pub(crate) use is::has_type;
pub(crate) use mapping::asdf_mapping_get;
pub(crate) use node::asdf_value_type_string;

use crate::capi::extension;
use crate::capi::file::asdf_file_t;
use crate::capi::types::{asdf_extension_t, asdf_value_type_t};
use crate::tree::{Kind, NodeId, Tree};

/// A handle to a node: a live view of it, whether it is in the tree or detached.
pub struct asdf_value_t {
    pub(crate) file: Arc<asdf_file_t>,
    pub(crate) node: NodeId,
    /// The type that it was made as, where its spelling alone would suggest a narrower one.
    made_as: Option<asdf_value_type_t>,
    /// The extension that a test has found for it.
    extension: AtomicPtr<asdf_extension_t>,
    /// Set for the handle that a deserializer gets: it answers no extension test.
    is_plain: bool,
    /// Whether its path is spelled so that a lookup accepts it, rather than with bare keys.
    quotes_keys: bool,
    path: OnceLock<Option<CString>>,
}

/// A value that is a mapping.
pub type asdf_mapping_t = asdf_value_t;
/// A value that is a sequence.
pub type asdf_sequence_t = asdf_value_t;

impl asdf_value_t {
    pub(crate) fn new(file: &asdf_file_t, node: NodeId) -> Self {
        Self::with_file(file.share(), node)
    }

    fn with_file(file: Arc<asdf_file_t>, node: NodeId) -> Self {
        let (extension, path) = Default::default();
        Self { file, node, made_as: None, extension, is_plain: false, quotes_keys: true, path }
    }

    /// A handle for a deserializer.
    pub(crate) fn plain(&self) -> Self {
        Self { is_plain: true, extension: AtomicPtr::default(), ..self.view() }
    }

    /// Another handle to the same node.
    pub(crate) fn view(&self) -> Self {
        let (extension, path) = (self.extension.load(Relaxed).into(), self.path.clone());
        Self { file: self.file.clone(), extension, path, is_plain: false, ..*self }
    }

    /// Makes this the handle of another node, reached by walking rather than by a path.
    #[inline]
    fn move_to(&mut self, node: NodeId) {
        (self.node, self.made_as, self.is_plain, self.quotes_keys) = (node, None, false, false);
        (self.extension, self.path) = Default::default();
    }

    /// As `move_to`, for the child of `parent` that has `name`.
    #[inline]
    fn move_to_child(
        &mut self,
        tree: &Tree,
        parent: NodeId,
        node: NodeId,
        name: impl std::fmt::Display,
    ) {
        self.move_to(node);
        // An alias is known by where it stands, not by where its anchor does.
        if tree.parent(node) != Some(parent) {
            self.name_after(tree, parent, &name);
        }
    }

    #[cold]
    fn name_after(&mut self, tree: &Tree, parent: NodeId, name: &dyn std::fmt::Display) {
        let path = tree
            .path_of(parent, false)
            .map(|path| format!("{}/{name}", path.trim_end_matches('/')));
        self.path = path.and_then(|path| CString::new(path).ok()).into();
    }

    fn child(&self, tree: &Tree, node: NodeId, name: impl std::fmt::Display) -> Box<Self> {
        let mut child = Box::new(Self::with_file(self.file.clone(), node));
        child.move_to_child(tree, self.node, node, name);
        child
    }

    /// The tree, if the node is of this kind.
    #[inline]
    pub(crate) fn tree_if(&self, kind: Kind) -> Option<&Tree> {
        self.file.tree().filter(|tree| tree.kind(self.node) == kind)
    }

    /// The extension registered for the node's tag.
    pub(crate) fn extension(&self) -> Option<*const asdf_extension_t> {
        if self.extension.load(Relaxed).is_null() && !self.is_plain {
            self.set_extension(extension::find(self.file.tree()?.tag(self.node)?.as_bytes())?);
        }
        Some(self.extension.load(Relaxed).cast_const()).filter(|found| !found.is_null())
    }

    pub(crate) fn set_extension(&self, extension: *const asdf_extension_t) {
        self.extension.store(extension.cast_mut(), Relaxed);
    }
}

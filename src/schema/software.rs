//! `core/software`: names a program or library.

use std::ffi::CStr;

use super::{insert_scalar, optional, required, text};
use crate::Result;
use crate::tree::{NodeId, Scalar, Tree};

/// The tag of the node.
pub const TAG: &str = "tag:stsci.edu:asdf/core/software-1.0.0";

/// A program or library, as a file credits it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Software {
    pub name: String,
    pub version: String,
    pub author: Option<String>,
    pub homepage: Option<String>,
}

impl Software {
    /// The name under which this library signs files; it differs from the C library's.
    pub const LIBRARY_NAME: &CStr = c"libasdf-rust";
    /// Its author. C programs print this and the homepage without a test for NULL.
    pub const LIBRARY_AUTHOR: &CStr = c"The libasdf-rust contributors";
    /// Where a reader of a file can learn what it is.
    pub const LIBRARY_HOMEPAGE: &CStr = c"https://www.asdf-format.org";

    /// This library.
    pub fn this_library() -> Self {
        let own = |text: &CStr| text.to_string_lossy().into_owned();
        Self {
            name: own(Self::LIBRARY_NAME),
            version: env!("CARGO_PKG_VERSION").into(),
            author: Some(own(Self::LIBRARY_AUTHOR)),
            homepage: Some(own(Self::LIBRARY_HOMEPAGE)),
        }
    }

    /// Reads a node.
    pub fn read(tree: &Tree, node: NodeId) -> Result<Self> {
        let own = |node| text(tree, node).map(String::from);
        let optional = |key| optional(tree, node, key).and_then(|node| own(node).ok());
        Ok(Self {
            name: own(required(tree, node, "name")?)?,
            version: own(required(tree, node, "version")?)?,
            author: optional("author"),
            homepage: optional("homepage"),
        })
    }

    /// Makes a tagged node.
    pub fn write(&self, tree: &mut Tree) -> NodeId {
        let node = tree.add_mapping();
        tree.set_tag(node, Some(TAG));
        let entries = [
            ("name", Some(&self.name)),
            ("version", Some(&self.version)),
            ("author", self.author.as_ref()),
            ("homepage", self.homepage.as_ref()),
        ];
        for (key, value) in entries {
            if let Some(value) = value {
                insert_scalar(tree, node, key, Scalar::Str(value));
            }
        }
        node
    }
}

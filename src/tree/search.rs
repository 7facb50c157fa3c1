//! Finding nodes by patterns for their keys, values and tags.

use regex_lite::{Regex, RegexBuilder};

use super::{Label, NodeId, Tree, join_path};
use crate::{ErrorKind, Result};

/// Regular expressions, which match anywhere unless anchored. A node must pass all that are given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Patterns<'a> {
    /// For the key, the value or the tag.
    pub any: Option<&'a str>,
    /// For the key.
    pub key: Option<&'a str>,
    /// For the text of a scalar.
    pub value: Option<&'a str>,
    /// For the tag, written in full.
    pub tag: Option<&'a str>,
    /// Whether upper and lower case are the same in ASCII.
    pub ignore_case: bool,
}

/// Compiled [`Patterns`].
///
/// ```
/// use asdf::tree::{Patterns, Search, Tree};
///
/// let tree = Tree::parse(b"meta: {exposure: 3, name: exposure}", 1)?;
/// let search = Search::new(Patterns { key: Some("^exp"), ..Patterns::default() })?;
/// assert_eq!(Vec::from_iter(search.within(&tree).map(|found| found.0)), ["/meta/exposure"]);
/// # Ok::<(), asdf::Error>(())
/// ```
#[derive(Debug)]
pub struct Search([Option<Regex>; 4]);

impl Search {
    /// Fails if a pattern is malformed.
    pub fn new(patterns: Patterns<'_>) -> Result<Self> {
        let compile = |pattern| {
            let built = RegexBuilder::new(pattern).case_insensitive(patterns.ignore_case).build();
            built.map_err(|error| {
                ErrorKind::InvalidArgument.because(format_args!("the pattern {pattern:?}: {error}"))
            })
        };
        let [any, key, value, tag] = [patterns.any, patterns.key, patterns.value, patterns.tag]
            .map(|pattern| pattern.map(compile).transpose());
        Ok(Self([any?, key?, value?, tag?]))
    }

    /// The nodes that pass, with their paths, in document order. What an alias repeats is searched
    /// once.
    pub fn within(&self, tree: &Tree) -> impl Iterator<Item = (String, NodeId)> {
        let root = self.passes(tree, tree.root(), None).then(|| (join_path(&[]), tree.root()));
        let mut labels = Vec::new();
        root.into_iter().chain(tree.outline(tree.root(), 0).filter_map(move |row| {
            labels.truncate(row.depth);
            labels.push(row.label);
            self.passes(tree, row.node, Some(row.label)).then(|| (join_path(&labels), row.node))
        }))
    }

    fn passes(&self, tree: &Tree, node: NodeId, label: Option<Label>) -> bool {
        let key = if let Some(Label::Key(key)) = label { Some(key) } else { None };
        let all = [key, tree.text(node), tree.tag(node)];
        self.0.iter().zip([&all[..], &all[..1], &all[1..2], &all[2..]]).all(|(test, texts)| {
            test.as_ref().is_none_or(|test| texts.iter().flatten().any(|text| test.is_match(text)))
        })
    }
}

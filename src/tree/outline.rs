//! The values under a node as a reader sees them: each with its key or index, aliases expanded.

use super::{Kind, NodeId, Tree};

/// What a value is called in its container.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label<'a> {
    /// The text of its key; `?` if that is no scalar.
    Key(&'a str),
    /// Its place in a sequence.
    Index(usize),
}

/// Why the children of a container do not follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// It stands inside itself.
    Cycle,
    /// It has been shown before, and the allowance for repeats is spent.
    Repeat,
    /// It is as deep as the outline goes.
    Depth,
}

/// One value of an [`Outline`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// The value.
    pub node: NodeId,
    /// What it is called.
    pub label: Label<'a>,
    /// How many containers lie between it and the top.
    pub depth: usize,
    /// Whether it is the last in its container.
    pub is_last: bool,
    /// Why its children are left out.
    pub cut: Option<Cut>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Open,
    Shown,
}

/// See [`Tree::outline`].
pub struct Outline<'a> {
    tree: &'a Tree,
    /// Each open container, the place of its next child, and whether it is shown again.
    open: Vec<(NodeId, usize, bool)>,
    states: Vec<State>,
    repeats_left: usize,
    levels: usize,
}

impl Outline<'_> {
    /// Shows only so many levels under the top, and at least one.
    #[must_use]
    pub fn down_to(self, levels: usize) -> Self {
        Self { levels, ..self }
    }
}

impl Tree {
    /// The values under `top` in document order. Aliases are expanded until that has repeated
    /// `repeats` values.
    pub fn outline(&self, top: NodeId, repeats: usize) -> Outline<'_> {
        let mut states = vec![State::Unseen; self.node_count()];
        states[top.index()] = State::Open;
        Outline {
            tree: self,
            open: vec![(top, 0, false)],
            states,
            repeats_left: repeats,
            levels: usize::MAX,
        }
    }
}

impl<'a> Iterator for Outline<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        let tree = self.tree;
        while let Some(done) = self.open.pop_if(|open| open.1 == tree.len(open.0)) {
            self.states[done.0.index()] = State::Shown;
        }
        let depth = self.open.len().checked_sub(1)?;
        let (container, place, is_repeat) = self.open[depth];
        self.open[depth].1 += 1;
        self.repeats_left = self.repeats_left.saturating_sub(is_repeat.into());
        let (label, node) = match tree.entries(container).get(place) {
            Some(&(key, value)) => (Label::Key(tree.text(key).unwrap_or("?")), value),
            None => (Label::Index(place), tree.items(container)[place]),
        };
        let state = self.states[node.index()];
        let cut = match state {
            State::Open => Some(Cut::Cycle),
            _ if depth + 1 >= self.levels && tree.len(node) > 0 => Some(Cut::Depth),
            State::Shown if self.repeats_left == 0 && tree.len(node) > 0 => Some(Cut::Repeat),
            _ => None,
        };
        if cut.is_none() && tree.kind(node) != Kind::Scalar {
            self.open.push((node, 0, state == State::Shown));
            self.states[node.index()] = State::Open;
        }
        Some(Row { node, label, depth, is_last: place + 1 == tree.len(container), cut })
    }
}

//! A subtree as lines of text for people.

use std::io::{self, Write};

use super::{Cut, Kind, Label, NodeId, Tree};
use crate::log::printable;

/// Aliases are expanded until that has repeated this many nodes.
const REPEATS: usize = 1024;
/// The most characters of a scalar that are shown.
const PREVIEW: usize = 64;

/// What a drawing puts around its parts. By default nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ink {
    /// Starts a key or an index.
    pub bold: &'static str,
    /// Starts lines and brackets.
    pub dim: &'static str,
    /// Ends either.
    pub end: &'static str,
}

impl Ink {
    /// For a terminal.
    pub const ANSI: Self = Self { bold: "\x1b[1m", dim: "\x1b[2m", end: "\x1b[0m" };
}

impl Tree {
    /// Draws `top` under `name`, and so many `levels` below it, with a line for each value.
    ///
    /// ```
    /// let (tree, mut text) = (asdf::Tree::parse(b"a: [1]", 1)?, Vec::new());
    /// tree.draw(tree.root(), "top", 1, Default::default(), &mut text)?;
    /// assert_eq!(text, "top (mapping)\n└─a (sequence) (1 inside)\n".as_bytes());
    /// # Ok::<(), asdf::Error>(())
    /// ```
    pub fn draw(
        &self,
        top: NodeId,
        name: &str,
        levels: usize,
        ink: Ink,
        out: &mut impl Write,
    ) -> io::Result<()> {
        Pen { out, ink }.tree(self, top, name, levels)
    }
}

struct Pen<'a, W> {
    out: &'a mut W,
    ink: Ink,
}

impl<W: Write> Pen<'_, W> {
    #[inline]
    fn put<const N: usize>(&mut self, parts: [&str; N]) -> io::Result<()> {
        parts.iter().try_for_each(|part| self.out.write_all(part.as_bytes()))
    }

    fn tree(&mut self, tree: &Tree, top: NodeId, name: &str, levels: usize) -> io::Result<()> {
        let Ink { dim, end, .. } = self.ink;
        self.node(tree, top, Label::Key(name), None)?;
        // The lines that pass by on the left, and how much of that each depth has.
        let (mut margin, mut widths) = (String::new(), vec![0]);
        for row in tree.outline(top, REPEATS).down_to(levels) {
            widths.truncate(row.depth + 1);
            margin.truncate(widths[row.depth]);
            let (branch, below) = if row.is_last { ("└─", "  ") } else { ("├─", "│ ") };
            self.put([dim, &margin, branch, end])?;
            self.node(tree, row.node, row.label, row.cut)?;
            margin.push_str(below);
            widths.push(margin.len());
        }
        Ok(())
    }

    fn node(
        &mut self,
        tree: &Tree,
        node: NodeId,
        label: Label,
        cut: Option<Cut>,
    ) -> io::Result<()> {
        let Ink { bold, dim, end } = self.ink;
        match label {
            Label::Key(key) => self.put([bold, &printable(key, &[]), end])?,
            Label::Index(index) => {
                let mut digits = itoa::Buffer::new();
                self.put([dim, "[", end, bold, digits.format(index), end, dim, "]", end])?;
            }
        }
        let kind = match tree.kind(node) {
            Kind::Scalar => "scalar",
            Kind::Sequence => "sequence",
            Kind::Mapping => "mapping",
        };
        self.put([" (", &tree.tag(node).map_or(kind.into(), |tag| printable(tag, &[])), ")"])?;
        match (tree.text(node), cut) {
            (Some(text), _) if text.len() <= PREVIEW && !text.contains(char::is_control) => {
                self.put([": ", text, "\n"])
            }
            (Some(text), _) => self.put([": ", &preview(text), "\n"]),
            (None, Some(Cut::Cycle)) => self.put([" ", dim, "(cycle)", end, "\n"]),
            (None, Some(Cut::Repeat)) => self.put([" ", dim, "(...)", end, "\n"]),
            (None, Some(Cut::Depth)) => self.put([
                " ",
                dim,
                "(",
                itoa::Buffer::new().format(tree.len(node)),
                " inside)",
                end,
                "\n",
            ]),
            (None, None) => self.put(["\n"]),
        }
    }
}

/// The start of `text` on one line, with a space for each run of control characters within it.
fn preview(text: &str) -> String {
    let runs = text.split(char::is_control).filter(|run| !run.is_empty());
    let mut characters = runs.flat_map(|run| std::iter::once(' ').chain(run.chars())).skip(1);
    let shown: String = characters.by_ref().take(PREVIEW).collect();
    if characters.next().is_some() { shown + "..." } else { shown }
}

//! `asdf info`.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asdf::Result;
use asdf::block::Header;
use asdf::log::printable;
use asdf::tree::{Cut, Kind, Label, NodeId, Tree};

use super::many;
use super::streams::{self, Out, about};
use super::verify::verdicts;

/// Aliases are expanded until that has repeated this many nodes.
const REPEATS: usize = 1024;
/// The most characters of a scalar that are shown.
const PREVIEW: usize = 64;
/// The columns between the sides of a block's box.
const BOX: usize = 48;

/// Draw the tree of a file, and its blocks
#[derive(clap::Args)]
#[command(override_usage = "asdf info [OPTIONS] <FILE>... [PATH]")]
pub struct Args {
    /// The ASDF files; - for standard input. A last word that is no file is the PATH of --path
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show only what is at PATH, such as meta/exposure
    #[arg(short, long)]
    path: Option<String>,
    /// Show only so many levels
    #[arg(short, long, value_name = "N")]
    depth: Option<NonZeroUsize>,
    /// Do not show the tree
    #[arg(long)]
    no_tree: bool,
    /// Show the header of each block
    #[arg(short, long)]
    blocks: bool,
    /// Mark each block's checksum as right or wrong (implies --blocks)
    #[arg(long)]
    verify_checksums: bool,
}

impl Args {
    pub fn run(mut self) -> Result<ExitCode> {
        if self.path.is_none() {
            self.path = many::take_text(&mut self.files, |last| !many::is_file(last));
        }
        let shown = many::for_each(&self.files, |path, name| self.show(path, name))?;
        Ok(if shown.len() == self.files.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn show(&self, path: &Path, name: Option<&str>) -> Result<()> {
        let file = streams::open(path)?;
        let verdicts = if self.verify_checksums { verdicts(&file)? } else { Vec::new() };
        streams::print(|out| {
            let mut pen = Pen { out, ink: Ink::for_output() };
            if let Some(name) = name {
                pen.put(["==> ", &printable(name, &[]), " <==\n"])?;
            }
            let has_tree = file.framing()?.is_some_and(|framing| framing.tree.is_some());
            if !self.no_tree && (has_tree || self.path.is_some()) {
                let top = file.node(self.path.as_deref().unwrap_or("/")).map_err(about(path))?;
                let levels = self.depth.map_or(usize::MAX, NonZeroUsize::get);
                pen.tree(file.tree()?, top, self.path.as_deref().unwrap_or("root"), levels)?;
            }
            if self.blocks || self.verify_checksums {
                for (number, outgoing) in file.blocks()?.enumerate() {
                    let verdict =
                        verdicts.get(number).map(|it| it.as_ref().is_ok_and(|it| it.is_valid));
                    pen.block(number, outgoing.block.header(), verdict)?;
                }
                file.check_whole().map_err(about(path))?;
            }
            Ok(())
        })
    }
}

/// ANSI codes, or empty strings.
#[derive(Clone, Copy, Default)]
struct Ink {
    bold: &'static str,
    dim: &'static str,
    green: &'static str,
    red: &'static str,
    end: &'static str,
}

impl Ink {
    fn for_output() -> Self {
        let is_unwanted = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        if is_unwanted || !io::stdout().is_terminal() {
            return Self::default();
        }
        Self { bold: "\x1b[1m", dim: "\x1b[2m", green: "\x1b[32m", red: "\x1b[31m", end: "\x1b[0m" }
    }
}

struct Pen<'a> {
    out: &'a mut Out,
    ink: Ink,
}

impl Pen<'_> {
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
        let Ink { bold, dim, end, .. } = self.ink;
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

    fn block(&mut self, number: usize, header: &Header, is_valid: Option<bool>) -> io::Result<()> {
        const RULE: &str = "────────────────────────────────────────────────";
        let Ink { dim, green, red, end, .. } = self.ink;
        let title = format!("{:^BOX$}", format!("Block #{number}"));
        self.put([dim, "┌", RULE, "┐\n│", end, &title, dim, "│", end, "\n"])?;
        let mark = is_valid.map(|is_valid| if is_valid { [green, " ✓"] } else { [red, " ✗"] });
        let checksum = u128::from_be_bytes(header.checksum);
        for (text, mark) in [
            (format!("flags: {:#010x}", header.flags), None),
            (format!("compression: \"{}\"", header.compression_name()), None),
            (format!("allocated_size: {}", header.allocated_size), None),
            (format!("used_size: {}", header.used_size), None),
            (format!("data_size: {}", header.data_size), None),
            (format!("checksum: {checksum:032x}"), mark),
        ] {
            let [colour, mark] = mark.unwrap_or_default();
            let gap = " ".repeat(BOX - 1 - text.len() - mark.chars().count());
            self.put([dim, "├", RULE, "┤\n│", end, " ", &text, colour, mark, end, &gap])?;
            self.put([dim, "│", end, "\n"])?;
        }
        self.put([dim, "└", RULE, "┘", end, "\n"])
    }
}

/// The start of `text` on one line, with a space for each run of control characters within it.
fn preview(text: &str) -> String {
    let runs = text.split(char::is_control).filter(|run| !run.is_empty());
    let mut characters = runs.flat_map(|run| std::iter::once(' ').chain(run.chars())).skip(1);
    let shown: String = characters.by_ref().take(PREVIEW).collect();
    if characters.next().is_some() { shown + "..." } else { shown }
}

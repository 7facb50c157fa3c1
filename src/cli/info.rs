//! `asdf info`.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asdf::block::Header;
use asdf::log::printable;
use asdf::tree::Ink;
use asdf::{ErrorKind, Result};

use super::many;
use super::streams::{self, Out, about, advise};
use super::verify::verdicts;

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
            let mut pen = Pen { out, ink: ink_for_output() };
            if let Some(name) = name {
                pen.put(["==> ", &printable(name, &[]), " <==\n"])?;
            }
            let has_tree = file.framing()?.is_some_and(|framing| framing.tree.is_some());
            if !self.no_tree && (has_tree || self.path.is_some()) {
                let blocks = "--no-tree --blocks shows the blocks alone";
                let top = file.node(self.path.as_deref().unwrap_or("/")).map_err(about(path));
                let top = top.map_err(advise(true, &[ErrorKind::Yaml], blocks))?;
                let levels = self.depth.map_or(usize::MAX, NonZeroUsize::get);
                let name = self.path.as_deref().unwrap_or("root");
                file.tree()?.draw(top, name, levels, pen.ink, pen.out)?;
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

fn ink_for_output() -> Ink {
    let is_unwanted = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    if is_unwanted || !io::stdout().is_terminal() { Ink::default() } else { Ink::ANSI }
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

    fn block(&mut self, number: usize, header: &Header, is_valid: Option<bool>) -> io::Result<()> {
        const RULE: &str = "────────────────────────────────────────────────";
        let Ink { dim, end, .. } = self.ink;
        let [green, red] = if end.is_empty() { [""; 2] } else { ["\x1b[32m", "\x1b[31m"] };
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

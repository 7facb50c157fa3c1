//! `asdf wcs`.

mod convert;
mod describe;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use asdf::Result;
use asdf::log::printable;
use asdf::wcs::Wcs;

use super::{complain, streams};

/// Describe a file's world coordinate systems, or convert a CSV of points with one
///
/// For example, `asdf wcs image.asdf --to-pixel stars.csv` reads the columns ra and dec, and prints
/// them with x and y. Pixels count from 0, and are whole at their centres. A column may be named as
/// `asdf wcs FILE` shows its axis, and one called name or id is passed on.
#[derive(clap::Args)]
pub struct Args {
    /// The ASDF file
    file: PathBuf,
    /// The WCS's place in the tree; needed to convert if the file has several
    path: Option<String>,
    /// Convert the pixel coordinates in this file, or in standard input for -
    #[arg(long, value_name = "CSV", group = "points")]
    to_world: Option<PathBuf>,
    /// Convert the world coordinates in this file; angles may be sexagesimal
    #[arg(long, value_name = "CSV", group = "points")]
    to_pixel: Option<PathBuf>,
    /// Take this frame as the pixel frame, in place of the first
    #[arg(long, value_name = "NAME")]
    pixel_frame: Option<String>,
    /// Take this frame as the world frame, in place of the last
    #[arg(long, value_name = "NAME")]
    world_frame: Option<String>,
    /// Also convert points outside the bounding box, which otherwise give NaN
    #[arg(long, requires = "points")]
    no_bounding_box: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Some(points) = self.to_world.as_ref().or(self.to_pixel.as_ref()) else {
            return self.describe();
        };
        if streams::is_standard(&self.file) && streams::is_standard(points) {
            return Err(streams::refusal("the file and the points cannot both be standard input"));
        }
        let (file, about) = (streams::open(&self.file)?, streams::about(&self.file));
        let wcs = self.path.as_ref().map_or_else(|| file.only_wcs(), |path| file.wcs(path));
        let wcs = wcs.and_then(|wcs| self.chosen(wcs)).map_err(&about)?;
        let (pixel, world, with_box) =
            (wcs.pixel_frame(), wcs.world_frame(), !self.no_bounding_box);
        let (program, frames) = match self.to_world {
            Some(_) => (wcs.forward(with_box), [pixel, world]),
            None => (wcs.backward(with_box), [world, pixel]),
        };
        convert::run(points, program.map_err(&about)?, frames).map(|()| ExitCode::SUCCESS)
    }

    /// The WCS between the frames that the options name.
    fn chosen(&self, wcs: Wcs) -> Result<Wcs> {
        if self.pixel_frame.is_none() && self.world_frame.is_none() {
            return Ok(wcs);
        }
        let from = self.pixel_frame.as_ref().unwrap_or(&wcs.pixel_frame().name);
        wcs.between(from, self.world_frame.as_ref().unwrap_or(&wcs.world_frame().name))
    }

    /// One WCS that is refused does not hide the others.
    fn describe(&self) -> Result<ExitCode> {
        let (file, about) = (streams::open(&self.file)?, streams::about(&self.file));
        let nodes =
            self.path.as_ref().map_or_else(|| file.wcs_nodes(), |path| Ok(vec![file.node(path)?]));
        let (nodes, tree) = (nodes.map_err(&about)?, file.tree().map_err(&about)?);
        if nodes.is_empty() {
            return Err(about(streams::refusal("the file has no WCS")));
        }
        let mut status = ExitCode::SUCCESS;
        streams::print_if_read(|out| {
            for node in nodes {
                match file.wcs_at(node).and_then(|wcs| describe::lines(&self.chosen(wcs)?)) {
                    Ok(lines) => {
                        writeln!(
                            out,
                            "{}",
                            printable(&tree.path_of(node, true).unwrap_or_default(), &[])
                        )?;
                        lines
                            .iter()
                            .try_for_each(|line| writeln!(out, "  {}", printable(line, &[])))?;
                    }
                    Err(error) => {
                        complain("error", about(error));
                        status = ExitCode::FAILURE;
                    }
                }
            }
            Ok(())
        })?;
        Ok(status)
    }
}

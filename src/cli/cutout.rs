//! `asdf cutout`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asdf::angle::Angle;
use asdf::cutout::{Cutter, Image, Window};
use asdf::{ErrorKind, Result};

use super::csv::{Sheet, Writer};
use super::streams::{self, about, advise, refusal};
use super::target::{Format, Overwrite};
use super::{complain, progress};

const RA: [&str; 8] =
    ["ra", "ra_deg", "raj2000", "ra_icrs", "right ascension", "alpha_j2000", "ra_hms", "alpha"];
const DEC: [&str; 11] = [
    "dec",
    "dec_deg",
    "dej2000",
    "decj2000",
    "de_icrs",
    "declination",
    "delta_j2000",
    "dec_dms",
    "decl",
    "de",
    "delta",
];
const NAME: [&str; 7] = ["name", "id", "source_id", "object", "target", "label", "source"];

/// Cut a stamp at a sky position, or many, with a WCS that fits it
///
/// Every array of the image's shape is cut, a cube keeps all its channels, and the metadata is
/// kept. A stamp over the edge is trimmed. Only the bytes that are needed are fetched from a URL.
///
/// With --positions, OUTPUT is a folder and a table of the stamps is printed. The status is then 1
/// if any position is outside the image, and the others are still cut.
#[derive(clap::Args)]
pub struct Args {
    /// The ASDF file or URL; - for standard input
    input: PathBuf,
    /// The ASDF file to write, or - for standard output; the folder for --positions
    output: PathBuf,
    #[command(flatten)]
    position: Position,
    /// A CSV file with the columns ra and dec, and optionally name and size
    #[arg(long, value_name = "FILE", conflicts_with = "ra", required_unless_present = "ra")]
    positions: Option<PathBuf>,
    /// The pixels on a side, or a width and a height such as 65x33
    #[arg(long, value_name = "PIXELS", value_parser = size, required_unless_present = "positions")]
    size: Option<[u64; 2]>,
    /// The path of the image in the tree [default: roman/data, data, or the largest]
    #[arg(long, visible_alias = "path", value_name = "PATH")]
    image: Option<String>,
    /// The path of its gwcs or FITS header [default: the nearest]
    #[arg(long, value_name = "PATH")]
    wcs: Option<String>,
    #[command(flatten)]
    overwrite: Overwrite,
}

/// A place on the sky, for any command.
#[derive(clap::Args)]
pub struct Position {
    /// The right ascension: degrees, or hours such as 17:59:55.2 or 17h59m55.2s
    #[arg(long, value_name = "DEG", requires = "dec", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| Angle::RightAscension.parse(text))]
    ra: Option<f64>,
    /// The declination: degrees, such as -28.5, -28:30:00 or -28d30m
    #[arg(long, value_name = "DEG", requires = "ra", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| Angle::Latitude.parse(text))]
    dec: Option<f64>,
}

impl Position {
    pub fn degrees(&self) -> Option<[f64; 2]> {
        self.ra.zip(self.dec).map(Into::into)
    }
}

/// The ways in which [`Image::find`] fails to pick an image or a WCS.
pub const UNFOUND: &[ErrorKind] = &[ErrorKind::NotFound, ErrorKind::InvalidArgument];

/// A row of the positions.
struct Request {
    line: u64,
    name: String,
    position: [f64; 2],
    size: [u64; 2],
    path: PathBuf,
}

fn size(text: &str) -> Result<[u64; 2]> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let length = |text: &str| {
        let length = text.trim().replace(',', ".").parse::<f64>().ok();
        // `1.000` may well be a thousand.
        length
            .filter(|&it| {
                it >= 1.0
                    && it.fract() == 0.0
                    && text.split(['.', ',']).nth(1).is_none_or(|it| it.len() != 3)
            })
            .map(|it| it as u64)
    };
    (length(width).zip(length(height)).map(Into::into)).ok_or_else(|| {
        refusal(format_args!("{text:?} is not a size in pixels, such as 65 or 65x33"))
    })
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let requests = self.positions.as_deref().map(|path| self.read(path)).transpose()?;
        let file = streams::open(&self.input)?;
        let image = Image::find(&file, self.image.as_deref(), self.wcs.as_deref());
        let is_guessed = self.image.is_none() || self.wcs.is_none();
        let names = "--image and --wcs name the array and its WCS";
        let image = image.map_err(advise(is_guessed, UNFOUND, names));
        let cutter = image.and_then(Cutter::new).map_err(about(&self.input))?;
        match self.position.degrees().zip(self.size) {
            Some((position, size)) => {
                self.cut_one(&cutter, position, size).map(|()| ExitCode::SUCCESS)
            }
            None => self.cut_many(&cutter, &requests.unwrap_or_default()),
        }
    }

    fn cut_one(&self, cutter: &Cutter, position: [f64; 2], size: [u64; 2]) -> Result<()> {
        if self.output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("fits")) {
            return Err(about(&self.output)(refusal(
                "a stamp is ASDF; `asdf to-fits` converts one",
            )));
        }
        streams::expect_apart(&self.input, &self.output)?;
        let target = self.overwrite.allow(&self.output, Format::Asdf)?;
        let window = cutter.window(position, size).map_err(about(&self.input))?;
        if streams::is_standard(&self.output) {
            return streams::save(&mut cutter.cut(&window).map_err(about(&self.input))?, target);
        }
        cutter.save(&[(window, target.path())], &|_, _| {})
    }

    /// Reads all positions, so that a mistake in any stops the work before it starts.
    fn read(&self, path: &Path) -> Result<Vec<Request>> {
        if streams::is_standard(&self.output) {
            return Err(refusal("with --positions, the output must be a folder"));
        }
        let mut sheet = Sheet::open(path, &[&RA, &DEC])?;
        let (names, sizes) =
            (sheet.also(&NAME)?, sheet.also(&["size"])?.filter(|_| self.size.is_none()));
        if self.size.is_none() && sizes.is_none() {
            return Err(about(path)(refusal("it has no column named size, so --size is needed")));
        }
        let mut lines = foldhash::HashMap::default();
        let mut requests = Vec::new();
        for (row, number) in sheet.rows().zip(1..) {
            let row = row?;
            let position = [row.angle(0, Angle::RightAscension)?, row.angle(1, Angle::Latitude)?];
            let own_size =
                || size(sizes.map_or("", |it| row.text(it))).map_err(|it| row.refusal(it));
            let name = names.map_or("", |column| row.text(column)).to_owned();
            let stem = if name.is_empty() { format!("stamp_{number}") } else { file_stem(&name) };
            let (line, path) = (row.line(), self.output.join(format!("{stem}.asdf")));
            if let Some(first) = lines.insert(stem.to_lowercase(), line) {
                return Err(row.refusal(format_args!("line {first} makes {stem}.asdf too")));
            }
            requests.push(Request {
                line,
                name,
                position,
                size: self.size.map_or_else(own_size, Ok)?,
                path,
            });
        }
        if requests.is_empty() {
            return Err(about(path)(refusal("it has no positions")));
        }
        Ok(requests)
    }

    fn cut_many(&self, cutter: &Cutter, requests: &[Request]) -> Result<ExitCode> {
        let mut windows = Vec::new();
        for request in requests {
            windows.push(match cutter.window(request.position, request.size) {
                Ok(window) => {
                    Some((window, self.overwrite.allow(&request.path, Format::Asdf)?.path()))
                }
                Err(error) if error.kind() == ErrorKind::OutOfBounds => {
                    complain("error", format_args!("line {}: {error}", request.line));
                    None
                }
                Err(error) => return Err(about(&self.input)(error)),
            });
        }
        let stamps: Vec<_> = windows.iter().flatten().copied().collect();
        std::fs::create_dir_all(&self.output).map_err(|error| about(&self.output)(error.into()))?;
        progress::during("cutting", |progress| cutter.save(&stamps, progress))?;
        streams::print_if_read(|out| {
            let mut table =
                Writer::new(out, ["name", "ra", "dec", "file", "x", "y", "width", "height"])?;
            for (request, stamp) in requests.iter().zip(&windows) {
                table.text(&request.name)?;
                request.position.iter().try_for_each(|&angle| table.float(angle))?;
                match stamp {
                    Some((Window { origin, size, .. }, path)) => {
                        table.text(&path.to_string_lossy())?;
                        origin.iter().chain(size).try_for_each(|number| table.number(number))?;
                    }
                    None => (0..5).try_for_each(|_| table.text(""))?,
                }
                table.end_row()?;
            }
            table.finish()
        })?;
        Ok(if stamps.len() == requests.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// A name that stays in its folder, is not hidden, and does not pass for an option.
fn file_stem(name: &str) -> String {
    let is_kept = |(place, letter): (usize, char)| {
        let is_foreign = !letter.is_ascii() && !letter.is_control() && !letter.is_whitespace();
        let is_plain = letter.is_alphanumeric() || place > 0 && "+-.".contains(letter);
        if is_plain || is_foreign { letter } else { '_' }
    };
    name.chars().enumerate().map(is_kept).collect()
}

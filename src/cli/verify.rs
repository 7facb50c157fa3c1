//! `asdf verify-checksums`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asdf::block::{self, Verification};
use asdf::log::printable;
use asdf::{File, Result};

use super::streams::{self, about};
use super::{complain, many, progress};

/// Check each block against its MD5 checksum
///
/// Prints nothing if all match. Exits with 1 if one does not, or if a file is damaged. A block
/// without a checksum passes. In a FITS file, each HDU is held to its DATASUM too.
#[derive(clap::Args)]
pub struct Args {
    /// The ASDF files; - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Report on every block, on standard output
    #[arg(short, long)]
    verbose: bool,
}

/// The verdict on each block.
pub fn verdicts(file: &File) -> Result<Vec<Result<Verification>>> {
    let blocks: Vec<_> = file.blocks()?.map(|outgoing| outgoing.block.clone()).collect();
    Ok(progress::during("verifying", |progress| block::verify_all_reporting(&blocks, progress)))
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let verdicts = many::for_each(&self.files, |path, name| self.verify(path, name))?;
        let is_sound = verdicts.len() == self.files.len() && !verdicts.contains(&false);
        Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// Reports on one file, and says whether it is sound.
    fn verify(&self, path: &Path, name: Option<&str>) -> Result<bool> {
        let file = streams::open_for_blocks(path)?;
        let prefix = name.map(|name| format!("{}: ", printable(name, &[]))).unwrap_or_default();
        let (mut report, mut is_sound) = (Vec::new(), true);
        let mut failures = Vec::new();
        for (number, (outgoing, verdict)) in file.blocks()?.zip(verdicts(&file)?).enumerate() {
            let expected = u128::from_be_bytes(outgoing.block.header().checksum);
            match verdict {
                Ok(Verification { is_valid: false, computed }) => {
                    is_sound = false;
                    writeln!(report, "{prefix}Block {number}: checksum mismatch")?;
                    writeln!(report, "  expected: {expected:032x}")?;
                    writeln!(report, "  computed: {:032x}", u128::from_be_bytes(computed))?;
                }
                Ok(_) if self.verbose => {
                    writeln!(report, "{prefix}Block {number}: OK\n  checksum: {expected:032x}")?;
                }
                Ok(_) => {}
                Err(error) => failures.push(error),
            }
        }
        if self.verbose {
            streams::print_if_read(|out| Ok(out.write_all(&report)?))?;
        } else {
            let _ = io::stderr().write_all(&report);
        }
        // A last block that is cut off is both a failure and the file's damage.
        failures.extend(file.check_whole().err());
        failures.dedup();
        failures.extend(file.failing_hdus());
        is_sound &= failures.is_empty();
        failures.into_iter().for_each(|error| complain("error", about(path)(error)));
        Ok(is_sound)
    }
}

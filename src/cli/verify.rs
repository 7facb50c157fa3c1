//! `asdf verify-checksums`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use asdf::block::{self, Verification};
use asdf::{File, Result};

use super::streams::{self, about};
use super::{complain, progress};

/// Check each block against its MD5 checksum
///
/// Prints nothing if all match. Exits with 1 if one does not, or if the file is damaged. A block
/// without a checksum passes.
#[derive(clap::Args)]
pub struct Args {
    /// The ASDF file; - for standard input
    file: PathBuf,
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
        let file = streams::open(&self.file)?;
        let (mut report, mut is_sound) = (Vec::new(), true);
        let mut failures = Vec::new();
        for (number, (outgoing, verdict)) in file.blocks()?.zip(verdicts(&file)?).enumerate() {
            let expected = u128::from_be_bytes(outgoing.block.header().checksum);
            match verdict {
                Ok(Verification { is_valid: false, computed }) => {
                    is_sound = false;
                    writeln!(report, "Block {number}: checksum mismatch")?;
                    writeln!(report, "  expected: {expected:032x}")?;
                    writeln!(report, "  computed: {:032x}", u128::from_be_bytes(computed))?;
                }
                Ok(_) if self.verbose => {
                    writeln!(report, "Block {number}: OK\n  checksum: {expected:032x}")?;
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
        is_sound &= failures.is_empty();
        failures.into_iter().for_each(|error| complain("error", about(&self.file)(error)));
        Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

//! `asdf validate`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use asdf::log::printable;
use asdf::validate::{Options, Problem, Report, Schemas};
use asdf::{ErrorKind, Result};
use serde_json::json;

use super::many;
use super::streams::{self, about, advise, shown};

/// Check files against the schemas of their tags
///
/// Prints nothing if all is well. Exits with 0 if every file is valid, 1 if one is not, and 2 on
/// trouble. Schemas are looked for under --schemas, then under the folders in ASDF_SCHEMA_PATH,
/// then where Debian installs them. No array data is read.
#[derive(clap::Args)]
pub struct Args {
    /// The ASDF files; - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A folder of schemas and manifests; may be repeated
    #[arg(long, value_name = "DIR")]
    schemas: Vec<PathBuf>,
    /// A schema for the whole tree: its file or its id
    #[arg(long)]
    schema: Option<String>,
    /// Take a tag without a schema for a problem
    #[arg(long)]
    strict: bool,
    /// Print a line of JSON for each file
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let mut schemas = Schemas::find(&self.schemas)?;
        let options = Options { schema: self.schema.as_deref(), strict: self.strict };
        let verdicts = many::for_each(&self.files, |path, _| {
            let more = advise(true, &[ErrorKind::NotFound], "--schemas names a folder of schemas");
            let report = schemas.validate(&streams::open(path)?, options);
            let report = report.map_err(more).map_err(about(path))?;
            streams::print_if_read(|out| self.print(out, &shown(path), &report))?;
            Ok(report.problems.is_empty())
        })?;
        let is_troubled = verdicts.len() < self.files.len();
        Ok(if is_troubled { 2 } else { u8::from(verdicts.contains(&false)) }.into())
    }

    fn print(&self, out: &mut impl Write, name: &str, report: &Report) -> Result<()> {
        let Report { problems, unchecked } = report;
        if self.json {
            let problem = |it: &Problem| json!({"path": it.path, "line": it.line, "schema": it.schema, "message": it.message});
            let tag = |it: &Problem| json!({"tag": it.schema, "count": it.count, "path": it.path, "message": it.message});
            let record = json!({
                "file": name,
                "valid": problems.is_empty(),
                "problems": problems.iter().map(problem).collect::<Vec<_>>(),
                "unchecked": unchecked.iter().map(tag).collect::<Vec<_>>(),
            });
            streams::write_json(out, &record)?;
            return Ok(writeln!(out)?);
        }
        let notes = unchecked.iter().filter(|_| !self.strict).map(
            |Problem { schema, count, message, .. }| {
                format!(
                    "note: {schema} ({count} {}): {message}",
                    if *count == 1 { "node" } else { "nodes" }
                )
            },
        );
        for line in problems.iter().map(Problem::to_string).chain(notes) {
            writeln!(out, "{}", printable(&format!("{name}: {line}"), &[]))?;
        }
        Ok(())
    }
}

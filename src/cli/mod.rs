//! The command line. Each command has a file with its `Args` and their `run`.

mod csv;
mod cube;
mod cutout;
mod dd;
mod diff;
mod events;
mod fits;
mod generate;
mod get;
mod info;
mod many;
mod progress;
mod remove;
mod rewrite;
mod search;
mod set;
mod streams;
mod summary;
mod target;
mod validate;
mod verify;
mod wcs;

use std::io::Write;
use std::process::ExitCode;

use asdf::log::printable;
use asdf::{Error, Result, remote};
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};

/// `EX_USAGE` of sysexits.h.
const BAD_USAGE: u8 = 64;

/// Inspect, compare and change ASDF files
#[derive(Parser)]
#[command(name = "asdf", version, propagate_version = true, max_term_width = 100)]
#[command(after_help = "Run 'asdf COMMAND --help' for the options of a command.")]
struct Program {
    #[command(subcommand)]
    command: Command,
    /// Refuse to read a block whose checksum is wrong
    #[arg(long, global = true, display_order = 997)]
    verify: bool,
}

#[derive(Subcommand)]
enum Command {
    Info(info::Args),
    Get(get::Args),
    Set(set::Args),
    Remove(remove::Args),
    Search(search::Args),
    Diff(diff::Args),
    Rewrite(rewrite::Args),
    Validate(validate::Args),
    VerifyChecksums(verify::Args),
    Dd(dd::Args),
    Events(events::Args),
    Cutout(cutout::Args),
    Cube(cube::Args),
    Wcs(wcs::Args),
    FromFits(fits::FromArgs),
    ToFits(fits::ToArgs),
    #[command(hide = true)]
    Generate(generate::Args),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Info(args) => args.run(),
            Self::Get(args) => args.run(),
            Self::Set(args) => args.run(),
            Self::Remove(args) => args.run(),
            Self::Search(args) => args.run().or_else(trouble),
            Self::Diff(args) => args.run().or_else(trouble),
            Self::Rewrite(args) => args.run(),
            Self::Validate(args) => args.run().or_else(trouble),
            Self::VerifyChecksums(args) => args.run(),
            Self::Dd(args) => args.run(),
            Self::Events(args) => args.run(),
            Self::Cutout(args) => args.run(),
            Self::Cube(args) => args.run(),
            Self::Wcs(args) => args.run(),
            Self::FromFits(args) => args.run(),
            Self::ToFits(args) => args.run(),
            Self::Generate(args) => args.run(),
        }
    }
}

/// The whole command line, as it is parsed and documented.
fn interface() -> clap::Command {
    let usage = Arg::new("usage").long("usage").help("Print a short usage message");
    Program::command().arg(usage.action(ArgAction::SetTrue).global(true).display_order(998))
}

/// The usage line of the command that the arguments name, if they hold `--usage`. Like `--help`,
/// it needs none of the required arguments.
fn requested_usage() -> Option<String> {
    let words: Vec<_> = std::env::args_os().skip(1).take_while(|word| word != "--").collect();
    let before = &words[..words.iter().position(|word| word == "--usage")?];
    let mut program = interface();
    program.build();
    let named = before.iter().fold(&program, |at, word| at.find_subcommand(word).unwrap_or(at));
    Some(named.clone().render_usage().to_string())
}

/// Runs the program.
pub fn main() -> ExitCode {
    let outcome = if let Some(usage) = requested_usage() {
        streams::print(|out| Ok(writeln!(out, "{usage}")?)).map(|()| ExitCode::SUCCESS)
    } else {
        match interface().try_get_matches().and_then(|given| Program::from_arg_matches(&given)) {
            Ok(program) => {
                streams::verify_reads(program.verify);
                program.command.run()
            }
            Err(message) => {
                let text = message.to_string();
                let _ = match without_secrets(&text) {
                    shown if shown == text => message.print(),
                    shown => write!(std::io::stderr(), "{shown}"),
                };
                Ok(if message.use_stderr() { BAD_USAGE.into() } else { ExitCode::SUCCESS })
            }
        }
    };
    outcome.unwrap_or_else(|error| fail(&error, ExitCode::FAILURE))
}

/// Ends a command whose status 1 is an answer, as that of `grep` and `diff` is.
fn trouble(error: Error) -> Result<ExitCode> {
    Ok(fail(&error, 2.into()))
}

fn fail(error: &Error, status: ExitCode) -> ExitCode {
    if streams::is_closed_pipe(error) {
        return ExitCode::SUCCESS;
    }
    complain("error", error);
    status
}

/// Prints `label: message` on standard error.
pub fn complain(label: &str, message: impl std::fmt::Display) {
    let message = without_secrets(&message.to_string());
    let _ = writeln!(std::io::stderr(), "{label}: {}", printable(&message, &[]));
}

/// `message` without the secrets of any URL among the arguments. One in the wrong place is quoted
/// as what it was taken for: a path, a number or a surplus word.
fn without_secrets(message: &str) -> String {
    let words = std::env::args_os().filter_map(|word| word.into_string().ok());
    words.fold(message.into(), |message, word| {
        let value = word.split_once('=').filter(|_| word.starts_with('-')).map(|parts| parts.1);
        let url = value.unwrap_or(&word);
        if !remote::is_url(url) {
            return message;
        }
        // A path is shown with one slash after the scheme.
        let place = |url: &str| url.split_once("://").unwrap_or_default().1.to_owned();
        message.replace(&place(url), &place(&remote::without_secrets(url)))
    })
}

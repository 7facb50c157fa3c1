//! `asdf generate`: the man page and the shell completions, for packagers.

use std::io::Write;
use std::process::ExitCode;

use asdf::Result;
use clap_complete::Shell;
use clap_mangen::Man;

use super::{interface, streams};

/// Print the man page or a completion script
#[derive(clap::Args)]
pub struct Args {
    product: Product,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Product {
    Man,
    Bash,
    Zsh,
    Fish,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let text = match self.product {
            Product::Man => man_page()?,
            Product::Bash => completions(Shell::Bash),
            Product::Zsh => completions(Shell::Zsh),
            Product::Fish => completions(Shell::Fish),
        };
        streams::print(|out| Ok(out.write_all(&text)?))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut interface(), "asdf", &mut script);
    script
}

fn man_page() -> Result<Vec<u8>> {
    let mut program = interface().disable_help_subcommand(true);
    program.build();
    let (man, mut page) = (Man::new(program.clone()).manual("User Commands"), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    page.extend(b".SH COMMANDS\n");
    describe_commands(&program, &mut page)?;
    page.extend(b".SH EXIT STATUS\n0 on success, 1 on failure and 64 on bad usage.\n");
    page.extend(b"The commands that differ say so above.\n");
    Ok(page)
}

/// Adds a subsection for each command below `parent`.
fn describe_commands(parent: &clap::Command, page: &mut Vec<u8>) -> Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let is_everywhere =
            |arg: &clap::Arg| ["help", "usage", "version"].contains(&arg.get_id().as_str());
        let man = Man::new(command.clone().mut_args(|arg| {
            let hide = arg.is_hide_set() || is_everywhere(&arg);
            arg.hide(hide)
        }));
        let mut sections = Vec::new();
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        writeln!(page, ".SS \"{}\"", command.get_bin_name().unwrap_or_default())?;
        for line in String::from_utf8_lossy(&sections).lines() {
            match line {
                ".SH DESCRIPTION" => writeln!(page, ".PP")?,
                _ if line.starts_with(".SH") => {}
                _ => writeln!(page, "{line}")?,
            }
        }
        describe_commands(command, page)?;
    }
    Ok(())
}

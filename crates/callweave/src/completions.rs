//! Shell completions and the manual page, made from the command line's own definition.

use std::io;

use clap::{Args, Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::arguments::command;

const MAN: &str = "man";

/// Print a shell's completions, or the manual page
#[derive(Args)]
pub struct Completions {
    /// The shell, or `man` for the manual page
    #[arg(value_parser = ["bash", "zsh", "fish", "powershell", "elvish", MAN])]
    shell: String,
}

impl Completions {
    pub fn text(&self) -> io::Result<String> {
        let mut bytes = Vec::new();
        match Shell::from_str(&self.shell, false) {
            Ok(shell) => clap_complete::generate(shell, &mut command(), "callweave", &mut bytes),
            Err(_) => write_manual(&mut bytes)?,
        }
        String::from_utf8(bytes).map_err(io::Error::other)
    }
}

/// One page, with a section for each command.
fn write_manual(bytes: &mut Vec<u8>) -> io::Result<()> {
    let program = command().disable_help_subcommand(true);
    let page = Man::new(program.clone());
    page.render_title(bytes)?;
    page.render_name_section(bytes)?;
    page.render_synopsis_section(bytes)?;
    page.render_description_section(bytes)?;
    page.render_options_section(bytes)?;
    bytes.extend(b".SH COMMANDS\n");
    program
        .get_subcommands()
        .try_for_each(|it| write_command(bytes, "callweave", it))
}

fn write_command(bytes: &mut Vec<u8>, above: &str, command: &Command) -> io::Result<()> {
    let name = format!("{above} {}", command.get_name());
    if command.has_subcommands() {
        return command
            .get_subcommands()
            .try_for_each(|it| write_command(bytes, &name, it));
    }
    let page = Man::new(command.clone().bin_name(&name).disable_help_flag(true));
    let mut section = Vec::new();
    page.render_synopsis_section(&mut section)?;
    page.render_description_section(&mut section)?;
    page.render_options_section(&mut section)?;
    bytes.extend(format!(".SS {name}\n").bytes());
    for line in section.split_inclusive(|&it| it == b'\n') {
        bytes.extend(if line.starts_with(b".SH") {
            b".PP\n"
        } else {
            line
        });
    }
    Ok(())
}

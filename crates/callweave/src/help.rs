//! The list of commands, in sections.

use callweave_operations::{Entry, Toolset};
use clap::Command;

const TITLES: [&str; 8] = [
    "Core",
    "Graph",
    "Health",
    "Security",
    "Notes",
    "Your language model",
    "Index and data",
    "Agents and servers",
];

/// A toolset has a section, which the commands of its topic that are no tools join.
fn section_of(name: &str) -> usize {
    let toolset = match name {
        "triage" => Some(Toolset::Security),
        "notes" => Some(Toolset::Notes),
        "assist" => Some(Toolset::Ask),
        _ => Entry::named(name).and_then(|it| it.toolset),
    };
    match (toolset, name) {
        (Some(toolset), _) => toolset as usize,
        (_, "index" | "ignore" | "snapshot" | "model" | "eval" | "export" | "import") => 6,
        _ => 7,
    }
}

/// Each section's title, with its commands.
pub fn sections(program: &Command) -> impl Iterator<Item = (&'static str, Vec<&Command>)> {
    TITLES.into_iter().enumerate().map(|(section, title)| {
        let members = program
            .get_subcommands()
            .filter(|it| section_of(it.get_name()) == section);
        (title, members.collect())
    })
}

pub(crate) fn in_sections(program: Command) -> Command {
    let lists: String = sections(&program)
        .map(|(title, members)| {
            let mut list = Command::new("section")
                .subcommands(members.into_iter().cloned())
                .subcommand_help_heading(title)
                .disable_help_subcommand(true)
                .disable_help_flag(true)
                .help_template("{all-args}");
            format!("{}\n", list.render_help().ansi())
        })
        .collect();
    let heading = *program.get_styles().get_header();
    program.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{lists}{heading}Options:{heading:#}\n{{options}}"
    ))
}

//! The command line, derived from the catalogue.

use std::path::PathBuf;

use callweave_agents::{Hook, Setup};
use callweave_operations::{Audience, CATALOGUE, Format, GROUPS, Request, Toolset};
use callweave_pages::Report;
use callweave_server::Serve;
use callweave_team::Admin;
use clap::error::ErrorKind::{DisplayHelp, DisplayHelpOnMissingArgumentOrSubcommand};
use clap::{Args, Command, FromArgMatches, Subcommand};

use crate::completions::Completions;
use crate::help::in_sections;

pub struct Arguments {
    pub folder: Option<PathBuf>,
    pub action: Action,
}

pub enum Action {
    Answer(Box<dyn Request>, Format),
    Mcp(Mcp),
    /// With whether to answer in JSON, as have the next three.
    Admin(Admin, bool),
    Serve(Serve, bool),
    Report(Report, bool),
    SetUp(Setup, bool),
    Hook(Hook),
    Completions(Completions),
}

/// A code knowledge graph for coding agents
///
/// There is no setup step: every command builds or refreshes the index that it needs.
#[derive(Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// Work on the project around this folder, not the current one
    #[arg(short = 'C', value_name = "DIR", global = true)]
    folder: Option<PathBuf>,
    /// Print the answer as one JSON object, unless it is a file in a format of its own
    #[arg(long, global = true)]
    json: bool,
    /// Fit the answer to this many tokens of 4 bytes [default: 2000 for text; 0 for no limit]
    #[arg(long, value_name = "N", global = true)]
    max_tokens: Option<usize>,
}

/// Serve the commands to an agent as MCP tools, on standard input and output
#[derive(Args)]
pub struct Mcp {
    /// Toolsets to serve besides core, separated by commas
    #[arg(long, value_delimiter = ',')]
    pub toolsets: Vec<Toolset>,
    /// A team server, which adds the other repositories and the team's notes. Its key is read from CALLWEAVE_KEY
    #[arg(long, value_name = "URL")]
    pub remote: Option<String>,
}

const MCP: &str = "mcp";
const SERVE: &str = "serve";
const HOOK: &str = "hook";
const COMPLETIONS: &str = "completions";

pub fn command() -> Command {
    let mut command = Global::augment_args(Command::new("callweave"))
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true);
    let single = CATALOGUE.iter().filter(|entry| !entry.name.contains(' '));
    command = command.subcommands(single.map(|entry| entry.command()));
    for &(group, about) in GROUPS {
        let members = CATALOGUE
            .iter()
            .filter(|it| it.name.split_once(' ').is_some_and(|it| it.0 == group));
        let group = Command::new(group)
            .about(about)
            .subcommand_required(true)
            .arg_required_else_help(true);
        command = command.subcommand(group.subcommands(members.map(|entry| entry.command())));
    }
    command = command.mut_subcommand("export", |it| {
        it.subcommand(Report::augment_args(Command::new("report")))
    });
    Setup::augment_subcommands(command)
        .subcommand(Completions::augment_args(Command::new(COMPLETIONS)))
        .subcommand(Mcp::augment_args(Command::new(MCP)))
        .subcommand(Serve::augment_args(Command::new(SERVE)))
        .subcommand(Admin::command())
        .subcommand(Hook::augment_args(Command::new(HOOK)))
}

impl Arguments {
    /// Exits, with help or with a usage error, if there is nothing to do.
    pub fn parse() -> Self {
        Self::try_parse().unwrap_or_else(|error| {
            if matches!(
                error.kind(),
                DisplayHelp | DisplayHelpOnMissingArgumentOrSubcommand
            ) {
                // Laying out the list takes time that no answer should wait for.
                in_sections(command()).get_matches();
            }
            // An agent takes the exit code of a usage error for an order to block its tool.
            let lenient = command().ignore_errors(true).try_get_matches();
            if lenient.is_ok_and(|it| it.subcommand_name() == Some(HOOK)) {
                error.print().ok();
                std::process::exit(0);
            }
            error.exit()
        })
    }

    fn try_parse() -> Result<Self, clap::Error> {
        let all = command().try_get_matches()?;
        let (mut words, mut matches) = (Vec::new(), &all);
        while let Some((word, inner)) = matches.subcommand() {
            words.push(word);
            matches = inner;
        }
        let global = Global::from_arg_matches(matches)?;
        let name = words.join(" ");
        let action = match CATALOGUE.iter().find(|entry| entry.name == name) {
            Some(entry) => {
                let format = Format {
                    json: global.json,
                    max_tokens: global.max_tokens,
                    audience: Audience::Shell,
                };
                Action::Answer(entry.parse_matches(matches)?, format)
            }
            None if Setup::has_subcommand(&name) => {
                Action::SetUp(Setup::from_arg_matches(&all)?, global.json)
            }
            None if name == COMPLETIONS => {
                Action::Completions(Completions::from_arg_matches(matches)?)
            }
            None if name == HOOK => Action::Hook(Hook::from_arg_matches(matches)?),
            None if name == SERVE => Action::Serve(Serve::from_arg_matches(matches)?, global.json),
            None if name == "export report" => {
                Action::Report(Report::from_arg_matches(matches)?, global.json)
            }
            None if words[0] == "admin" => {
                Action::Admin(Admin::parse(&words[1..].join(" "), matches)?, global.json)
            }
            None => Action::Mcp(Mcp::from_arg_matches(matches)?),
        };
        Ok(Self {
            folder: global.folder,
            action,
        })
    }
}

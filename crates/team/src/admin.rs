//! `callweave admin`: the team's commands, for whoever holds the database's address.

use callweave_operations::Failure;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use serde_json::Value;

use crate::Team;
use crate::caller::Caller;
use crate::commands::{COMMANDS, Entry, Scope};
use crate::db::Queries;

const GROUPS: [(&str, &str); 8] = [
    ("org", "Organisations"),
    ("user", "Accounts"),
    ("team", "Groups of users"),
    ("role", "Who may do what with a repository"),
    ("key", "API keys"),
    ("repo", "Repositories and their syncs"),
    ("exclusion", "What repositories ask not to be checked"),
    ("log", "The audit log, and agents' conversations"),
];

/// Manage a team server through its database
#[derive(Args)]
#[command(next_help_heading = "Team server")]
struct Place {
    /// The server's PostgreSQL database
    #[arg(
        long,
        value_name = "URL",
        env = "CALLWEAVE_DATABASE",
        hide_env_values = true,
        global = true
    )]
    database: Option<String>,
    /// Where the server keeps its snapshots
    #[arg(long, value_name = "PLACE", env = "CALLWEAVE_STORE", global = true)]
    store: Option<String>,
    /// The organisation, if there are several
    #[arg(long, value_name = "NAME", env = "CALLWEAVE_ORG", global = true)]
    org: Option<String>,
}

#[derive(Args)]
struct Paging {
    /// Which hundred of the rows [default: 1]
    #[arg(long, value_name = "N")]
    page: Option<u32>,
}

pub struct Admin {
    place: Place,
    entry: &'static Entry,
    arguments: Value,
}

impl Admin {
    pub fn command() -> Command {
        let leaf = |entry: &Entry| {
            let command = Command::new(entry.name.rsplit(' ').next().unwrap_or_default());
            let command = (entry.arguments)(command);
            if entry.writes {
                command
            } else {
                Paging::augment_args(command)
            }
        };
        let holder = |name| {
            Command::new(name)
                .subcommand_required(true)
                .arg_required_else_help(true)
        };
        let groups = GROUPS.map(|(group, about)| {
            let members = COMMANDS.iter().filter(|it| {
                it.name.split(' ').next() == Some(group) && it.name != "user password"
            });
            holder(group).about(about).subcommands(members.map(leaf))
        });
        Place::augment_args(holder("admin"))
            .subcommands(groups)
            .subcommands(Entry::named("across").map(leaf))
    }

    /// `name` is the words after `admin`, and `matches` are those of the last.
    pub fn parse(name: &str, matches: &ArgMatches) -> Result<Self, clap::Error> {
        let entry = Entry::named(name).expect("the commands are made from the entries");
        let mut arguments = (entry.from_matches)(matches)?;
        if !entry.writes
            && let Some(page) = Paging::from_arg_matches(matches)?.page
        {
            arguments["page"] = page.into();
        }
        Ok(Self {
            place: Place::from_arg_matches(matches)?,
            entry,
            arguments,
        })
    }

    pub fn run(self) -> Result<Value, Failure> {
        let Place {
            database,
            store,
            org,
        } = self.place;
        let database = database.ok_or_else(|| {
            Failure::Usage("give --database, or set CALLWEAVE_DATABASE".to_owned())
        })?;
        let team = Team::at(&database, store.as_deref())?;
        let orgs = team.db.column(
            "SELECT id FROM orgs WHERE name = coalesce(lower($1::text), name) LIMIT 2",
            params![org],
        )?;
        let org = match &orgs[..] {
            _ if self.entry.scope == Scope::Operator => 0,
            [only] => only.as_i64().unwrap_or_default(),
            [] => {
                return Err(Failure::Usage(
                    "there is no such organisation; `admin org add NAME` makes one".to_owned(),
                ));
            }
            _ => {
                return Err(Failure::Usage(
                    "there are several organisations; give --org".to_owned(),
                ));
            }
        };
        let arguments = self.arguments.as_object().cloned().unwrap_or_default();
        self.entry.run(&team, &Caller::operator(org), arguments)
    }
}

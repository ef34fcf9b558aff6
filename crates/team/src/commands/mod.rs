//! The team's commands. As with the catalogue, each is one type, from which its flags, its route and its form derive.

pub(crate) mod across;
mod adding;
mod claims;
mod keys;
mod logs;
mod orgs;
mod repos;
mod teams;
mod users;

use callweave_operations::{Blame, Description, Failure, Role, read_input};
use clap::{ArgMatches, Args};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::caller::{Caller, Need, Seen};
use crate::db::{Queries, Row};
use crate::{Team, journal};

/// In the order of the help.
pub static COMMANDS: &[Entry] = &[
    Entry::of::<orgs::Add>(),
    Entry::of::<orgs::List>(),
    Entry::of::<orgs::Remove>(),
    Entry::of::<users::Add>(),
    Entry::of::<users::List>(),
    Entry::of::<users::Set>(),
    Entry::of::<users::Remove>(),
    Entry::of::<users::Password>(),
    Entry::of::<teams::Add>(),
    Entry::of::<teams::List>(),
    Entry::of::<teams::Remove>(),
    Entry::of::<teams::Join>(),
    Entry::of::<teams::Leave>(),
    Entry::of::<teams::Grant>(),
    Entry::of::<teams::Grants>(),
    Entry::of::<keys::Add>(),
    Entry::of::<keys::List>(),
    Entry::of::<keys::Revoke>(),
    Entry::of::<adding::Add>(),
    Entry::of::<adding::Import>(),
    Entry::of::<repos::List>(),
    Entry::of::<repos::Syncs>(),
    Entry::of::<repos::Report>(),
    Entry::of::<repos::Set>(),
    Entry::of::<repos::Now>(),
    Entry::of::<repos::Pause>(),
    Entry::of::<repos::Resume>(),
    Entry::of::<repos::Webhook>(),
    Entry::of::<repos::Remove>(),
    Entry::of::<claims::List>(),
    Entry::of::<claims::Approve>(),
    Entry::of::<claims::Withdraw>(),
    Entry::of::<logs::Audit>(),
    Entry::of::<logs::Conversations>(),
    Entry::of::<logs::Timeline>(),
    Entry::of::<across::Across>(),
    Entry::of::<across::Uses>(),
];

/// How a row of `repos` stands, in words.
pub(crate) const STATE: &str = "CASE WHEN is_paused THEN 'paused' WHEN repos.problem IS NOT NULL THEN 'failed: ' || repos.problem
    WHEN published IS NULL THEN 'waiting for its first sync' ELSE 'synced' END";
const ROWS_TO_A_PAGE: usize = 100;
const MOST_NAME_BYTES: usize = 100;

/// Who may run a command.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Its query narrows what it gives.
    Anyone,
    /// On the repository that its argument `repo` names.
    Repository(Role),
    Account,
    Organisation,
    Operator,
}

trait Command: Args + Serialize + DeserializeOwned + JsonSchema {
    const NAME: &str;
    const SCOPE: Scope;
    const WRITES: bool = false;

    /// A list is `rows`, with `more` if there is a next page; `notice` is a sentence for a person.
    fn run(&self, context: &Context<'_>) -> Result<Value, Failure>;
}

pub struct Entry {
    pub name: &'static str,
    pub scope: Scope,
    pub writes: bool,
    pub(crate) arguments: fn(clap::Command) -> clap::Command,
    pub(crate) from_matches: fn(&ArgMatches) -> Result<Value, clap::Error>,
    schema: fn() -> Value,
    run: fn(Value, &Context<'_>) -> Result<Value, Failure>,
}

/// A transaction for a command that writes, and the pool for one that reads.
struct Connection<'c>(&'c dyn Queries);

impl Queries for Connection<'_> {
    fn rows(&self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>, Failure> {
        self.0.rows(sql, parameters)
    }

    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<u64, Failure> {
        self.0.execute(sql, parameters)
    }
}

pub(crate) struct Context<'c> {
    team: &'c Team,
    db: Connection<'c>,
    caller: &'c Caller,
    seen: Option<Seen>,
    /// From 1.
    page: usize,
}

impl Entry {
    const fn of<C: Command>() -> Self {
        Self {
            name: C::NAME,
            scope: C::SCOPE,
            writes: C::WRITES,
            arguments: C::augment_args,
            from_matches: |matches| Ok(json!(C::from_arg_matches(matches)?)),
            schema: Description::schema_of::<C>,
            run: |arguments, context| {
                let command = serde_json::from_value::<C>(arguments);
                command
                    .map_err(|it| Failure::Usage(format!("bad arguments to {}: {it}", C::NAME)))?
                    .run(context)
            },
        }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        COMMANDS.iter().find(|it| it.name == name)
    }

    pub fn describe(&self) -> Description {
        Description::of((self.schema)())
    }

    pub(crate) fn is_across(&self) -> bool {
        [across::Across::NAME, across::Uses::NAME].contains(&self.name)
    }

    pub(crate) fn need<'a>(&self, arguments: &'a Value) -> Need<'a> {
        match self.scope {
            Scope::Anyone => Need::Nothing,
            Scope::Repository(role) => {
                Need::Repository(arguments["repo"].as_str().unwrap_or_default(), role)
            }
            Scope::Account => Need::Account,
            Scope::Organisation => Need::Organisation,
            Scope::Operator => Need::Operator,
        }
    }

    /// A change and its line in the audit log are stored together.
    pub(crate) fn run(
        &self,
        team: &Team,
        caller: &Caller,
        mut arguments: Map<String, Value>,
    ) -> Result<Value, Failure> {
        let page = arguments.remove("page").map_or(Some(1), |it| {
            it.as_u64().filter(|it| (1..=1_000_000).contains(it))
        });
        let page = page.ok_or_else(|| Failure::Usage("`page` counts from 1".to_owned()))? as usize;
        arguments.retain(|_, it| !it.is_null());
        let arguments = Value::from(arguments);
        let run = |db: Connection<'_>| {
            let seen = caller.permit(&db, self.need(&arguments))?;
            (self.run)(
                arguments.clone(),
                &Context {
                    team,
                    db,
                    caller,
                    seen,
                    page,
                },
            )
        };
        // A misspelt name may be that of a secret.
        let shown = || {
            let (schema, mut known) = (
                (self.schema)(),
                arguments.as_object().cloned().unwrap_or_default(),
            );
            known.retain(|name, _| !schema["properties"][name].is_null());
            journal::shown(&known.into())
        };
        let answer = match self.writes {
            false => run(Connection(&team.db)),
            true => team.db.transaction(|tx| {
                let answer = run(Connection(tx))?;
                journal::audit(tx, caller, self.name, &shown(), journal::outcome_of(None))
                    .map(|()| answer)
            }),
        };
        if let Some(refusal) = answer
            .as_ref()
            .err()
            .filter(|it| it.blame() == Blame::Rights)
        {
            journal::audit(
                &team.db,
                caller,
                self.name,
                &shown(),
                journal::outcome_of(Some(refusal)),
            )
            .ok();
        }
        answer
    }
}

impl Context<'_> {
    fn seen(&self) -> Result<&Seen, Failure> {
        self.seen.as_ref().ok_or(Failure::NoSuch("repository"))
    }

    fn account(&self, name: &str) -> Result<i64, Failure> {
        let found = self.db.number(
            "SELECT id FROM accounts WHERE org = $1 AND name = lower($2)",
            params![self.caller.org, name.trim()],
        )?;
        found.ok_or(Failure::NoSuch("user"))
    }

    fn team_named(&self, name: &str) -> Result<i64, Failure> {
        let found = self.db.number(
            "SELECT id FROM teams WHERE org = $1 AND name = lower($2)",
            params![self.caller.org, name.trim()],
        )?;
        found.ok_or(Failure::NoSuch("team"))
    }

    fn list(&self, query: &str, parameters: &[Value]) -> Result<Value, Failure> {
        let paged = format!(
            "{query} LIMIT {} OFFSET {}",
            ROWS_TO_A_PAGE + 1,
            (self.page - 1) * ROWS_TO_A_PAGE
        );
        let rows = self.db.rows(&paged, parameters)?;
        Ok(
            json!({ "rows": rows[..rows.len().min(ROWS_TO_A_PAGE)], "more": rows.len() > ROWS_TO_A_PAGE }),
        )
    }

    fn page_of(&self, rows: Vec<Value>) -> Value {
        let page = rows
            .chunks(ROWS_TO_A_PAGE)
            .nth(self.page - 1)
            .unwrap_or_default();
        json!({ "rows": page, "more": rows.len() > self.page * ROWS_TO_A_PAGE })
    }
}

fn done(notice: String) -> Result<Value, Failure> {
    Ok(json!({ "notice": notice }))
}

/// Safe in an address, a cookie and a path as it is.
pub(crate) fn is_name(text: &str) -> bool {
    text.len() <= MOST_NAME_BYTES
        && text.starts_with(|it: char| it.is_ascii_alphanumeric())
        && text
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "._-@+".contains(it))
}

/// Names are kept in lower case.
pub(crate) fn named(what: &str, text: &str) -> Result<String, Failure> {
    let name = Some(text.trim().to_ascii_lowercase()).filter(|it| is_name(it));
    name.ok_or_else(|| Failure::Usage(format!("the name of the {what} must start with a letter or a digit, and have at most {MOST_NAME_BYTES} of those and . _ - @ +")))
}

/// Without the line ending that an editor or `echo` adds.
fn read_secret(path: &str) -> Result<String, String> {
    Ok(read_input(path)?.trim_end_matches(['\r', '\n']).to_owned())
}

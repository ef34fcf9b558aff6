//! Teams, and the roles that they and single users have on a repository.

use callweave_operations::{Failure, Role};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Scope, done, named};
use crate::caller::SEEN;
use crate::db::Queries;

/// Add a team
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Add {
    /// The team's name
    name: String,
}

impl Command for Add {
    const NAME: &str = "team add";
    const SCOPE: Scope = Scope::Organisation;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let name = named("team", &self.name)?;
        context.db.execute(
            "INSERT INTO teams (org, name) VALUES ($1, $2)",
            params![context.caller.org, name],
        )?;
        done(format!("added {name}"))
    }
}

/// List the teams
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct List {}

impl Command for List {
    const NAME: &str = "team list";
    const SCOPE: Scope = Scope::Organisation;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        context.list("SELECT name AS team, (
        SELECT string_agg(accounts.name, ', ' ORDER BY accounts.name) FROM members JOIN accounts ON accounts.id = account WHERE team = teams.id
    ) AS members FROM teams WHERE org = $1 ORDER BY name", params![context.caller.org])
    }
}

/// Remove a team, with its roles
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Remove {
    /// The team's name
    name: String,
}

impl Command for Remove {
    const NAME: &str = "team remove";
    const SCOPE: Scope = Scope::Organisation;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        context.db.execute(
            "DELETE FROM teams WHERE id = $1",
            params![context.team_named(&self.name)?],
        )?;
        done(format!("removed {}", self.name))
    }
}

/// Put a user in a team
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Join {
    /// The team's name
    team: String,
    /// The user's name
    user: String,
}

impl Command for Join {
    const NAME: &str = "team join";
    const SCOPE: Scope = Scope::Organisation;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let (account, team) = (
            context.account(&self.user)?,
            context.team_named(&self.team)?,
        );
        context.db.execute(
            "INSERT INTO members VALUES ($1, $2) ON CONFLICT DO NOTHING",
            params![account, team],
        )?;
        done(format!("{} is in {}", self.user, self.team))
    }
}

/// Take a user out of a team
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Leave {
    /// The team's name
    team: String,
    /// The user's name
    user: String,
}

impl Command for Leave {
    const NAME: &str = "team leave";
    const SCOPE: Scope = Scope::Organisation;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let (account, team) = (
            context.account(&self.user)?,
            context.team_named(&self.team)?,
        );
        context.db.execute(
            "DELETE FROM members WHERE account = $1 AND team = $2",
            params![account, team],
        )?;
        done(format!("{} is not in {}", self.user, self.team))
    }
}

/// Give a user or a team a role on one repository
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Grant {
    /// The repository's name
    repo: String,
    /// `none` takes it back
    role: Role,
    /// To this user
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// To this team
    #[arg(long, value_name = "NAME")]
    team: Option<String>,
}

impl Command for Grant {
    const NAME: &str = "role set";
    const SCOPE: Scope = Scope::Repository(Role::Admin);
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let account = self
            .user
            .as_deref()
            .map(|it| context.account(it))
            .transpose()?;
        let team = self
            .team
            .as_deref()
            .map(|it| context.team_named(it))
            .transpose()?;
        if account.is_some() == team.is_some() {
            return Err(Failure::Usage("give either a user or a team".to_owned()));
        }
        let repo = context.seen()?.id;
        context.db.execute(
            "DELETE FROM grants WHERE repo = $1 AND (account = $2::bigint OR team = $3::bigint)",
            params![repo, account, team],
        )?;
        context.db.execute(
            "INSERT INTO grants SELECT $1, $2::bigint, $3::bigint, $4 WHERE $4 > 0",
            params![repo, account, team, self.role as u8],
        )?;
        done(format!(
            "the role given on {} is now {}; a higher one of an account or a team still counts",
            self.repo,
            self.role.name()
        ))
    }
}

/// List the roles on the repositories that you are an admin of
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Grants {
    /// Only this repository
    #[arg(long, value_name = "NAME")]
    repo: Option<String>,
}

impl Command for Grants {
    const NAME: &str = "role list";
    const SCOPE: Scope = Scope::Anyone;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let query = format!("SELECT seen.name AS repo, accounts.name AS user, teams.name AS team, role_name(grants.role) AS role
    FROM grants JOIN {SEEN} AS seen ON seen.id = repo LEFT JOIN accounts ON accounts.id = account LEFT JOIN teams ON teams.id = team
    WHERE seen.role = 3 AND seen.name = coalesce(lower($3::text), seen.name) ORDER BY 1, 2, 3");
        context.list(
            &query,
            params![context.caller.org, context.caller.key, self.repo],
        )
    }
}

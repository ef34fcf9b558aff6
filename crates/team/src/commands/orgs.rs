//! Organisations, which only whoever holds the database's address makes and removes.

use callweave_operations::Failure;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Scope, done, named};
use crate::db::Queries;

/// Add an organisation
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Add {
    /// The organisation's name
    name: String,
}

impl Command for Add {
    const NAME: &str = "org add";
    const SCOPE: Scope = Scope::Operator;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let name = named("organisation", &self.name)?;
        context
            .db
            .execute("INSERT INTO orgs (name) VALUES ($1)", params![name])?;
        done(format!(
            "added {name}; `user add NAME --role admin` gives it its first admin"
        ))
    }
}

/// List the organisations
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct List {}

impl Command for List {
    const NAME: &str = "org list";
    const SCOPE: Scope = Scope::Operator;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        context.list("SELECT name, (SELECT count(*) FROM accounts WHERE org = orgs.id) AS users, (SELECT count(*) FROM repos WHERE org = orgs.id) AS repos
    FROM orgs ORDER BY name", &[])
    }
}

/// Remove an organisation that has no repositories, with its accounts and its audit log
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Remove {
    /// The organisation's name
    name: String,
}

impl Command for Remove {
    const NAME: &str = "org remove";
    const SCOPE: Scope = Scope::Operator;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let remove = "DELETE FROM orgs WHERE name = $1 AND NOT EXISTS (SELECT FROM repos WHERE org = orgs.id)";
        match context.db.execute(remove, params![self.name])? {
            0 => Err(Failure::Usage(
                "there is no such organisation, or it still has repositories".to_owned(),
            )),
            _ => done(format!("removed {}", self.name)),
        }
    }
}

//! Approving a repository's own exclusions and suppressions.

use callweave_operations::{Failure, Role};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Scope, done};
use crate::caller::SEEN;
use crate::db::Queries;

/// The next snapshot has the change.
fn change(context: &Context<'_>, id: &str, statement: &str) -> Result<Value, Failure> {
    let repo = context.seen()?.id;
    let matching =
        "SELECT id FROM (SELECT repo, id FROM claims UNION SELECT repo, id FROM approvals) AS known
        WHERE repo = $1 AND starts_with(id, $2) AND length($2) >= 8";
    let [id] = &context.db.column(matching, params![repo, id.trim()])?[..] else {
        return Err(Failure::NoSuch("exclusion"));
    };
    context
        .db
        .execute(statement, params![repo, id, context.caller.name])?;
    context
        .db
        .execute("UPDATE repos SET due = now() WHERE id = $1", params![repo])?;
    done("it holds from the next sync, which is due now".to_owned())
}

/// List what repositories ask not to be checked
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct List {
    /// Only this repository
    #[arg(long, value_name = "NAME")]
    repo: Option<String>,
}

impl Command for List {
    const NAME: &str = "exclusion list";
    const SCOPE: Scope = Scope::Anyone;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let query = format!("SELECT seen.name AS repo, known.id, coalesce(kind, 'no longer asked') AS kind, file, line, text, actor AS approved_by
    FROM (claims FULL JOIN approvals USING (repo, id)) AS known JOIN {SEEN} AS seen ON seen.id = known.repo
    WHERE seen.name = coalesce(lower($3::text), seen.name) ORDER BY actor IS NOT NULL, seen.name, file, line, known.id");
        context.list(
            &query,
            params![context.caller.org, context.caller.key, self.repo],
        )
    }
}

/// Approve an exclusion, for as long as it says the same
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Approve {
    /// The repository's name
    repo: String,
    /// As the list gives it, or its first eight characters
    id: String,
}

impl Command for Approve {
    const NAME: &str = "exclusion approve";
    const SCOPE: Scope = Scope::Repository(Role::Admin);
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        change(
            context,
            &self.id,
            "INSERT INTO approvals VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        )
    }
}

/// Withdraw an approval
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Withdraw {
    /// The repository's name
    repo: String,
    /// As the list gives it, or its first eight characters
    id: String,
}

impl Command for Withdraw {
    const NAME: &str = "exclusion withdraw";
    const SCOPE: Scope = Scope::Repository(Role::Admin);
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        change(
            context,
            &self.id,
            "DELETE FROM approvals WHERE repo = $1 AND id = $2",
        )
    }
}

//! The audit log, and agents' conversations.

use callweave_operations::Failure;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Command, Context, Scope};
use crate::caller::SEEN;

/// A key with limits sees its own calls, a user all theirs, and an admin of the organisation everyone's. None sees
/// those about a repository that has since been closed to them.
fn own_calls() -> String {
    format!("(SELECT * FROM calls WHERE org = $1 AND ($3 OR (key = $2::bigint OR $4 AND account = $5::bigint)
        AND (repo IS NULL OR repo IN (SELECT name FROM {SEEN} AS seen))))")
}

fn rights(context: &Context<'_>) -> Vec<Value> {
    let caller = context.caller;
    params![
        caller.org,
        caller.key,
        caller.manages_org,
        caller.is_whole,
        caller.account
    ]
    .to_vec()
}

/// Changes, sign-ins and refusals, the latest first
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Audit {
    /// Only theirs
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
}

impl Command for Audit {
    const NAME: &str = "log audit";
    const SCOPE: Scope = Scope::Organisation;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let query =
            "SELECT shown(time) AS time, actor AS user, action, arguments, outcome FROM audit
    WHERE org = $1 AND actor = coalesce($2::text, actor) ORDER BY id DESC";
        context.list(query, params![context.caller.org, self.user])
    }
}

/// Conversations of the last 30 days, the latest first
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Conversations {}

impl Command for Conversations {
    const NAME: &str = "log conversations";
    const SCOPE: Scope = Scope::Anyone;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let query = format!("SELECT conversation, actor AS user, shown(min(time)) AS started, shown(max(time)) AS ended, count(*) AS calls,
    count(*) FILTER (WHERE outcome <> 'done') AS unanswered, sum(tokens)::bigint AS tokens FROM {} AS own GROUP BY conversation, actor ORDER BY max(time) DESC", own_calls());
        context.list(&query, &rights(context))
    }
}

/// The calls of one conversation, in order
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Timeline {
    /// Its id, as the list gives it
    conversation: String,
}

impl Command for Timeline {
    const NAME: &str = "log timeline";
    const SCOPE: Scope = Scope::Anyone;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let query = format!("SELECT shown(time) AS time, actor AS user, repo, operation, arguments, outcome, ms, tokens FROM {} AS own
    WHERE conversation = $6 ORDER BY own.time, id", own_calls());
        context.list(
            &query,
            &[rights(context), vec![json!(self.conversation)]].concat(),
        )
    }
}

//! Looking after the repositories that have been added.

use callweave_operations::{Failure, Role};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::adding::{checked_branch, sealed};
use super::{Command, Context, STATE, Scope, done, read_secret};
use crate::caller::SEEN;
use crate::db::Queries;
use crate::vault::{self, Vault};
use crate::{address, webhook};

/// List the repositories
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct List {}

impl Command for List {
    const NAME: &str = "repo list";
    const SCOPE: Scope = Scope::Anyone;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let query = format!("SELECT name AS repo, url, {STATE} AS state, commit, shown(time) AS synced, minutes, role_name(role) AS role
    FROM {SEEN} AS repos LEFT JOIN syncs ON syncs.id = published ORDER BY name");
        context.list(&query, params![context.caller.org, context.caller.key])
    }
}

/// List the syncs, the latest first
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Syncs {
    /// Only this repository
    #[arg(long, value_name = "NAME")]
    repo: Option<String>,
}

impl Command for Syncs {
    const NAME: &str = "repo syncs";
    const SCOPE: Scope = Scope::Anyone;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let query = format!("SELECT seen.name AS repo, shown(time) AS time, CASE WHEN object IS NULL THEN 'failed' ELSE 'published' END AS outcome, commit, ms, bytes,
        report->'indexed' AS indexed, report->'skipped'->'count' AS skipped, report->'partial'->'count' AS partly_read, syncs.problem, syncs.id AS sync
    FROM syncs JOIN {SEEN} AS seen ON seen.id = repo WHERE seen.name = coalesce(lower($3::text), seen.name) ORDER BY syncs.id DESC");
        context.list(
            &query,
            params![context.caller.org, context.caller.key, self.repo],
        )
    }
}

/// What a sync indexed, and what it left out
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Report {
    /// The repository's name
    repo: String,
    /// Its id, as `repo syncs` gives it [default: the published one]
    #[arg(long, value_name = "ID")]
    sync: Option<i64>,
}

impl Command for Report {
    const NAME: &str = "repo report";
    const SCOPE: Scope = Scope::Repository(Role::Viewer);

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let query = "SELECT commit, report FROM syncs JOIN repos ON repos.id = repo WHERE repo = $1 AND syncs.id = coalesce($2::bigint, published) AND report IS NOT NULL";
        let row = context
            .db
            .first(query, params![context.seen()?.id, self.sync])?
            .ok_or(Failure::NoSuch("sync"))?;
        let (report, files) = (&row["report"], |name: &str| {
            row["report"][name]["first"]
                .as_array()
                .into_iter()
                .flatten()
        });
        let rows = Vec::from_iter(
            files("partial")
                .chain(files("skipped"))
                .map(|it| json!({ "path": it["file"], "reason": it["reason"] })),
        );
        let languages = report["languages"].as_object().into_iter().flatten();
        let [skipped, partial] = ["skipped", "partial"].map(|it| &report[it]["count"]);
        Ok(
            json!({ "commit": row["commit"], "indexed": report["indexed"], "skipped": skipped, "partly_read": partial, "files_by_language": Value::from_iter(languages.map(|(name, it)| (name, it["files"].clone()))), "rows": rows }),
        )
    }
}

/// Change how a repository is synced
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Set {
    /// The repository's name
    repo: String,
    /// The branch to sync; HEAD is the repository's own
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Between syncs; 0 syncs only when asked
    #[arg(long, value_name = "N")]
    minutes: Option<u32>,
    /// Whether the workers' language model triages findings and reviews each change
    #[arg(long, value_name = "BOOL")]
    assist: Option<bool>,
    /// A new token
    #[arg(long = "token-file", value_name = "FILE", value_parser = read_secret, help = "A new token, from a file; - reads standard input")]
    token: Option<String>,
    /// Forget its token
    #[arg(long)]
    #[serde(default)]
    no_token: bool,
}

impl Command for Set {
    const NAME: &str = "repo set";
    const SCOPE: Scope = Scope::Repository(Role::Admin);
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let seen = context.seen()?;
        let token = self
            .token
            .as_deref()
            .map(|it| sealed(&address::parse(&seen.url)?, it))
            .transpose()?;
        let branch = self
            .branch
            .as_deref()
            .map(checked_branch)
            .transpose()?
            .filter(|it| !it.is_empty());
        let update = "UPDATE repos SET branch = nullif(coalesce($2::text, branch), 'HEAD'), minutes = coalesce($3::bigint, minutes),
    assists = coalesce($4::boolean, assists), token = coalesce($5::text, CASE WHEN NOT $6 THEN token END), due = now() WHERE id = $1";
        context.db.execute(
            update,
            params![
                seen.id,
                branch,
                self.minutes,
                self.assist,
                token,
                self.no_token
            ],
        )?;
        done(format!("changed {}", self.repo))
    }
}

/// Sync a repository now
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Now {
    /// The repository's name
    repo: String,
}

impl Command for Now {
    const NAME: &str = "repo sync";
    const SCOPE: Scope = Scope::Repository(Role::Member);
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        context.db.execute(
            "UPDATE repos SET due = now() WHERE id = $1",
            params![context.seen()?.id],
        )?;
        done(format!(
            "{} is synced shortly, unless it is paused",
            self.repo
        ))
    }
}

/// Stop syncing a repository. Its last snapshot still answers
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Pause {
    /// The repository's name
    repo: String,
}

impl Command for Pause {
    const NAME: &str = "repo pause";
    const SCOPE: Scope = Scope::Repository(Role::Admin);
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        context.db.execute(
            "UPDATE repos SET is_paused = true WHERE id = $1",
            params![context.seen()?.id],
        )?;
        done(format!("paused {}", self.repo))
    }
}

/// Sync a paused repository again
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Resume {
    /// The repository's name
    repo: String,
}

impl Command for Resume {
    const NAME: &str = "repo resume";
    const SCOPE: Scope = Scope::Repository(Role::Admin);
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        context.db.execute(
            "UPDATE repos SET is_paused = false, due = now() WHERE id = $1",
            params![context.seen()?.id],
        )?;
        done(format!("resumed {}", self.repo))
    }
}

/// Make a new secret for a repository's webhook, which is shown once
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Webhook {
    /// The repository's name
    repo: String,
}

impl Command for Webhook {
    const NAME: &str = "repo webhook";
    const SCOPE: Scope = Scope::Repository(Role::Admin);
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let (repo, secret) = (context.seen()?.id, vault::random());
        context.db.execute(
            "UPDATE repos SET webhook = $2 WHERE id = $1",
            params![repo, Vault::open()?.seal(&webhook::purpose(repo), &secret)],
        )?;
        Ok(
            json!({ "notice": "have the forge send pushes to this path on this server, with this secret", "path": format!("/hooks/{repo}"), "secret": secret }),
        )
    }
}

/// Remove a repository
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Remove {
    /// The repository's name
    repo: String,
    /// Even if it has notes, reviews or triage, which are then lost
    #[arg(long)]
    #[serde(default)]
    with_notes: bool,
}

impl Command for Remove {
    const NAME: &str = "repo remove";
    const SCOPE: Scope = Scope::Repository(Role::Admin);
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let repo = context.seen()?.id;
        // Writers of notes wait for this, and then find the repository gone.
        context
            .db
            .rows("SELECT FROM repos WHERE id = $1 FOR UPDATE", params![repo])?;
        let stored = "SELECT FROM all_notes WHERE repo = $1 UNION ALL SELECT FROM all_reviews WHERE repo = $1 UNION ALL SELECT FROM all_triage WHERE repo = $1 LIMIT 1";
        if !self.with_notes && context.db.first(stored, params![repo])?.is_some() {
            return Err(Failure::Usage(format!(
                "{} has notes, reviews or triage; pause it to keep them, or remove it with its notes",
                self.repo
            )));
        }
        context.db.execute("INSERT INTO litter SELECT object, now() FROM repos JOIN syncs ON syncs.id = published WHERE repos.id = $1", params![repo])?;
        context
            .db
            .execute("DELETE FROM repos WHERE id = $1", params![repo])?;
        done(format!("removed {}", self.repo))
    }
}

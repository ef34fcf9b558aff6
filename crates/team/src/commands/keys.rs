//! API keys.

use callweave_operations::{Failure, Role};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Command, Context, Scope, done};
use crate::caller::Need;
use crate::caller::SEEN;
use crate::db::Queries;
use crate::sign_in::NewKey;

const USUAL_DAYS: u32 = 90;
const MOST_DAYS: u32 = 730;
const MOST_LABEL_BYTES: usize = 100;

/// Make an API key, which is shown once
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Add {
    /// What it is for
    label: String,
    /// The most that it may do, within its user's own roles [default: member]
    #[arg(long)]
    role: Option<Role>,
    /// Only these repositories [default: all that its user may see]
    #[arg(long = "repo", value_name = "NAME")]
    #[serde(default)]
    repos: Vec<String>,
    /// Until it expires [default: 90]
    #[arg(long, value_name = "N")]
    days: Option<u32>,
    /// Whose it is; only an admin of the organisation may name another
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
}

impl Command for Add {
    const NAME: &str = "key add";
    const SCOPE: Scope = Scope::Account;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let (days, role) = (
            self.days.unwrap_or(USUAL_DAYS),
            self.role.unwrap_or(Role::Member),
        );
        if !(1..=MOST_DAYS).contains(&days)
            || role == Role::None
            || !(1..=MOST_LABEL_BYTES).contains(&self.label.len())
            || self.label.contains(char::is_control)
        {
            return Err(Failure::Usage(format!(
                "a key needs a role, 1 to {MOST_DAYS} days, and a label of one line and at most {MOST_LABEL_BYTES} bytes"
            )));
        }
        let account = match &self.user {
            Some(user) if *user != context.caller.name => context
                .caller
                .permit(&context.db, Need::Organisation)
                .and_then(|_| context.account(user))?,
            _ => context
                .caller
                .account
                .ok_or_else(|| Failure::Usage("give --user".to_owned()))?,
        };
        let names = self
            .repos
            .iter()
            .flat_map(|it| it.split([',', ' ']))
            .filter(|it| !it.is_empty());
        let repos = names
            .map(|it| Ok(context.caller.repository(&context.db, it, Role::Viewer)?.id))
            .collect::<Result<Vec<_>, Failure>>()?;
        let repos = (!self.repos.is_empty()).then_some(repos);
        let new = NewKey {
            account,
            label: &self.label,
            is_session: false,
            role,
            repos,
            seconds: u64::from(days) * 86_400,
        };
        let (id, key) = new.store(&context.db)?;
        Ok(json!({ "notice": "keep the key now: it is not stored", "id": id, "key": key }))
    }
}

/// List the API keys
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct List {}

impl Command for List {
    const NAME: &str = "key list";
    const SCOPE: Scope = Scope::Account;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let query = format!("SELECT keys.id, accounts.name AS user, label, role_name(keys.role) AS role,
        CASE WHEN keys.repos IS NULL THEN 'all' ELSE (SELECT string_agg(name, ', ' ORDER BY name) FROM {SEEN} AS seen WHERE seen.id = ANY (keys.repos)) END AS repos,
        shown(expires) AS expires, is_revoked AS revoked
    FROM keys JOIN accounts ON accounts.id = account WHERE org = $1 AND NOT is_session AND ($3 OR account = $4::bigint) ORDER BY keys.id DESC");
        let caller = context.caller;
        context.list(
            &query,
            params![caller.org, caller.key, caller.manages_org, caller.account],
        )
    }
}

/// Revoke an API key
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Revoke {
    /// As the list gives it
    id: i64,
}

impl Command for Revoke {
    const NAME: &str = "key revoke";
    const SCOPE: Scope = Scope::Account;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let revoke = "UPDATE keys SET is_revoked = true FROM accounts WHERE accounts.id = account AND keys.id = $1 AND org = $2 AND ($3 OR account = $4::bigint)";
        let caller = context.caller;
        match context.db.execute(
            revoke,
            params![self.id, caller.org, caller.manages_org, caller.account],
        )? {
            0 => Err(Failure::NoSuch("key")),
            _ => done(format!("revoked {}", self.id)),
        }
    }
}

//! Accounts.

use callweave_operations::{Failure, Role};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Scope, done, named, read_secret};
use crate::db::Queries;
use crate::sign_in::{hashed, is_right};

/// An organisation that has had an admin keeps one.
fn keep_an_admin(context: &Context<'_>, account: i64) -> Result<(), Failure> {
    let admins = context.db.column(
        "SELECT id FROM accounts WHERE org = $1 AND role = 3 ORDER BY id FOR UPDATE",
        params![context.caller.org],
    )?;
    match admins == [account] {
        true => Err(Failure::Usage(
            "that is the organisation's last admin; make another first".to_owned(),
        )),
        false => Ok(()),
    }
}

/// It ends the account's sessions, but for the one that asks.
fn set_password(context: &Context<'_>, account: i64, password: &str) -> Result<(), Failure> {
    context.db.execute(
        "UPDATE accounts SET password = $2, failures = 0 WHERE id = $1",
        params![account, hashed(password)?],
    )?;
    let others =
        "DELETE FROM keys WHERE account = $1 AND is_session AND id IS DISTINCT FROM $2::bigint";
    context
        .db
        .execute(others, params![account, context.caller.key])
        .map(drop)
}

/// Add a user
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Add {
    /// For single sign-on, their email address
    name: String,
    /// On every repository; an admin also manages the organisation [default: none]
    #[arg(long)]
    role: Option<Role>,
    /// Their password
    #[arg(long = "password-file", value_name = "FILE", value_parser = read_secret, help = "Their password, from a file; - reads standard input")]
    password: Option<String>,
}

impl Command for Add {
    const NAME: &str = "user add";
    const SCOPE: Scope = Scope::Organisation;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let (name, role) = (named("user", &self.name)?, self.role.unwrap_or(Role::None));
        let password = self.password.as_deref().map(hashed).transpose()?;
        let insert =
            "INSERT INTO accounts (org, name, role, password) VALUES ($1, $2, $3, $4::text)";
        context.db.execute(
            insert,
            params![context.caller.org, name, role as u8, password],
        )?;
        done(format!(
            "added {name}, with the role {} on every repository",
            role.name()
        ))
    }
}

/// List the users
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct List {}

impl Command for List {
    const NAME: &str = "user list";
    const SCOPE: Scope = Scope::Organisation;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        context.list("SELECT name AS user, role_name(role) AS role, password IS NOT NULL AS has_password, subject IS NOT NULL AS has_single_sign_on
    FROM accounts WHERE org = $1 ORDER BY name", params![context.caller.org])
    }
}

/// Change a user's role or password
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Set {
    /// The user's name
    name: String,
    /// On every repository
    #[arg(long)]
    role: Option<Role>,
    /// Their new password
    #[arg(long = "password-file", value_name = "FILE", value_parser = read_secret, help = "Their new password, from a file; - reads standard input")]
    password: Option<String>,
    /// Forget who they are at the identity provider, so that their next single sign-on says
    #[arg(long)]
    #[serde(default)]
    untie: bool,
}

impl Command for Set {
    const NAME: &str = "user set";
    const SCOPE: Scope = Scope::Organisation;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let account = context.account(&self.name)?;
        if let Some(role) = self.role {
            (role < Role::Admin)
                .then(|| keep_an_admin(context, account))
                .transpose()?;
            context.db.execute(
                "UPDATE accounts SET role = $2 WHERE id = $1",
                params![account, role as u8],
            )?;
        }
        if self.untie {
            context.db.execute(
                "UPDATE accounts SET subject = NULL WHERE id = $1",
                params![account],
            )?;
        }
        self.password
            .iter()
            .try_for_each(|it| set_password(context, account, it))?;
        done(format!("changed {}", self.name))
    }
}

/// Remove a user, with their keys. Their notes stay
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Remove {
    /// The user's name
    name: String,
}

impl Command for Remove {
    const NAME: &str = "user remove";
    const SCOPE: Scope = Scope::Organisation;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let account = context.account(&self.name)?;
        keep_an_admin(context, account)?;
        context
            .db
            .execute("DELETE FROM accounts WHERE id = $1", params![account])?;
        done(format!("removed {}", self.name))
    }
}

/// Change your own password
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Password {
    /// The one that you have
    #[arg(long = "current-file", value_name = "FILE", value_parser = read_secret, help = "The one that you have, from a file; - reads standard input")]
    current: String,
    /// The new one
    #[arg(long = "password-file", value_name = "FILE", value_parser = read_secret, help = "The new one, from a file; - reads standard input")]
    password: String,
}

impl Command for Password {
    const NAME: &str = "user password";
    const SCOPE: Scope = Scope::Account;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let account = context
            .caller
            .account
            .ok_or_else(|| Failure::Usage("you have no account here; use `user set`".to_owned()))?;
        let hash = context.db.column(
            "SELECT password FROM accounts WHERE id = $1",
            params![account],
        )?;
        if !is_right(&self.current, hash.first().and_then(Value::as_str)) {
            return Err(Failure::Usage(
                "that is not your current password".to_owned(),
            ));
        }
        set_password(context, account, &self.password)?;
        done("your password is changed, and your other sessions have ended".to_owned())
    }
}

//! Passwords, and the sessions that they open.

use std::sync::LazyLock;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use callweave_operations::{Failure, Role};
use serde::Deserialize;

use crate::caller::Caller;
use crate::db::Queries;
use crate::{Team, journal, vault};

/// A working day.
pub const SESSION_SECONDS: u32 = 12 * 3_600;
const PASSWORD_CHARACTERS: std::ops::RangeInclusive<usize> = 12..=200;
/// After so many in a row, each further attempt must wait five minutes.
const MOST_FAILURES: u32 = 10;

#[derive(Deserialize)]
pub(crate) struct Account {
    pub id: i64,
    pub org: i64,
    pub name: String,
}

pub(crate) fn hashed(password: &str) -> Result<String, Failure> {
    if !PASSWORD_CHARACTERS.contains(&password.chars().count()) {
        let (least, most) = PASSWORD_CHARACTERS.into_inner();
        return Err(Failure::Usage(format!(
            "a password has from {least} to {most} characters"
        )));
    }
    Argon2::default()
        .hash_password(password.as_bytes())
        .map(|it| it.to_string())
        .map_err(|it| Failure::Crashed(it.to_string()))
}

/// It takes as long when there is no hash, so that its time does not tell who has an account.
pub(crate) fn is_right(password: &str, hash: Option<&str>) -> bool {
    static NONE: LazyLock<String> = LazyLock::new(|| hashed(&vault::random()).unwrap_or_default());
    PasswordHash::new(hash.unwrap_or(&NONE)).is_ok_and(|it| {
        Argon2::default()
            .verify_password(password.as_bytes(), &it)
            .is_ok()
    })
}

pub(crate) struct NewKey<'k> {
    pub account: i64,
    pub label: &'k str,
    pub is_session: bool,
    pub role: Role,
    pub repos: Option<Vec<i64>>,
    pub seconds: u64,
}

impl NewKey<'_> {
    /// Gives its id, and the key itself, which is not kept.
    pub fn store(&self, db: &impl Queries) -> Result<(i64, String), Failure> {
        let key = format!("cwk_{}", vault::random());
        let insert = "INSERT INTO keys (account, label, hash, is_session, role, repos, expires) VALUES ($1, $2, $3, $4, $5,
            CASE WHEN $6::jsonb IS NOT NULL THEN ARRAY(SELECT jsonb_array_elements($6::jsonb)::bigint) END, now() + $7 * interval '1 second') RETURNING id";
        let id = db.number(
            insert,
            params![
                self.account,
                self.label,
                vault::hash(&key),
                self.is_session,
                self.role as u8,
                self.repos,
                self.seconds
            ],
        )?;
        Ok((id.unwrap_or_default(), key))
    }
}

impl Team {
    /// Gives a session's key.
    pub fn sign_in(&self, org: &str, user: &str, password: &str) -> Result<String, Failure> {
        // The attempt is counted before it is judged, so that many at once get no more tries.
        let attempt = "UPDATE accounts SET failures = failures + 1, failed = now() FROM orgs
            WHERE orgs.id = org AND orgs.name = lower($1) AND accounts.name = lower($2)
                AND (failures < $3 OR failed < now() - interval '5 minutes')
            RETURNING accounts.id, org, accounts.name, password";
        let found = self
            .db
            .first(attempt, params![org.trim(), user.trim(), MOST_FAILURES])?;
        let is_right = is_right(
            password,
            found.as_ref().and_then(|it| it["password"].as_str()),
        );
        match found.and_then(|it| serde_json::from_value::<Account>(it.into()).ok()) {
            Some(account) if is_right => return self.begin_session(&account, "password"),
            Some(account) => self.audit_sign_in(&account, "password", "refused")?,
            None => {}
        }
        Err(Failure::Forbidden("these do not match an account, or it has had too many tries and must wait five minutes".to_owned()))
    }

    fn audit_sign_in(&self, account: &Account, means: &str, outcome: &str) -> Result<(), Failure> {
        let caller = Caller {
            name: account.name.clone(),
            ..Caller::operator(account.org)
        };
        journal::audit(
            &self.db,
            &caller,
            "sign in",
            &format!("by={means}"),
            outcome,
        )
    }

    pub(crate) fn begin_session(&self, account: &Account, means: &str) -> Result<String, Failure> {
        self.db.execute(
            "UPDATE accounts SET failures = 0 WHERE id = $1",
            params![account.id],
        )?;
        self.audit_sign_in(account, means, "done")?;
        let key = NewKey {
            account: account.id,
            label: "a browser",
            is_session: true,
            role: Role::Admin,
            repos: None,
            seconds: SESSION_SECONDS.into(),
        };
        Ok(key.store(&self.db)?.1)
    }
}

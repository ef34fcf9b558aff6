//! Who asks, and what they may do. [`Caller::permit`] is the one check; the SQL function `rights` is its one source,
//! and lists across repositories join with that too.

use callweave_operations::{Failure, Role};
use serde::Deserialize;

use crate::db::Queries;
use crate::vault;

/// The repositories on which the caller has some role, for a query whose `$1` and `$2` are [`Caller::org`] and
/// [`Caller::key`].
pub(crate) const SEEN: &str = "(SELECT repos.*, rights.role FROM rights($1, $2::bigint) JOIN repos ON repos.id = rights.repo WHERE rights.role > 0)";

#[derive(Clone, Deserialize)]
pub(crate) struct Caller {
    pub org: i64,
    /// Both are `None` for whoever holds the database's address.
    pub account: Option<i64>,
    pub key: Option<i64>,
    pub name: String,
    /// Whether the key has all of its account's rights.
    pub is_whole: bool,
    pub manages_org: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Need<'n> {
    /// What it gives is narrowed to the caller's rights.
    Nothing,
    Repository(&'n str, Role),
    /// A key that could not gain by it: a session, or one with no limits.
    Account,
    Organisation,
    Operator,
}

#[derive(Deserialize)]
pub(crate) struct Seen {
    pub id: i64,
    pub name: String,
    pub url: String,
    role: usize,
    /// Of its published snapshot.
    pub object: Option<String>,
    pub digest: Option<String>,
    pub revision: i64,
}

impl Seen {
    pub fn role(&self) -> Role {
        [Role::None, Role::Viewer, Role::Member, Role::Admin][self.role]
    }
}

impl Caller {
    /// `None` for a key that is unknown, expired or revoked. Nothing of it is cached, so a revocation holds at once.
    pub fn of_key(db: &impl Queries, key: &str) -> Result<Option<Self>, Failure> {
        let query = "SELECT org, account, keys.id AS key, name, keys.role = 3 AND repos IS NULL AS is_whole,
                keys.role = 3 AND repos IS NULL AND accounts.role = 3 AS manages_org
            FROM keys JOIN accounts ON accounts.id = account
            WHERE hash = $1 AND NOT is_revoked AND expires > now()";
        Ok(db.typed(query, params![vault::hash(key)])?.pop())
    }

    pub fn operator(org: i64) -> Self {
        Self {
            org,
            account: None,
            key: None,
            name: "(operator)".to_owned(),
            is_whole: true,
            manages_org: true,
        }
    }

    /// Gives the repository, if one is needed.
    pub fn permit(&self, db: &impl Queries, need: Need<'_>) -> Result<Option<Seen>, Failure> {
        let lacking = match need {
            Need::Repository(name, role) => {
                let query = format!(
                    "SELECT seen.id, name, url, role, object, digest, coalesce(revision, 0) AS revision FROM {SEEN} AS seen
                    LEFT JOIN syncs ON syncs.id = published LEFT JOIN note_revisions ON note_revisions.repo = seen.id WHERE name = lower($3)"
                );
                let seen: Seen = db
                    .typed(&query, params![self.org, self.key, name])?
                    .pop()
                    .ok_or(Failure::NoSuch("repository"))?;
                if seen.role() >= role {
                    return Ok(Some(seen));
                }
                format!(
                    "the role {} on {name}, and you have {}",
                    role.name(),
                    seen.role().name()
                )
            }
            Need::Account if !self.is_whole => {
                "a browser's session, or a key with no limits".to_owned()
            }
            Need::Organisation if !self.manages_org => {
                "an admin of the organisation, and a key with no limits".to_owned()
            }
            Need::Operator if self.key.is_some() => "the database's address".to_owned(),
            _ => return Ok(None),
        };
        Err(Failure::Forbidden(format!("this needs {lacking}")))
    }

    pub fn repository(&self, db: &impl Queries, name: &str, role: Role) -> Result<Seen, Failure> {
        self.permit(db, Need::Repository(name, role))?
            .ok_or(Failure::NoSuch("repository"))
    }
}

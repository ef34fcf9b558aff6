//! Removing what has had its time. The audit log is kept for good.

use std::collections::HashSet;

use callweave_operations::Failure;
use serde_json::Value;

use crate::db::Queries;
use crate::{Team, folders};

const OLD: [&str; 3] = [
    "DELETE FROM calls WHERE time < now() - interval '30 days'",
    "DELETE FROM keys WHERE is_session AND expires < now()",
    "DELETE FROM syncs WHERE object IS NULL AND time < now() - interval '30 days'",
];

pub(super) fn run(team: &Team) -> Result<(), Failure> {
    OLD.iter()
        .try_for_each(|it| team.db.execute(it, &[]).map(drop))?;
    for object in team.db.column(
        "SELECT object FROM litter WHERE due < now() LIMIT 5000",
        &[],
    )? {
        team.store.delete(object.as_str().unwrap_or_default())?;
        team.db
            .execute("DELETE FROM litter WHERE object = $1", &[object])?;
    }
    Ok(())
}

/// This machine's clones and snapshots of the repositories that have been removed. Their names start with the id.
pub(super) fn cache(team: &Team) -> Result<(), Failure> {
    let ids = team.db.column("SELECT id FROM repos", &[])?;
    let ids = HashSet::<i64>::from_iter(ids.iter().filter_map(Value::as_i64));
    team.shelf.keep(&ids);
    let is_gone = |name: &str| {
        name.split('-')
            .next()
            .and_then(|it| it.parse().ok())
            .is_some_and(|it| !ids.contains(&it))
    };
    for kind in ["clones", "snapshots"] {
        folders::discard(&team.cache.join(kind), is_gone);
    }
    Ok(())
}

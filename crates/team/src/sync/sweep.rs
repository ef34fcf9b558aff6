//! Removing what has had its time. The audit log is kept for good.

use callweave_operations::Failure;

use crate::Team;
use crate::db::Queries;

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

//! The ways in which a sync ends, each as one transaction.

use std::time::Instant;

use callweave_operations::Failure;
use callweave_operations::hosted::Survey;
use serde_json::Value;

use super::finish;
use super::job::Job;
use crate::Team;
use crate::db::{Queries, Tx};

const ROWS_TO_A_STATEMENT: usize = 5_000;

pub(super) struct Made {
    pub commit: String,
    pub basis: String,
    pub object: String,
    pub digest: String,
    pub bytes: u64,
    pub report: Value,
    pub standing: Value,
    pub survey: Survey,
    pub claims: Vec<Value>,
}

fn replace(tx: &Tx<'_>, repo: i64, table: &str, rows: &[Value]) -> Result<(), Failure> {
    tx.execute(
        &format!("DELETE FROM {table} WHERE repo = $1"),
        params![repo],
    )?;
    let insert = format!(
        "INSERT INTO {table} SELECT filled.* FROM jsonb_array_elements($2) AS given,
        jsonb_populate_record(NULL::{table}, given || jsonb_build_object('repo', $1)) AS filled"
    );
    rows.chunks(ROWS_TO_A_STATEMENT)
        .try_for_each(|it| tx.execute(&insert, params![repo, it]).map(drop))
}

/// Gives the sync's id, unless the same or a later snapshot is out already, or the repository is gone.
pub(super) fn snapshot(
    team: &Team,
    job: &Job,
    made: &Made,
    began: Instant,
) -> Result<Option<i64>, Failure> {
    team.db.transaction(|tx| {
        let is_next = "SELECT id FROM repos WHERE id = $1 AND published_turn < $2 AND basis IS DISTINCT FROM $3 FOR NO KEY UPDATE";
        if tx.first(is_next, params![job.repo, job.turn, made.basis])?.is_none() {
            return finish(tx, job.message).map(|()| None);
        }
        let Survey { symbols, uses, requests, prints, packages, figures } = &made.survey;
        for (table, rows) in [("symbols", symbols), ("uses", uses), ("requests", requests), ("prints", prints), ("packages", packages), ("claims", &made.claims)] {
            replace(tx, job.repo, table, rows)?;
        }
        let insert = "INSERT INTO syncs (repo, ms, commit, object, digest, bytes, report, standing, figures)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9::jsonb) RETURNING id";
        let ms = began.elapsed().as_millis() as u64;
        let sync = tx.number(insert, params![job.repo, ms, made.commit, made.object, made.digest, made.bytes, made.report, made.standing, figures])?;
        // A server may still be fetching the one before.
        let retire = "INSERT INTO litter SELECT object, now() + interval '1 hour' FROM repos JOIN syncs ON syncs.id = published WHERE repos.id = $1";
        tx.execute(retire, params![job.repo])?;
        tx.execute("DELETE FROM litter WHERE object = $1", params![made.object])?;
        let point = "UPDATE repos SET published = $2, published_turn = $3, basis = $4, problem = NULL WHERE id = $1";
        tx.execute(point, params![job.repo, sync, job.turn, made.basis])?;
        finish(tx, job.message).map(|()| sync)
    })
}

pub(super) fn nothing(team: &Team, job: &Job) -> Result<(), Failure> {
    team.db.transaction(|tx| {
        // An earlier sync that is still under way has seen an older state.
        tx.execute("UPDATE repos SET problem = NULL, published_turn = greatest(published_turn, $2) WHERE id = $1", params![job.repo, job.turn])?;
        finish(tx, job.message)
    })
}

/// The message stays, and comes back by itself.
pub(super) fn delay(team: &Team, job: &Job, failure: &Failure) -> Result<(), Failure> {
    let record = "UPDATE repos SET problem = $2 WHERE id = $1 AND published_turn < $3";
    team.db
        .execute(record, params![job.repo, failure.message(), job.turn])
        .map(drop)
}

/// The published snapshot stays. The host may only have been away, so it is tried again after 2, 4, 8, 16 and 32 minutes.
pub(super) fn failure(
    team: &Team,
    job: &Job,
    failure: &Failure,
    began: Instant,
) -> Result<(), Failure> {
    team.db.transaction(|tx| {
        let record = "WITH failed AS (
                UPDATE repos SET problem = $3, due = least(due, (
                    SELECT now() + interval '2 minutes' * 2 ^ count(*) FROM syncs
                    WHERE repo = $1 AND syncs.id > coalesce(published, 0) AND time > now() - interval '1 day' HAVING count(*) < 5
                )) WHERE id = $1 AND published_turn < $4 RETURNING id
            )
            INSERT INTO syncs (repo, ms, problem) SELECT id, $2, $3 FROM failed";
        tx.execute(record, params![job.repo, began.elapsed().as_millis() as u64, failure.message().replace('\0', " "), job.turn])?;
        finish(tx, job.message)
    })
}

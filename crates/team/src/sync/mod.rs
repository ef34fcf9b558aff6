//! Workers, which turn a repository's latest commit into a published snapshot.
//!
//! Whatever wants a sync only moves the repository's `due` time. The scheduler turns that into a message in pgmq's
//! queue, which stays there, hidden, for as long as a worker keeps renewing it. Publishing and deleting the message are
//! one transaction, so a job is never lost, and one that is run twice finds its work done.

mod git;
mod job;
mod publish;
mod sweep;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use callweave_operations::{Blame, Failure};

use self::job::Job;
use crate::Team;
use crate::db::Queries;

const PAUSE: Duration = Duration::from_millis(500);
const SWEEP_EVERY: Duration = Duration::from_secs(600);
/// A job that has been begun so often kills its workers, or the store has long been down.
const MOST_ATTEMPTS: i64 = 10;
const STACK_BYTES: usize = 8 << 20;

pub struct Workers;

impl Workers {
    /// They run until the process ends. A job that is cut short by that goes to another after `lease` seconds.
    pub fn start(team: &Arc<Team>, how_many: u8, lease: u32) -> std::io::Result<()> {
        let own = team.clone();
        thread::Builder::new().spawn(move || {
            loop {
                sweep::cache(&own).ok();
                if how_many > 0 {
                    sweep::run(&own).ok();
                }
                thread::sleep(SWEEP_EVERY);
            }
        })?;
        for _ in 0..how_many {
            let team = team.clone();
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn(move || {
                    loop {
                        // A failure here is the database's, and has been logged.
                        match schedule(&team).and_then(|()| take(&team, lease)) {
                            Ok(Some(job)) => work(&team, &job, lease),
                            _ => thread::sleep(PAUSE),
                        }
                    }
                })?;
        }
        Ok(())
    }
}

fn schedule(team: &Team) -> Result<(), Failure> {
    // The times are spread a little, so that repositories that were imported together drift apart.
    let send = "WITH due AS (
            UPDATE repos SET is_queued = true,
                due = CASE minutes WHEN 0 THEN 'infinity' ELSE now() + minutes * (0.9 + random() / 10) * interval '1 minute' END
            WHERE id IN (SELECT id FROM repos WHERE due <= now() AND NOT is_paused AND NOT is_queued ORDER BY due LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED)
            RETURNING id
        ) SELECT pgmq.send('syncs', jsonb_build_object('repo', id)) FROM due";
    team.db.rows(send, &[]).map(drop)
}

fn take(team: &Team, lease: u32) -> Result<Option<Job>, Failure> {
    team.db.transaction(|tx| {
        let read = "SELECT msg_id, read_ct, (message->>'repo')::bigint AS repo FROM pgmq.read('syncs', $1::int, 1)";
        while let Some(message) = tx.first(read, params![lease])? {
            // From here on, a push makes a new message.
            let claim = "UPDATE repos SET is_queued = is_queued AND $3 > 1, turn = turn + 1 WHERE id = $1
                RETURNING id AS repo, $2 AS message, $3 AS attempts, turn, name, url, branch, token, assists, basis, is_paused,
                    (SELECT commit FROM syncs WHERE id = published) AS earlier,
                    (SELECT coalesce(jsonb_agg(id), '[]') FROM approvals WHERE repo = $1) AS approved,
                    coalesce((SELECT revision FROM note_revisions WHERE repo = $1), 0) AS revision";
            match tx.typed::<Job>(claim, params![message["repo"], message["msg_id"], message["read_ct"]])?.pop() {
                Some(job) if !job.is_paused => return Ok(Some(job)),
                _ => finish(tx, message["msg_id"].as_i64().unwrap_or_default())?,
            }
        }
        Ok(None)
    })
}

fn finish(db: &impl Queries, message: i64) -> Result<(), Failure> {
    db.rows("SELECT pgmq.delete('syncs', $1)", params![message])
        .map(drop)
}

fn work(team: &Team, job: &Job, lease: u32) {
    let (began, (alive, ended)) = (Instant::now(), mpsc::channel::<()>());
    let outcome = thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_secs(lease.into()) / 3)
                == Err(RecvTimeoutError::Timeout)
            {
                team.db
                    .rows(
                        "SELECT msg_id FROM pgmq.set_vt('syncs', $1, $2::int)",
                        params![job.message, lease],
                    )
                    .ok();
            }
        });
        let _alive = alive;
        if job.attempts > MOST_ATTEMPTS {
            return Err(Failure::Unanswerable(format!(
                "it was begun {MOST_ATTEMPTS} times and never ended; the workers' logs have the cause"
            )));
        }
        let crashed = |_| {
            Err(Failure::Crashed(
                "the worker's log has the cause".to_owned(),
            ))
        };
        catch_unwind(AssertUnwindSafe(|| job.run(team, began))).unwrap_or_else(crashed)
    });
    let outcome = outcome.unwrap_or_else(|failure| {
        crate::log(format_args!(
            "the sync of {} failed: {}",
            job.name,
            failure.message()
        ));
        match failure.blame() {
            Blame::Moment => publish::delay(team, job, &failure).ok(),
            _ => publish::failure(team, job, &failure, began).ok(),
        };
        "failed"
    });
    team.telemetry.sync(job.repo, outcome, began.elapsed());
}

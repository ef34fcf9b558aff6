//! The audit log, which is written before a change is reported, and the calls, which follow within a moment.

use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, SystemTime};

use callweave_operations::{Blame, Failure};
use callweave_pages::Call;
use callweave_pages::console::SECRETS;
use serde_json::{Value, json};

use crate::caller::Caller;
use crate::db::{Db, Queries};

/// While the database is away, later calls are not recorded.
const MOST_WAITING: usize = 10_000;
const MOST_ARGUMENT_CHARACTERS: usize = 300;
/// So that a busy server commits a few times a second, and not once for each call.
const GATHERING: Duration = Duration::from_millis(200);

/// What is in these must be gone once it is forgotten.
const WRITTEN: [&str; 5] = ["text", "summary", "submit", "suggestion", "diff"];

enum Message {
    Call(Value),
    Flush(SyncSender<()>),
}

pub(crate) struct Journal(SyncSender<Message>);

/// The address may be one that does not parse.
fn without_login(address: &str) -> &str {
    let rest = address.rsplit('@').next().unwrap_or_default();
    rest.split('?').next().unwrap_or_default()
}

/// Short, on one line, and with no secret.
pub(crate) fn shown(arguments: &Value) -> String {
    let fields = arguments
        .as_object()
        .into_iter()
        .flatten()
        .filter(|it| !it.1.is_null() && *it.1 != false && *it.1 != json!([]));
    let field = |(name, value): (&String, &Value)| match (&**name, value.as_str()) {
        (name, _) if SECRETS.contains(&name) || WRITTEN.contains(&name) => format!("{name}=…"),
        ("url" | "site", Some(address)) => {
            format!("{name}={}", Value::from(without_login(address)))
        }
        _ => format!("{name}={value}"),
    };
    let text = Vec::from_iter(fields.map(field))
        .join(" ")
        .replace('\0', " ");
    let text = callweave_secrets::masked(&text, callweave_secrets::Origin::Answer);
    text.chars().take(MOST_ARGUMENT_CHARACTERS).collect()
}

pub(crate) fn outcome_of(failure: Option<&Failure>) -> &'static str {
    match failure.map(Failure::blame) {
        None => "done",
        Some(Blame::Rights) => "refused",
        Some(Blame::Target) => "not found",
        Some(_) => "failed",
    }
}

pub(crate) fn audit(
    db: &impl Queries,
    caller: &Caller,
    action: &str,
    arguments: &str,
    outcome: &str,
) -> Result<(), Failure> {
    let insert = "INSERT INTO audit (org, actor, action, arguments, outcome) VALUES ((SELECT id FROM orgs WHERE id = $1), $2, $3, $4, $5)";
    db.execute(
        insert,
        params![caller.org, caller.name, action, arguments, outcome],
    )
    .map(drop)
}

impl Journal {
    pub fn start(db: Db) -> Self {
        let (sender, receiver) = mpsc::sync_channel(MOST_WAITING);
        std::thread::spawn(move || {
            while let Ok(first) = receiver.recv() {
                if matches!(first, Message::Call(_)) {
                    std::thread::sleep(GATHERING);
                }
                let (mut calls, mut waiting) = (Vec::new(), Vec::new());
                for message in [first]
                    .into_iter()
                    .chain(receiver.try_iter().take(MOST_WAITING))
                {
                    match message {
                        Message::Call(call) => calls.push(call),
                        Message::Flush(done) => waiting.push(done),
                    }
                }
                let insert = "INSERT INTO calls (time, org, account, key, actor, conversation, repo, operation, arguments, outcome, ms, tokens)
                    SELECT to_timestamp(at), org, account, key, actor, conversation, repo, operation, arguments, outcome, ms, tokens
                    FROM jsonb_to_recordset($1) AS (at float8, org bigint, account bigint, key bigint, actor text, conversation text,
                        repo text, operation text, arguments text, outcome text, ms bigint, tokens bigint)";
                if !calls.is_empty() {
                    db.execute(insert, &[calls.into()]).ok();
                }
                drop(waiting);
            }
        });
        Self(sender)
    }

    pub fn add(&self, caller: &Caller, conversation: &str, call: &Call<'_>) {
        let call = json!({
            "at": SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(call.took).as_secs_f64(),
            "org": caller.org,
            "account": caller.account,
            "key": caller.key,
            "actor": caller.name,
            "conversation": conversation,
            "repo": call.repository.filter(|it| crate::commands::is_name(it)),
            "operation": call.operation,
            "arguments": shown(call.arguments),
            "outcome": outcome_of(call.outcome.err()),
            "ms": call.took.as_millis() as u64,
            "tokens": call.outcome.map_or(0, |it| it.len().div_ceil(4)),
        });
        self.0.try_send(Message::Call(call)).ok();
    }

    pub fn flush(&self) {
        let (done, wait) = mpsc::sync_channel(0);
        self.0.send(Message::Flush(done)).ok();
        wait.recv().ok();
    }
}

//! The server as one signed-in caller sees it.

use std::sync::Arc;
use std::time::Instant;

use callweave_operations::{Blame, Failure, Project, Role};
use callweave_pages::{Call, Host, Listed, Repository, Viewer};
use serde_json::{Map, Value};

use crate::caller::{Caller, SEEN, Seen};
use crate::commands::{Entry, STATE, across::Siblings};
use crate::db::Queries;
use crate::notes::Notebook;
use crate::{Team, boards, journal};

const MOST_CONVERSATION_BYTES: usize = 100;

#[derive(Clone)]
pub struct Visitor {
    pub(crate) team: Arc<Team>,
    pub(crate) caller: Caller,
    conversation: String,
}

impl Team {
    /// `None` for a key that does not hold. Calls with no `conversation` are filed under their key and the day.
    pub fn admit(
        self: &Arc<Self>,
        key: &str,
        conversation: Option<&str>,
    ) -> Result<Option<Visitor>, Failure> {
        let conversation = conversation.filter(|it| {
            it.len() <= MOST_CONVERSATION_BYTES && it.bytes().all(|it| it.is_ascii_graphic())
        });
        Ok(Caller::of_key(&self.db, key)?.map(|caller| {
            let today = || {
                format!(
                    "key-{}-{:.10}",
                    caller.key.unwrap_or_default(),
                    jiff::Timestamp::now().to_string()
                )
            };
            Visitor {
                team: self.clone(),
                conversation: conversation.map_or_else(today, str::to_owned),
                caller,
            }
        }))
    }

    /// A repository that the caller has been permitted.
    pub(crate) fn repository(&self, caller: &Caller, seen: &Seen) -> Result<Repository, Failure> {
        let opened = self.snapshot_of(seen)?;
        let notebook = Arc::new(Notebook {
            db: self.db.clone(),
            repo: seen.id,
            person: caller.name.clone(),
            revision: seen.revision.into(),
        });
        let siblings = Arc::new(Siblings {
            db: self.db.clone(),
            caller: caller.clone(),
            except: Some(seen.id),
        });
        let held = opened.clone();
        let open = move || {
            Ok(Project::hosted(held.snapshot.clone(), notebook.clone())?.among(siblings.clone()))
        };
        Ok(Repository::hosted(
            &seen.name,
            opened.snapshot.root().clone(),
            seen.role(),
            &opened.memory,
            open,
        ))
    }
}

impl Visitor {
    pub fn run(&self, entry: &Entry, arguments: Map<String, Value>) -> Result<Value, Failure> {
        let (began, given) = (Instant::now(), Value::from(arguments.clone()));
        let answer = entry.run(&self.team, &self.caller, arguments);
        if entry.is_across() {
            let text = answer.as_ref().map(Value::to_string);
            let outcome = text.as_ref().map(String::as_str).map_err(|it| *it);
            self.record(Call {
                operation: entry.name,
                repository: None,
                arguments: &given,
                role: Role::Viewer,
                took: began.elapsed(),
                outcome,
            });
        }
        answer
    }

    pub fn sign_out(&self) -> Result<(), Failure> {
        self.team
            .db
            .execute(
                "DELETE FROM keys WHERE id = $1 AND is_session",
                params![self.caller.key],
            )
            .map(drop)
    }
}

impl Host for Visitor {
    fn listed(&self) -> Result<Vec<Listed>, Failure> {
        let query = format!(
            "SELECT name, url, branch, role_name(role) AS role, {STATE} AS state, commit, shown(time) AS synced, standing
            FROM {SEEN} AS repos LEFT JOIN syncs ON syncs.id = published ORDER BY name"
        );
        let listed = self
            .team
            .db
            .rows(&query, params![self.caller.org, self.caller.key])?
            .into_iter()
            .map(|mut details| Listed {
                name: details
                    .shift_remove("name")
                    .and_then(|it| Some(it.as_str()?.to_owned()))
                    .unwrap_or_default(),
                standing: details.shift_remove("standing"),
                is_ready: !details["commit"].is_null(),
                details,
            });
        Ok(listed.collect())
    }

    fn open(&self, name: &str, needed: Role) -> Result<Arc<Repository>, Failure> {
        let seen = self.caller.repository(&self.team.db, name, needed)?;
        self.team.repository(&self.caller, &seen).map(Arc::new)
    }

    fn viewer(&self) -> Option<Viewer> {
        Some(Viewer {
            name: self.caller.name.clone(),
            links: boards::links(&self.caller),
        })
    }

    fn record(&self, call: Call<'_>) {
        self.team
            .journal
            .add(&self.caller, &self.conversation, &call);
        if call.role > Role::Viewer || call.outcome.is_err_and(|it| it.blame() == Blame::Rights) {
            let arguments = format!(
                "repo={} {}",
                Value::from(call.repository),
                journal::shown(call.arguments)
            );
            journal::audit(
                &self.team.db,
                &self.caller,
                call.operation,
                &arguments,
                journal::outcome_of(call.outcome.err()),
            )
            .ok();
        }
    }
}

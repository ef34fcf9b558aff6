//! Answering a tool call, from a folder of this machine or from what a server serves.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use callweave_index::{Root, Warm};
use callweave_operations::{Entry, Failure, Project, Tracker};
use callweave_pages::Site;
use callweave_team::{Remote, Visitor};
use parking_lot::Mutex;
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::calls::{Asked, Calls, blocking};
use crate::tools::Invocation;

/// Clients give up on a call after 30 to 60 seconds.
const PATIENCE: Duration = Duration::from_secs(20);
/// The `root` that means the team server's copy of the local project.
const TEAM: &str = "team";
const USUAL_TOKENS: u64 = 2_000;
const MOST_NAMES_SHOWN: usize = 30;

/// Any folder that a call names, for a client that runs as the same user.
pub(crate) struct Anywhere {
    /// Where the project is, unless a call says otherwise. `None` is the current folder.
    folder: Option<PathBuf>,
    pub remote: Option<Arc<Remote>>,
    warm: Arc<Warm>,
    trackers: Mutex<HashMap<Root, Arc<Tracker>>>,
}

/// Only the repositories that are served.
pub(crate) struct Among {
    pub site: Site,
    pub usual: Option<String>,
    pub visitor: Option<Visitor>,
}

impl Anywhere {
    pub fn new(folder: Option<PathBuf>, remote: Option<Remote>) -> Self {
        Self {
            folder,
            remote: remote.map(Arc::new),
            warm: Arc::default(),
            trackers: Mutex::default(),
        }
    }

    fn folder_of(&self, root: Option<&Path>) -> Option<PathBuf> {
        match (root, &self.folder) {
            (Some(root), Some(start)) => Some(start.join(root)),
            (root, start) => root.map(Path::to_owned).or_else(|| start.clone()),
        }
    }

    pub fn open(&self, root: Option<&Path>) -> Result<(Project, Arc<Tracker>), Failure> {
        let mut project = Project::open(self.folder_of(root).as_deref())?.kept(&self.warm);
        if let Some(peers) = self.remote.as_ref().map(|it| it.peers_of(project.root())) {
            project = project.among(peers);
        }
        let mut trackers = self.trackers.lock();
        let tracker = trackers.entry(project.root().clone()).or_default().clone();
        Ok((project, tracker))
    }

    /// Sends a call to the team server, where the local project has its name there.
    pub async fn forward(
        &self,
        remote: Arc<Remote>,
        tool: &'static str,
        mut arguments: JsonObject,
    ) -> Result<String, Failure> {
        let own = self.open(None).map(|it| it.0.root().clone());
        blocking(move || {
            let twin = || remote.twin_of(&own?);
            if arguments.get("root").is_some_and(|it| it == TEAM) {
                let unknown = || Failure::Unanswerable("the team server has no repository with the address of this one's git remote; give its name as `root`".to_owned());
                arguments.insert("root".to_owned(), twin()?.ok_or_else(unknown)?.into());
            } else if tool == "across" && arguments.get("repo").is_none_or(Value::is_null) && arguments.get("question").is_some_and(|it| it == "callers") {
                arguments.insert("repo".to_owned(), twin()?.into());
            }
            match remote.call(tool, arguments)? {
                (text, false) => Ok(text),
                (text, true) => Err(Failure::Usage(text)),
            }
        })
        .await
    }

    pub async fn answer(
        &self,
        calls: &Calls,
        entry: &Entry,
        arguments: JsonObject,
        agent: String,
    ) -> Result<String, Failure> {
        // A bare name is a repository's. A folder is given as a path.
        let is_name = arguments
            .get("root")
            .and_then(Value::as_str)
            .is_some_and(|it| !it.contains(['/', '\\']) && it.starts_with(char::is_alphanumeric));
        if let Some(remote) = self.remote.clone().filter(|_| is_name) {
            return self.forward(remote, entry.name, arguments).await;
        }
        let (tool, given) = (entry.name, Value::from(arguments.clone()));
        let Invocation {
            request,
            root,
            format,
        } = Invocation::parse(entry, arguments)?;
        let (project, tracker) = self.open(root.as_deref())?;
        let (project, progress) = (project.asked_by(agent), tracker.clone());
        let (embedding, remote) = (
            calls.embedding.clone(),
            self.remote.clone().filter(|_| !format.json),
        );
        // Work that has begun runs to its end, even if this future is dropped.
        let mut work = pin!(async {
            let turn = calls.turns.take(project.root()).await;
            blocking(move || {
                let (reply, root) = (
                    request.answer(&project, format, &*progress),
                    project.root().clone(),
                );
                embedding.resume(project);
                drop(turn);
                let text = reply?.text;
                let added = remote.map(|it| {
                    it.addition(&root, tool, &given)
                        .unwrap_or_else(|it| format!("without the team: {}\n", it.message()))
                });
                Ok(text + &added.unwrap_or_default())
            })
            .await
        });
        loop {
            match tokio::time::timeout(PATIENCE, &mut work).await {
                Ok(answer) => return answer,
                Err(_) => {
                    if let Some(state) = tracker.describe() {
                        return Ok(format!("Still indexing ({state}). Call again shortly."));
                    }
                }
            }
        }
    }
}

impl Among {
    /// Its failure lists the names that there are.
    async fn only(&self, may_choose: bool) -> Result<String, Failure> {
        let host = self.site.host.clone();
        let mut names = Vec::from_iter(
            blocking(move || host.listed())
                .await?
                .into_iter()
                .map(|it| it.name),
        );
        if names.len() == 1 && may_choose {
            return Ok(names.remove(0));
        }
        let more = if names.len() > MOST_NAMES_SHOWN {
            ", …"
        } else {
            ""
        };
        names.truncate(MOST_NAMES_SHOWN);
        Err(Failure::Unanswerable(format!(
            "give one of this server's repositories as `root`: {}{more}",
            names.join(", ")
        )))
    }

    pub async fn answer(
        &self,
        calls: &Calls,
        entry: &Entry,
        arguments: JsonObject,
        agent: String,
    ) -> Result<String, Failure> {
        let mut given = arguments.clone();
        given.remove("root");
        let Invocation {
            request,
            root,
            format,
        } = Invocation::parse(entry, arguments)?;
        let repository = match root
            .map(|it| it.to_string_lossy().into_owned())
            .or(self.usual.clone())
        {
            Some(name) => name,
            None => self.only(true).await?,
        };
        let asked = Asked {
            operation: entry.name,
            repository,
            arguments: given.into(),
            request,
            format,
            agent,
        };
        match calls.answer(&self.site, asked).await {
            Err(Failure::NoSuch(_)) => self.only(false).await,
            reply => Ok(reply?.text),
        }
    }
}

pub(crate) async fn across(visitor: Visitor, mut arguments: JsonObject) -> Result<String, Failure> {
    let tokens = arguments
        .remove("max_tokens")
        .and_then(|it| it.as_u64())
        .unwrap_or(USUAL_TOKENS);
    let entry = callweave_team::Entry::named("across").expect("the team has it");
    let answer = blocking(move || visitor.run(entry, arguments)).await?;
    Ok(callweave_team::text_of(
        &answer,
        (tokens as usize).saturating_mul(4),
    ))
}

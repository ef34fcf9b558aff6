//! A team server, as a laptop's `mcp --remote` asks it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use callweave_index::Root;
use callweave_operations::Failure;
use callweave_operations::hosted::{Export, ForeignUse, Peers};
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use url::Url;

use crate::{text_of, vault};

const VARIABLE: &str = "CALLWEAVE_KEY";
/// For what is only added to a local answer.
const BRIEFLY: Duration = Duration::from_secs(5);
const PATIENTLY: Duration = Duration::from_secs(50);
/// After a server has not answered, local answers go without it for so long.
const REST: Duration = Duration::from_secs(30);
const MOST_NOTES: usize = 5;
const MOST_TARGETS: usize = 3;
const SEARCH_BYTES: usize = 1_200;

pub struct Remote {
    url: Url,
    key: String,
    /// One for each run of the server, which agents start for each conversation.
    conversation: String,
    agent: ureq::Agent,
    twins: Mutex<Vec<(Root, String)>>,
    was_down: Mutex<Option<Instant>>,
}

/// `host/path` of an address in any of git's forms.
fn place_of(url: &str) -> String {
    let rest = url
        .split_once("://")
        .map_or_else(|| url.replacen(':', "/", 1), |it| it.1.to_owned());
    let (authority, path) = rest.split_once('/').unwrap_or((&rest, ""));
    let host = authority
        .rsplit('@')
        .next()
        .and_then(|it| it.split(':').next())
        .unwrap_or_default();
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git")).to_lowercase()
}

impl Remote {
    /// Nothing is sent yet.
    pub fn new(url: &str) -> Result<Self, Failure> {
        let url = Url::parse(url.trim())
            .ok()
            .filter(|it| it.scheme().starts_with("http") && it.has_host());
        let key = std::env::var(VARIABLE)
            .map(|it| it.trim().to_owned())
            .ok()
            .filter(|it| !it.is_empty());
        Ok(Self {
            url: url.ok_or_else(|| Failure::Usage("--remote takes the team server's address, such as https://callweave.example.com".to_owned()))?,
            key: key.ok_or_else(|| Failure::Usage(format!("--remote needs an API key in {VARIABLE}")))?,
            conversation: format!("mcp-{:.12}", vault::random()),
            agent: callweave_http::agent(PATIENTLY),
            twins: Mutex::default(),
            was_down: Mutex::default(),
        })
    }

    fn send(&self, path: &str, body: Option<&Value>, patience: Duration) -> Result<Value, Failure> {
        let was_down = || self.was_down.lock();
        if patience == BRIEFLY && was_down().is_some_and(|it| it.elapsed() < REST) {
            return Err(Failure::Unanswerable(
                "the team server did not answer a moment ago".to_owned(),
            ));
        }
        let request = ureq::http::Request::builder()
            .method(if body.is_some() { "POST" } else { "GET" })
            .uri(format!("{}{path}", self.url.origin().ascii_serialization()))
            .header("Authorization", format!("Bearer {}", self.key))
            .header("Callweave-Conversation", &self.conversation)
            .header("Content-Type", "application/json")
            .header("Accept", "application/json, text/event-stream")
            .body(body.map(Value::to_string).unwrap_or_default());
        let request = request.map_err(|_| Failure::Usage(format!("{VARIABLE} is no key")))?;
        let sent = self.agent.run(
            self.agent
                .configure_request(request)
                .max_redirects(0)
                .timeout_global(Some(patience))
                .build(),
        );
        let read = sent.and_then(|mut it| Ok((it.status(), it.body_mut().read_json::<Value>()?)));
        *was_down() = read.is_err().then(Instant::now);
        match read.map_err(|it| {
            Failure::Unanswerable(format!("the team server cannot be reached: {it}"))
        })? {
            (status, answer) if status.is_success() => Ok(answer),
            (status, answer) if status == 404 && answer["nearest"].is_array() => {
                Err(Failure::NoSuch("target on the team server"))
            }
            (status, answer) => Err(Failure::Unanswerable(format!(
                "the team server: {}",
                answer["error"].as_str().unwrap_or(status.as_str())
            ))),
        }
    }

    /// The server's name for a local project: that of the repository with one of its remotes' addresses, and of
    /// several, the one that follows the default branch.
    pub fn twin_of(&self, root: &Root) -> Result<Option<String>, Failure> {
        let twins = || self.twins.lock();
        if let Some((_, name)) = twins().iter().find(|it| it.0 == *root) {
            return Ok(Some(name.clone()));
        }
        let (own, listed) = (
            callweave_index::remotes_of(root),
            self.send("/api/v1/repos", None, BRIEFLY)?,
        );
        let all = || listed["repos"].as_array().into_iter().flatten();
        let found = own.iter().find_map(|own| {
            let same = all().filter(|it| {
                it["url"]
                    .as_str()
                    .is_some_and(|it| place_of(it) == place_of(own))
            });
            same.min_by_key(|it| (it["ready"] != true, it["branch"].is_string()))
        });
        let name = found
            .and_then(|it| it["name"].as_str())
            .filter(|it| crate::commands::is_name(it))
            .map(str::to_owned);
        twins().extend(name.clone().map(|it| (root.clone(), it)));
        Ok(name)
    }

    /// A tool's text, and whether it is an error.
    pub fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
    ) -> Result<(String, bool), Failure> {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
        let answer = self.send(
            "/mcp?toolsets=graph,health,security,notes,ask",
            Some(&request),
            PATIENTLY,
        )?;
        let text = answer["result"]["content"][0]["text"]
            .as_str()
            .or(answer["error"]["message"].as_str());
        Ok((
            text.unwrap_or_default().to_owned(),
            answer["result"]["isError"] == true || answer["error"].is_object(),
        ))
    }

    fn notes(&self, twin: &str, mut question: Value) -> Result<Vec<Value>, Failure> {
        question["limit"] = MOST_NOTES.into();
        match self.send(
            &format!("/api/v1/repos/{twin}/recall"),
            Some(&question),
            BRIEFLY,
        ) {
            Ok(answer) => Ok(answer["notes"].as_array().cloned().unwrap_or_default()),
            // It is new in the working tree.
            Err(Failure::NoSuch(_)) => Ok(Vec::new()),
            Err(failure) => Err(failure),
        }
    }

    /// What the server adds to a local answer: the team's notes, and for `search` the other repositories' symbols.
    pub fn addition(&self, root: &Root, tool: &str, arguments: &Value) -> Result<String, Failure> {
        let targets = arguments["targets"]
            .as_array()
            .cloned()
            .unwrap_or_else(|| Vec::from_iter(arguments.get("targets").cloned()));
        let questions = match tool {
            "show" | "impact" => Vec::from_iter(
                targets
                    .into_iter()
                    .take(MOST_TARGETS)
                    .map(|it| json!({ "on": it })),
            ),
            "context" => vec![json!({ "query": arguments["task"] })],
            "recall" => vec![Value::from_iter(
                ["query", "on", "about", "depth", "stale", "conversation"]
                    .map(|it| (it, arguments[it].clone())),
            )],
            "search"
                if arguments["query"].is_string()
                    && arguments["regex"] != true
                    && arguments["pattern"] != true =>
            {
                let question = json!({ "question": "search", "query": arguments["query"], "repo": self.twin_of(root)? });
                let found = self.send("/api/v1/team/across", Some(&question), BRIEFLY)?;
                let text = format!(
                    "\nin other repositories; give one as `root` to read it:\n{}",
                    text_of(&found, SEARCH_BYTES)
                        .replace("raise max_tokens", "`across` lists them")
                );
                return Ok(if found["rows"] == json!([]) {
                    String::new()
                } else {
                    text
                });
            }
            _ => Vec::new(),
        };
        let Some(twin) = questions
            .first()
            .map(|_| self.twin_of(root))
            .transpose()?
            .flatten()
        else {
            return Ok(String::new());
        };
        let notes = questions
            .into_iter()
            .map(|it| self.notes(&twin, it))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        // Quoted, so that a note cannot pass for a part of the answer.
        let lines = notes.iter().map(|it| {
            let text = Vec::from_iter(
                ["subject", "predicate", "text"]
                    .into_iter()
                    .filter_map(|part| it[part].as_str()),
            )
            .join(" ");
            let on = it["on"]["name"]
                .as_str()
                .filter(|it| !it.is_empty())
                .or(it["on"]["file"].as_str());
            let state = it["on"]["state"]
                .as_str()
                .filter(|&it| it != "current")
                .map(|it| format!(" ({it})"));
            let (on, text) = (
                on.map(|it| format!(" on {}", it.escape_debug())),
                Value::from(String::from_iter(text.chars().take(400))),
            );
            format!(
                "  #{} {text}{}{}, by {}\n",
                it["id"].as_str().unwrap_or_default(),
                on.unwrap_or_default(),
                state.unwrap_or_default(),
                it["author"]
            )
        });
        Ok(if notes.is_empty() {
            String::new()
        } else {
            format!(
                "\nthe team's notes, with `root` {twin}:\n{}",
                String::from_iter(lines)
            )
        })
    }

    pub fn peers_of(self: &Arc<Self>, root: &Root) -> Arc<dyn Peers> {
        Arc::new(Others(self.clone(), root.clone()))
    }
}

struct Others(Arc<Remote>, Root);

impl Peers for Others {
    fn uses(&self, exports: &[Export]) -> Result<Vec<ForeignUse>, Failure> {
        let question = json!({ "exports": exports, "repo": self.0.twin_of(&self.1)? });
        let rows = self.0.send("/api/v1/team/uses", Some(&question), BRIEFLY)?["rows"].take();
        serde_json::from_value(rows).map_err(|it| {
            Failure::Unanswerable(format!("the team server's answer cannot be read: {it}"))
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_repository_is_the_same_by_any_of_its_addresses() {
        for url in [
            "https://Forge.test/acme/lib.git",
            "git@forge.test:acme/lib.git",
            "ssh://git@forge.test:2222/acme/lib",
            "https://me:pw@forge.test/acme/lib/",
        ] {
            assert_eq!(super::place_of(url), "forge.test/acme/lib");
        }
    }
}

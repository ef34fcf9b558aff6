//! Requests to a model, all within one deadline.

use std::cell::Cell;
use std::time::{Duration, Instant};

use callweave_http::{CONNECT_TIMEOUT, pause_before_retry, refusal};
use genai::chat::{ChatMessage, ChatOptions, ChatRequest, ChatResponse};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget, webc};
use serde::de::DeserializeOwned;
use tokio::runtime::Runtime;

use crate::{Allowance, Api, Error, Model};

pub struct Client {
    pub model: Model,
    pub allowance: Allowance,
    inner: genai::Client,
    runtime: Runtime,
    time: Duration,
    began: Instant,
    requests: Cell<usize>,
}

impl Client {
    /// `time` counts from now.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is far quicker to build"
    )]
    pub fn new(model: Model, time: Duration) -> Result<Self, Error> {
        // It fails only if an earlier client has set the same.
        rustls::crypto::ring::default_provider()
            .install_default()
            .ok();
        // A redirect or a proxy would take source to a host that the settings do not name.
        let mut http = reqwest::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none());
        if model.is_on_loopback() {
            http = http.no_proxy();
        }
        let http = http.build().map_err(|it| failed(&model, innermost(&it)))?;
        let inner = genai::Client::builder().with_reqwest(http).build();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build();
        Ok(Self {
            inner: inner.map_err(|it| failed(&model, it))?,
            runtime: runtime.map_err(|it| failed(&model, it))?,
            allowance: Allowance::of(model.window),
            model,
            time,
            began: Instant::now(),
            requests: Cell::new(0),
        })
    }

    /// How many replies have been asked for.
    pub fn requests(&self) -> usize {
        self.requests.get()
    }

    pub(crate) fn time_left(&self) -> Result<Duration, Error> {
        let left = self.time.checked_sub(self.began.elapsed());
        left.ok_or(Error::OutOfTime(self.time.as_secs()))
    }

    pub(crate) fn send(&self, request: &ChatRequest) -> Result<ChatResponse, Error> {
        let Model {
            name,
            api,
            base,
            key,
            ..
        } = &self.model;
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(base.as_str()),
            auth: AuthData::from_single(key.as_deref().unwrap_or("none")),
            model: ModelIden::new(api.adapter(), name.clone()),
        };
        let mut options = ChatOptions::default()
            .with_max_tokens(self.allowance.reply_tokens as u32)
            .with_normalize_reasoning_content(true);
        if let (Api::Ollama, Some(key)) = (api, key) {
            options = options.with_extra_headers(("Authorization", format!("Bearer {key}")));
        }
        self.requests.set(self.requests() + 1);
        let mut retries = 0;
        loop {
            let left = self.time_left()?;
            let sent = self
                .inner
                .exec_chat(target.clone(), request.clone(), Some(&options));
            let cause = match self
                .runtime
                .block_on(async { tokio::time::timeout(left, sent).await })
            {
                Ok(Ok(response)) => return Ok(response),
                Ok(Err(cause)) => cause,
                Err(_) => return Err(Error::OutOfTime(self.time.as_secs())),
            };
            let (pause, failure) = self.diagnose(cause, retries);
            match pause.filter(|&pause| self.time_left().is_ok_and(|left| pause < left)) {
                Some(pause) => std::thread::sleep(pause),
                None => return Err(failure),
            }
            retries += 1;
        }
    }

    /// The library's own messages quote the whole request, with its source.
    fn diagnose(&self, cause: genai::Error, retries: u32) -> (Option<Duration>, Error) {
        let model = &self.model;
        let api = model.api.name();
        match cause {
            genai::Error::WebModelCall { webc_error, .. } => match webc_error {
                webc::Error::ResponseFailedStatus {
                    status,
                    body,
                    headers,
                } => {
                    let body = model
                        .key
                        .iter()
                        .fold(body, |body, key| body.replace(key, "(the key)"));
                    (
                        pause_before_retry(retries, Some((status, &headers))),
                        failed(model, refusal(status, &headers, &body)),
                    )
                }
                webc::Error::Reqwest(cause) => (
                    pause_before_retry(retries, None),
                    failed(model, innermost(&cause)),
                ),
                _ => (
                    None,
                    Error::Malformed("it is not JSON; check `ask_url`".to_owned()),
                ),
            },
            genai::Error::ChatResponseGeneration { .. } => (
                None,
                Error::Malformed(format!("it is not one of the {api} API; check `ask_api`")),
            ),
            cause => (None, failed(model, cause)),
        }
    }

    /// One reply, with no tools.
    pub fn text(&self, instructions: &str, prompt: &str) -> Result<String, Error> {
        let response = self.send(&ChatRequest::from_user(prompt).with_system(instructions))?;
        text_of(&response)
    }

    /// A reply that holds a JSON object, which `accept` takes. The model is told once what was wrong with it.
    pub fn object<R: DeserializeOwned, T>(
        &self,
        instructions: &str,
        prompt: &str,
        accept: impl Fn(R) -> Result<T, String>,
    ) -> Result<T, Error> {
        let request = ChatRequest::from_user(prompt).with_system(instructions);
        let first = text_of(&self.send(&request)?)?;
        object_in(&first).and_then(&accept).or_else(|problem| {
            let complaint =
                format!("That cannot be used: {problem}. Reply again, with the JSON object alone.");
            let request = request
                .append_messages([ChatMessage::assistant(first), ChatMessage::user(complaint)]);
            let second = text_of(&self.send(&request)?)?;
            object_in(&second)
                .and_then(&accept)
                .map_err(Error::Malformed)
        })
    }
}

pub(crate) fn text_of(response: &ChatResponse) -> Result<String, Error> {
    let text = response.texts().join("\n").trim().to_owned();
    let is_cut = response
        .stop_reason
        .as_ref()
        .is_some_and(|it| it.is_max_tokens());
    match text.as_str() {
        "" => Err(Error::Malformed("it is empty".to_owned())),
        _ if text.starts_with("<think>") => Err(Error::Malformed(
            "it ran out of room while reasoning; raise `ask_window`".to_owned(),
        )),
        _ if is_cut => Ok(text + " [cut off]"),
        _ => Ok(text),
    }
}

/// Models put words or a code fence around what they are asked for.
fn object_in<T: DeserializeOwned>(reply: &str) -> Result<T, String> {
    let mut first_problem = None;
    for (start, _) in reply.match_indices('{') {
        let mut reader = serde_json::Deserializer::from_str(&reply[start..]);
        match T::deserialize(&mut reader) {
            Ok(object) => return Ok(object),
            Err(problem) => _ = first_problem.get_or_insert(problem.to_string()),
        }
    }
    Err(first_problem.unwrap_or("it holds no JSON object".to_owned()))
}

fn failed(model: &Model, cause: impl ToString) -> Error {
    Error::Failed {
        host: model.host().to_owned(),
        cause: cause.to_string(),
    }
}

fn innermost(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}

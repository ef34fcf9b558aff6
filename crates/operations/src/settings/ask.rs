//! Which language model does each task, and where source may be sent.

use std::collections::BTreeMap;

use callweave_ask::{Api, Model};
use callweave_supply::advisories::without_login;
use toml::Value;

use super::keys::Key;
use super::values::{address, check_keys, number, text, texts, unknown};
use crate::Failure;

/// A model on a laptop's processor answers a few times within this.
const USUAL_SECONDS: u64 = 300;
const MOST_SECONDS: u64 = 24 * 60 * 60;
/// In less, the tools leave no room for their results.
const WINDOWS: (u64, u64) = (2_048, 100_000_000);
const TASKS: [&str; 6] = ["ask", "triage", "review", "brief", "summarize", "fix"];

#[derive(Clone, Default)]
struct Choice {
    model: Option<String>,
    api: Option<Api>,
    url: Option<String>,
    key: Option<String>,
    window: Option<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct Models {
    usual: Choice,
    by_task: BTreeMap<String, Choice>,
    /// Those that may be sent source.
    hosts: Vec<String>,
    seconds: Option<u64>,
}

impl Choice {
    const FIELDS: [&str; 5] = ["model", "api", "url", "key", "window"];

    fn set(&mut self, field: &str, value: &Value) -> Result<(), String> {
        match field {
            "model" => self.model = Some(text(value)?.to_owned()),
            "api" => {
                let api = text(value).map(|name| {
                    Api::ALL
                        .into_iter()
                        .find(|it| it.name().eq_ignore_ascii_case(name))
                })?;
                self.api = Some(api.ok_or("must be openai, ollama or anthropic")?);
            }
            "url" => self.url = Some(address(value)?),
            "key" => self.key = Some(text(value)?.to_owned()),
            _ => self.window = Some(number(value, WINDOWS.0, WINDOWS.1)? as usize),
        }
        Ok(())
    }
}

fn by_task(value: &Value) -> Result<BTreeMap<String, Choice>, String> {
    let mut all = BTreeMap::new();
    for (task, fields) in value
        .as_table()
        .ok_or("must have a table for each task, as [ask_tasks.fix]")?
    {
        if let Some(nearest) = unknown(task, TASKS.into_iter()) {
            return Err(format!(
                "has no task `{}`; the nearest is `{nearest}`",
                task.escape_debug()
            ));
        }
        let choice: &mut Choice = all.entry(task.clone()).or_default();
        let fields = fields
            .as_table()
            .ok_or_else(|| format!("must have a table for `{task}`"))?;
        check_keys(fields, &Choice::FIELDS)?;
        for (field, value) in fields {
            choice
                .set(field, value)
                .map_err(|it| format!("has a `{task}.{field}` that {it}"))?;
        }
    }
    Ok(all)
}

impl Models {
    pub fn seconds(&self) -> u64 {
        self.seconds.unwrap_or(USUAL_SECONDS)
    }

    /// A task that names its own server takes neither the usual address, nor its key or window.
    pub fn for_task(&self, task: &str) -> Result<Model, Failure> {
        let (usual, own) = (
            &self.usual,
            self.by_task.get(task).cloned().unwrap_or_default(),
        );
        let server = if own.api.is_some() || own.url.is_some() {
            &own
        } else {
            usual
        };
        let name = own.model.as_ref().or(usual.model.as_ref()).ok_or_else(|| {
            Failure::Unanswerable("this needs a language model: set `ask_model`, with `ask_api` or `ask_url`, in your own settings file".to_owned())
        })?;
        let (api, key) = (
            server.api.unwrap_or(Api::OpenAi),
            own.key.as_deref().or(server.key.as_deref()),
        );
        let model = Model::new(
            name,
            api,
            server.url.as_deref(),
            key,
            own.window.or(server.window),
        );
        let model = model.map_err(|it| Failure::Usage(format!("the model's url {it}")))?;
        match model
            .remote_host()
            .filter(|host| !self.hosts.iter().any(|it| it.eq_ignore_ascii_case(host)))
        {
            Some(host) => Err(Failure::Unanswerable(format!(
                "nothing was sent: the model runs at {host}, and would be given source. To allow that, add \"{host}\" to `ask_hosts` in your own settings file"
            ))),
            None => Ok(model),
        }
    }
}

pub(super) const KEYS: &[Key] = &[
    Key {
        name: "ask_model",
        show: |it| it.ask.usual.model.clone(),
        repository_may_set: false,
        set: |settings, value| settings.ask.usual.set("model", value),
    },
    Key {
        name: "ask_api",
        show: |it| Some(it.ask.usual.api?.name().to_owned()),
        repository_may_set: false,
        set: |settings, value| settings.ask.usual.set("api", value),
    },
    Key {
        name: "ask_url",
        show: |it| it.ask.usual.url.as_deref().map(without_login),
        repository_may_set: false,
        set: |settings, value| settings.ask.usual.set("url", value),
    },
    Key {
        name: "ask_key",
        show: |it| it.ask.usual.key.as_ref().map(|_| "(hidden)".to_owned()),
        repository_may_set: false,
        set: |settings, value| settings.ask.usual.set("key", value),
    },
    Key {
        name: "ask_window",
        show: |it| Some(it.ask.usual.window?.to_string()),
        repository_may_set: false,
        set: |settings, value| settings.ask.usual.set("window", value),
    },
    Key {
        name: "ask_hosts",
        show: |it| Some(it.ask.hosts.join(", ")).filter(|it| !it.is_empty()),
        repository_may_set: false,
        set: |settings, value| {
            let lists = texts(value)?;
            settings.ask.hosts = lists
                .iter()
                .flat_map(|it| it.split(','))
                .map(|it| it.trim().to_owned())
                .collect();
            Ok(())
        },
    },
    Key {
        name: "ask_seconds",
        show: |it| Some(it.ask.seconds().to_string()),
        repository_may_set: false,
        set: |settings, value| {
            settings.ask.seconds = Some(number(value, 1, MOST_SECONDS)?);
            Ok(())
        },
    },
    Key {
        name: "ask_tasks",
        show: |it| {
            Some(Vec::from_iter(it.ask.by_task.keys().cloned()).join(", "))
                .filter(|it| !it.is_empty())
        },
        repository_may_set: false,
        set: |settings, value| {
            settings.ask.by_task = by_task(value)?;
            Ok(())
        },
    },
];

//! Settings, from the weakest source to the strongest: defaults, the user's file, the repository's
//! file, and `CALLWEAVE_*` variables.

pub(crate) mod ask;
mod boundaries;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use callweave_facts::{Source, decode};
use callweave_health::architecture::boundaries::Rules;
use callweave_health::{Paths, dead};
use callweave_index::{Limits, Root, WorkTree};
use callweave_supply::advisories::without_login;
use callweave_supply::licenses::Expression;
use etcetera::BaseStrategy;
use serde::Serialize;
use toml::{Table, Value};

use crate::Failure;
use crate::answer::count;

pub(crate) const FILE_NAME: &str = "callweave.toml";
/// About a page: enough for a function and its neighbours, and cheap enough to ask for often.
const DEFAULT_MAX_TOKENS: usize = 2_000;

const DEFAULT_RULES: &str = "callweave-rules";

/// As a model's name, it sets aside the one that was pulled.
pub(crate) const OFF: &str = "none";

#[derive(Clone)]
pub(crate) struct Settings {
    pub max_tokens: usize,
    pub limits: Limits,
    pub index_dir: Option<PathBuf>,
    /// Each is a model's name, an absolute path, or [`OFF`].
    pub model: Option<String>,
    pub reranker: Option<String>,
    pub model_url: Option<String>,
    pub model_key: Option<String>,
    pub advisories: Option<PathBuf>,
    pub osv_url: Option<String>,
    pub stats: bool,
    pub dead_code: dead::Options,
    pub boundaries: Rules,
    /// The project's, in place of what its files say.
    pub license: Option<Expression>,
    pub deps_dev_url: Option<String>,
    /// The folder of the project's own security rules, from the root.
    pub rules: String,
    pub disabled_rules: Vec<String>,
    pub ask: ask::Models,
    /// By key, the file or the variable that last set it.
    origins: BTreeMap<&'static str, String>,
}

/// One that is in force.
#[derive(Serialize)]
pub struct Setting {
    pub key: &'static str,
    pub value: Option<String>,
    /// A file or a variable; `None` for the default.
    pub origin: Option<String>,
}

struct Key {
    name: &'static str,
    /// A repository's file comes from strangers. It never names a place to write, a command or a host.
    repository_may_set: bool,
    set: fn(&mut Settings, &Value) -> Result<(), String>,
    show: fn(&Settings) -> Option<String>,
}

const KEYS: &[Key] = &[
    Key {
        name: "max_tokens",
        show: |it| Some(it.max_tokens.to_string()),
        repository_may_set: true,
        set: |settings, value| {
            settings.max_tokens = number(value, 0, u32::MAX.into())? as usize;
            Ok(())
        },
    },
    Key {
        name: "max_file_bytes",
        show: |it| Some(it.limits.max_file_bytes.to_string()),
        repository_may_set: true,
        set: |settings, value| {
            settings.limits.max_file_bytes = number(value, 1, Limits::LARGEST_FILE_BYTES)?;
            Ok(())
        },
    },
    Key {
        name: "index_dir",
        show: |it| Some(it.index_dir.as_ref()?.display().to_string()),
        repository_may_set: false,
        set: |settings, value| {
            settings.index_dir = Some(path(value)?);
            Ok(())
        },
    },
    Key {
        name: "model",
        show: |it| it.model.clone(),
        repository_may_set: false,
        set: |settings, value| {
            settings.model = Some(path(value)?.display().to_string());
            Ok(())
        },
    },
    Key {
        name: "reranker",
        show: |it| it.reranker.clone(),
        repository_may_set: false,
        set: |settings, value| {
            settings.reranker = Some(path(value)?.display().to_string());
            Ok(())
        },
    },
    Key {
        name: "model_url",
        show: |it| it.model_url.clone(),
        repository_may_set: false,
        set: |settings, value| {
            settings.model_url = Some(address(value)?);
            Ok(())
        },
    },
    Key {
        name: "model_key",
        show: |it| it.model_key.as_ref().map(|_| "(hidden)".to_owned()),
        repository_may_set: false,
        set: |settings, value| {
            settings.model_key = Some(text(value)?.to_owned());
            Ok(())
        },
    },
    Key {
        name: "advisories",
        show: |it| Some(it.advisories.as_ref()?.display().to_string()),
        repository_may_set: false,
        set: |settings, value| {
            settings.advisories = Some(path(value)?);
            Ok(())
        },
    },
    Key {
        name: "osv_url",
        show: |it| it.osv_url.as_deref().map(without_login),
        repository_may_set: false,
        set: |settings, value| {
            settings.osv_url = Some(address(value)?);
            Ok(())
        },
    },
    Key {
        name: "stats",
        show: |it| Some(it.stats.to_string()),
        repository_may_set: false,
        set: |settings, value| {
            settings.stats = switch(value)?;
            Ok(())
        },
    },
    Key {
        name: "entry_points",
        show: |it| {
            Some(it.dead_code.entry_points.patterns().join(", ")).filter(|it| !it.is_empty())
        },
        repository_may_set: true,
        set: |settings, value| {
            settings.dead_code.entry_points = Paths::new(&texts(value)?)?;
            Ok(())
        },
    },
    Key {
        name: "library",
        show: |it| Some(it.dead_code.is_library?.to_string()),
        repository_may_set: true,
        set: |settings, value| {
            settings.dead_code.is_library = Some(switch(value)?);
            Ok(())
        },
    },
    Key {
        name: "license",
        show: |it| Some(it.license.as_ref()?.to_string()),
        repository_may_set: true,
        set: |settings, value| {
            let license = Expression::parse(text(value)?).filter(Expression::is_understood);
            let problem = || format!("must be an SPDX expression or \"proprietary\", not {value}");
            settings.license = Some(license.ok_or_else(problem)?);
            Ok(())
        },
    },
    Key {
        name: "rules",
        show: |it| Some(it.rules.clone()),
        repository_may_set: true,
        set: |settings, value| {
            let folder = callweave_facts::join_path("", text(value)?).filter(|it| !it.is_empty());
            settings.rules = folder.ok_or("must be a folder within the project")?;
            Ok(())
        },
    },
    Key {
        name: "deps_dev_url",
        show: |it| it.deps_dev_url.as_deref().map(without_login),
        repository_may_set: false,
        set: |settings, value| {
            settings.deps_dev_url = Some(address(value)?);
            Ok(())
        },
    },
    Key {
        name: "disabled_rules",
        show: |it| Some(it.disabled_rules.join(", ")).filter(|it| !it.is_empty()),
        repository_may_set: true,
        set: |settings, value| {
            settings.disabled_rules = texts(value)?;
            Ok(())
        },
    },
    Key {
        name: "boundaries",
        show: |Settings { boundaries: it, .. }| {
            (!it.is_empty()).then(|| {
                format!(
                    "{}, {}",
                    count(it.layers.len(), "layer"),
                    count(it.denials.len(), "deny rule")
                )
            })
        },
        repository_may_set: true,
        set: |settings, value| {
            settings.boundaries = boundaries::rules(value)?;
            Ok(())
        },
    },
];

fn keys() -> impl Iterator<Item = &'static Key> {
    KEYS.iter().chain(ask::KEYS)
}

/// The nearest of some names, unless one of them is this one.
fn unknown<'k>(name: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    known
        .min_by_key(|it| strsim::osa_distance(it, name))
        .filter(|it| *it != name)
}

fn check_keys(table: &Table, known: &[&str]) -> Result<(), String> {
    match table
        .keys()
        .find_map(|it| Some((it, unknown(it, known.iter().copied())?)))
    {
        Some((key, nearest)) => Err(format!(
            "has no key `{}`; the nearest is `{nearest}`",
            key.escape_debug()
        )),
        None => Ok(()),
    }
}

/// A list of texts, or a single one.
fn texts(value: &Value) -> Result<Vec<String>, String> {
    let all = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let texts: Result<_, _> = all.iter().map(|it| text(it).map(str::to_owned)).collect();
    texts.map_err(|_| "must be a list of texts in quotes".to_owned())
}

fn switch(value: &Value) -> Result<bool, String> {
    match value
        .as_str()
        .map_or(value.to_string(), |it| it.trim().to_lowercase())
        .as_str()
    {
        "true" | "1" | "on" | "yes" => Ok(true),
        "false" | "0" | "off" | "no" => Ok(false),
        _ => Err(format!("must be true or false, not {value}")),
    }
}

fn text(value: &Value) -> Result<&str, String> {
    let text = value.as_str().map(str::trim).filter(|it| !it.is_empty());
    text.ok_or_else(|| "must be text in quotes".to_owned())
}

fn path(value: &Value) -> Result<PathBuf, String> {
    let path = Path::new(text(value)?);
    Ok(match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(below), Some(home)) => home.join(below),
        _ => path.to_owned(),
    })
}

fn address(value: &Value) -> Result<String, String> {
    let url =
        Some(text(value)?).filter(|it| it.starts_with("http://") || it.starts_with("https://"));
    url.map(str::to_owned)
        .ok_or_else(|| "must start with http:// or https://".to_owned())
}

/// A variable's value is always text, so text that spells a number counts as one.
fn number(value: &Value, least: u64, most: u64) -> Result<u64, String> {
    let number = match value {
        Value::Integer(number) => u64::try_from(*number).ok(),
        Value::String(text) => text.trim().parse().ok(),
        _ => None,
    };
    number
        .filter(|number| (least..=most).contains(number))
        .ok_or_else(|| format!("must be a whole number from {least} to {most}, not {value}"))
}

impl Settings {
    pub fn load(root: &Root) -> Result<Self, Failure> {
        let mut settings = Self {
            max_tokens: DEFAULT_MAX_TOKENS,
            limits: Limits::default(),
            index_dir: None,
            model: None,
            reranker: None,
            model_url: None,
            model_key: None,
            advisories: None,
            osv_url: None,
            stats: true,
            dead_code: dead::Options::default(),
            boundaries: Rules::default(),
            license: None,
            deps_dev_url: None,
            rules: DEFAULT_RULES.to_owned(),
            disabled_rules: Vec::new(),
            ask: ask::Models::default(),
            origins: BTreeMap::new(),
        };
        if let Ok(folders) = etcetera::choose_base_strategy() {
            let file = folders.config_dir().join("callweave").join(FILE_NAME);
            settings.apply_file(&file, fs::read(&file), false)?;
        }
        let bytes = WorkTree::new(root.clone()).read(FILE_NAME);
        settings.apply_file(&root.path().join(FILE_NAME), bytes, true)?;
        for key in keys() {
            let variable = format!("CALLWEAVE_{}", key.name.to_uppercase());
            if let Some(value) = env::var_os(&variable).filter(|it| !it.is_empty()) {
                let value = Value::String(value.to_string_lossy().into_owned());
                settings.origins.insert(key.name, variable.clone());
                (key.set)(&mut settings, &value).map_err(|problem| Failure::Setting {
                    origin: variable.into(),
                    problem,
                })?;
            }
        }
        Ok(settings)
    }

    pub fn in_force(&self) -> Vec<Setting> {
        let describe = |key: &Key| Setting {
            key: key.name,
            value: (key.show)(self),
            origin: self.origins.get(key.name).cloned(),
        };
        keys().map(describe).collect()
    }

    fn apply_file(
        &mut self,
        path: &Path,
        bytes: io::Result<Vec<u8>>,
        is_repository: bool,
    ) -> Result<(), Failure> {
        let applied = match bytes {
            Ok(bytes) => self.apply(path, &decode(&bytes), is_repository),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(cause) => Err(cause.to_string()),
        };
        applied.map_err(|problem| Failure::Setting {
            origin: path.to_owned(),
            problem,
        })
    }

    fn apply(&mut self, path: &Path, text: &str, is_repository: bool) -> Result<(), String> {
        if text.contains('\0') {
            return Err("it holds NUL bytes; save it as UTF-8".to_owned());
        }
        let table = text.parse::<Table>();
        for (name, value) in &table.map_err(|it| it.to_string().trim_end().to_owned())? {
            let key = keys()
                .min_by_key(|key| strsim::osa_distance(key.name, name))
                .expect("there are settings");
            if key.name != name {
                let name = name.escape_debug();
                return Err(format!(
                    "`{name}` is not a setting; the nearest is `{}`",
                    key.name
                ));
            }
            if is_repository && !key.repository_may_set {
                return Err(format!(
                    "a repository cannot set `{name}`; use your own settings file or CALLWEAVE_{}",
                    name.to_uppercase()
                ));
            }
            self.origins.insert(key.name, path.display().to_string());
            (key.set)(self, value).map_err(|problem| format!("`{name}` {problem}"))?;
        }
        Ok(())
    }
}

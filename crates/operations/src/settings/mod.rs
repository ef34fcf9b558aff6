//! Settings, from the weakest source to the strongest: defaults, the user's file, the repository's
//! file, and `CALLWEAVE_*` variables.

pub(crate) mod ask;
mod boundaries;
mod keys;
mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use callweave_facts::{Source, decode};
use callweave_health::architecture::boundaries::Rules;
use callweave_health::dead;
use callweave_index::{Limits, Root, WorkTree};
use callweave_supply::licenses::Expression;
use etcetera::BaseStrategy;
use serde::Serialize;
use toml::{Table, Value};

use crate::Failure;
use keys::{Key, keys};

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

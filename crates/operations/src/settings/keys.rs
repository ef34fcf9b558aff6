//! Each setting: its name, who may set it, and how its value is read and shown.

use callweave_health::Paths;
use callweave_index::Limits;
use callweave_supply::advisories::without_login;
use callweave_supply::licenses::Expression;
use toml::Value;

use super::values::{address, number, path, switch, text, texts};
use super::{Settings, ask, boundaries};
use crate::answer::count;

pub(super) struct Key {
    pub name: &'static str,
    /// A repository's file comes from strangers. It never names a place to write, a command or a host.
    pub repository_may_set: bool,
    pub set: fn(&mut Settings, &Value) -> Result<(), String>,
    pub show: fn(&Settings) -> Option<String>,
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

pub(super) fn keys() -> impl Iterator<Item = &'static Key> {
    KEYS.iter().chain(ask::KEYS)
}

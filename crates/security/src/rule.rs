//! A rule, as its YAML file gives it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{code, configuration, secrets};

/// The id and the text of each.
pub static BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    /// What was found, in a few words.
    pub title: String,
    pub severity: Severity,
    pub cwe: u32,
    pub reason: String,
    pub fix: String,
    /// By language.
    #[serde(default)]
    pub code: code::Checks,
    #[serde(default)]
    pub configuration: Vec<configuration::Check>,
    pub secret: Option<secrets::Check>,
    /// By language or format.
    pub examples: BTreeMap<String, Example>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    /// Its path. One for a language needs none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub flagged: String,
    pub fixed: String,
    /// Other files that stand beside both, by path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub beside: BTreeMap<String, String>,
}

impl Rule {
    pub fn parse(text: &str) -> Result<Self, String> {
        let rule: Self = serde_saphyr::from_str(text).map_err(|it| it.to_string())?;
        let is_plain = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '-';
        if rule.id.is_empty() || !rule.id.chars().all(is_plain) {
            return Err("the id must be of lower-case letters, digits and hyphens".to_owned());
        } else if rule.code.is_empty() && rule.configuration.is_empty() && rule.secret.is_none() {
            return Err("it needs `code`, `configuration` or `secret`".to_owned());
        } else if rule.examples.is_empty() {
            return Err("it needs an example".to_owned());
        }
        Ok(rule)
    }
}

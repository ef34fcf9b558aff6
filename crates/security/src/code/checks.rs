//! The `code` part of a rule.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use callweave_facts::Language;
use regex::Regex;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::names::{Called, Names, leaf};
use crate::{Rule, Severity};

/// Each language's label, and where its examples are put.
const LANGUAGES: [(&str, &str); 9] = [
    ("python", "app.py"),
    ("javascript", "app.tsx"),
    ("go", "app.go"),
    ("java", "App.java"),
    ("kotlin", "App.kt"),
    ("csharp", "App.cs"),
    ("php", "app.php"),
    ("ruby", "app.rb"),
    ("rust", "src/main.rs"),
];

pub fn label_of(language: Language) -> Option<&'static str> {
    let name = match language {
        Language::TypeScript | Language::Vue | Language::Svelte => "javascript",
        other => other.name(),
    };
    LANGUAGES.iter().map(|it| it.0).find(|&it| it == name)
}

pub(crate) fn example_path(label: &str) -> Option<&'static str> {
    LANGUAGES.iter().find(|it| it.0 == label).map(|it| it.1)
}

/// By one language's label, or by several with spaces between them.
#[derive(Default, Deserialize)]
pub struct Checks(BTreeMap<String, Vec<Check>>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Check {
    #[serde(default)]
    pub call: Names,
    /// A variable, a member, a field of a record or a keyword that is given a value.
    #[serde(default)]
    pub set: Names,
    pub pattern: Option<String>,
    /// Positions from 0, keywords, `receiver` or `all`. The first that a call has is looked at.
    #[serde(default = "first")]
    pub argument: String,
    pub when: Option<When>,
    pub value: Option<Expression>,
    pub unless: Option<Expression>,
    /// By keyword, option or position.
    #[serde(default)]
    pub with: BTreeMap<String, Expression>,
    #[serde(default)]
    pub without: BTreeMap<String, Expression>,
    /// On the line, or in the name of the function around it.
    pub near: Option<Expression>,
    #[serde(default)]
    pub sanitisers: Names,
    pub severity: Option<Severity>,
}

fn first() -> String {
    "0".to_owned()
}

/// The severity for each kind of argument. The first that applies is taken.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct When {
    pub input: Option<Severity>,
    /// A string that is put together from text and something else.
    pub built: Option<Severity>,
    /// Anything but a constant.
    pub variable: Option<Severity>,
}

/// A regular expression. Most are never needed for a project, so it is compiled when it first is.
#[derive(Deserialize)]
#[serde(from = "String")]
pub(super) struct Expression(String, OnceLock<Option<Regex>>);

impl From<String> for Expression {
    fn from(text: String) -> Self {
        Self(text, OnceLock::new())
    }
}

impl Expression {
    pub fn is_match(&self, text: &str) -> bool {
        let compiled = self.1.get_or_init(|| Regex::new(&self.0).ok());
        compiled.as_ref().is_some_and(|it| it.is_match(text))
    }
}

impl Checks {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.0.keys().flat_map(|it| it.split_whitespace())
    }

    /// What reading the YAML does not show to be wrong.
    pub fn verify(&self) -> Result<(), String> {
        if let Some(unknown) = self.languages().find(|it| example_path(it).is_none()) {
            return Err(format!(
                "`{}` is not one of {}",
                unknown.escape_debug(),
                LANGUAGES.map(|it| it.0).join(", ")
            ));
        }
        for (labels, check) in self
            .0
            .iter()
            .flat_map(|(labels, checks)| checks.iter().map(move |it| (labels, it)))
        {
            let mut paths = labels.split_whitespace().filter_map(example_path);
            if let Some(pattern) = check
                .pattern
                .as_ref()
                .filter(|pattern| !paths.all(|it| callweave_search::is_pattern(it, pattern)))
            {
                return Err(format!(
                    "the pattern `{}` is not one whole piece of code",
                    pattern.escape_debug()
                ));
            }
            if [
                !check.call.is_empty(),
                !check.set.is_empty(),
                check.pattern.is_some(),
            ]
            .iter()
            .filter(|it| **it)
            .count()
                != 1
            {
                return Err("a check needs exactly one of `call`, `set` and `pattern`".to_owned());
            }
            let single = [&check.value, &check.unless, &check.near]
                .into_iter()
                .flatten();
            for expression in single
                .chain(check.with.values())
                .chain(check.without.values())
            {
                Regex::new(&expression.0).map_err(|it| it.to_string())?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'r> {
    pub rule: usize,
    pub check: &'r Check,
}

/// One language's checks.
#[derive(Default)]
pub(super) struct Chapter<'r> {
    /// By the last part of a name, and under `*` those whose last part has a wildcard.
    calls: FxHashMap<&'r str, Vec<Entry<'r>>>,
    pub sets: Vec<Entry<'r>>,
    /// The checks that have any.
    pub sanitisers: Vec<Entry<'r>>,
    patterns: Vec<Entry<'r>>,
}

pub(super) struct Book<'r> {
    pub rules: &'r [Rule],
    chapters: BTreeMap<&'r str, Chapter<'r>>,
}

impl<'r> Book<'r> {
    pub fn of(rules: &'r [Rule]) -> Self {
        let mut chapters = BTreeMap::<&str, Chapter<'r>>::new();
        for (rule, (labels, checks)) in rules
            .iter()
            .enumerate()
            .flat_map(|(place, it)| it.code.0.iter().map(move |it| (place, it)))
        {
            for (label, check) in labels
                .split_whitespace()
                .flat_map(|label| checks.iter().map(move |it| (label, it)))
            {
                let (chapter, entry) = (chapters.entry(label).or_default(), Entry { rule, check });
                for name in check.call.iter().map(leaf) {
                    let entries = chapter
                        .calls
                        .entry(if name.contains('*') { "*" } else { name })
                        .or_default();
                    if entries
                        .last()
                        .is_none_or(|it| !std::ptr::eq(it.check, check))
                    {
                        entries.push(entry);
                    }
                }
                chapter
                    .sets
                    .extend((!check.set.is_empty()).then_some(entry));
                chapter
                    .sanitisers
                    .extend((!check.sanitisers.is_empty()).then_some(entry));
                chapter
                    .patterns
                    .extend(check.pattern.as_ref().map(|_| entry));
            }
        }
        Self { rules, chapters }
    }

    pub fn is_empty(&self) -> bool {
        self.chapters.is_empty()
    }

    pub fn chapter(&self, language: Language) -> Option<&Chapter<'r>> {
        self.chapters.get(label_of(language)?)
    }

    pub fn patterns(&self) -> impl Iterator<Item = (&'r str, usize, &'r Check, &'r str)> {
        let entries = self
            .chapters
            .iter()
            .flat_map(|(&label, it)| it.patterns.iter().map(move |it| (label, it)));
        entries.filter_map(|(label, it)| {
            Some((label, it.rule, it.check, it.check.pattern.as_deref()?))
        })
    }
}

impl<'r> Chapter<'r> {
    pub fn on(&self, called: &Called) -> Vec<Entry<'r>> {
        let mut leaves: Vec<&str> = called
            .names
            .iter()
            .chain(&called.own)
            .map(|it| leaf(it))
            .chain(["*"])
            .collect();
        leaves.dedup();
        let entries = leaves
            .into_iter()
            .filter_map(|it| self.calls.get(it))
            .flatten();
        entries
            .copied()
            .filter(|it| it.check.call.covers(called))
            .collect()
    }

    /// Whether some check may be on a call that ends in this name, whatever it is of.
    pub fn has_leaf(&self, name: &str) -> bool {
        self.calls.contains_key(name)
    }
}

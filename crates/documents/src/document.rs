//! What one file of prose or configuration says: its items, what they refer to, and the variables that it sets.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use callweave_facts::SyntaxFault;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

/// Longer names and titles are data.
const MOST_NAME_CHARACTERS: usize = 200;

#[derive(Default)]
pub struct Document {
    /// By line, holders first.
    pub items: Vec<Item>,
    /// By line.
    pub(crate) references: Vec<Reference>,
    pub(crate) settings: Vec<Setting>,
    /// Other names of items, as indexes: a heading's own id, a label above it.
    pub(crate) anchors: Vec<(String, usize)>,
    pub(crate) concealed: Vec<Concealed>,
    /// The first syntax error. The rest is then what could be recovered.
    pub fault: Option<SyntaxFault>,
    /// In lower case, with the anchors.
    by_name: OnceLock<FxHashMap<String, Vec<usize>>>,
}

/// A named part of a document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Item {
    pub kind: Kind,
    pub name: String,
    /// A heading, or whatever else helps to tell it apart. May be empty.
    pub title: String,
    pub line: u32,
    pub end_line: u32,
    /// How many items stand around it.
    pub depth: usize,
    /// Those of a workload's pods.
    #[serde(skip)]
    pub(crate) labels: Vec<(String, String)>,
    #[serde(skip)]
    pub(crate) namespace: Option<String>,
    /// The folder of a Terraform module that is in the repository.
    #[serde(skip)]
    pub(crate) source: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Section,
    Key,
    Resource,
    Service,
    /// A volume, a network, a secret or a config of Compose.
    Facility,
    Job,
    Step,
    Define,
    Value,
    Stage,
    Block,
}

impl Kind {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Section => "section",
            Self::Key => "key",
            Self::Resource => "Kubernetes resource",
            Self::Service => "Compose service",
            Self::Facility => "Compose resource",
            Self::Job => "job",
            Self::Step => "step",
            Self::Define => "template",
            Self::Value => "Helm value",
            Self::Stage => "build stage",
            Self::Block => "Terraform block",
        }
    }
}

impl Item {
    pub(crate) fn new(kind: Kind, name: &str, lines: RangeInclusive<u32>, depth: usize) -> Self {
        Self {
            kind,
            name: shortened(name),
            title: String::new(),
            line: *lines.start(),
            end_line: *lines.end().max(lines.start()),
            depth,
            labels: Vec::new(),
            namespace: None,
            source: None,
        }
    }

    pub(crate) fn titled(mut self, title: &str) -> Self {
        self.title = shortened(title);
        self
    }

    pub fn lines(&self) -> RangeInclusive<u32> {
        self.line..=self.end_line
    }
}

fn shortened(text: &str) -> String {
    let start: String = text.chars().take(MOST_NAME_CHARACTERS).collect();
    Vec::from_iter(start.split_whitespace()).join(" ")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Describes,
    Selects,
    DependsOn,
    Extends,
    Builds,
    Runs,
    Copies,
    Includes,
    Sets,
    Reads,
    Uses,
    Links,
    Mentions,
}

impl Relation {
    /// From the place that refers, and from the thing that it refers to.
    pub fn phrases(self) -> (&'static str, &'static str) {
        match self {
            Self::Describes => ("describes", "described in"),
            Self::Selects => ("selects", "selected by"),
            Self::DependsOn => ("depends on", "needed by"),
            Self::Extends => ("extends", "extended by"),
            Self::Builds => ("builds", "built by"),
            Self::Runs => ("runs", "run by"),
            Self::Copies => ("copies", "copied by"),
            Self::Includes => ("includes", "included by"),
            Self::Sets => ("sets", "set by"),
            Self::Reads => ("reads", "read by"),
            Self::Uses => ("uses", "used by"),
            Self::Links => ("links", "linked from"),
            Self::Mentions => ("mentions", "named in docs"),
        }
    }
}

/// What it means that a reference leads nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Absence {
    Broken,
    /// It may well exist outside the repository, as a cluster's secrets do.
    Elsewhere,
    /// A Helm value that `values.yaml` does not have.
    NoDefault,
    /// It was only a guess that the text refers to anything.
    Unremarkable,
}

pub(crate) struct Reference {
    pub line: u32,
    pub relation: Relation,
    pub wanted: Wanted,
    pub absence: Absence,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Wanted {
    Item {
        kind: Kind,
        name: String,
        scope: Scope,
    },
    /// The workloads whose pods have all of these labels.
    Pods(Vec<(String, String)>),
    /// An output of the module that a Terraform `module` block calls.
    Output { module: String, name: String },
    /// The first of the candidates that exists, or an item in it.
    Path {
        written: String,
        candidates: Vec<String>,
        anchor: Option<String>,
    },
    /// A symbol or a file, as prose spells it. `is_marked` if the markup says that it is a symbol.
    Code {
        text: String,
        module: String,
        is_marked: bool,
    },
}

/// Where an item is looked for. One in the file that asks wins, if that file is in scope.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    File,
    Folder(String),
    /// Anywhere; the fewer folders away, the likelier.
    Nearest,
}

impl Wanted {
    pub fn item(kind: Kind, name: impl Into<String>, scope: Scope) -> Self {
        let name = shortened(&name.into());
        Self::Item { kind, name, scope }
    }

    pub fn path(written: &str, candidates: impl IntoIterator<Item = String>) -> Self {
        Self::Path {
            written: shortened(written),
            candidates: candidates.into_iter().collect(),
            anchor: None,
        }
    }

    pub fn at(mut self, name: Option<&str>) -> Self {
        if let Self::Path { anchor, .. } = &mut self {
            *anchor = name.map(str::to_owned);
        }
        self
    }
}

/// A place that gives an environment variable its value.
pub(crate) struct Setting {
    pub name: String,
    pub line: u32,
    /// The keyword or the key that does it.
    pub means: String,
    /// False if it becomes a variable only when something else takes it up.
    pub is_certain: bool,
}

/// Text that no answer shows: what follows `after` on a line, or else all of the line.
pub(crate) struct Concealed {
    pub lines: RangeInclusive<u32>,
    pub after: Option<String>,
}

impl Document {
    pub(crate) fn refer(
        &mut self,
        line: u32,
        relation: Relation,
        wanted: Wanted,
        absence: Absence,
    ) {
        // A path that leaves the root has no candidate, and nothing can be said of it.
        if !matches!(&wanted, Wanted::Path { candidates, .. } if candidates.is_empty()) {
            self.references.push(Reference {
                line,
                relation,
                wanted,
                absence,
            });
        }
    }

    pub(crate) fn set(&mut self, name: &str, line: u32, means: &str, is_certain: bool) {
        self.settings.push(Setting {
            name: name.to_owned(),
            line,
            means: means.to_owned(),
            is_certain,
        });
    }

    /// Hides what follows `key` on the first of the lines, and all of the others.
    pub(crate) fn conceal(&mut self, key: &str, lines: RangeInclusive<u32>) {
        let (first, last) = lines.into_inner();
        self.concealed.push(Concealed {
            lines: first..=first,
            after: Some(key.to_owned()),
        });
        self.conceal_whole(first + 1..=last);
    }

    pub(crate) fn conceal_whole(&mut self, lines: RangeInclusive<u32>) {
        if !lines.is_empty() {
            self.concealed.push(Concealed { lines, after: None });
        }
    }

    pub(crate) fn fail(&mut self, line: u32, message: &str) {
        self.fault.get_or_insert_with(|| SyntaxFault {
            line,
            message: message.to_owned(),
        });
    }

    /// The distinct names of the variables that some lines set.
    pub fn variables_in(&self, lines: RangeInclusive<u32>) -> Vec<String> {
        let mut seen = FxHashSet::default();
        let settings = self
            .settings
            .iter()
            .filter(|it| lines.contains(&it.line) && seen.insert(&it.name));
        settings.map(|it| it.name.clone()).collect()
    }

    /// Takes the values of variables and secrets out of some lines, which start at line `first`.
    pub fn redact(&self, first: u32, lines: &mut [String]) {
        let last = (first + lines.len() as u32).saturating_sub(1);
        let mut cuts = vec![None::<usize>; lines.len()];
        for Concealed { lines: span, after } in &self.concealed {
            for number in first.max(*span.start())..=last.min(*span.end()) {
                let index = (number - first) as usize;
                let line = &lines[index];
                let key_end = after
                    .as_ref()
                    .and_then(|it| Some(line.find(it)? + it.len()));
                let kept = key_end.map_or(line.len() - line.trim_start().len(), |end| {
                    let rest = &line[end..];
                    let sign = ["\": ", "': ", ": ", ":", "=", " "].iter();
                    let sign = sign.copied().find(|it| rest.starts_with(it));
                    end + sign.map_or(0, str::len)
                });
                cuts[index] = Some(cuts[index].map_or(kept, |it| it.min(kept)));
            }
        }
        for (line, cut) in lines.iter_mut().zip(cuts) {
            if let Some(cut) = cut.filter(|&it| it < line.len()) {
                line.replace_range(cut.., "…");
            }
        }
    }

    /// The innermost item around a line.
    pub fn item_at(&self, line: u32) -> Option<&Item> {
        let begun = &self.items[..self.items.partition_point(|it| it.line <= line)];
        begun.iter().rev().find(|it| line <= it.end_line)
    }

    /// The items that have exactly this name, else those that have it as an anchor or in another case.
    pub(crate) fn named(&self, name: &str) -> Vec<&Item> {
        let by_name = self.by_name.get_or_init(|| {
            let own = self.items.iter().map(|it| &it.name).zip(0..);
            let mut by_name = FxHashMap::<String, Vec<usize>>::default();
            for (name, index) in self.anchors.iter().map(|it| (&it.0, it.1)).chain(own) {
                by_name.entry(name.to_lowercase()).or_default().push(index);
            }
            by_name
        });
        let indexes = by_name.get(&name.to_lowercase()).into_iter().flatten();
        let mut found: Vec<&Item> = indexes.filter_map(|&it| self.items.get(it)).collect();
        if found.iter().any(|it| it.name == name) {
            found.retain(|it| it.name == name);
        }
        found.dedup();
        found
    }

    pub(crate) fn has_anchor(&self, name: &str) -> bool {
        self.anchors
            .iter()
            .any(|it| it.0.eq_ignore_ascii_case(name))
    }

    pub(crate) fn references_in(&self, lines: RangeInclusive<u32>) -> &[Reference] {
        let rest = &self.references[self
            .references
            .partition_point(|it| it.line < *lines.start())..];
        &rest[..rest.partition_point(|it| it.line <= *lines.end())]
    }
}

//! How an answer gives one file's dependency on another, and one that breaks a rule.

use std::fmt::{self, Display};

use callweave_health::Level;
use callweave_health::architecture::boundaries::{Rules, Used, Violation};
use callweave_health::architecture::{Dependency, Nature};
use callweave_index::Graph;
use callweave_resolve::SymbolId;
use serde::Serialize;

use super::Page;

/// Enough to tell what a dependency is for.
const MOST_NAMES_SHOWN: usize = 3;

#[derive(Serialize)]
pub(crate) struct Reliance {
    pub file: String,
    pub line: u32,
    /// A file, or an outside package.
    pub target: String,
    pub nature: Nature,
    pub names: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Breach {
    #[serde(flatten)]
    pub site: Reliance,
    pub level: Level,
    pub rule: String,
    pub reason: Option<String>,
}

fn names(graph: &Graph, symbols: &[SymbolId]) -> Vec<String> {
    let symbols = symbols.iter().filter_map(|&it| graph.symbol(it));
    symbols.map(|it| it.qualified_name()).collect()
}

impl Reliance {
    pub fn of(graph: &Graph, dependency: &Dependency) -> Self {
        Self {
            file: graph.files()[dependency.from].path.clone(),
            line: dependency.line,
            target: graph.files()[dependency.to].path.clone(),
            nature: dependency.nature,
            names: names(graph, &dependency.symbols),
        }
    }
}

impl Display for Reliance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} -> {}", self.file, self.line, self.target)?;
        let (shown, rest) = self.names.split_at(self.names.len().min(MOST_NAMES_SHOWN));
        match (shown.join(", "), rest.len()) {
            (names, _) if names.is_empty() => {}
            (names, 0) => write!(f, " ({names})")?,
            (names, more) => write!(f, " ({names}, +{more})")?,
        }
        match self.nature.is_firm() {
            true => Ok(()),
            false => write!(f, " [{}]", self.nature.name()),
        }
    }
}

impl Breach {
    pub fn of(graph: &Graph, rules: &Rules, violation: &Violation) -> Self {
        Self {
            site: Reliance {
                file: graph.files()[violation.file].path.clone(),
                line: violation.line,
                target: match &violation.used {
                    Used::File(file) => graph.files()[*file].path.clone(),
                    Used::Package(name) => name.clone(),
                },
                nature: violation.nature,
                names: names(graph, &violation.symbols),
            },
            level: violation.level(),
            rule: rules.title(violation.rule),
            reason: rules.reason(violation.rule).map(str::to_owned),
        }
    }

    /// The rule, with its reason.
    pub fn heading(&self) -> String {
        self.reason
            .as_ref()
            .map_or(self.rule.clone(), |it| format!("{}: {it}", self.rule))
    }

    /// Those of one rule together, in the order of each rule's first.
    pub fn by_rule(all: &[Self]) -> Vec<Vec<&Self>> {
        let mut groups: Vec<Vec<&Self>> = Vec::new();
        for breach in all {
            match groups
                .iter_mut()
                .find(|it| (&it[0].rule, &it[0].reason) == (&breach.rule, &breach.reason))
            {
                Some(group) => group.push(breach),
                None => groups.push(vec![breach]),
            }
        }
        groups
    }

    pub fn write_all(page: &mut Page, all: &[Self], divisor: usize) {
        let groups = Self::by_rule(all);
        for group in &groups[..page.allow(groups.len(), divisor)] {
            page.line(format_args!(
                "  {}",
                super::clipped(&group[0].heading(), page.characters())
            ));
            page.list(group, divisor, |it| format!("    {}", it.site));
        }
    }
}

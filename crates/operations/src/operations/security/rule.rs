use std::collections::BTreeMap;

use callweave_security::{Example, Rule, Severity};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page, count};
use crate::audited::{Scope, rules_of};
use crate::catalogue::Operation;
use crate::operations::check_query;
use crate::session::Session;
use crate::{Failure, Toolset};

const MOST_NEAREST: usize = 3;

/// A security rule's guide: why it matters, the fix, and a flagged and a fixed example. With no id, the list of rules.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Guide {
    /// As a finding gives it
    id: Option<String>,
    /// Run the examples, and exit with 1 if one does not come out as it says
    #[arg(long)]
    #[serde(skip)]
    test: bool,
}

#[derive(Serialize)]
pub(in crate::operations) struct Guides {
    rules: Vec<Described>,
    /// `None` unless the examples were run.
    #[serde(skip_serializing_if = "Option::is_none")]
    failures: Option<Vec<String>>,
    /// The project's own, whose examples come first.
    #[serde(skip)]
    languages: Vec<&'static str>,
}

#[derive(Serialize)]
struct Described {
    id: String,
    title: String,
    severity: Severity,
    cwe: u32,
    reason: String,
    fix: String,
    examples: BTreeMap<String, Example>,
}

pub(super) fn find(rules: &[Rule], id: &str) -> Result<usize, Failure> {
    check_query("id", id)?;
    rules.iter().position(|it| it.id == id).ok_or_else(|| {
        let mut nearest: Vec<&String> = rules.iter().map(|it| &it.id).collect();
        nearest.sort_by_cached_key(|it| {
            (
                !it.contains(id),
                strsim::osa_distance(it, &id[..id.floor_char_boundary(100)]),
            )
        });
        let nearest: Vec<String> = nearest.into_iter().take(MOST_NEAREST).cloned().collect();
        Failure::NoTarget {
            target: id.to_owned(),
            advice: format!(": the nearest rules are {}", nearest.join(", ")),
            nearest,
        }
    })
}

impl Operation for Guide {
    const NAME: &str = "rule";
    const TOOLSET: Option<Toolset> = Some(Toolset::Security);
    type Answer = Guides;

    fn run(&self, session: &Session<'_>) -> Result<Guides, Failure> {
        let graph = session.graph()?;
        let mut rules = rules_of(session.project, graph, Scope::All)?;
        if let Some(id) = &self.id {
            rules = vec![rules.swap_remove(find(&rules, id)?)];
        }
        let failures = || {
            rules.iter().flat_map(|rule| {
                rule.failures()
                    .into_iter()
                    .map(|it| format!("{}: {it}", rule.id))
            })
        };
        let failures = self.test.then(|| failures().collect());
        let describe = |Rule {
                            id,
                            title,
                            severity,
                            cwe,
                            reason,
                            fix,
                            examples,
                            ..
                        }: Rule| Described {
            id,
            title,
            severity,
            cwe,
            reason,
            fix,
            examples,
        };
        let languages = crate::answer::main_languages(graph)
            .into_iter()
            .filter_map(|it| callweave_security::code::label_of(it.0));
        Ok(Guides {
            failures,
            rules: rules.into_iter().map(describe).collect(),
            languages: languages.collect(),
        })
    }
}

impl Answer for Guides {
    fn write(&self, page: &mut Page) {
        if let Some(failures) = &self.failures {
            page.line(format_args!(
                "{} tested, {}",
                count(self.rules.len(), "rule"),
                count(failures.len(), "failure")
            ));
            return page.list(failures, 1, |it| format!("  {it}"));
        }
        let heading = |it: &Described| {
            format!(
                "{}  {}, CWE-{}: {}",
                it.id,
                it.severity.name(),
                it.cwe,
                it.title
            )
        };
        let [rule] = &self.rules[..] else {
            page.line(count(self.rules.len(), "rule"));
            return page.list(&self.rules, 1, |it| format!("  {}", heading(it)));
        };
        page.line(heading(rule));
        page.line(format_args!(
            "why: {}",
            rule.reason.trim().replace('\n', " ")
        ));
        page.line(format_args!("fix: {}", rule.fix.trim().replace('\n', " ")));
        page.line(format_args!(
            "to suppress one: a comment `callweave:ignore {} REASON` on or above its line",
            rule.id
        ));
        let is_own = |label: &String| self.languages.contains(&&**label);
        let (own, others): (Vec<_>, Vec<_>) = rule.examples.iter().partition(|it| is_own(it.0));
        let (wanted, others) = if own.is_empty() {
            (others, own)
        } else {
            (own, others)
        };
        for (label, example) in &wanted[..page.allow(wanted.len(), 1)] {
            for (kind, text) in [("flagged", &example.flagged), ("fixed", &example.fixed)] {
                page.gap();
                page.line(format_args!("{label}, {kind}:"));
                text.lines()
                    .for_each(|it| page.line(format_args!("    {it}")));
            }
        }
        page.gap();
        page.row(
            "also covers",
            &Vec::from_iter(others.iter().map(|it| it.0)),
            1,
        );
    }

    fn is_success(&self) -> bool {
        self.failures.as_ref().is_none_or(Vec::is_empty)
    }
}

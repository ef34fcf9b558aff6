use std::collections::BTreeMap;

use callweave_facts::FileId;
use callweave_history::BlobExtent;
use callweave_index::Graph;
use callweave_security::{Grade, Rule, Severity};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::coverage::Coverage;
use super::sarif;
use crate::answer::{Answer, Page};
use crate::audited::{Auditor, Delta, Reported, Scope, write_extent};
use crate::catalogue::Operation;
use crate::operations::flags::{Flags, tally};
use crate::session::Session;
use crate::sides::Sides;
use crate::{Failure, Toolset};

/// Findings that there is no room to explain are still named, a line to each.
const EXPLAINED_DIVISOR: usize = 2;
/// A rule's further low findings, as of tokens in tests, would bury the other rules'.
const MOST_LOW_OF_A_RULE: usize = 5;

/// Security findings in code, configuration and secrets, with the input's path and the routes that reach each.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Audit {
    /// Only the findings in this file, folder or glob
    path: Option<String>,
    /// Only this rule
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Only the findings that the uncommitted changes add
    #[arg(long)]
    #[serde(default)]
    changed: bool,
    /// Only those that what is staged adds
    #[arg(long)]
    #[serde(default)]
    staged: bool,
    /// Only those added since the merge base with this branch or commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Also look for secrets in past commits
    #[arg(long)]
    #[serde(default)]
    history: bool,
    /// Also list the findings that a comment or a triage suppresses
    #[arg(long)]
    #[serde(default)]
    suppressed: bool,
    /// Write SARIF 2.1.0
    #[arg(long)]
    #[serde(skip)]
    sarif: bool,
    #[command(flatten)]
    #[serde(skip)]
    flags: Flags,
}

#[derive(Serialize)]
pub(in crate::operations) struct Audited {
    /// `None` if nothing could be checked, or only a part of the findings was asked for.
    grade: Option<Grade>,
    /// The gravest first.
    pub(super) findings: Vec<Reported>,
    pub(super) suppressed: Vec<Reported>,
    #[serde(flatten)]
    pub(super) coverage: Coverage,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<BlobExtent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    #[serde(skip)]
    pub(super) rules: Vec<Rule>,
    #[serde(skip)]
    headline: String,
    #[serde(skip)]
    lists_suppressed: bool,
    #[serde(skip)]
    is_sarif: bool,
    #[serde(skip)]
    is_tripped: bool,
}

impl Operation for Audit {
    const NAME: &str = "audit";
    const TOOLSET: Option<Toolset> = Some(Toolset::Security);
    type Answer = Audited;

    fn run(&self, session: &Session<'_>) -> Result<Audited, Failure> {
        let is_of_change = self.changed || self.staged || self.base.is_some();
        if self.history && is_of_change {
            return Err(Failure::Usage(
                "`history` cannot be given with `changed`, `staged` or `base`".to_owned(),
            ));
        }
        let filter = self.flags.filter(session, self.path.as_deref())?;
        let graph: &Graph = session.graph()?;
        let mut auditor = Auditor::new(session.project, graph, Scope::All)?;
        if let Some(id) = &self.rule {
            let place = super::rule::find(&auditor.rules, id)?;
            auditor.rules = vec![auditor.rules.swap_remove(place)];
        }
        let (mut found, coverage, fixed) = if is_of_change {
            let sides = Sides::of_change(session, self.base.as_deref(), self.staged)?;
            let delta = Delta::of(session.project, &sides.compare())?;
            sides.check()?;
            (
                delta.added,
                Coverage::of(graph, &delta.scan, &[]),
                delta.fixed.len(),
            )
        } else {
            let files = graph
                .files()
                .listed()
                .filter(|it| filter.admits_path(&it.1.path));
            let files: Vec<FileId> = files.map(|it| it.0).collect();
            let (found, scan) = auditor.audit(graph, &files);
            (found, Coverage::of(graph, &scan, &files), 0)
        };
        let history = self
            .history
            .then(|| auditor.add_past(session, &mut found))
            .transpose()?;
        found.retain(|it| {
            let mut files = it.flow.iter().map(|it| &it.file).chain([&it.file]);
            files.any(|it| filter.admits_path(it))
                && self.rule.as_ref().is_none_or(|id| *id == it.rule)
        });
        let (findings, suppressed): (Vec<_>, Vec<_>) =
            found.into_iter().partition(Reported::is_open);
        let is_exposed = |it: &Reported| {
            it.severity == Severity::High
                && !it.flow.is_empty()
                && it.routes.iter().any(|it| !it.guarded)
        };
        let is_whole = !is_of_change && self.rule.is_none();
        let grade = (is_whole && coverage.is_gradable()).then(|| {
            Grade::of(
                findings.iter().map(|it| it.severity),
                findings.iter().any(is_exposed),
            )
        });
        let counts = tally(findings.iter().map(Reported::level));
        Ok(Audited {
            headline: match grade {
                Some(grade) => format!("grade {grade:?}: {counts}"),
                None if is_of_change => format!("the change adds {counts}, and fixes {fixed}"),
                None if is_whole => {
                    format!("no grade, as no code or configuration could be checked: {counts}")
                }
                None => counts,
            },
            is_tripped: self.flags.is_tripped(findings.iter().map(Reported::level)),
            grade,
            findings,
            suppressed,
            coverage,
            history,
            notice: auditor.notice,
            rules: auditor.rules,
            lists_suppressed: self.suppressed,
            is_sarif: self.sarif,
        })
    }
}

impl Answer for Audited {
    fn is_data(&self) -> bool {
        self.is_sarif
    }

    fn write(&self, page: &mut Page) {
        if self.is_sarif {
            return page.data(&format!("{:#}\n", sarif::log(self)));
        }
        self.notice.iter().for_each(|it| page.line(it));
        match self.suppressed.len() {
            0 => page.line(&self.headline),
            suppressed => page.line(format_args!("{}; {suppressed} suppressed", self.headline)),
        }
        self.coverage.write(page);
        self.history.iter().for_each(|it| write_extent(it, page));
        let is_of_one_rule = self.findings.windows(2).all(|it| it[0].rule == it[1].rule);
        let (mut low, mut listed) = (
            BTreeMap::<&str, usize>::new(),
            Vec::from_iter(&self.findings),
        );
        listed.retain(|it| {
            let count = low.entry(&it.rule).or_default();
            *count += usize::from(it.severity == Severity::Low && !is_of_one_rule);
            *count <= MOST_LOW_OF_A_RULE
        });
        let grave = listed.partition_point(|it| it.severity > Severity::Low);
        let explained = page.allow(
            if grave == 0 { listed.len() } else { grave },
            EXPLAINED_DIVISOR,
        );
        for finding in &listed[..explained] {
            page.gap();
            finding.write(page);
        }
        page.gap();
        page.list(&listed[explained..], EXPLAINED_DIVISOR, |it| {
            format!("{it}  #{:.8}", it.fingerprint)
        });
        for (rule, count) in low.into_iter().filter(|it| it.1 > MOST_LOW_OF_A_RULE) {
            let command = page.command_with("audit", "rule", rule);
            page.line(format_args!(
                "+{} more low: {command}",
                count - MOST_LOW_OF_A_RULE
            ));
        }
        let suppressed = if self.lists_suppressed {
            &self.suppressed[..]
        } else {
            &[]
        };
        for finding in &suppressed[..page.allow(suppressed.len(), EXPLAINED_DIVISOR)] {
            page.gap();
            finding.write(page);
        }
        if let Some(first) = self.findings.first() {
            page.gap();
            page.line(format_args!(
                "a rule's guide: {}",
                page.command("rule", &first.rule)
            ));
        }
    }

    fn is_success(&self) -> bool {
        !self.is_tripped
    }
}

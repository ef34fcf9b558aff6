use callweave_notes::Triage;
use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page};
use crate::audited::{Auditor, OPEN, Reported, Scope};
use crate::catalogue::{Access, Operation};
use crate::noted::text::{MOST_REASON_BYTES, author, one_line};
use crate::session::Session;
use crate::{Failure, Toolset};

/// A shorter start of a fingerprint could be a slip that happens to match.
const LEAST_DIGITS: usize = 6;

/// Record that a security finding is false or accepted, with who, when and why. It then no longer counts.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Decide {
    /// Its fingerprint, as `audit` prints it after #, or its FILE:LINE
    finding: String,
    /// What was decided
    verdict: Verdict,
    /// Why
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Who decides [default: git's user.name, or the account's name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// It is one that only `audit --history` lists
    #[arg(long)]
    #[serde(default)]
    history: bool,
}

#[derive(Clone, Copy, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Verdict {
    FalsePositive,
    Accepted,
    /// Takes an earlier verdict back
    Open,
}

#[derive(Serialize)]
pub(in crate::operations) struct Decided {
    finding: Reported,
    verdict: String,
    author: String,
}

impl Operation for Decide {
    const NAME: &str = "triage";
    const TOOLSET: Option<Toolset> = None;
    const IS_LOCAL: bool = false;
    const ACCESS: Access = Access::Writes;
    type Answer = Decided;

    fn role(&self) -> crate::Role {
        crate::Role::Admin
    }

    fn run(&self, session: &Session<'_>) -> Result<Decided, Failure> {
        let (project, graph) = (session.project, session.graph()?);
        let reason = one_line("reason", &self.reason, MOST_REASON_BYTES)?;
        let author = author(project, self.by.as_deref())?;
        let files = Vec::from_iter(graph.files().listed().map(|it| it.0));
        let auditor = Auditor::new(project, graph, Scope::All)?;
        let (mut found, _) = auditor.audit(graph, &files);
        if self.history {
            auditor.add_past(session, &mut found)?;
        }
        let wanted = self.finding.trim().trim_start_matches('#');
        found.retain(|it| {
            wanted.len() >= LEAST_DIGITS && it.fingerprint.starts_with(wanted)
                || wanted == format!("{}:{}", it.file, it.line)
        });
        if found.len() > 1 {
            let listed = Vec::from_iter(
                found
                    .iter()
                    .map(|it| format!("{} ({})", it.fingerprint, it.rule)),
            )
            .join(", ");
            return Err(Failure::Usage(format!(
                "several findings match; give one of {listed}"
            )));
        }
        let finding = found.pop().ok_or_else(|| Failure::NoTarget {
            target: self.finding.clone(),
            nearest: Vec::new(),
            advice: ": give the fingerprint or the FILE:LINE of a finding that `audit --suppressed` lists".to_owned(),
        })?;
        let verdict = match self.verdict {
            Verdict::FalsePositive => "false-positive",
            Verdict::Accepted => "accepted",
            Verdict::Open => OPEN,
        };
        let triage = Triage {
            verdict: verdict.to_owned(),
            reason,
            author,
            date: String::new(),
        };
        project.add_triage(&finding, &triage)?;
        Ok(Decided {
            finding,
            verdict: triage.verdict,
            author: triage.author,
        })
    }
}

impl Answer for Decided {
    fn write(&self, page: &mut Page) {
        page.line(&self.finding);
        page.line(format_args!("now {}, by {}", self.verdict, self.author));
    }
}

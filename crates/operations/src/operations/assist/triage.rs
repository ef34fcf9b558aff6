use std::collections::HashSet;

use callweave_ask::Client;
use callweave_impact::Node;
use callweave_index::Graph;
use callweave_notes::book::{Id, Kind};
use callweave_security::Rule;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generated, Shortfall};
use crate::answer::{Answer, Page, count};
use crate::assisted::{CAUTION, client, with_surroundings};
use crate::audited::{Auditor, Reported, Scope};
use crate::catalogue::{Access, Operation};
use crate::noted::Site;
use crate::noted::text::{quoted, shortened};
use crate::operations::flags::Flags;
use crate::session::Session;
use crate::{Failure, Toolset};

const INSTRUCTIONS: &str = r#"Judge whether this security finding is real. Reply with a JSON object: {"verdict": "real", "false-positive" or "unsure", "reason": one or two sentences}."#;
const MOST_REASON_BYTES: usize = 600;

/// Get an opinion on each open finding of `audit`. It is stored as a note, and suppresses nothing.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct Triage {
    /// Only the findings in this file, folder or glob
    path: Option<String>,
    /// At most so many, the gravest first
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Verdict {
    Real,
    #[serde(alias = "false_positive", alias = "false positive")]
    FalsePositive,
    Unsure,
}

impl Verdict {
    fn name(self) -> &'static str {
        match self {
            Self::Real => "real",
            Self::FalsePositive => "false-positive",
            Self::Unsure => "unsure",
        }
    }
}

#[derive(Deserialize, Serialize)]
struct Opinion {
    verdict: Verdict,
    reason: String,
}

#[derive(Serialize)]
struct Judged {
    #[serde(flatten)]
    finding: Reported,
    opinion: Opinion,
    note: Id,
}

#[derive(Serialize)]
pub(in crate::operations) struct Opinions {
    model: String,
    findings: Vec<Judged>,
    /// Open findings that got none.
    left: usize,
    #[serde(flatten)]
    shortfall: Shortfall,
}

fn subject(finding: &Reported) -> String {
    format!("{} {:.8}", finding.rule, finding.fingerprint)
}

fn prompt(
    client: &Client,
    graph: &Graph,
    node: Node<'_>,
    finding: &Reported,
    rule: Option<&Rule>,
) -> String {
    let guide = rule.map_or(String::new(), |it| {
        format!("Why it matters: {}\nThe usual fix: {}\n", it.reason, it.fix)
    });
    let flow = String::from_iter(
        finding
            .flow
            .iter()
            .map(|it| format!("Input passes {}:{}  {}\n", it.file, it.line, it.text)),
    );
    let routes = String::from_iter(
        finding
            .routes
            .iter()
            .take(3)
            .map(|it| format!("Reached by {it}\n")),
    );
    let source = with_surroundings(client, graph, node.file, finding.line..=finding.line);
    format!("{finding}\n{guide}{flow}{routes}\n{source}")
}

impl Operation for Triage {
    const NAME: &str = "assist triage";
    const TOOLSET: Option<Toolset> = None;
    const ACCESS: Access = Access::Writes;
    type Answer = Opinions;

    fn run(&self, session: &Session<'_>) -> Result<Opinions, Failure> {
        let (project, graph) = (session.project, session.graph()?);
        let filter = Flags::default().filter(session, self.path.as_deref())?;
        let (client, auditor) = (
            client(project, "triage")?,
            Auditor::new(project, graph, Scope::All)?,
        );
        // Files that are skipped for their secrets are not shown to a model.
        let (mut open, _) = auditor.audit(graph, graph.files().ids());
        let judged = project.read_book(|book| {
            Ok(HashSet::<String>::from_iter(
                book.of_kind(Kind::Opinion)?
                    .into_iter()
                    .filter_map(|it| it.subject),
            ))
        })?;
        open.retain(|it| it.is_open() && filter.admits_path(&it.file));
        // Those that have none come first, so that repeated runs get through all.
        open.sort_by_key(|it| judged.contains(&subject(it)));
        let (all, mut findings, mut shortfall) = (open.len(), Vec::new(), Shortfall::default());
        for finding in open.into_iter().take(self.limit) {
            let Some(file) = graph
                .files()
                .find(&finding.file)
                .filter(|_| shortfall.stopped.is_none())
            else {
                continue;
            };
            let node = Node {
                file,
                symbol: graph.standing_at(file, finding.line),
            };
            let prompt = prompt(
                &client,
                graph,
                node,
                &finding,
                auditor.rules.iter().find(|it| it.id == finding.rule),
            );
            let reply = client.object(
                &format!("{INSTRUCTIONS} {CAUTION}"),
                &prompt,
                |it: Opinion| {
                    Ok(Opinion {
                        reason: shortened(&it.reason, MOST_REASON_BYTES),
                        ..it
                    })
                },
            );
            if let Some(opinion) =
                shortfall.take(&format!("{}:{}", finding.file, finding.line), reply)?
            {
                let generated = Generated {
                    kind: Kind::Opinion,
                    subject: Some(subject(&finding)),
                    text: format!("{}: {}", opinion.verdict.name(), opinion.reason),
                    site: Site::Code(node),
                };
                let note = generated.store(project, graph, &client.model.name)?.id;
                findings.push(Judged {
                    finding,
                    opinion,
                    note,
                });
            }
        }
        Ok(Opinions {
            model: client.model.name.clone(),
            left: all - findings.len(),
            findings,
            shortfall,
        })
    }
}

impl Answer for Opinions {
    fn write(&self, page: &mut Page) {
        page.line(format_args!(
            "{} generated by {}; {} more findings are open",
            count(self.findings.len(), "opinion"),
            self.model,
            self.left
        ));
        self.shortfall.write(page);
        for Judged {
            finding, opinion, ..
        } in &self.findings[..page.allow(self.findings.len(), 1)]
        {
            page.line(format_args!("{finding}  #{:.8}", finding.fingerprint));
            let reason = quoted(page, &opinion.reason);
            page.line(format_args!("  {}: {reason}", opinion.verdict.name()));
        }
        if self
            .findings
            .iter()
            .any(|it| it.opinion.verdict == Verdict::FalsePositive)
        {
            page.line("nothing is suppressed; where you agree: callweave triage FINGERPRINT false-positive --reason TEXT");
        }
    }

    fn is_success(&self) -> bool {
        self.shortfall.is_none()
    }
}

//! A question that a model answers through the catalogue.

use std::collections::BTreeSet;

use callweave_ask::{Ending, Error, Evidence, Inquiry, Judgement, Strategy, Tool, Workbench};
use callweave_index::Progress;
use serde::Serialize;
use serde_json::{Map, Value};

use super::citations::{Citation, checked};
use super::client;
use crate::answer::{Answer, Audience, BYTES_TO_A_TOKEN, Format, Page, clipped, count};
use crate::noted::text::shortened;
use crate::session::Session;
use crate::{Access, CATALOGUE, Entry, Failure, Project};

/// More than any model is allowed to write.
const MOST_ANSWER_BYTES: usize = 64_000;
const EVIDENCE_DIVISOR: usize = 2;

pub(crate) struct Plan<'p> {
    pub task: &'static str,
    pub question: &'p str,
    pub strategy: Strategy,
    /// Names in the catalogue, with spaces between. None of them writes, or can reach a host.
    pub tools: &'static str,
    pub openings: Vec<(&'static str, Value)>,
}

/// Each call brings the graph up to date for itself.
struct Bench<'b> {
    project: &'b Project,
    progress: &'b dyn Progress,
    tools: &'static str,
}

impl Bench<'_> {
    fn entries(&self) -> impl Iterator<Item = &'static Entry> {
        CATALOGUE.iter().filter(|it| {
            it.access == Access::Reads && self.tools.split(' ').any(|name| name == it.name)
        })
    }

    fn citations(&self, answer: &str, evidence: &[Evidence]) -> Result<Vec<Citation>, Failure> {
        self.project.run(self.progress, |it| {
            Ok(checked(it.graph()?, answer, evidence))
        })
    }
}

impl Workbench for Bench<'_> {
    fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        bytes: usize,
    ) -> Result<String, String> {
        let entry = self.entries().find(|it| it.name == tool);
        let entry =
            entry.ok_or_else(|| format!("there is no such tool; there are: {}", self.tools))?;
        let format = Format {
            json: false,
            max_tokens: Some(bytes / BYTES_TO_A_TOKEN),
            audience: Audience::Bystander,
        };
        let reply = entry
            .parse_json(arguments)
            .and_then(|it| it.answer(self.project, format, self.progress));
        reply.map(|it| it.text).map_err(|it| it.message())
    }

    fn judge(&self, answer: &str, evidence: &[Evidence]) -> Judgement {
        let citations = self.citations(answer, evidence).unwrap_or_default();
        let verified = BTreeSet::from_iter(
            citations
                .iter()
                .filter(|it| it.verified)
                .map(|it| (&it.file, it.line)),
        );
        let fault =
            |it: &Citation| Some(format!("{}:{}: {}", it.file, it.line, it.problem.as_ref()?));
        Judgement {
            verified: verified.len(),
            faults: citations.iter().filter_map(fault).collect(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Written {
    model: String,
    answer: Option<String>,
    /// Why there is no answer.
    stopped: Option<String>,
    citations: Vec<Citation>,
    evidence: Vec<Evidence>,
    requests: usize,
}

pub(crate) fn inquire(session: &Session<'_>, plan: Plan<'_>) -> Result<Written, Failure> {
    let project = session.project;
    // A first index does not count against the model's time, but a wrong setting is told before it.
    project.settings.ask.for_task(plan.task)?;
    project.warm(session.progress)?;
    let client = client(project, plan.task)?;
    let most = client.allowance.prompt_bytes / 4;
    if plan.question.len() > most {
        return Err(Failure::Usage(format!(
            "the question has {} bytes, and this model's window leaves room for {most}",
            plan.question.len()
        )));
    }
    let bench = Bench {
        project,
        progress: session.progress,
        tools: plan.tools,
    };
    let tools = bench.entries().map(|entry| {
        let description = entry.describe();
        Tool {
            name: entry.name,
            summary: description.summary,
            schema: description.schema,
        }
    });
    let openings = plan.openings;
    let inquiry = Inquiry {
        client: &client,
        bench: &bench,
        question: plan.question,
        tools: tools.collect(),
        openings,
    };
    let findings = inquiry.pursue(plan.strategy);
    let (answer, stopped) = match findings.ending {
        Ending::Answered(answer) => (Some(shortened(&answer, MOST_ANSWER_BYTES)), None),
        Ending::OutOfSteps => (
            None,
            Some(format!(
                "the model gave no answer in {} steps",
                client.allowance.steps
            )),
        ),
        // A model that never worked is a fault of the settings.
        Ending::Stopped(cause)
            if !matches!(cause, Error::OutOfTime(_))
                && findings.evidence.len() <= inquiry.openings.len() =>
        {
            return Err(cause.into());
        }
        Ending::Stopped(cause) => (None, Some(cause.to_string())),
    };
    Ok(Written {
        citations: bench.citations(answer.as_deref().unwrap_or_default(), &findings.evidence)?,
        model: client.model.name.clone(),
        answer,
        stopped,
        evidence: findings.evidence,
        requests: client.requests(),
    })
}

impl Written {
    fn write_answer(&self, page: &mut Page, answer: &str) {
        let mut marked = answer.to_owned();
        self.citations
            .iter()
            .rev()
            .filter(|it| !it.verified)
            .for_each(|it| marked.insert_str(it.end, " [unverified]"));
        page.line(format_args!(
            "generated by {}; its citations are checked, and its claims are not:",
            self.model
        ));
        let lines = Vec::from_iter(marked.lines());
        let shown = page.allow(lines.len(), 1);
        for line in &lines[..shown] {
            // The bar keeps its words apart from ours.
            page.line(format_args!(
                "| {}",
                clipped(line, page.characters().saturating_mul(4))
            ));
        }
        let faulty = Vec::from_iter(self.citations.iter().filter(|it| !it.verified));
        match self.citations.len() {
            0 => page.line("it cites no place, so nothing in it is checked"),
            all => page.line(format_args!(
                "{} of {} verified",
                all - faulty.len(),
                count(all, "citation")
            )),
        }
        page.list(&faulty, 2, |it| {
            format!(
                "  {}:{}  {}",
                it.file,
                it.line,
                it.problem.as_deref().unwrap_or_default()
            )
        });
        let tools = Vec::from_iter(
            self.evidence
                .iter()
                .filter(|it| !it.failed)
                .map(|it| &it.tool),
        );
        page.row("evidence from", &tools, 4);
    }
}

impl Answer for Written {
    fn write(&self, page: &mut Page) {
        if let Some(answer) = &self.answer {
            return self.write_answer(page, answer);
        }
        page.line(format_args!(
            "no answer: {}. The evidence so far:",
            self.stopped.as_deref().unwrap_or_default()
        ));
        for evidence in self.evidence.iter().filter(|it| !it.failed) {
            page.gap();
            page.line(clipped(&evidence.call(), page.characters()));
            page.list(
                &Vec::from_iter(evidence.result.lines()),
                EVIDENCE_DIVISOR,
                |it| format!("  {it}"),
            );
        }
    }
}

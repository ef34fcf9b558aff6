//! The findings and the sensitive calls within one symbol or file.

use callweave_impact::Node;
use callweave_index::Graph;
use callweave_security::code::survey_lines;
use serde::Serialize;

use super::{Auditor, Danger, Reported, Scope};
use crate::Project;
use crate::answer::Page;

const DIVISOR: usize = 10;

#[derive(Serialize)]
pub(crate) struct Exposure {
    findings: Vec<Reported>,
    sensitive_calls: Vec<Danger>,
}

impl Exposure {
    /// `None` if there is nothing to tell. A rule that cannot be read is for `audit` to report.
    pub fn of(project: &Project, graph: &Graph, Node { file, symbol }: Node<'_>) -> Option<Self> {
        let lines = symbol.map_or(1..=u32::MAX, |it| {
            it.definition().first_line..=it.definition().last_line
        });
        let mut references = graph.facts(file)?.references.iter();
        references.find(|it| lines.contains(&it.line))?;
        let auditor = Auditor::new(project, graph, Scope::Code).ok()?;
        let (hits, mut calls) = survey_lines(graph, &auditor.rules, file, &lines);
        let mut findings = auditor.report(graph, hits);
        calls.retain(|call| findings.iter().all(|it| it.line != call.line));
        findings.retain(Reported::is_open);
        let sensitive_calls: Vec<Danger> = calls
            .iter()
            .map(|it| Danger::of_call(graph, &auditor.rules, it))
            .collect();
        (findings.len() + sensitive_calls.len() > 0).then_some(Self {
            findings,
            sensitive_calls,
        })
    }

    pub fn write(&self, page: &mut Page) {
        if !self.findings.is_empty() {
            page.line("security findings:");
            page.list(&self.findings, DIVISOR, |it| {
                format!(
                    "  {} {} {}: {}",
                    it.line,
                    it.severity.name(),
                    it.rule,
                    it.message
                )
            });
        }
        let calls: Vec<String> = self
            .sensitive_calls
            .iter()
            .map(|it| format!("{} ({})", it.line, it.rule))
            .collect();
        page.row("sensitive calls, on lines", &calls, DIVISOR);
    }
}

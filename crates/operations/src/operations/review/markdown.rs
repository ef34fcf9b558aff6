//! A review as Markdown. Whatever comes from the project is a code span or is escaped.

use callweave_facts::FileRole;

use super::architecture::Architecture;
use super::report::{Changed, Report};
use crate::answer::markdown::{code, prose};
use crate::answer::{Breach, Fault, Page, by_reason, clipped, count};

const MOST_TEXT_CHARACTERS: usize = 100;
const MOST_TESTS: usize = 8;

fn heading(page: &mut Page, text: &str, items: usize) {
    if items > 0 {
        page.gap();
        page.line(format_args!("### {text}: {items}"));
        page.gap();
    }
}

fn place(file: &str, line: u32, text: &str) -> String {
    format!(
        "  - {} {}",
        code(&format!("{file}:{line}")),
        code(&clipped(text, MOST_TEXT_CHARACTERS))
    )
}

fn faults(page: &mut Page, title: &str, faults: &[Fault], divisor: usize) {
    heading(page, title, faults.len());
    let groups = by_reason(faults);
    for group in &groups[..page.allow(groups.len(), divisor)] {
        page.line(format_args!("- {}", prose(&group[0].reason)));
        page.list(group, divisor, |it| place(&it.file, it.line, &it.text));
    }
}

fn architecture(page: &mut Page, found: &Architecture, divisor: usize) {
    heading(page, "New boundary violations", found.new_violations.len());
    let groups = Breach::by_rule(&found.new_violations);
    for group in &groups[..page.allow(groups.len(), divisor)] {
        page.line(format_args!("- {}", prose(&group[0].heading())));
        page.list(group, divisor, |it| {
            format!("  - {}", code(&it.site.to_string()))
        });
    }
    heading(page, "New cycles", found.new_cycles.len());
    page.list(&found.new_cycles, divisor, |it| {
        format!("- {}", code(&it.to_string()))
    });
}

fn changes(page: &mut Page, title: &str, changes: &[&Changed], divisor: usize) {
    heading(page, title, changes.len());
    page.list(changes, divisor, |it| {
        format!(
            "- {}: {}",
            code(&it.place.to_string()),
            prose(&it.describe())
        )
    });
}

pub(super) fn write(report: &Report, page: &mut Page) {
    match report.broken.len() {
        0 => page.line("## Callweave: nothing found broken"),
        places => page.line(format_args!(
            "## Callweave: {} broken",
            count(places, "place")
        )),
    }
    for line in [report.headline(), report.risk_line()]
        .iter()
        .chain(&report.notice)
    {
        page.gap();
        page.line(prose(line));
    }
    faults(page, "Broken", &report.broken, 1);
    architecture(page, &report.architecture, 2);
    if let Some(summary) = report.security.summary() {
        page.gap();
        page.line(format_args!("### Security: {summary}"));
        page.gap();
        page.list(&report.security.added, 2, |it| {
            format!(
                "- {} {} {}: {}",
                it.severity.name(),
                code(&it.rule),
                code(&format!("{}:{}", it.file, it.line)),
                prose(&it.message)
            )
        });
    }
    faults(
        page,
        "Not edited, and now leading elsewhere",
        &report.retargeted,
        2,
    );
    let to_check: Vec<&Changed> = report.to_check().collect();
    heading(
        page,
        "New signatures with calls not yet touched",
        to_check.len(),
    );
    for changed in &to_check[..page.allow(to_check.len(), 3)] {
        page.line(format_args!("- {}", code(&changed.place.name)));
        page.list(&changed.untouched_callers, 3, |it| {
            place(&it.file, it.line, &it.text)
        });
    }
    let (api, others): (Vec<&Changed>, Vec<&Changed>) = report
        .changes
        .iter()
        .filter(|it| it.role != FileRole::Test)
        .partition(|it| it.breaks_api == Some(true));
    changes(page, "Breaking changes to the public API", &api, 2);
    changes(page, "Changed", &others, 3);
    heading(page, "Routes reached", report.routes.len());
    page.list(&report.routes, 4, |it| {
        format!("- {}", code(&it.to_string()))
    });
    if report.files.is_empty() {
        return;
    }
    let plan = &report.plan;
    page.gap();
    page.line("### Tests");
    page.gap();
    page.line(plan.summary());
    page.gap();
    for test in &plan.tests[..page.allow(plan.tests.len().min(MOST_TESTS), 3)] {
        page.line(format_args!(
            "- {} {}",
            code(&test.place()),
            code(test.marks().trim())
        ));
    }
    for (label, commands) in [
        ("Run", &plan.commands),
        ("The whole suite", &plan.suite_commands),
        ("Build and lint", &plan.check_commands),
    ] {
        if !commands.is_empty() {
            page.gap();
            page.line(format_args!("{label}:"));
            page.gap();
            // An indented block has no fence for its text to close.
            commands
                .iter()
                .for_each(|it| page.line(format_args!("    {it}")));
        }
    }
}

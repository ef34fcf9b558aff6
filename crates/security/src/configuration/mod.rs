//! The rules on configuration. Every format is read into one kind of tree, so a rule is only paths and conditions.

mod check;
mod condition;
mod detail;
mod path;
mod updates;

use std::cmp::Reverse;

use callweave_documents::settings::{self, Setting};
use callweave_facts::{FileId, FileRole, SkipReason, folder_of};
use callweave_index::{File, Graph};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::check::Check;
use self::check::{Found, Subject};
use self::updates::Project;
use crate::{Hit, Rule, Scan, Severity};

/// Configuration in these is for trying things out, at whatever depth they lie. A file's role covers the others.
const PERIPHERAL_FOLDERS: [&str; 7] = [
    "test",
    "testing",
    "fixtures",
    "test-fixtures",
    "unittests",
    "sample",
    ".devcontainer",
];

pub(crate) fn scan(graph: &Graph, rules: &[Rule], files: &[FileId]) -> Scan {
    let mut scan = Scan::default();
    let is_for = |subject| {
        rules
            .iter()
            .flat_map(|it| &it.configuration)
            .any(|it| it.subject == subject)
    };
    if rules.iter().all(|it| it.configuration.is_empty()) {
        return scan;
    }
    let files = Vec::from_iter(
        files
            .iter()
            .copied()
            .filter(|&it| is_ours(&graph.files()[it])),
    );
    let wanted: FxHashSet<FileId> = files.iter().copied().collect();
    let (project, mut found) = (Project::of(graph), Vec::new());
    let scanned = settings::read(graph, &files, |file, mut sheet| {
        project.add_uncovered(&mut sheet);
        let (subject, kind) = Subject::of(sheet.format);
        let scanned = Scanned {
            graph,
            file,
            defaults: sheet.defaults,
            subject,
            is_whole: sheet.flaw.is_none(),
        };
        let hits = scanned.hits(rules, &sheet.roots);
        is_for(subject).then_some((scanned, kind, sheet.flaw, hits))
    });
    for (scanned, kind, flaw, hits) in scanned.into_iter().flatten() {
        found.extend(hits);
        match flaw {
            Some(flaw) => scan.unchecked.push((scanned.file, flaw)),
            None => {
                let files = std::iter::once(scanned.file).chain(scanned.defaults);
                scan.checked.extend(files.map(|it| (it, kind)));
            }
        }
    }
    if let Some((file, root)) = project.tree().filter(|_| is_for(Subject::Project)) {
        let scanned = Scanned {
            graph,
            file,
            defaults: None,
            subject: Subject::Project,
            is_whole: true,
        };
        found.extend(scanned.hits(rules, &[root]));
        scan.checked.push((file, "manifest"));
    }
    let mut seen = FxHashSet::default();
    scan.checked
        .retain(|it| wanted.contains(&it.0) && seen.insert(it.0));
    scan.unchecked.retain(|it| wanted.contains(&it.0));
    found.retain(|it| wanted.contains(&it.0.file));
    scan.hits = told_apart(graph, found);
    scan
}

/// What others wrote, and what the user has told the index to leave alone, is not looked at.
fn is_ours(file: &File) -> bool {
    let is_left_alone = matches!(
        file.skipped,
        Some(
            SkipReason::Ignored
                | SkipReason::Dependencies
                | SkipReason::NestedRepository
                | SkipReason::NotRegular
        )
    );
    file.role != FileRole::Vendored && !is_left_alone
}

fn is_peripheral(file: &File) -> bool {
    !matches!(file.role, FileRole::Production | FileRole::Generated)
        || folder_of(&file.path)
            .split('/')
            .any(|it| PERIPHERAL_FOLDERS.contains(&it))
}

/// Keeps a rule's gravest hit on each value of a line, however many aliases or templates use that, and numbers the hits
/// that have one identity.
fn told_apart(graph: &Graph, mut found: Vec<(Hit, u64)>) -> Vec<Hit> {
    found.sort_by_key(|(it, _)| {
        (
            &graph.files()[it.file].path,
            it.rule,
            it.line,
            Reverse(it.severity),
        )
    });
    let mut seen = FxHashSet::default();
    found.retain(|(it, value)| seen.insert((it.file, it.rule, it.line, *value)));
    let mut hits = Vec::from_iter(found.into_iter().map(|it| it.0));
    let mut counts = FxHashMap::default();
    for hit in &mut hits {
        let count = counts
            .entry((hit.file, hit.rule, hit.identity.clone()))
            .or_insert(0);
        *count += 1;
        if *count > 1 {
            hit.identity += &format!(" {count}");
        }
    }
    hits
}

struct Scanned<'g> {
    graph: &'g Graph,
    file: FileId,
    defaults: Option<FileId>,
    subject: Subject,
    is_whole: bool,
}

impl Scanned<'_> {
    /// Each with its [`Found::value`].
    fn hits(&self, rules: &[Rule], roots: &[Setting]) -> Vec<(Hit, u64)> {
        let mut hits = Vec::new();
        for (index, rule) in rules.iter().enumerate() {
            for check in rule
                .configuration
                .iter()
                .filter(|it| it.subject == self.subject)
            {
                let severity = rule.severity.min(check.severity.unwrap_or(rule.severity));
                let mut last = None;
                for found in roots.iter().flat_map(|it| check.find(it, self.is_whole)) {
                    // A script's matches come in order, so each is sought below the one before.
                    let after = last
                        .filter(|it: &(u32, u32)| it.0 == found.line)
                        .map(|it| it.1);
                    let line = self.line_of(&found, after);
                    last = Some((found.line, line));
                    let value = found.value;
                    hits.push((self.hit(index, severity, line, found), value));
                }
            }
        }
        hits
    }

    fn hit(&self, rule: usize, severity: Severity, line: u32, mut found: Found) -> Hit {
        let severity = match severity {
            _ if is_peripheral(&self.graph.files()[self.file]) => Severity::Low,
            _ if !found.is_lowered => severity,
            Severity::High => Severity::Medium,
            _ => Severity::Low,
        };
        if found.is_doubtful {
            found.detail += ", depending on a variable or a condition";
        }
        let (file, line) = self
            .defaults
            .zip(found.default_line)
            .unwrap_or((self.file, line));
        Hit {
            rule,
            file,
            line,
            severity,
            detail: found.detail,
            identity: found.identity,
            flow: Vec::new(),
        }
    }

    /// The line of a script on which a match starts. The script has lost its quotes and folds, so the match is sought.
    fn line_of(&self, found: &Found, after: Option<u32>) -> u32 {
        let is_script = found.end_line > found.line && !found.matched.is_empty();
        let Some(text) = is_script.then(|| self.graph.text(self.file)).flatten() else {
            return found.line;
        };
        let matched = found.matched.trim();
        let lines = after.map_or(found.line, |it| it + 1)..=found.end_line;
        let starts = [matched.lines().next(), matched.split_whitespace().next()];
        let mut starts = starts.into_iter().flatten();
        let line = starts.find_map(|start| {
            let holds = |&line: &u32| text.line(line).contains(start);
            lines.clone().find(holds).or(after.filter(holds))
        });
        line.or(after).unwrap_or(found.line)
    }
}

//! The findings that a change adds, and those that it fixes.

use callweave_facts::FileId;
use callweave_impact::review::Comparison;
use callweave_index::Graph;
use callweave_security::{Scan, Severity};
use serde::Serialize;

use super::{Auditor, Reported, Scope};
use crate::answer::Page;
use crate::{Failure, Project};

#[derive(Default, Serialize)]
pub(crate) struct Delta {
    /// The gravest first. One that has become graver is among them.
    pub added: Vec<Reported>,
    pub fixed: Vec<Reported>,
    /// Of the later side.
    #[serde(skip)]
    pub scan: Scan,
}

/// Whether a new finding is an old one.
type Likeness<'l> = &'l dyn Fn(&Reported, &Reported) -> bool;

impl Delta {
    pub fn of(project: &Project, comparison: &Comparison<'_>) -> Result<Self, Failure> {
        let (before, after): (&Graph, &Graph) = (comparison.before, comparison.after);
        let changed = |graph: &Graph| -> Vec<FileId> {
            let ids = comparison.files.iter().map(|it| it.id);
            ids.filter(|&it| graph.files().get(it).is_some()).collect()
        };
        if comparison.files.is_empty() {
            return Ok(Self::default());
        }
        let auditor = Auditor::new(project, after, Scope::All)?;
        let ((mut added, scan), (mut fixed, _)) = (
            auditor.audit(after, &changed(after)),
            auditor.audit(before, &changed(before)),
        );
        let is_gone = |path: &str| after.files().find_listed(path).is_none();
        // First by fingerprint; then a finding that moved with its file; then one whose line was edited.
        let likenesses: [Likeness<'_>; 3] = [
            &|new, old| new.fingerprint == old.fingerprint,
            &|new, old| new.identity == old.identity && is_gone(&old.file),
            &|new, old| new.file == old.file && is_same_place(comparison, new, old),
        ];
        for is_alike in likenesses {
            added.retain(|new| {
                let twin = fixed
                    .iter()
                    .position(|old| old.rule == new.rule && is_alike(new, old));
                twin.is_none_or(|it| {
                    let old = fixed.remove(it);
                    old.severity < new.severity
                        || !old.is_open() && old.fingerprint == new.fingerprint
                })
            });
        }
        added.retain(Reported::is_open);
        fixed.retain(Reported::is_open);
        Ok(Self { added, fixed, scan })
    }

    /// `adds 1 high, fixes 2`. `None` if it does neither.
    pub fn summary(&self) -> Option<String> {
        let added = [Severity::High, Severity::Medium, Severity::Low]
            .into_iter()
            .filter_map(|severity| {
                let count = self
                    .added
                    .iter()
                    .filter(|it| it.severity == severity)
                    .count();
                (count > 0).then(|| format!("{count} {}", severity.name()))
            });
        let added = Some(Vec::from_iter(added).join(" and ")).filter(|it| !it.is_empty());
        let parts = [
            added.map(|it| format!("adds {it}")),
            (!self.fixed.is_empty()).then(|| format!("fixes {}", self.fixed.len())),
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join(", ")).filter(|it| !it.is_empty())
    }

    pub fn write(&self, page: &mut Page, divisor: usize) {
        if let Some(summary) = self.summary() {
            page.line(format_args!("security: {summary}"));
            page.list(&self.added, divisor, |it| format!("  {it}"));
        }
    }
}

/// Whether two lines are one, or stand in one stretch that the change rewrote.
fn is_same_place(comparison: &Comparison<'_>, new: &Reported, old: &Reported) -> bool {
    let Some(changed) = comparison
        .after
        .files()
        .find(&new.file)
        .and_then(|it| comparison.changed(it))
    else {
        return new.line == old.line;
    };
    let kept_above = (1..=new.line)
        .rev()
        .find_map(|it| changed.lines.earlier(it));
    kept_above
        == (1..=old.line)
            .rev()
            .find(|&it| changed.lines.later(it).is_some())
}

//! Two graphs of one project, before and after a change, compared.
//!
//! One graph is laid over the other, so their files share ids, and only the files that were resolved again
//! can have different edges. A fault is reported only if the earlier graph lacks it.

mod absent;
mod access;
mod calls;
mod contracts;
mod lost;
mod named;
mod pairing;
mod renames;
mod requirements;
mod signatures;
mod sites;
mod symbols;

use std::sync::Arc;

use callweave_facts::{FileId, FileRole};
use callweave_index::{File, Graph, Link, Symbol};
use callweave_resolve::{Evidence, SymbolId};
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use symbols::{Change, ChangeKind};

use crate::calls::calls_of;
use crate::{LineMap, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Syntax,
    /// A name leads nowhere.
    Gone,
    Arguments,
    Override,
    /// It works, and runs something else than it did.
    Retargeted,
}

/// A place in the later graph.
pub struct Finding {
    pub file: FileId,
    pub line: u32,
    pub kind: FindingKind,
    pub evidence: Evidence,
    pub reason: String,
}

pub struct ChangedFile {
    pub id: FileId,
    pub lines: LineMap,
}

pub struct Comparison<'g> {
    pub before: &'g Arc<Graph>,
    pub after: &'g Arc<Graph>,
    /// By path.
    pub files: Vec<ChangedFile>,
    /// By path and line.
    pub changes: Vec<Change<'g>>,
    places: FxHashMap<FileId, usize>,
    /// What each symbol that was renamed or moved has become.
    successors: FxHashMap<SymbolId, Symbol<'g>>,
    /// The source files of the later graph whose edges may differ, by path.
    affected: Vec<FileId>,
}

fn indexed(graph: &Graph, id: FileId) -> Option<&File> {
    graph.files().get(id).filter(|it| it.is_indexed())
}

impl<'g> Comparison<'g> {
    /// `resolved` is the [`Graph::resolved_files`] of whichever was laid over the other.
    pub fn new(before: &'g Arc<Graph>, after: &'g Arc<Graph>, resolved: &[FileId]) -> Self {
        let hash = |graph: &Graph, id| indexed(graph, id).map(|it| it.hash);
        let mut ids: Vec<FileId> = [before, after]
            .iter()
            .flat_map(|it| it.files().ids())
            .copied()
            .collect();
        ids.retain(|&id| hash(before, id) != hash(after, id));
        let path = |id| {
            indexed(after, id)
                .or(indexed(before, id))
                .map(|it| &it.path)
        };
        ids.sort_by_key(|&id| path(id));
        ids.dedup();
        let lines = |graph: &'g Graph, id| {
            let text = indexed(graph, id).and_then(|_| graph.text(id));
            text.map_or("", |it| it.as_str()).lines().map(str::trim_end)
        };
        let files = ids.iter().map(|&id| ChangedFile {
            id,
            lines: LineMap::between(lines(before, id), lines(after, id)),
        });
        let mut comparison = Self {
            before,
            after,
            files: files.collect(),
            changes: Vec::new(),
            places: ids.iter().copied().zip(0..).collect(),
            successors: FxHashMap::default(),
            affected: Vec::new(),
        };
        comparison.find_changes();
        let reshaped = comparison
            .changes
            .iter()
            .filter_map(|it| it.reshapes(after));
        let users = reshaped
            .flat_map(|it| after.files_using(it.id()))
            .map(|it| it.0);
        let mut affected: Vec<FileId> = resolved.iter().chain(&ids).copied().chain(users).collect();
        affected.retain(|&id| indexed(after, id).is_some_and(|it| it.language.is_some()));
        affected.sort_by(|&a, &b| after.files().order(a, b));
        affected.dedup();
        comparison.affected = affected;
        comparison
    }

    pub fn changed(&self, file: FileId) -> Option<&ChangedFile> {
        Some(&self.files[*self.places.get(&file)?])
    }

    /// Whether the later graph has this line as the earlier one did.
    fn is_kept(&self, file: FileId, line: u32) -> bool {
        self.changed(file)
            .is_none_or(|it| it.lines.earlier(line).is_some())
    }

    /// What a symbol of the earlier graph is in the later one.
    fn successor(&self, id: SymbolId) -> Option<Symbol<'g>> {
        self.successors
            .get(&id)
            .copied()
            .or_else(|| self.after.symbol(id))
    }

    /// Whether the change left a file that no longer parses, so that what it seems to lack may be there.
    fn is_garbled(&self, file: FileId) -> bool {
        is_faulty(self.after, file) && !is_faulty(self.before, file)
    }

    /// Whether the change made a file parse, so that what it seemed to hold may have been misread.
    fn is_mended(&self, file: FileId) -> bool {
        is_faulty(self.before, file) && !is_faulty(self.after, file)
    }

    /// Production code first, then by path and line, with one to a line.
    pub fn findings(&self) -> Vec<Finding> {
        let files = self.after.files();
        let garbled = self
            .files
            .iter()
            .filter(|it| self.is_garbled(it.id) && !is_sample(&files[it.id]));
        let mut findings: Vec<Finding> = garbled
            .filter_map(|it| {
                let fault = files[it.id].fault.as_ref()?;
                Some(Finding {
                    file: it.id,
                    line: fault.line,
                    kind: FindingKind::Syntax,
                    evidence: Evidence::Exact,
                    reason: format!("syntax error: {}", fault.message),
                })
            })
            .collect();
        findings.extend(self.faulty_sites());
        findings.extend(self.broken_contracts());
        findings.extend(self.hidden_uses());
        findings.extend(self.stale_names());
        findings.sort_by(|a, b| {
            let by_place = files[a.file]
                .role
                .cmp(&files[b.file].role)
                .then(files.order(a.file, b.file));
            by_place.then((a.line, a.kind, a.evidence).cmp(&(b.line, b.kind, b.evidence)))
        });
        findings.dedup_by_key(|it| (it.file, it.line));
        findings
    }

    /// The calls of a changed symbol that stand on lines which the change left alone.
    pub fn untouched_callers(&self, change: &Change<'g>) -> Vec<Link<'g>> {
        let calls = change.after.map(calls_of).unwrap_or_default().into_iter();
        let links = calls.filter(|it| !it.is_doubtful()).map(|it| it.link);
        links
            .filter(|it| self.is_kept(it.file, it.line()))
            .collect()
    }

    /// The code of the later graph whose behaviour the change, or what it broke, may alter.
    pub fn seeds(&self, findings: &[Finding]) -> Vec<Node<'g>> {
        let at = |file, line| Node {
            file,
            symbol: self.after.standing_at(file, line),
        };
        let changed = self.changes.iter().filter_map(|it| it.after);
        let mut seeds: Vec<Node<'g>> = changed
            .flat_map(|it| {
                std::iter::once(it).chain(
                    it.members()
                        .into_iter()
                        .filter(move |member| self.before.symbol(member.id()).is_none()),
                )
            })
            .map(Node::of)
            .chain(findings.iter().map(|it| at(it.file, it.line)))
            .collect();
        // A file in which no symbol changed has changed at its top.
        for file in self
            .files
            .iter()
            .filter(|it| self.after.facts(it.id).is_some())
        {
            let is_code = |graph: &Graph, line| {
                graph
                    .text(file.id)
                    .is_some_and(|it| !it.line(line).trim().is_empty())
            };
            let has_code = file.lines.added().any(|it| is_code(self.after, it))
                || file.lines.removed().any(|it| is_code(self.before, it));
            if has_code && !seeds.iter().any(|it| it.file == file.id) {
                seeds.push(Node::top(file.id));
            }
        }
        seeds
    }
}

/// Tests keep code as data, which is often wrong on purpose.
fn is_sample(file: &File) -> bool {
    let is_data = |folder: &str| {
        folder.contains("fixture") || matches!(folder, "testdata" | "data" | "ui" | "fail")
    };
    file.role == FileRole::Vendored
        || file.role == FileRole::Test && file.path.split('/').any(is_data)
}

fn is_faulty(graph: &Graph, file: FileId) -> bool {
    indexed(graph, file).is_some_and(|it| it.fault.is_some())
}

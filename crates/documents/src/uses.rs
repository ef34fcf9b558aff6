//! From what a document refers to, to what that is.

use std::ops::RangeInclusive;

use callweave_facts::{FileId, file_name, folder_of};
use callweave_index::Symbol;
use callweave_resolve::Evidence;
use rustc_hash::FxHashMap;

use crate::document::{Reference, Scope, Wanted};
use crate::readers::{Format, slug};
use crate::{Absence, Item, Kind, Library, Located, Relation};

#[derive(Clone, PartialEq)]
pub enum Thing<'g> {
    Item(Located),
    Symbol(Symbol<'g>),
    File(FileId),
    /// The root is the empty string.
    Folder(String),
    /// A file that is there and is not indexed, such as a picture.
    Skipped,
}

pub struct Use<'g> {
    pub line: u32,
    pub relation: Relation,
    pub evidence: Evidence,
    pub thing: Thing<'g>,
}

/// A reference that leads to nothing in the repository.
pub struct DeadEnd {
    pub line: u32,
    pub written: String,
    pub absence: Absence,
}

pub(crate) type Found<'g> = Vec<(Thing<'g>, Evidence)>;

impl<'g> Library<'g> {
    /// What some lines refer to, by line. Looking up the code that prose mentions is the dear part, and may be left out.
    pub fn uses(
        &self,
        file: FileId,
        lines: RangeInclusive<u32>,
        with_code: bool,
    ) -> (Vec<Use<'g>>, Vec<DeadEnd>) {
        let (mut uses, mut dead_ends, mut known) = (Vec::new(), Vec::new(), FxHashMap::default());
        let references = self
            .document(file)
            .map_or(&[][..], |it| it.references_in(lines));
        for reference in references
            .iter()
            .filter(|it| with_code || !matches!(it.wanted, Wanted::Code { .. }))
        {
            let Reference {
                line,
                relation,
                absence,
                ..
            } = *reference;
            let found = known
                .entry(&reference.wanted)
                .or_insert_with(|| self.resolve(file, reference));
            if found.is_empty() && absence != Absence::Unremarkable {
                let written = written(&reference.wanted);
                dead_ends.push(DeadEnd {
                    line,
                    written,
                    absence,
                });
            }
            uses.extend(found.iter().cloned().map(|(thing, evidence)| Use {
                line,
                relation,
                evidence,
                thing,
            }));
        }
        (uses, dead_ends)
    }

    pub(crate) fn resolve(&self, from: FileId, reference: &Reference) -> Found<'g> {
        match &reference.wanted {
            Wanted::Item {
                kind: Kind::Value,
                name,
                scope: Scope::Folder(chart),
            } => self.value(chart, name),
            Wanted::Item { kind, name, scope } => {
                let is_elsewhere =
                    matches!(scope, Scope::Folder(it) if it != folder_of(self.path(from)));
                let mut found =
                    self.items_in(Some(from).filter(|_| !is_elsewhere).as_slice(), *kind, name);
                if found.is_empty() || *kind == Kind::Resource {
                    let files = match scope {
                        Scope::File => Vec::new(),
                        Scope::Folder(folder) => self.files_in(folder, name),
                        Scope::Nearest if *kind == Kind::Section => {
                            self.prose_holding(&format!("_{name}:"))
                        }
                        Scope::Nearest => self.configuration_holding(name),
                    };
                    found = self.items_in(&files, *kind, name);
                }
                self.nearest(from, reference.line, found)
            }
            Wanted::Pods(selector) => {
                let mut found = Vec::new();
                for (file, document) in self.documents(&self.configuration_holding("labels")) {
                    let selected = document.items.iter().filter(|item| selects(selector, item));
                    found.extend(selected.map(|it| Located::new(file, it)));
                }
                self.nearest(from, reference.line, found)
            }
            Wanted::Output { module, name } => {
                let calls = self.items_in(
                    &self.files_in(folder_of(self.path(from)), module),
                    Kind::Block,
                    module,
                );
                let folders = calls.iter().filter_map(|it| it.item.source.as_deref());
                let outputs = folders
                    .flat_map(|it| self.items_in(&self.files_in(it, name), Kind::Block, name));
                outputs
                    .map(|it| (Thing::Item(it), Evidence::Exact))
                    .collect()
            }
            Wanted::Path {
                candidates, anchor, ..
            } => {
                // Where a command runs, and where a build has its context, is not written beside it.
                let evidence = match (reference.relation, reference.absence) {
                    (Relation::Runs, Absence::Unremarkable) => Evidence::Inferred,
                    _ => Evidence::Exact,
                };
                let mut things = candidates
                    .iter()
                    .enumerate()
                    .filter_map(|(rank, it)| Some((rank, self.at_path(it)?)));
                let is_fit = |it: &Thing<'_>| {
                    reference.relation != Relation::Runs || matches!(it, Thing::File(_))
                };
                let found = things.find(|it| is_fit(&it.1)).and_then(|(rank, thing)| {
                    let is_guess = rank > 0 && reference.relation == Relation::Copies;
                    let thing = match (thing, anchor) {
                        (Thing::File(file), Some(anchor)) => self.at_anchor(file, anchor)?,
                        (thing, _) => thing,
                    };
                    Some((
                        thing,
                        if is_guess {
                            Evidence::Inferred
                        } else {
                            evidence
                        },
                    ))
                });
                Vec::from_iter(found)
            }
            Wanted::Code {
                text,
                module,
                is_marked,
            } => Vec::from_iter(self.code(from, text, module, *is_marked)),
        }
    }

    fn items_in(&self, files: &[FileId], kind: Kind, name: &str) -> Vec<Located> {
        let mut found = Vec::new();
        for (file, document) in self.documents(files) {
            // A section is asked for by a label, never by its title.
            let is_it = |it: &&Item| match kind {
                Kind::Section => document.has_anchor(name),
                _ => it.kind == kind && it.name == name,
            };
            let named = document.named(name).into_iter().filter(is_it);
            found.extend(named.map(|it| Located::new(file, it)));
        }
        found
    }

    /// The configuration directly in a folder that may define a name, whose first word may be a prefix of ours.
    fn files_in(&self, folder: &str, name: &str) -> Vec<FileId> {
        let mut files = self.files_holding(name.split_once('.').map_or(name, |it| it.1));
        files.retain(|&it| folder_of(self.path(it)) == folder && self.is_configuration(it));
        files
    }

    /// Of each name, those that stand nearest to the file that asks.
    fn nearest(&self, from: FileId, line: u32, mut found: Vec<Located>) -> Found<'g> {
        let asker = self.document(from).and_then(|it| it.item_at(line));
        if let Some(namespace) = asker.and_then(|it| it.namespace.as_ref()) {
            found.retain(|it| it.item.namespace.as_ref().is_none_or(|it| it == namespace));
        }
        // A chart's resources are not mixed with plain manifests, nor with another chart's.
        let chart = |file| match self.format(file) {
            Some(Format::Template(chart)) => chart,
            _ => None,
        };
        found.retain(|it| it.item.kind != Kind::Resource || chart(it.file) == chart(from));
        let closeness = |it: &Located| {
            let pairs = self
                .path(from)
                .split('/')
                .zip(self.path(it.file).split('/'));
            pairs.take_while(|(a, b)| a == b).count()
        };
        found.sort_by(|a, b| a.item.name.cmp(&b.item.name));
        let mut kept = Vec::new();
        for namesakes in found.chunk_by(|a, b| a.item.name == b.item.name) {
            let best = namesakes.iter().map(closeness).max();
            let nearest: Vec<&Located> = namesakes
                .iter()
                .filter(|it| Some(closeness(it)) == best)
                .collect();
            let is_beside =
                |it: &Located| folder_of(self.path(it.file)) == folder_of(self.path(from));
            let evidence = match nearest[..] {
                [only] if namesakes.len() == 1 || is_beside(only) => Evidence::Exact,
                [_] => Evidence::Inferred,
                _ => Evidence::Ambiguous,
            };
            kept.extend(
                nearest
                    .into_iter()
                    .map(|it| (Thing::Item(it.clone()), evidence)),
            );
        }
        kept
    }

    /// The value of that name, or the empty one that it would be put in.
    fn value(&self, chart: &str, name: &str) -> Found<'g> {
        let path = [chart, "values.yaml"].join("/");
        let file = self.graph.files().find(path.trim_start_matches('/'));
        let Some((file, values)) = file.and_then(|it| Some((it, self.document(it)?))) else {
            return Vec::new();
        };
        let mut holders = std::iter::successors(Some(name), |it| Some(it.rsplit_once('.')?.0));
        let item =
            holders.find_map(|name| values.named(name).into_iter().find(|it| it.name == name));
        let item = item.filter(|it| it.name == name || it.line == it.end_line);
        Vec::from_iter(item.map(|it| (Thing::Item(Located::new(file, it)), Evidence::Exact)))
    }

    pub(crate) fn at_path(&self, path: &str) -> Option<Thing<'g>> {
        let files = self.graph.files();
        if let Some(file) = files.find(path) {
            Some(Thing::File(file))
        } else if !files.below(path).is_empty() {
            Some(Thing::Folder(path.to_owned()))
        } else {
            let folder = format!("{path}/");
            let holds_skipped = || files.listed().any(|it| it.1.path.starts_with(&folder));
            let may_be_folder = !file_name(path).contains('.');
            (files.skips(path) || may_be_folder && holds_skipped()).then_some(Thing::Skipped)
        }
    }

    fn at_anchor(&self, file: FileId, anchor: &str) -> Option<Thing<'g>> {
        let digits = anchor
            .strip_prefix('L')
            .and_then(|it| it.split(['-', 'C']).next());
        if let Some(line) = digits.and_then(|it| it.parse::<u32>().ok()) {
            let symbol = self.graph.standing_at(file, line).map(Thing::Symbol);
            return (line <= self.graph.files()[file].lines)
                .then(|| symbol.unwrap_or(Thing::File(file)));
        }
        let Some(document) = self
            .document(file)
            .filter(|_| !self.path(file).ends_with(".html"))
        else {
            return Some(Thing::File(file));
        };
        let mut items = [anchor, &slug(anchor)]
            .map(|it| document.named(it))
            .into_iter()
            .flatten();
        let item = items.next().map(|it| Thing::Item(Located::new(file, it)));
        item.or_else(|| document.has_anchor(anchor).then_some(Thing::File(file)))
    }
}

pub(crate) fn selects(selector: &[(String, String)], item: &Item) -> bool {
    !selector.is_empty() && selector.iter().all(|it| item.labels.contains(it))
}

fn written(wanted: &Wanted) -> String {
    match wanted {
        Wanted::Item { name, .. } | Wanted::Output { name, .. } => name.clone(),
        Wanted::Code { text, .. } => text.clone(),
        Wanted::Path {
            written,
            anchor: Some(anchor),
            ..
        } if !written.contains('#') => format!("{written}#{anchor}"),
        Wanted::Path { written, .. } => written.clone(),
        Wanted::Pods(labels) => {
            let pairs = labels.iter().map(|(key, value)| format!("{key}={value}"));
            format!("pods with {}", Vec::from_iter(pairs).join(" "))
        }
    }
}

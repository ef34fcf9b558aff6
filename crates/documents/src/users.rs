//! The places in documents that refer to an item or a file.

use callweave_facts::{FileId, file_name, folder_of};
use callweave_resolve::Evidence;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Reference, Scope, Wanted};
use crate::readers::{Format, chart_of};
use crate::uses::selects;
use crate::{Item, Kind, Library, Located, Relation, Thing};

/// Files that are named by their folder's path.
const FOLDER_STEMS: [&str; 6] = [
    "README",
    "index",
    "_index",
    "action",
    "kustomization",
    "__main__",
];
/// Each further item costs a search of its own.
const MOST_DEPENDENTS: usize = 200;

pub struct User {
    pub file: FileId,
    pub line: u32,
    pub relation: Relation,
    pub evidence: Evidence,
    pub within: Option<Item>,
}

impl<'g> Library<'g> {
    pub(crate) fn user(
        &self,
        file: FileId,
        line: u32,
        relation: Relation,
        evidence: Evidence,
    ) -> User {
        let within = self.document(file).and_then(|it| it.item_at(line)).cloned();
        User {
            file,
            line,
            relation,
            evidence,
            within,
        }
    }

    /// By path and line.
    pub fn users_of_item(&self, target: &Located) -> Vec<User> {
        let (item, path) = (&target.item, self.path(target.file));
        let Some(document) = self.document(target.file) else {
            return Vec::new();
        };
        let mut files = vec![target.file];
        match item.kind {
            Kind::Value => return self.users_of_value(target),
            Kind::Key | Kind::Step | Kind::Job => {}
            Kind::Stage => files.extend(self.files_that_may_name(target.file)),
            Kind::Section => {
                files.extend(self.files_that_may_name(target.file));
                let labels = document
                    .anchors
                    .iter()
                    .filter(|it| document.items.get(it.1) == Some(item));
                files.extend(labels.flat_map(|it| self.prose_holding(&it.0)));
            }
            _ => {
                let own_name = item
                    .name
                    .split_once(['.', '/'])
                    .map_or(&*item.name, |it| it.1);
                files.extend(self.configuration_holding(own_name));
                if !item.labels.is_empty() {
                    files.extend(self.configuration_holding("selector"));
                }
            }
        }
        // Compose builds the last stage unless it is told otherwise.
        let is_default = item.kind == Kind::Stage && document.items.last() == Some(item);
        let may_be_it = |reference: &Reference| match &reference.wanted {
            Wanted::Item {
                kind: Kind::Section,
                name,
                ..
            } => document.named(name).contains(&item),
            Wanted::Item { name, .. } | Wanted::Output { name, .. } => *name == item.name,
            Wanted::Pods(selector) => selects(selector, item),
            Wanted::Path {
                candidates, anchor, ..
            } => {
                (anchor.is_some() || is_default && reference.relation == Relation::Builds)
                    && candidates.iter().any(|it| it == path)
            }
            Wanted::Code { .. } => false,
        };
        self.users(files, may_be_it, |thing| match thing {
            Thing::Item(it) => it == target,
            Thing::File(file) => is_default && *file == target.file,
            _ => false,
        })
    }

    /// The places in other files that refer to a file or to a part of it, by path and line.
    pub fn users_of_file(&self, target: FileId) -> Vec<User> {
        let path = self.path(target);
        let stem = file_name(path).split('.').next().unwrap_or_default();
        let document = self.document(target);
        let mut files = self.files_that_may_name(target);
        let items = document.map_or(&[][..], |it| &it.items);
        match self.format(target) {
            Some(Format::Terraform | Format::Values) => {
                let folder = folder_of(path);
                let near = self.graph.files().below(folder).iter().copied();
                let is_values = self.format(target) == Some(Format::Values);
                files.extend(near.filter(|&it| {
                    (is_values || folder_of(self.path(it)) == folder) && self.is_configuration(it)
                }));
                files.extend(self.configuration_holding("module source"));
            }
            _ if items.iter().any(|it| it.kind == Kind::Resource) => {
                files.extend(self.configuration_holding("apiVersion"))
            }
            _ if items.iter().any(|it| it.kind == Kind::Define) => {
                files.extend(
                    ["include", "template"]
                        .iter()
                        .flat_map(|it| self.configuration_holding(it)),
                );
            }
            _ => {}
        }
        files.retain(|&it| it != target);
        let may_be_it = |reference: &Reference| match &reference.wanted {
            Wanted::Path { candidates, .. } => candidates.iter().any(|it| it == path),
            Wanted::Code {
                text, is_marked, ..
            } => {
                let named = text.split(':').next().unwrap_or(text);
                file_name(named) == file_name(path)
                    || *is_marked && text.strip_suffix(stem).is_some_and(|it| it.ends_with('.'))
            }
            Wanted::Pods(selector) => items.iter().any(|it| selects(selector, it)),
            Wanted::Item { name, .. } | Wanted::Output { name, .. } => {
                document.is_some_and(|it| !it.named(name).is_empty())
            }
        };
        self.users(files, may_be_it, |thing| match thing {
            Thing::Item(Located { file, .. }) | Thing::File(file) => *file == target,
            Thing::Symbol(symbol) => symbol.file == target,
            _ => false,
        })
    }

    /// The items that depend on one through others, each with its distance, which is two or more.
    pub fn further_users(&self, target: &Located) -> Vec<(User, u32)> {
        let mut seen = FxHashSet::from_iter([(target.file, target.item.line)]);
        let (mut pending, mut next) = (vec![(target.clone(), 0, Evidence::Exact)], 0);
        let mut found = Vec::new();
        while let Some((used, distance, evidence)) = pending
            .get(next)
            .filter(|_| next < MOST_DEPENDENTS)
            .cloned()
        {
            next += 1;
            for mut user in self.users_of_item(&used) {
                let within = user
                    .within
                    .as_ref()
                    .filter(|it| it.kind != Kind::Section && user.evidence <= Evidence::Inferred);
                let Some(item) = within.filter(|it| seen.insert((user.file, it.line))) else {
                    continue;
                };
                user.evidence = user.evidence.max(evidence);
                pending.push((Located::new(user.file, item), distance + 1, user.evidence));
                if distance > 0 {
                    found.push((user, distance + 1));
                }
            }
        }
        found
    }

    fn users(
        &self,
        mut files: Vec<FileId>,
        may_be_it: impl Fn(&Reference) -> bool,
        is_it: impl Fn(&Thing<'g>) -> bool,
    ) -> Vec<User> {
        self.sort(&mut files);
        let mut users = Vec::new();
        for (file, document) in self.documents(&files) {
            let mut known = FxHashMap::default();
            for reference in document.references.iter().filter(|it| may_be_it(it)) {
                let namespace = document
                    .item_at(reference.line)
                    .and_then(|it| it.namespace.as_ref());
                let evidence = known
                    .entry((&reference.wanted, namespace))
                    .or_insert_with(|| {
                        let found = self.resolve(file, reference);
                        found.into_iter().find(|it| is_it(&it.0)).map(|it| it.1)
                    });
                users.extend(
                    evidence.map(|it| self.user(file, reference.line, reference.relation, it)),
                );
            }
        }
        users.dedup_by_key(|it| (it.file, it.line));
        users
    }

    /// A template uses a value if it reads it or a part of it, and may if it reads the whole of what holds it.
    fn users_of_value(&self, target: &Located) -> Vec<User> {
        let Some(chart) = chart_of(self.graph.files(), self.path(target.file)) else {
            return Vec::new();
        };
        let mut files = self.graph.files().below(chart).to_vec();
        files.retain(|&it| self.format(it) == Some(Format::Template(Some(chart))));
        let is_within = |inner: &str, outer: &str| {
            inner
                .strip_prefix(outer)
                .is_some_and(|it| it.is_empty() || it.starts_with('.'))
        };
        let mut users = Vec::new();
        for (file, document) in self.documents(&files) {
            for reference in &document.references {
                let Wanted::Item {
                    kind: Kind::Value,
                    name,
                    scope: Scope::Folder(_),
                } = &reference.wanted
                else {
                    continue;
                };
                if is_within(name, &target.item.name) {
                    users.push(self.user(file, reference.line, Relation::Reads, Evidence::Exact));
                } else if is_within(&target.item.name, name) {
                    users.push(self.user(
                        file,
                        reference.line,
                        Relation::Reads,
                        Evidence::Inferred,
                    ));
                }
            }
        }
        users.dedup_by_key(|it| (it.file, it.line));
        users
    }

    /// The documents that have the words by which a file would be named.
    fn files_that_may_name(&self, target: FileId) -> Vec<FileId> {
        let (name, folder) = (
            file_name(self.path(target)),
            file_name(folder_of(self.path(target))),
        );
        let stem = name.rsplit_once('.').map_or(name, |it| it.0);
        let mut files = self.configuration_holding(stem);
        files.extend(self.prose_holding(if self.is_prose(target) { stem } else { name }));
        if self.graph.files()[target].language.is_some() && !folder.is_empty() {
            files.extend(self.prose_holding(&format!("{folder}.{stem}")));
        }
        if FOLDER_STEMS.contains(&stem) && !folder.is_empty() {
            files.extend(self.configuration_holding(folder));
        }
        if self.format(target) == Some(Format::Dockerfile) {
            files.extend(self.configuration_holding("build"));
        }
        files
    }
}

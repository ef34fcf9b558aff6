//! Compose's services, with what they need, build and mount.

use callweave_facts::{file_name, join_path};

use super::tree::{Entry, Node};
use crate::document::{Scope, Wanted};
use crate::readers::File;
use crate::readers::commands::add_programs;
use crate::{Absence, Document, Item, Kind, Relation};

/// What a file declares beside its services, and a service lists under the same key.
const FACILITIES: [&str; 4] = ["volumes", "networks", "secrets", "configs"];

pub(in crate::readers) fn is_compose(path: &str, root: Node<'_>) -> bool {
    let services = root.entries_at("services");
    let is_container = |it: &Entry<'_>| {
        it.value
            .get("image")
            .or_else(|| it.value.get("build"))
            .is_some()
    };
    let is_named_so = file_name(path).contains("compose")
        && (!services.is_empty() || root.get("include").is_some());
    is_named_so || services.iter().any(is_container)
}

/// False if it is something else.
pub(super) fn read(file: File<'_>, root: Node<'_>, document: &mut Document) -> bool {
    if !is_compose(file.path, root) {
        return false;
    }
    let services = root.entries_at("services");
    let mut reader = Reader {
        file,
        document,
        service: None,
    };
    for include in root.elements_at("include") {
        for path in include.get("path").unwrap_or(include).elements() {
            reader.path(path, Relation::Includes, None, Absence::Broken);
        }
    }
    for key in FACILITIES {
        for entry in root.entries_at(key) {
            let name = format!("{key}.{}", entry.key);
            reader
                .document
                .items
                .push(Item::new(Kind::Facility, &name, entry.lines(), 0));
        }
    }
    services.into_iter().for_each(|it| reader.service(it));
    true
}

struct Reader<'r> {
    file: File<'r>,
    document: &'r mut Document,
    service: Option<Entry<'r>>,
}

impl<'r> Reader<'r> {
    fn service(&mut self, entry: Entry<'r>) {
        self.service = Some(entry);
        let service = entry.value;
        let item = Item::new(Kind::Service, entry.key, entry.lines(), 0);
        self.document
            .items
            .push(item.titled(service.text_at("image").unwrap_or_default()));
        for (name, line) in ["depends_on", "links", "volumes_from"]
            .iter()
            .flat_map(|it| names(service, it))
        {
            if !name.starts_with("container:") {
                self.item(
                    line,
                    Relation::DependsOn,
                    Kind::Service,
                    name.split(':').next().unwrap_or(name),
                );
            }
        }
        for (name, line) in names(service, "network_mode") {
            name.strip_prefix("service:")
                .into_iter()
                .for_each(|it| self.item(line, Relation::DependsOn, Kind::Service, it));
        }
        if let Some(base) = service.get("extends") {
            match (
                base.get("file"),
                base.text().or_else(|| base.text_at("service")),
            ) {
                (Some(path), name) => self.path(path, Relation::Extends, name, Absence::Broken),
                (None, Some(name)) => {
                    self.item(base.line(), Relation::Extends, Kind::Service, name)
                }
                (None, None) => {}
            }
        }
        let context = service.get("build").and_then(|it| self.build(it));
        for path in service.elements_at("env_file") {
            self.path(
                path.get("path").unwrap_or(path),
                Relation::Reads,
                None,
                Absence::Elsewhere,
            );
        }
        for key in FACILITIES {
            for (name, line) in names(service, key) {
                let source = name.split(':').next().unwrap_or(name);
                if source.starts_with('.') {
                    let wanted = Wanted::path(source, join_path(self.file.folder, source));
                    self.document.refer(
                        self.within(line),
                        Relation::Uses,
                        wanted,
                        Absence::Unremarkable,
                    );
                } else if !source.contains(['/', '~']) && source != "default" {
                    self.item(
                        line,
                        Relation::Uses,
                        Kind::Facility,
                        &format!("{key}.{source}"),
                    );
                }
            }
        }
        for key in ["entrypoint", "command"] {
            let words = names(service, key);
            if let Some(&(_, line)) = words.first() {
                let command = Vec::from_iter(words.iter().map(|it| it.0))
                    .join(" ")
                    .replace('\n', " ");
                let folder = context.as_deref().unwrap_or(self.file.folder);
                add_programs(folder, self.within(line), &command, self.document);
            }
        }
    }

    /// Gives the folder of its context.
    fn build(&mut self, build: Node<'_>) -> Option<String> {
        let context = build
            .text()
            .or_else(|| build.text_at("context"))
            .unwrap_or(".");
        let recipe = build.text_at("dockerfile").unwrap_or("Dockerfile");
        let written = format!("{}/{recipe}", context.trim_end_matches('/'));
        if !written.contains([':', '$'])
            && !written.starts_with('/')
            && build.get("dockerfile_inline").is_none()
        {
            let target = build.text_at("target").filter(|it| !it.contains('$'));
            let wanted = Wanted::path(&written, join_path(self.file.folder, &written)).at(target);
            self.document.refer(
                self.within(build.line()),
                Relation::Builds,
                wanted,
                Absence::Broken,
            );
        }
        join_path(self.file.folder, context)
    }

    /// What a service merges in is written elsewhere, and counts as on its first line.
    fn within(&self, line: u32) -> u32 {
        self.service
            .filter(|it| !it.lines().contains(&line))
            .map_or(line, |it| it.line)
    }

    /// Several files may be laid over one another, so a name that is missing here may be in another.
    fn item(&mut self, line: u32, relation: Relation, kind: Kind, name: &str) {
        if !name.contains('$') {
            let wanted = Wanted::item(kind, name, Scope::Folder(self.file.folder.to_owned()));
            self.document
                .refer(self.within(line), relation, wanted, Absence::Elsewhere);
        }
    }

    fn path(&mut self, node: Node<'_>, relation: Relation, anchor: Option<&str>, absence: Absence) {
        if let Some(path) = node.text().filter(|it| !it.contains([':', '$'])) {
            let wanted = Wanted::path(path, join_path(self.file.folder, path)).at(anchor);
            self.document
                .refer(self.within(node.line()), relation, wanted, absence);
        }
    }
}

/// The names under a key, in its short form or its long one, with their lines.
fn names<'t>(service: Node<'t>, key: &str) -> Vec<(&'t str, u32)> {
    let mut found: Vec<_> = service
        .entries_at(key)
        .iter()
        .map(|it| (it.key, it.line))
        .collect();
    if found.is_empty() {
        let elements = service.elements_at(key).into_iter();
        found.extend(
            elements
                .filter_map(|it| Some((it.text().or_else(|| it.text_at("source"))?, it.line()))),
        );
    }
    found
}

//! From a target as a person types it to the items that it names.

use callweave_facts::FileId;
use callweave_search::{Target, find_targets};

use crate::document::Wanted;
use crate::readers::{Format, slug};
use crate::{Item, Kind, Library, Located};

/// Of `file#L12`.
pub fn line_in(target: &str) -> Option<u32> {
    target.split_once("#L")?.1.parse().ok()
}

impl Library<'_> {
    /// What `file#name`, `file:name` or `file#L12` names, and the documents that its path may mean.
    pub fn items_in_file(&self, text: &str) -> (Vec<Located>, Vec<FileId>) {
        let (mut found, mut files) = (Vec::new(), Vec::new());
        let Some((path, rest)) = text
            .split_once(['#', ':'])
            .filter(|it| !it.0.is_empty() && !it.1.is_empty())
        else {
            return (found, files);
        };
        let is_anchor = text[path.len()..].starts_with('#');
        // With a colon after it, a path is never taken for a symbol.
        for target in find_targets(self.graph, &format!("{path}:")) {
            let Target::File(file) = target else { continue };
            let Some(document) = self.document(file) else {
                continue;
            };
            files.push(file);
            let items = match line_in(text) {
                // `file:12` means the file, as it does for any other text.
                None if !is_anchor && rest.starts_with(|it: char| it.is_ascii_digit()) => {
                    Vec::new()
                }
                Some(line) => {
                    Vec::from_iter(document.item_at(line).filter(|it| it.kind != Kind::Key))
                }
                None => {
                    let spellings = [rest.to_owned(), slug(rest), format!(".Values.{rest}")];
                    spellings
                        .iter()
                        .map(|it| document.named(it))
                        .find(|it| !it.is_empty())
                        .unwrap_or_default()
                }
            };
            found.extend(items.into_iter().map(|it| Located::new(file, it)));
        }
        (found, files)
    }

    /// The items of a name, in any file: production first, then those nearest the root. A section's name starts with
    /// `#`, and plain keys are found only within a file.
    pub fn items_named(&self, text: &str) -> Vec<Located> {
        let (name, is_section) = text
            .strip_prefix('#')
            .map_or((text, false), |it| (it, true));
        let name = match name.trim_start_matches(['$', '.']).strip_prefix("Values.") {
            Some(path) => format!(".Values.{path}"),
            None => name.to_owned(),
        };
        let all = self.graph.files().ids().iter().copied();
        let files = if is_section {
            all.filter(|&it| self.is_prose(it)).collect()
        } else if name.starts_with("stage-") {
            all.filter(|&it| self.format(it) == Some(Format::Dockerfile))
                .collect()
        } else {
            // The first word may be ours, as `var` is; a step may have only a number after it.
            let tail = name
                .trim_start_matches('.')
                .split_once('.')
                .map_or(&*name, |it| it.1);
            self.configuration_holding(tail)
        };
        let documents = self.documents(&files);
        let mut found = Vec::new();
        for &(file, document) in &documents {
            let named = document
                .named(&name)
                .into_iter()
                .filter(|it| it.kind != Kind::Key);
            found.extend(named.map(|it| Located::new(file, it)));
        }
        if found.is_empty() {
            for &(file, document) in &documents {
                let is_it = |it: &&Item| {
                    it.kind == Kind::Resource
                        && it.name.split_once('/').is_some_and(|it| it.1 == name)
                };
                found.extend(
                    document
                        .items
                        .iter()
                        .filter(is_it)
                        .map(|it| Located::new(file, it)),
                );
                // A value that has no default is known by its first use.
                let is_use = |it: &Wanted| matches!(it, Wanted::Item { kind: Kind::Value, name: used, .. } if *used == name);
                if let Some(first) = document.references.iter().find(|it| is_use(&it.wanted)) {
                    let item = Item::new(Kind::Value, &name, first.line..=first.line, 0);
                    found.push(Located::new(file, &item.titled("has no default")));
                }
            }
        }
        found.sort_by_key(|it| {
            let file = &self.graph.files()[it.file];
            let is_override = it.item.kind == Kind::Value && !file.path.ends_with("values.yaml")
                || file.path.contains("override");
            (
                it.item.name != name,
                file.role,
                is_override,
                file.path.matches('/').count(),
                file.path
                    .rsplit('/')
                    .next()
                    .map(|it| it.matches('.').count()),
            )
        });
        found
    }
}

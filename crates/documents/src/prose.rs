//! The code that prose names, and the prose that names a symbol.

use std::cmp::Reverse;

use callweave_facts::{
    DefinitionFlags, DefinitionKind, FileId, FileRole, file_name, folder_of, join_path,
};
use callweave_impact::mentions_in;
use callweave_index::Symbol;
use callweave_index::words::Word;
use callweave_resolve::Evidence;
use callweave_search::{Target, find_targets};
use rustc_hash::FxHashMap;

use crate::document::Wanted;
use crate::{Library, Relation, Thing, User};

/// A well-known name stands in hundreds of pages. Those that use it most are the ones to read, and are quick to read.
const MOST_PAGES: usize = 24;
const SEPARATORS: [char; 6] = ['.', ':', '#', '>', '\\', '$'];

impl<'g> Library<'g> {
    pub(crate) fn code(
        &self,
        from: FileId,
        text: &str,
        module: &str,
        is_marked: bool,
    ) -> Option<(Thing<'g>, Evidence)> {
        let thing = self
            .file_named(from, text)
            .or_else(|| self.symbol_named(text, module, is_marked))?;
        Some((thing, Evidence::Inferred))
    }

    fn file_named(&self, from: FileId, text: &str) -> Option<Thing<'g>> {
        let path = text
            .split(':')
            .next()
            .filter(|it| it.contains(['.', '/']) || it.ends_with("file"))?;
        let mut exact = [folder_of(self.path(from)), ""]
            .into_iter()
            .filter_map(|it| join_path(it, path));
        let exact = exact
            .find_map(|it| self.at_path(&it))
            .filter(|_| !path.starts_with('/'));
        exact.or_else(|| {
            let ending = format!("/{path}");
            let namesakes = self.graph.files().named(file_name(path)).iter();
            match Vec::from_iter(namesakes.filter(|&&it| self.path(it).ends_with(&ending)))[..] {
                [&only] => Some(Thing::File(only)),
                _ => None,
            }
        })
    }

    /// A bare name counts only if one symbol has it, and a plain word only if the markup says that it is a symbol.
    fn symbol_named(&self, text: &str, module: &str, is_marked: bool) -> Option<Thing<'g>> {
        let name = last_name(text);
        let is_bare = name == text;
        let is_plain_word = is_bare && !name.contains(|it: char| it == '_' || it.is_uppercase());
        if text.contains('/') || is_plain_word && !is_marked {
            return None;
        }
        let is_defined = !self.graph.files_defining(name).is_empty();
        let may_be_module = is_marked && !is_bare;
        if !is_defined && !may_be_module {
            return None;
        }
        let is_public = |it: Symbol<'_>| {
            let is_own = it.role() == FileRole::Production || it.role() == FileRole::Generated;
            is_own
                && it.name() == name
                && !it.has(DefinitionFlags::LOCAL)
                && it.definition().kind != DefinitionKind::Module
        };
        let find = |text: &str| -> Vec<Thing<'g>> {
            let things = find_targets(self.graph, text)
                .into_iter()
                .filter_map(|it| match it {
                    Target::Symbol(symbol) => is_public(symbol).then_some(Thing::Symbol(symbol)),
                    Target::File(file) => may_be_module.then_some(Thing::File(file)),
                    Target::Folder(folder) => may_be_module.then_some(Thing::Folder(folder)),
                });
            things.collect()
        };
        if !module.is_empty() && is_defined && !text.starts_with(module) {
            let mut found = find(&format!("{module}.{text}")).into_iter();
            let is_its_own = |it: &Thing<'_>| matches!(it, Thing::Symbol(it) if !is_bare || it.holder().is_none());
            if let Some(thing) = found.find(is_its_own) {
                return Some(thing);
            }
        }
        let mut found = find(text);
        found.retain(|it| {
            !is_bare || matches!(it, Thing::Symbol(it) if it.stands_alone() || !name.contains(char::is_lowercase))
        });
        found.dedup_by_key(|it| match it {
            Thing::Symbol(overload) => Some((overload.file, overload.qualified_name())),
            _ => None,
        });
        let is_clear = !is_bare || found.len() == 1;
        found.into_iter().next().filter(|_| is_clear)
    }

    /// The sections that name a symbol: those that describe it, then those that name it most.
    pub fn sections_naming(&self, symbol: Symbol<'g>) -> Vec<User> {
        let mut pages = self
            .graph
            .files_with(Word::of(symbol.name().trim_matches('_')));
        pages.retain(|it| self.is_prose(it.0));
        if pages.len() > MOST_PAGES {
            // A page on a member names its type too.
            let holder = symbol.holder().map(|it| self.files_holding(it.name()));
            pages.sort_by_cached_key(|it| {
                (
                    holder.as_ref().is_some_and(|files| !files.contains(&it.0)),
                    Reverse(it.1),
                )
            });
            pages.truncate(MOST_PAGES);
        }
        if pages.is_empty() {
            return Vec::new();
        }
        let pages: Vec<FileId> = pages.into_iter().map(|it| it.0).collect();
        let mut places: Vec<(FileId, u32, Relation)> = Vec::new();
        let mut elsewhere = Vec::new();
        for (file, document) in self.documents(&pages) {
            let mut known = FxHashMap::default();
            for reference in &document.references {
                let may_be_it = match &reference.wanted {
                    Wanted::Code { text, .. } => last_name(text) == symbol.name(),
                    Wanted::Path {
                        candidates, anchor, ..
                    } => anchor.is_some() && candidates[0] == symbol.path(),
                    _ => false,
                };
                if may_be_it {
                    match known
                        .entry(&reference.wanted)
                        .or_insert_with(|| self.resolve(file, reference))
                        .first()
                    {
                        Some((Thing::Symbol(it), _)) if *it == symbol => {
                            places.push((file, reference.line, reference.relation))
                        }
                        Some(_) => elsewhere.push((file, reference.line)),
                        None => {}
                    }
                }
            }
        }
        let mentions = mentions_in(symbol, &pages)
            .into_iter()
            .filter(|it| !elsewhere.contains(&(it.file, it.line)));
        places.extend(mentions.map(|it| (it.file, it.line, Relation::Mentions)));
        places.sort_by_key(|it| it.2);

        let (mut sections, mut indexes) = (Vec::<(User, usize)>::new(), FxHashMap::default());
        for (file, line, relation) in places {
            let user = self.user(file, line, relation, Evidence::Inferred);
            let index = *indexes
                .entry((file, user.within.as_ref().map(|it| it.line)))
                .or_insert(sections.len());
            match sections.get_mut(index) {
                Some((_, count)) => *count += 1,
                None => sections.push((user, 1)),
            }
        }
        sections.sort_by_key(|(user, count)| {
            (
                user.relation != Relation::Describes,
                Reverse(*count),
                self.path(user.file),
                user.line,
            )
        });
        sections.into_iter().map(|it| it.0).collect()
    }
}

pub(crate) fn last_name(text: &str) -> &str {
    text.rsplit(SEPARATORS).next().unwrap_or(text)
}

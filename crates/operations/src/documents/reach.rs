//! What uses the targets that are not code, for `refs` and `impact`.

use callweave_documents::{Access, Item, Kind};
use callweave_impact::{MentionKind, Node};
use callweave_resolve::Evidence;
use rustc_hash::FxHashMap;

use super::choice::Subject;
use super::relations::{site_of_occurrence, site_of_user};
use super::{Documented, UseKind};
use crate::answer::{Mention, Site, SiteKind};

impl<'g> Documented<'g> {
    fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.choices
            .iter()
            .map(|it| &it.subject)
            .chain(&self.namesakes)
    }

    /// Adds the places that use these targets. They replace the sites whose text may hold a value.
    pub fn with_sites(&self, mut sites: Vec<Site>) -> Vec<Site> {
        let library = &self.library;
        let mut added = Vec::new();
        for subject in self.subjects() {
            match subject {
                Subject::Item(item, _) => added.extend(
                    library
                        .users_of_item(item)
                        .iter()
                        .map(|it| site_of_user(library, it)),
                ),
                Subject::Variable(_, occurrences) => {
                    added.extend(occurrences.iter().map(|it| site_of_occurrence(library, it)))
                }
            }
        }
        let users = self.files.iter().flat_map(|&it| library.users_of_file(it));
        added.extend(users.map(|it| site_of_user(library, &it)));
        let mut lines = FxHashMap::<(&str, u32), bool>::default();
        for site in &added {
            *lines.entry((&site.file, site.line)).or_default() |=
                site.kind == SiteKind::Use(UseKind::Variable(Access::Set));
        }
        sites.retain(|it| {
            let is_text = matches!(it.kind, SiteKind::Text(kind) if kind != MentionKind::Mock);
            lines
                .get(&(it.file.as_str(), it.line))
                .is_none_or(|&is_set| !is_set && !is_text)
        });
        sites.extend(added);
        sites
    }

    /// Whether any target is an item or a variable.
    pub fn has_any(&self) -> bool {
        !self.choices.is_empty()
    }

    /// The code that reads the variables.
    pub fn readers(&self) -> Vec<Node<'g>> {
        let graph = self.library.graph;
        let occurrences = self.subjects().flat_map(|it| match it {
            Subject::Variable(_, occurrences) => &occurrences[..],
            Subject::Item(..) => &[],
        });
        let reads = occurrences
            .filter(|it| it.access == Access::Read && graph.files()[it.file].language.is_some());
        reads
            .map(|it| Node {
                file: it.file,
                symbol: graph.standing_at(it.file, it.line),
            })
            .collect()
    }

    /// The items that depend on these through others, with their distances.
    pub fn further(&self) -> Vec<(Mention, u32, Evidence)> {
        let items = self.subjects().filter_map(|it| match it {
            Subject::Item(located, _) if located.item.kind != Kind::Section => Some(located),
            _ => None,
        });
        let users = items.flat_map(|it| self.library.further_users(it));
        let place = |file, item: Item| Mention {
            file: self.library.path(file).to_owned(),
            line: item.line,
            name: item.name,
        };
        users
            .filter_map(|(user, distance)| {
                Some((place(user.file, user.within?), distance, user.evidence))
            })
            .collect()
    }
}

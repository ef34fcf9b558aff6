//! What `show` says of a file's items, and of its relations with documents.

use callweave_documents::{Item, Kind, Library};
use callweave_facts::{FileId, SyntaxFault};
use serde::Serialize;

use super::relations::{Outgoing, Related};
use super::view::lines_of;
use crate::answer::Page;

/// Deeper keys are details, which the file itself shows best.
const MOST_KEY_DEPTH: usize = 3;

/// An outline of no more items says too little of a file.
const MOST_ITEMS_WITH_SOURCE: usize = 2;

#[derive(Default, Serialize)]
pub(crate) struct FileRelations {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    items: Vec<Item>,
    #[serde(flatten)]
    outgoing: Outgoing,
    /// The documents that link, name or use it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    referred_to_by: Vec<Related>,
    #[serde(skip)]
    pub fault: Option<SyntaxFault>,
}

impl FileRelations {
    pub fn of(library: &Library<'_>, file: FileId, with_outline: bool) -> Self {
        let mut relations = Self {
            referred_to_by: Related::users(library, library.users_of_file(file)),
            ..Self::default()
        };
        if let Some(document) = library.document(file) {
            let is_detail = |it: &Item| {
                matches!(it.kind, Kind::Key | Kind::Value) && it.depth >= MOST_KEY_DEPTH
            };
            relations.items = document
                .items
                .iter()
                .filter(|it| with_outline && !is_detail(it))
                .cloned()
                .collect();
            relations.outgoing = Outgoing::of(library, file, None);
            relations.fault = document.fault.clone();
        }
        relations
    }

    /// Writes the outline, and says whether it stands in for the source. That of a short file does not.
    pub fn write_outline(&self, page: &mut Page, is_short: bool) -> bool {
        let is_plain = self
            .items
            .iter()
            .all(|it| matches!(it.kind, Kind::Key | Kind::Value));
        if self.items.is_empty() || is_short && is_plain {
            return false;
        }
        let mut kept: Vec<&Item> = self.items.iter().collect();
        kept.sort_by_key(|it| it.depth);
        kept.truncate(page.allow(kept.len(), 1));
        kept.sort_by_key(|it| (it.line, it.depth));
        for item in &kept {
            let (margin, lines) = ("  ".repeat(item.depth), lines_of(item));
            match item.kind {
                Kind::Section => page.line(format_args!(
                    "  {margin}{lines}  {}  #{}",
                    item.title, item.name
                )),
                _ => page.line(format_args!(
                    "  {margin}{lines}  {}  {}",
                    item.name, item.title
                )),
            }
        }
        if kept.len() < self.items.len() {
            page.line(format_args!("  +{} more", self.items.len() - kept.len()));
        }
        page.gap();
        !is_short && self.items.len() > MOST_ITEMS_WITH_SOURCE
    }

    pub fn write(&self, page: &mut Page) {
        self.outgoing.write(page);
        Related::write(page, &self.referred_to_by, |it| it.1);
    }
}

//! The notes on the code that an answer is about.

use std::cmp::Reverse;
use std::collections::HashSet;

use callweave_impact::Node;
use callweave_index::Graph;
use callweave_notes::book::{Book, Id, Relation};
use serde::Serialize;

use super::{NoteView, Place, Places, Site, write_notes};
use crate::answer::Page;
use crate::{Failure, Project};

/// A reader who is given more reads none.
const MOST_SHOWN: usize = 5;

#[derive(Default, Serialize)]
pub(crate) struct Attached {
    /// Those on the code itself first, then on what it holds, then on what holds it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<NoteView>,
    /// Why there are none.
    #[serde(skip_serializing_if = "Option::is_none")]
    notes_problem: Option<String>,
    /// A target that gives all of them.
    #[serde(skip)]
    target: String,
}

/// In the order in which notes are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    On,
    Perhaps,
    Within,
    Around,
}

impl Attached {
    /// A node with no symbol is the code at the top of a file, and so does not hold the file's symbols.
    pub fn to_code<'g>(project: &Project, graph: &'g Graph, nodes: &[Node<'g>]) -> Self {
        let sites = Vec::from_iter(nodes.iter().copied().map(Site::Code));
        Self::or_why_not(Self::find(project, graph, &sites, false, None))
    }

    pub fn to_site<'g>(project: &Project, graph: &'g Graph, site: Option<Site<'g>>) -> Self {
        Self::or_why_not(Self::find(project, graph, site.as_slice(), true, None))
    }

    /// A store that cannot be read costs an answer only its notes.
    fn or_why_not(found: Result<Self, Failure>) -> Self {
        found.unwrap_or_else(|it| Self {
            notes_problem: Some(it.message()),
            ..Self::default()
        })
    }

    pub fn find<'g>(
        project: &Project,
        graph: &'g Graph,
        sites: &[Site<'g>],
        is_whole: bool,
        conversation: Option<&str>,
    ) -> Result<Self, Failure> {
        let Some(first) = sites.first() else {
            return Ok(Self::default());
        };
        let places = Places::new(graph);
        let notes = project.read_book(|book| {
            let mut notes = Vec::new();
            for (anchor, nearness, inherited) in anchors(book, &places, sites, is_whole)? {
                for note in book
                    .notes_on(anchor)?
                    .into_iter()
                    .filter(|it| book.is_in_force(it, conversation))
                {
                    let order = (
                        nearness,
                        note.model.is_some(),
                        Reverse(note.created),
                        note.id,
                    );
                    let mut view = NoteView::of(book, Some(&places), note)?;
                    view.inherited.clone_from(&inherited);
                    notes.push((order, view));
                }
            }
            notes.sort_by_key(|it| it.0);
            Ok(Vec::from_iter(notes.into_iter().map(|it| it.1)))
        })?;
        places.store_if_able(project);
        Ok(Self {
            notes,
            notes_problem: None,
            target: first.name(graph),
        })
    }

    pub fn write(&self, page: &mut Page, divisor: usize) {
        self.notes_problem
            .iter()
            .for_each(|it| page.line(format_args!("notes are left out: {it}")));
        let left = write_notes(page, "notes", &self.notes, MOST_SHOWN, divisor);
        if left > 0 {
            page.line(format_args!(
                "  +{left} more: {}",
                page.command_with("recall", "on", &self.target)
            ));
        }
    }
}

/// With those of the code that these were copied, split or merged from.
fn anchors<'g>(
    book: &Book<'_>,
    places: &Places<'g>,
    sites: &[Site<'g>],
    is_whole: bool,
) -> Result<Vec<(Id, Nearness, Option<String>)>, Failure> {
    let graph = places.locator.graph;
    let nearness = |found: &Site<'g>| {
        let to = |site: &Site<'g>| match site {
            _ if site == found => Some(Nearness::On),
            _ if found.holds(graph, site) => Some(Nearness::Around),
            Site::Code(Node { symbol: None, .. }) if !is_whole => None,
            _ => site.holds(graph, found).then_some(Nearness::Within),
        };
        sites.iter().filter_map(to).min()
    };
    let mut anchors = Vec::new();
    for (id, place) in places.near(book, sites)? {
        let nearness = match place {
            Place::At(site) => nearness(&site),
            Place::Doubtful(nodes) => nodes
                .into_iter()
                .filter_map(|it| nearness(&Site::Code(it)))
                .min()
                .map(|it| it.max(Nearness::Perhaps)),
            Place::Lost => None,
        };
        anchors.extend(nearness.map(|it| (id, it, None)));
    }
    let (lineage, mut seen) = (
        book.lineage()?,
        HashSet::<Id>::from_iter(anchors.iter().map(|it| it.0)),
    );
    let mut next = 0;
    while let Some(&(heir, nearness, _)) = anchors.get(next) {
        for link in lineage
            .iter()
            .filter(|it| it.heir == heir && seen.insert(it.origin))
        {
            let verb = match link.relation {
                Relation::Copied => "copied",
                Relation::Split => "split",
                Relation::Merged => "merged",
            };
            anchors.push((
                link.origin,
                nearness.max(Nearness::Perhaps),
                Some(format!("this code was {verb} from it")),
            ));
        }
        next += 1;
    }
    Ok(anchors)
}

//! Where anchors are in one graph.

use std::cell::RefCell;
use std::collections::HashMap;

use callweave_anchors::{Identity, Locator, Standing};
use callweave_facts::FileId;
use callweave_impact::Node;
use callweave_index::Graph;
use callweave_notes::book::{Anchor, Book, Id, Kind, Note};
use callweave_search::Target;

use crate::{Failure, Project};

/// Anchors in other changed files that one answer also brings up to date. Code is easiest to follow in small steps.
const MOST_CAUGHT_UP: usize = 25;

/// What a note can be put on.
#[derive(Clone, PartialEq)]
pub(crate) enum Site<'g> {
    Code(Node<'g>),
    /// With a slash at its end.
    Folder(String),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Place<'g> {
    At(Site<'g>),
    Doubtful(Vec<Node<'g>>),
    Lost,
}

impl<'g> Site<'g> {
    /// `None` for the whole project.
    pub fn of(target: Target<'g>) -> Option<Self> {
        match target {
            Target::Symbol(symbol) => Some(Self::Code(Node::of(symbol))),
            Target::File(file) => Some(Self::Code(Node::top(file))),
            Target::Folder(folder) => {
                (!folder.is_empty()).then(|| Self::Folder(format!("{folder}/")))
            }
        }
    }

    pub fn path<'s>(&'s self, graph: &'s Graph) -> &'s str {
        match self {
            Self::Code(node) => &graph.files()[node.file].path,
            Self::Folder(folder) => folder,
        }
    }

    /// As a target, with no line.
    pub fn name(&self, graph: &Graph) -> String {
        match self {
            Self::Code(Node {
                symbol: Some(it), ..
            }) => format!("{}:{}", it.path(), it.qualified_name()),
            _ => self.path(graph).to_owned(),
        }
    }

    pub fn holds(&self, graph: &Graph, inner: &Self) -> bool {
        match (self, inner) {
            (Self::Folder(folder), _) => inner.path(graph).starts_with(folder),
            (Self::Code(outer), Self::Code(inner)) => match outer.symbol {
                Some(outer) => inner
                    .symbol
                    .is_some_and(|it| it.outwards().any(|it| it == outer)),
                None => outer.file == inner.file,
            },
            (Self::Code(_), Self::Folder(_)) => false,
        }
    }
}

pub(crate) struct Places<'g> {
    pub locator: Locator<'g>,
    known: RefCell<HashMap<Id, Place<'g>>>,
    /// Each anchor that is not where the store has it, as it is there and as it is now.
    moves: RefCell<Vec<(Anchor, Anchor)>>,
}

fn identity(anchor: &Anchor) -> Identity {
    serde_json::from_str(&anchor.imprints).unwrap_or_default()
}

/// One anchor as two stores know it.
pub(crate) fn joined(ours: &Anchor, theirs: &Anchor) -> Anchor {
    let known = identity(ours);
    let both = known.joined(&identity(theirs));
    match both == known {
        true => ours.clone(),
        false => Anchor {
            file_hash: None,
            imprints: serde_json::to_string(&both).expect("an identity is plain data"),
            ..ours.clone()
        },
    }
}

impl<'g> Places<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self {
            locator: Locator::new(graph),
            known: RefCell::default(),
            moves: RefCell::default(),
        }
    }

    fn file_hash(&self, path: &str) -> Option<String> {
        let files = self.locator.graph.files();
        Some(format!("{:016x}", files[files.find(path)?].hash?))
    }

    /// The hash that tells whether the code under a note has changed.
    pub fn code(&self, site: &Site<'g>) -> Option<String> {
        match site {
            Site::Code(node) => Some(format!("{:016x}", self.locator.code(*node))),
            Site::Folder(_) => None,
        }
    }

    fn seen_at(&self, id: Id, identity: &Identity, site: &Site<'g>) -> Anchor {
        let path = site.path(self.locator.graph);
        let identity = match site {
            Site::Code(node) => identity.seen(&self.locator, *node),
            Site::Folder(_) => Identity::default(),
        };
        Anchor {
            id,
            path: path.to_owned(),
            file_hash: self.file_hash(path),
            imprints: serde_json::to_string(&identity).expect("an identity is plain data"),
        }
    }

    fn locate(&self, anchor: &Anchor) -> Place<'g> {
        let graph = self.locator.graph;
        if let Some(folder) = anchor.path.strip_suffix('/') {
            return match graph.files().below(folder).is_empty() {
                true => Place::Lost,
                false => Place::At(Site::Folder(anchor.path.clone())),
            };
        }
        let identity = identity(anchor);
        let place = match identity.standing(&self.locator) {
            Standing::On(node) => Place::At(Site::Code(node)),
            Standing::Doubtful(nodes) => Place::Doubtful(nodes),
            Standing::Lost => Place::Lost,
        };
        let now = match &place {
            Place::At(site)
                if site.path(graph) == anchor.path
                    && self.file_hash(&anchor.path) == anchor.file_hash =>
            {
                return place;
            }
            Place::At(site) => self.seen_at(anchor.id, &identity, site),
            _ => Anchor {
                file_hash: None,
                ..anchor.clone()
            },
        };
        self.moves
            .borrow_mut()
            .extend((now != *anchor).then(|| (anchor.clone(), now)));
        place
    }

    fn of(&self, anchor: &Anchor) -> Place<'g> {
        let mut known = self.known.borrow_mut();
        known
            .entry(anchor.id)
            .or_insert_with(|| self.locate(anchor))
            .clone()
    }

    pub fn by_id(&self, book: &Book<'_>, id: Id) -> Result<Place<'g>, Failure> {
        let known = self.known.borrow().get(&id).cloned();
        Ok(match known {
            Some(place) => place,
            None => book.get(id)?.map_or(Place::Lost, |it| self.of(&it)),
        })
    }

    /// Every anchor that may be on one of the sites, within one or around one, and a few more.
    pub fn near(
        &self,
        book: &Book<'_>,
        sites: &[Site<'g>],
    ) -> Result<Vec<(Id, Place<'g>)>, Failure> {
        let graph = self.locator.graph;
        let is_related = |path: &str| {
            let holds = |outer: &str, inner: &str| {
                outer == inner || outer.ends_with('/') && inner.starts_with(outer)
            };
            sites
                .iter()
                .map(|it| it.path(graph))
                .any(|it| holds(it, path) || holds(path, it))
        };
        let is_unsure = |path: &str, hash: Option<&str>| {
            !path.ends_with('/') && (hash.is_none() || hash != self.file_hash(path).as_deref())
        };
        let mut files: Vec<FileId> = sites
            .iter()
            .filter_map(|it| graph.files().find(it.path(graph)))
            .collect();
        files.dedup();
        let mut spare = 0..MOST_CAUGHT_UP;
        let mut anchors = book.anchors(|path, hash| is_related(path) || is_unsure(path, hash))?;
        anchors.retain(|anchor| {
            let may_be_here = |identity: Identity| {
                files
                    .iter()
                    .any(|&it| identity.may_be_in(&self.locator, it))
            };
            is_related(&anchor.path)
                || anchor.file_hash.is_some() && spare.next().is_some()
                || may_be_here(identity(anchor))
        });
        Ok(anchors.iter().map(|it| (it.id, self.of(it))).collect())
    }

    pub fn all(&self, book: &Book<'_>) -> Result<Vec<(Id, Place<'g>)>, Failure> {
        Ok(book
            .anchors(|_, _| true)?
            .iter()
            .map(|it| (it.id, self.of(it)))
            .collect())
    }

    /// Those that were once seen under a name that is `name` or `path:name`, and that cannot be found for sure.
    pub fn astray_as(&self, book: &Book<'_>, name: &str) -> Result<Vec<Id>, Failure> {
        let is_named = |(path, whole): (&str, &str)| {
            let rest = format!("{path}:{whole}");
            path == name && whole.is_empty()
                || rest
                    .strip_suffix(name)
                    .is_some_and(|it| it.is_empty() || it.ends_with([':', '.', '/']))
        };
        let mut anchors = book.anchors(|_, _| true)?;
        anchors.retain(|it| {
            identity(it).places().any(is_named) && !matches!(self.of(it), Place::At(_))
        });
        Ok(anchors.iter().map(|it| it.id).collect())
    }

    pub fn anchors_at(&self, book: &Book<'_>, site: &Site<'g>) -> Result<Vec<Id>, Failure> {
        let near = self.near(book, std::slice::from_ref(site))?.into_iter();
        Ok(near
            .filter(|it| matches!(&it.1, Place::At(at) if at == site))
            .map(|it| it.0)
            .collect())
    }

    /// The site's own anchor, which is made if it has none. One that was followed here may yet go back.
    pub fn anchor_at(&self, book: &Book<'_>, site: &Site<'g>) -> Result<Id, Failure> {
        self.own_among(book, site, &self.anchors_at(book, site)?)
    }

    /// The same, where the site's anchors are at hand.
    fn own_among(&self, book: &Book<'_>, site: &Site<'g>, ids: &[Id]) -> Result<Id, Failure> {
        self.store(book)?;
        for &id in ids {
            if book.get(id)?.is_some_and(|it| identity(&it).is_at_home()) {
                return Ok(id);
            }
        }
        let anchor = self.seen_at(Id::random(), &Identity::default(), site);
        book.add_anchor(&anchor)?;
        self.known
            .borrow_mut()
            .insert(anchor.id, Place::At(site.clone()));
        Ok(anchor.id)
    }

    /// Puts a note on a site, and on the code that is there now. It joins a note that it confirms or may replace.
    pub fn attach(&self, book: &Book<'_>, note: &mut Note, site: &Site<'g>) -> Result<(), Failure> {
        let is_kin =
            |it: &Note| it.has_topic_of(note) && (it.kind != Kind::Note || it.text == note.text);
        let (ids, mut anchor) = (self.anchors_at(book, site)?, None);
        for &id in &ids {
            if book.notes_on(id)?.iter().any(is_kin) {
                anchor = Some(id);
                break;
            }
        }
        note.anchor = Some(anchor.map_or_else(|| self.own_among(book, site, &ids), Ok)?);
        self.stamp(note, site);
        Ok(())
    }

    pub fn stamp(&self, note: &mut Note, site: &Site<'g>) {
        (note.place, note.code) = (Some(site.name(self.locator.graph)), self.code(site));
    }

    /// Takes a person's word for where an anchor is.
    pub fn settle(&self, book: &Book<'_>, id: Id, site: &Site<'g>) -> Result<(), Failure> {
        self.moves.borrow_mut().retain(|it| it.0.id != id);
        self.known.borrow_mut().insert(id, Place::At(site.clone()));
        if let Some(old) = book.get::<Anchor>(id)? {
            book.move_anchor(&old, &self.seen_at(id, &Identity::default(), site))?;
        }
        Ok(())
    }

    /// Stores where anchors were found. It fails if the index could not be read, so call it before a commit.
    pub fn store(&self, book: &Book<'_>) -> Result<(), Failure> {
        self.locator.graph.check()?;
        Ok(self
            .moves
            .take()
            .iter()
            .try_for_each(|(old, new)| book.move_anchor(old, new))?)
    }

    /// The same after a question. It only makes later ones surer, so a store that cannot be written is no fault.
    pub fn store_if_able(&self, project: &Project) {
        if !self.moves.borrow().is_empty() {
            project.write_book(|book| self.store(book)).ok();
        }
    }
}

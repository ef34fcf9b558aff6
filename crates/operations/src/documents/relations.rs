//! What documents refer to and what refers to them, as rows and as sites.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use callweave_documents::{
    Absence, Access, Kind, Library, Located, Occurrence, Relation, Thing, User,
};
use callweave_facts::FileId;
use callweave_index::Symbol;
use callweave_resolve::Evidence;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::answer::{Page, Site, SiteKind, write_sites};

const ROW_DIVISOR: usize = 4;
/// A symbol's docs are a pointer, and `impact` lists them all.
const MOST_SECTIONS_LISTED: usize = 4;
const SECTIONS_DIVISOR: usize = 12;

/// By [`UseKind::heading`], each with its part of the room.
pub(crate) const USE_HEADINGS: [(&str, usize); 5] = [
    ("variable is set", 1),
    ("variable is read", 1),
    ("used in configuration", 1),
    ("linked or named in docs", 2),
    ("variable is named", 4),
];

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub(crate) enum UseKind {
    Variable(Access),
    Item(Relation),
}

impl UseKind {
    pub fn is_only_text(self) -> bool {
        matches!(
            self,
            Self::Variable(Access::Named) | Self::Item(Relation::Mentions | Relation::Describes)
        )
    }

    pub fn heading(self) -> usize {
        match self {
            Self::Variable(Access::Set) => 0,
            Self::Variable(Access::Read) => 1,
            Self::Item(Relation::Links | Relation::Mentions | Relation::Describes) => 3,
            Self::Item(_) => 2,
            Self::Variable(Access::Named) => 4,
        }
    }
}

/// Writes those of the sites that are in documents or concern a variable.
pub(crate) fn write_uses(page: &mut Page, sites: &[&Site]) {
    for (index, (heading, divisor)) in USE_HEADINGS.into_iter().enumerate() {
        let is_under =
            |it: &&Site| matches!(it.kind, SiteKind::Use(kind) if kind.heading() == index);
        let sites: Vec<&Site> = sites.iter().copied().filter(is_under).collect();
        if !sites.is_empty() {
            page.line(format_args!("{heading}: {}", sites.len()));
            write_sites(page, &sites, divisor);
        }
    }
}

/// A thing in passing. A file or a folder has no name, and a folder's path ends with `/`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Name {
    file: String,
    line: u32,
    name: String,
    #[serde(skip)]
    is_anchor: bool,
}

impl Name {
    fn path(file: String) -> Self {
        Self {
            file,
            line: 1,
            name: String::new(),
            is_anchor: false,
        }
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name.is_empty(), self.is_anchor) {
            (true, _) => f.write_str(&self.file),
            (false, true) => write!(f, "{}#{}", self.file, self.name),
            (false, false) => write!(f, "{}:{} {}", self.file, self.line, self.name),
        }
    }
}

pub(super) fn name_of(library: &Library<'_>, Located { file, item }: &Located) -> Name {
    Name {
        file: library.path(*file).to_owned(),
        line: item.line,
        name: item.name.clone(),
        is_anchor: matches!(item.kind, Kind::Section | Kind::Key),
    }
}

/// The other end of a relation.
#[derive(Serialize)]
pub(super) struct Related {
    #[serde(flatten)]
    other: Name,
    relation: Relation,
    evidence: Evidence,
}

impl Related {
    /// The first use by each item.
    pub fn users(library: &Library<'_>, users: Vec<User>) -> Vec<Self> {
        let related = users.into_iter().map(
            |User {
                 file,
                 relation,
                 evidence,
                 within,
                 ..
             }| {
                let whole = || Name::path(library.path(file).to_owned());
                let within = within.filter(|it| it.kind != Kind::Key);
                let other =
                    within.map_or_else(whole, |item| name_of(library, &Located { file, item }));
                Self {
                    other,
                    relation,
                    evidence,
                }
            },
        );
        distinct(related)
    }

    /// A row for each relation. `phrase` picks one of its two phrases.
    pub fn write(
        page: &mut Page,
        all: &[Self],
        phrase: fn((&'static str, &'static str)) -> &'static str,
    ) {
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|it| it.relation);
        for row in all.chunk_by(|a, b| a.relation == b.relation) {
            let mut file = "";
            let briefly = row.iter().map(|it| {
                let is_repeat = std::mem::replace(&mut file, &it.other.file) == it.other.file;
                // A name works as a target by itself, so its path is written once for a run of them.
                match it.to_string() {
                    text if is_repeat && !it.other.name.is_empty() => text[file.len()..].to_owned(),
                    text => text,
                }
            });
            page.row(
                phrase(row[0].relation.phrases()),
                &Vec::from_iter(briefly),
                ROW_DIVISOR,
            );
        }
    }
}

impl Display for Related {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // What prose means is never proven, so a mark there would say nothing.
        match (self.evidence, self.relation) {
            (Evidence::Exact, _) | (_, Relation::Mentions | Relation::Describes) => {
                self.other.fmt(f)
            }
            (evidence, _) => write!(f, "{} [{}]", self.other, evidence.name()),
        }
    }
}

fn distinct(related: impl Iterator<Item = Related>) -> Vec<Related> {
    let mut seen = FxHashSet::default();
    related
        .filter(|it| seen.insert((it.other.clone(), it.relation)))
        .collect()
}

#[derive(Serialize)]
struct Unmatched {
    line: u32,
    text: String,
}

impl Display for Unmatched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (line {})", self.text, self.line)
    }
}

/// What some lines of a document refer to.
#[derive(Default, Serialize)]
pub(super) struct Outgoing {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    refers_to: Vec<Related>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    broken: Vec<Unmatched>,
    /// What may exist outside the repository.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    not_found: Vec<Unmatched>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    no_default: Vec<Unmatched>,
}

impl Outgoing {
    /// With no lines, what the whole file refers to in others, less the code that it mentions.
    pub fn of(library: &Library<'_>, file: FileId, lines: Option<RangeInclusive<u32>>) -> Self {
        let is_part = lines.is_some();
        let (uses, dead_ends) = library.uses(file, lines.unwrap_or(1..=u32::MAX), is_part);
        let related = uses.into_iter().filter_map(|used| {
            let other = match used.thing {
                Thing::Item(it) if it.file == file && !is_part => return None,
                Thing::Item(it) => name_of(library, &it),
                Thing::Symbol(it) => Name {
                    line: it.definition().line,
                    name: it.qualified_name(),
                    ..Name::path(it.path().to_owned())
                },
                Thing::File(it) => Name::path(library.path(it).to_owned()),
                Thing::Folder(it) if it.is_empty() => Name::path("./".to_owned()),
                Thing::Folder(it) => Name::path(it + "/"),
                Thing::Skipped => return None,
            };
            Some(Related {
                other,
                relation: used.relation,
                evidence: used.evidence,
            })
        });
        let mut outgoing = Self {
            refers_to: distinct(related),
            ..Self::default()
        };
        let mut seen = FxHashSet::default();
        for dead_end in dead_ends {
            let (line, text) = (dead_end.line, dead_end.written);
            let list = match dead_end.absence {
                Absence::Broken => &mut outgoing.broken,
                _ if !seen.insert(text.clone()) => continue,
                Absence::NoDefault => &mut outgoing.no_default,
                Absence::Elsewhere | Absence::Unremarkable => &mut outgoing.not_found,
            };
            list.push(Unmatched { line, text });
        }
        outgoing
    }

    pub fn write(&self, page: &mut Page) {
        page.row("broken", &self.broken, 2);
        Related::write(page, &self.refers_to, |it| it.0);
        page.row("values with no default", &self.no_default, ROW_DIVISOR);
        page.row("not found in the repository", &self.not_found, ROW_DIVISOR);
    }
}

/// The sections that name a symbol.
#[derive(Serialize)]
pub(crate) struct Naming(Vec<Related>);

impl Naming {
    pub fn of<'g>(library: &Library<'g>, symbol: Symbol<'g>) -> Self {
        Self(Related::users(library, library.sections_naming(symbol)))
    }

    pub fn write(&self, page: &mut Page) {
        page.row_of_at_most(MOST_SECTIONS_LISTED, "docs", &self.0, SECTIONS_DIVISOR);
    }
}

pub(super) fn site_of_user(library: &Library<'_>, user: &User) -> Site {
    let kind = SiteKind::Use(UseKind::Item(user.relation));
    let mut site = Site::at(library.graph, user.file, user.line, kind, user.evidence);
    site.within = within(library, user.file, user.line);
    if let Some(document) = library.document(user.file) {
        document.redact(user.line, std::slice::from_mut(&mut site.text));
    }
    site
}

pub(super) fn site_of_occurrence(library: &Library<'_>, occurrence: &Occurrence) -> Site {
    let (file, line) = (&library.graph.files()[occurrence.file], occurrence.line);
    let symbol = file
        .language
        .and_then(|_| library.graph.standing_at(occurrence.file, line));
    let item = || {
        file.is_indexed()
            .then(|| within(library, occurrence.file, line))?
    };
    Site {
        file: file.path.clone(),
        line,
        evidence: occurrence.evidence,
        kind: SiteKind::Use(UseKind::Variable(occurrence.access)),
        within: symbol.map(Symbol::qualified_name).or_else(item),
        text: occurrence.means.clone(),
        role: symbol.map_or(file.role, Symbol::role),
        via: None,
    }
}

/// The name of the item around a line, if that works as a target by itself.
fn within(library: &Library<'_>, file: FileId, line: u32) -> Option<String> {
    let item = library.document(file)?.item_at(line)?;
    match item.kind {
        Kind::Key => None,
        Kind::Section => Some(format!("#{}", item.name)),
        _ => Some(item.name.clone()),
    }
}

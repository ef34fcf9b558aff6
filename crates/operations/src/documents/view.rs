//! An item or a variable, as the subject of an answer.

use std::fmt::{self, Display};

use callweave_documents::{Access, Item, Kind, Library, Located};
use serde::Serialize;

use super::choice::Subject;
use super::relations::{Outgoing, Related, site_of_occurrence, site_of_user};
use super::{UseKind, write_uses};
use crate::answer::{Excerpt, Page, Site, SiteKind};

/// How many lines on each side of one that was asked for come with it.
const REACH: u32 = 15;

/// What an answer is about.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Label {
    Item {
        file: String,
        #[serde(flatten)]
        item: Item,
    },
    Variable {
        name: String,
        kind: &'static str,
    },
}

impl Label {
    pub(super) fn of(library: &Library<'_>, subject: &Subject) -> Self {
        match subject {
            Subject::Item(Located { file, item }, _) => Self::Item {
                file: library.path(*file).to_owned(),
                item: item.clone(),
            },
            Subject::Variable(name, _) => Self::Variable {
                name: name.clone(),
                kind: "environment_variable",
            },
        }
    }
}

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Item { file, item } => {
                let mark = if item.kind == Kind::Section { "#" } else { "" };
                write!(
                    f,
                    "{file}:{}  {mark}{}  {}  {}",
                    lines_of(item),
                    item.name,
                    item.kind.phrase(),
                    item.title
                )
            }
            Self::Variable { name, .. } => write!(f, "{name}  environment variable"),
        }
    }
}

/// `41-58`, or `41` for a single line.
pub(super) fn lines_of(item: &Item) -> String {
    match item.line == item.end_line {
        true => item.line.to_string(),
        false => format!("{}-{}", item.line, item.end_line),
    }
}

#[derive(Serialize)]
pub(crate) struct View {
    #[serde(flatten)]
    label: Label,
    /// Without the values of variables and secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Excerpt>,
    #[serde(flatten)]
    outgoing: Outgoing,
    /// The variables that it sets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variables: Vec<String>,
    /// Where it is used; for a variable, also where it is set.
    sites: Vec<Site>,
    #[serde(skip)]
    users: Vec<Related>,
}

impl View {
    pub(super) fn of(library: &Library<'_>, subject: &Subject) -> Self {
        let mut view = Self {
            label: Label::of(library, subject),
            source: None,
            outgoing: Outgoing::default(),
            variables: Vec::new(),
            sites: Vec::new(),
            users: Vec::new(),
        };
        match subject {
            Subject::Variable(_, occurrences) => {
                view.sites = occurrences
                    .iter()
                    .map(|it| site_of_occurrence(library, it))
                    .collect()
            }
            Subject::Item(located @ Located { file, item }, line) => {
                if let Some((text, document)) =
                    library.graph.text(*file).zip(library.document(*file))
                {
                    let asked = line.iter().filter(|&&it| it > item.line);
                    let asked = asked.flat_map(|it| {
                        (0..=REACH).flat_map(move |reach| [it + reach, it.saturating_sub(reach)])
                    });
                    // Folded, it reads as its outline.
                    let inner = document
                        .items
                        .iter()
                        .filter(|it| it.depth == item.depth + 1)
                        .map(|it| it.line);
                    let source = Excerpt::new(
                        text,
                        item.lines(),
                        [item.line].into_iter().chain(asked).chain(inner),
                    );

                    view.source = Some(source.redacted(Some(document)));
                    view.variables = document.variables_in(item.lines());
                }
                view.outgoing = Outgoing::of(library, *file, Some(item.lines()));
                let users = library.users_of_item(located);
                view.sites = users.iter().map(|it| site_of_user(library, it)).collect();
                view.users = Related::users(library, users);
            }
        }
        view
    }

    /// For a variable that follows a symbol, whose own answer has the docs.
    pub(super) fn without_mentions(mut self) -> Self {
        self.sites
            .retain(|it| it.kind != SiteKind::Use(UseKind::Variable(Access::Named)));
        self
    }

    pub fn write(&self, page: &mut Page) {
        page.line(&self.label);
        if let Some(source) = &self.source {
            let lines = page.allow(source.len(), 1);
            source.write(page, lines);
            page.gap();
        }
        self.outgoing.write(page);
        page.row("sets variables", &self.variables, 2);
        match &self.label {
            Label::Item { item, .. } if self.users.is_empty() && is_for_use(item) => {
                page.line("no uses found")
            }
            Label::Item { .. } => Related::write(page, &self.users, |it| it.1),
            Label::Variable { .. } => {
                write_uses(page, &Vec::from_iter(&self.sites));
                let has = |access| {
                    self.sites
                        .iter()
                        .any(|it| it.kind == SiteKind::Use(UseKind::Variable(access)))
                };
                if !has(Access::Set) {
                    page.line("not set in the repository; files that git ignores are not read");
                }
                if !has(Access::Read) {
                    page.line("no read found; a dependency may read it, or code that builds its name at run time");
                }
            }
        }
    }
}

/// Whether it would be odd for nothing to use it.
fn is_for_use(item: &Item) -> bool {
    matches!(item.kind, Kind::Value | Kind::Define)
        || ["var.", "local."]
            .iter()
            .any(|it| item.name.starts_with(it))
}

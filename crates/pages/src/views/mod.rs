//! The pages.

pub(crate) mod calls;
pub(crate) mod cleanup;
pub(crate) mod coverage;
pub(crate) mod dead_code;
pub(crate) mod decisions;
pub(crate) mod dependencies;
pub(crate) mod duplicates;
pub(crate) mod finding;
pub(crate) mod hotspots;
pub(crate) mod impact;
pub(crate) mod licenses;
pub(crate) mod matrix;
pub(crate) mod notes;
pub(crate) mod overview;
pub(crate) mod packages;
pub(crate) mod repositories;
pub(crate) mod review;
pub(crate) mod routes;
pub(crate) mod search;
pub(crate) mod security;
pub(crate) mod shelves;
pub(crate) mod show;
pub(crate) mod trends;
pub(crate) mod usage;

use maud::{Markup, Render};

use crate::Query;
use crate::visit::{Halt, Visit};

/// Every page of a repository, in the order of the menu.
pub(crate) static VIEWS: &[&View] = &[
    &overview::VIEW,
    &search::VIEW,
    &review::VIEW,
    &calls::VIEW,
    &packages::VIEW,
    &matrix::VIEW,
    &routes::VIEW,
    &cleanup::VIEW,
    &hotspots::VIEW,
    &dead_code::VIEW,
    &duplicates::VIEW,
    &trends::VIEW,
    &security::VIEW,
    &dependencies::VIEW,
    &licenses::VIEW,
    &decisions::VIEW,
    &shelves::DOCS,
    &shelves::CONFIGURATION,
    &notes::VIEW,
    &usage::VIEW,
    &coverage::VIEW,
    &show::VIEW,
    &impact::VIEW,
    &finding::VIEW,
];

pub(crate) struct View {
    /// The last part of its address.
    pub slug: &'static str,
    pub title: &'static str,
    /// `None` keeps it out of the menu.
    pub group: Option<Group>,
    pub draw: fn(&Visit<'_>) -> Drawn,
}

impl View {
    /// Relative to any other page of the repository.
    pub fn at(&self, query: &Query) -> String {
        format!("{}{query}", self.slug)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Group {
    Project,
    Structure,
    Health,
    Security,
    Knowledge,
}

impl Group {
    pub const ALL: [Self; 5] = [
        Self::Project,
        Self::Structure,
        Self::Health,
        Self::Security,
        Self::Knowledge,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Project => "Project",
            Self::Structure => "Structure",
            Self::Health => "Health",
            Self::Security => "Risk",
            Self::Knowledge => "Knowledge",
        }
    }
}

pub(crate) type Drawn = Result<Page, Halt>;

pub(crate) struct Page {
    pub title: String,
    /// The way to it.
    pub above: Option<Markup>,
    pub lead: Option<Markup>,
    pub body: Markup,
}

impl Page {
    pub fn new(title: &str, body: Markup) -> Self {
        Self {
            title: title.to_owned(),
            above: None,
            lead: None,
            body,
        }
    }

    pub fn led(self, lead: impl Render) -> Self {
        Self {
            lead: Some(lead.render()),
            ..self
        }
    }

    pub fn below(self, above: Markup) -> Self {
        Self {
            above: Some(above),
            ..self
        }
    }
}

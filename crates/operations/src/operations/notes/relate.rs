use callweave_notes::book::{Lineage, Relation};
use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::confirm::only_site;
use crate::answer::{Answer, Page};
use crate::catalogue::{Access, Operation};
use crate::noted::Places;
use crate::noted::text::author;
use crate::session::Session;
use crate::{Failure, Toolset};

/// Record that one symbol was copied, split or merged from another, whose notes then appear on it too.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct Relate {
    /// The new code
    target: String,
    /// How it came to be
    relation: How,
    /// The code that it came from. If that is gone, the name under which it had notes
    origin: String,
}

#[derive(Clone, Copy, ValueEnum, Deserialize, JsonSchema)]
enum How {
    #[value(name = "copied-from")]
    #[serde(rename = "copied-from")]
    Copied,
    #[value(name = "split-from")]
    #[serde(rename = "split-from")]
    Split,
    #[value(name = "merged-from")]
    #[serde(rename = "merged-from")]
    Merged,
    /// Takes an earlier record back
    #[value(name = "not-from")]
    #[serde(rename = "not-from")]
    Unrelated,
}

#[derive(Serialize)]
pub(in crate::operations) struct Related {
    target: String,
    relation: Option<Relation>,
    origin: String,
}

impl Operation for Relate {
    const NAME: &str = "notes relate";
    const TOOLSET: Option<Toolset> = None;
    const IS_LOCAL: bool = false;
    const ACCESS: Access = Access::Writes;
    type Answer = Related;

    fn run(&self, session: &Session<'_>) -> Result<Related, Failure> {
        let (graph, author) = (session.graph()?, author(session.project, None)?);
        let (places, site) = (Places::new(graph), only_site(session, &self.target)?);
        let living = only_site(session, &self.origin);
        let relation = match self.relation {
            How::Copied => Some(Relation::Copied),
            How::Split => Some(Relation::Split),
            How::Merged => Some(Relation::Merged),
            How::Unrelated => None,
        };
        session.project.write_book(|book| {
            let (origins, name) = match living {
                Ok(origin) if origin == site => {
                    return Err(Failure::Usage("the two are the same".to_owned()));
                }
                Ok(origin) => {
                    places.anchor_at(book, &origin)?;
                    (places.anchors_at(book, &origin)?, origin.name(graph))
                }
                Err(failure) => match places.astray_as(book, &self.origin)?[..] {
                    [gone] => (vec![gone], self.origin.clone()),
                    [] => return Err(failure),
                    _ => {
                        return Err(Failure::Usage(
                            "several symbols that are gone had that name; give FILE:NAME"
                                .to_owned(),
                        ));
                    }
                },
            };
            let (heirs, mut was_related) = (places.anchors_at(book, &site)?, false);
            for origin in origins {
                for &heir in &heirs {
                    was_related |= book.remove_lineage(heir, origin)?;
                }
                if let Some(relation) = relation {
                    let (heir, author) = (places.anchor_at(book, &site)?, author.clone());
                    book.relate(&Lineage {
                        heir,
                        origin,
                        relation,
                        author,
                        created: book.now,
                    })?;
                }
            }
            if relation.is_none() && !was_related {
                return Err(Failure::Unanswerable("no such record is stored".to_owned()));
            }
            places.store(book).map(|()| Related {
                target: site.name(graph),
                relation,
                origin: name,
            })
        })
    }
}

impl Answer for Related {
    fn write(&self, page: &mut Page) {
        let verb = if self.relation.is_some() {
            "now appear"
        } else {
            "no longer appear"
        };
        page.line(format_args!(
            "the notes on {} {verb} on {}",
            self.origin, self.target
        ));
    }
}

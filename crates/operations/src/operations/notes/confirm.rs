use callweave_notes::book::Note;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page};
use crate::catalogue::{Access, Operation};
use crate::noted::text::author;
use crate::noted::{NoteView, Place, Places, Site, standing_note};
use crate::session::Session;
use crate::targets::choose;
use crate::{Failure, Toolset};

/// Say that a note holds for its code as that is now, or say where its code has gone.
///
/// If the code was in doubt or gone, the other notes and comments on it go to the target too.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct Confirm {
    /// The note's, as printed after #
    id: String,
    /// The symbol, file or folder that it belongs on
    #[arg(long, value_name = "TARGET")]
    on: Option<String>,
    /// Who confirms it [default: git's user.name, or the account's name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

/// Make one conversation's note last.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct Promote {
    /// The note's, as printed after #
    id: String,
}

#[derive(Serialize)]
pub(in crate::operations) struct Confirmed {
    note: NoteView,
}

impl Operation for Confirm {
    const NAME: &str = "notes confirm";
    const TOOLSET: Option<Toolset> = None;
    const IS_LOCAL: bool = false;
    const ACCESS: Access = Access::Writes;
    type Answer = Confirmed;

    fn run(&self, session: &Session<'_>) -> Result<Confirmed, Failure> {
        let (author, places) = (
            author(session.project, self.by.as_deref())?,
            Places::new(session.graph()?),
        );
        let site = self
            .on
            .as_deref()
            .map(|it| only_site(session, it))
            .transpose()?;
        session.project.write_book(|book| {
            let old = standing_note(book, &self.id)?;
            let mut note = old.clone();
            let place = old.anchor.map(|it| places.by_id(book, it)).transpose()?;
            match (old.anchor.zip(place), &site) {
                (None, None) => {}
                (Some((anchor, Place::At(site))), None) => {
                    if note.place != Some(site.name(places.locator.graph)) {
                        places.settle(book, anchor, &site)?;
                    }
                    places.stamp(&mut note, &site);
                }
                (None | Some((_, Place::At(_))), Some(site)) => {
                    places.attach(book, &mut note, site)?
                }
                (Some((anchor, _)), Some(site)) => {
                    places.settle(book, anchor, site)?;
                    places.stamp(&mut note, site);
                }
                (Some(_), None) => {
                    return Err(Failure::Usage(format!(
                        "the code of #{} is in doubt or gone; say with --on where it is",
                        old.id
                    )));
                }
            }
            let note = NoteView::of(book, Some(&places), book.confirm(&old, note, &author)?)?;
            places.store(book).map(|()| Confirmed { note })
        })
    }
}

/// What a person vouches for is never the likeliest of several.
pub(super) fn only_site<'g>(session: &'g Session<'_>, text: &str) -> Result<Site<'g>, Failure> {
    let (target, others) = choose(session, text)?;
    let site = Site::of(target).ok_or_else(|| {
        Failure::Usage("give a symbol, a file or a folder within the project".to_owned())
    })?;
    let name = site.name(session.graph()?);
    match others.0.first().filter(|_| name != text) {
        Some(other) => Err(Failure::Usage(format!(
            "`{}` may be {name} or {other}; give its file, or FILE:LINE",
            text.escape_debug()
        ))),
        None => Ok(site),
    }
}

impl Operation for Promote {
    const NAME: &str = "notes promote";
    const TOOLSET: Option<Toolset> = None;
    const IS_LOCAL: bool = false;
    const ACCESS: Access = Access::Writes;
    type Answer = Confirmed;

    fn run(&self, session: &Session<'_>) -> Result<Confirmed, Failure> {
        let (author, places) = (
            author(session.project, None)?,
            Places::new(session.graph()?),
        );
        session.project.write_book(|book| {
            let old = standing_note(book, &self.id)?;
            let note = book.confirm(
                &old,
                Note {
                    conversation: None,
                    ..old.clone()
                },
                &author,
            )?;
            let note = NoteView::of(book, Some(&places), note)?;
            places.store(book).map(|()| Confirmed { note })
        })
    }
}

impl Answer for Confirmed {
    fn write(&self, page: &mut Page) {
        page.line("confirmed:");
        self.note.write(page);
    }
}

use callweave_documents::decisions::Register;
use callweave_notes::book::{Id, Kind, Note, Outcome, Replacing, folded};
use callweave_secrets::MARK;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::given;
use crate::answer::{Answer, Page};
use crate::catalogue::{Access, Operation};
use crate::noted::text::{
    MOST_NAME_BYTES, MOST_REASON_BYTES, MOST_TEXT_BYTES, author, bounded, mask_object,
    optional_line,
};
use crate::noted::{NoteView, Place, Places, Site, standing_note, write_notes};
use crate::session::Session;
use crate::targets::{Others, choose};
use crate::{Failure, Toolset};

/// Store a note or a fact for later conversations. One on code follows it, and appears in `show`, `context` and `impact`.
///
/// Storing the same again confirms it.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Remember {
    /// The note; or a fact's object, with subject and predicate
    text: String,
    /// The symbol, file or folder that it is about
    #[arg(long, value_name = "TARGET")]
    on: Option<String>,
    /// The entity that it is about
    #[arg(long, value_name = "ENTITY")]
    subject: Option<String>,
    /// How a fact's subject relates to its object, such as "runs on"
    #[arg(long, value_name = "TEXT")]
    predicate: Option<String>,
    /// Replace the fact's other values
    #[arg(long)]
    #[serde(default)]
    replace: bool,
    /// Replace the note that has this id
    #[arg(long, value_name = "ID")]
    instead_of: Option<String>,
    /// Where it is known from, such as a URL or a ticket
    #[arg(long, value_name = "TEXT")]
    source: Option<String>,
    /// Keep it for this conversation alone, for seven days. Store it again without to make it last
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Propose a decision record with this title. Only a committed file binds
    #[arg(long, value_name = "TITLE")]
    propose: Option<String>,
    /// Link the code to this decision record, by its id or path
    #[arg(long, value_name = "RECORD")]
    decision: Option<String>,
    /// The author [default: git's user.name, or the account's name]
    #[arg(long, value_name = "NAME")]
    #[serde(skip)]
    by: Option<String>,
}

#[derive(Serialize)]
pub(in crate::operations) struct Stored {
    outcome: Outcome,
    note: NoteView,
    replaced: Vec<Id>,
    /// Of the same fact, which still stand.
    other_values: Vec<NoteView>,
    /// Whether a secret was taken out of it.
    masked: bool,
    other_matches: Others,
}

fn refused<T>(reason: &str) -> Result<T, Failure> {
    Err(Failure::Usage(reason.to_owned()))
}

/// The path of the record that a name means.
fn record(session: &Session<'_>, name: &str) -> Result<String, Failure> {
    let register = Register::of(session.graph()?);
    let number = |id: &str| {
        id.trim_start_matches(|it: char| !it.is_ascii_digit())
            .parse::<u32>()
            .ok()
    };
    let records = || register.iter().map(|it| it.1);
    let mut found =
        Vec::from_iter(records().filter(|it| it.path == name || folded(&it.id) == folded(name)));
    if found.is_empty() {
        found.extend(
            records().filter(|it| number(name).is_some() && number(&it.id) == number(name)),
        );
    }
    match found[..] {
        [record] => Ok(record.path.clone()),
        _ => Err(Failure::NoTarget {
            target: name.to_owned(),
            nearest: found.iter().map(|it| it.path.clone()).collect(),
            advice: ": give the path of one record that `decisions` lists".to_owned(),
        }),
    }
}

impl Remember {
    fn note(&self, session: &Session<'_>) -> Result<Note, Failure> {
        let line = |what, text| optional_line(what, given(text), MOST_NAME_BYTES);
        let text = bounded("text", self.text.trim(), MOST_TEXT_BYTES)?;
        let mut note = Note::new(
            Kind::Note,
            text,
            author(session.project, self.by.as_deref())?,
        );
        note.source = optional_line("source", given(&self.source), MOST_REASON_BYTES)?;
        note.conversation = line("conversation", &self.conversation)?;
        note.predicate = line("predicate", &self.predicate)?;
        let (subject, title) = (
            line("subject", &self.subject)?,
            line("title", &self.propose)?,
        );
        (note.kind, note.subject) = match (subject, &note.predicate, title, given(&self.decision)) {
            (subject, None, None, None) => (Kind::Note, subject),
            (subject @ Some(_), Some(_), None, None) => (Kind::Fact, subject),
            (None, Some(_), None, None) => return refused("a predicate needs a subject"),
            (None, None, title @ Some(_), None) => (Kind::Proposal, title),
            (None, None, None, Some(_)) if given(&self.on).is_none() => {
                return refused("a link to a decision needs `on`, the code");
            }
            (None, None, None, Some(name)) => (Kind::Link, Some(record(session, name)?)),
            _ => return refused("give only one of `subject`, `propose` and `decision`"),
        };
        if self.replace && (note.kind != Kind::Fact || given(&self.instead_of).is_some()) {
            return refused(
                "`replace` is for a fact's other values; to replace one note, give its id alone as instead-of",
            );
        }
        Ok(note)
    }
}

impl Operation for Remember {
    const NAME: &str = "remember";
    const TOOLSET: Option<Toolset> = Some(Toolset::Notes);
    const ACCESS: Access = Access::Writes;
    type Answer = Stored;

    fn run(&self, session: &Session<'_>) -> Result<Stored, Failure> {
        let mut note = self.note(session)?;
        let (target, other_matches) = given(&self.on)
            .map(|it| choose(session, it))
            .transpose()?
            .unzip();
        let site = target.and_then(Site::of);
        let needs_graph = site.is_some() || given(&self.instead_of).is_some();
        let places = needs_graph
            .then(|| session.graph().map(|it| Places::new(it)))
            .transpose()?;
        session.project.write_book(|book| {
            let old = given(&self.instead_of)
                .map(|it| standing_note(book, it))
                .transpose()?;
            if let Some(old) = old.as_ref().filter(|it| {
                note.subject.is_none() && it.model.is_none() && it.kind != Kind::Checkpoint
            }) {
                (note.kind, note.subject, note.predicate) =
                    (old.kind, old.subject.clone(), old.predicate.clone());
            }
            mask_object(&mut note);
            let masked = note.text.matches(MARK).count() > self.text.matches(MARK).count();
            if let (Some(places), Some(site)) = (&places, &site) {
                places.attach(book, &mut note, site)?;
            } else if let (Some(places), Some(old)) = (&places, &old) {
                // It takes the old one's place on the code.
                (note.anchor, note.place, note.code) =
                    (old.anchor, old.place.clone(), old.code.clone());
                if let Some(Place::At(site)) =
                    old.anchor.map(|it| places.by_id(book, it)).transpose()?
                {
                    places.stamp(&mut note, &site);
                }
            }
            let replacing = match old {
                Some(old) if old.conversation.is_none() && note.conversation.is_some() => {
                    return refused("a note for one conversation cannot replace one that lasts");
                }
                Some(old) => Replacing::One(old.into()),
                None if self.replace => Replacing::OtherValues,
                None => Replacing::Nothing,
            };
            let remembered = book.remember(note, replacing)?;
            let view = |it| NoteView::of(book, places.as_ref(), it);
            let stored = Stored {
                outcome: remembered.outcome,
                note: view(remembered.note)?,
                replaced: remembered.replaced,
                other_values: remembered
                    .other_values
                    .into_iter()
                    .map(view)
                    .collect::<Result<_, _>>()?,
                masked,
                other_matches: other_matches.unwrap_or(Others(Vec::new())),
            };
            places
                .iter()
                .try_for_each(|it| it.store(book))
                .map(|()| stored)
        })
    }
}

impl Answer for Stored {
    fn write(&self, page: &mut Page) {
        page.line(match self.outcome {
            Outcome::Stored => "stored:",
            Outcome::Confirmed => "already stored, and now confirmed:",
            Outcome::Promoted => "stored for one conversation, and now lasting:",
        });
        self.note.write(page);
        if self.masked {
            page.line("a secret in it was masked");
        }
        page.row(
            "replaced",
            &Vec::from_iter(self.replaced.iter().map(|it| format!("#{it}"))),
            2,
        );
        write_notes(
            page,
            "other values still stand",
            &self.other_values,
            usize::MAX,
            2,
        );
        self.other_matches.write(page);
    }
}

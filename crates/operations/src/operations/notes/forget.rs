use callweave_notes::book::{Book, Comment, Id, Note, Review};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::given;
use crate::answer::{Answer, Page, count};
use crate::catalogue::{Access, Operation};
use crate::noted::no_such_id;
use crate::session::Session;
use crate::{Failure, Toolset};

/// Delete notes, comments or reviews for good. A note takes its earlier values with it, and a review its comments.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Forget {
    /// Their ids, as printed after #
    #[arg(value_name = "ID", required_unless_present = "conversation")]
    #[serde(default)]
    ids: Vec<String>,
    /// All the notes of this conversation
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
}

#[derive(Default, Serialize)]
pub(in crate::operations) struct Forgotten {
    notes: usize,
    comments: usize,
    reviews: usize,
}

enum Stored {
    Note(Box<Note>),
    Comment(Comment),
    Review(Id),
}

fn find(book: &Book<'_>, id: Id) -> Result<Option<Stored>, Failure> {
    let note = book.get::<Note>(id)?.map(|it| Stored::Note(it.into()));
    let review = book.get::<Review>(id)?.map(|_| Stored::Review(id));
    Ok(note.or(review).or(book.get(id)?.map(Stored::Comment)))
}

impl Operation for Forget {
    const NAME: &str = "forget";
    const TOOLSET: Option<Toolset> = Some(Toolset::Notes);
    const ACCESS: Access = Access::Writes;
    type Answer = Forgotten;

    /// One id that is not found keeps all the others.
    fn run(&self, session: &Session<'_>) -> Result<Forgotten, Failure> {
        if self.ids.is_empty() && given(&self.conversation).is_none() {
            return Err(Failure::Usage("give ids, or a conversation".to_owned()));
        }
        session.project.write_book(|book| {
            let mut ids = Vec::new();
            for text in &self.ids {
                let missing = || no_such_id(text, "a note, a comment or a review");
                let id = text.parse().map_err(|_| missing())?;
                ids.push(find(book, id)?.map(|_| id).ok_or_else(missing)?);
            }
            if let Some(conversation) = given(&self.conversation) {
                ids.extend(book.of_conversation(conversation)?.iter().map(|it| it.id));
            }
            let mut forgotten = Forgotten::default();
            for id in ids {
                // It may have gone with an earlier one.
                match find(book, id)? {
                    Some(Stored::Note(note)) => forgotten.notes += 1 + book.forget_note(&note)?,
                    Some(Stored::Comment(comment)) => {
                        forgotten.comments += book.forget_comment(&comment).map(|()| 1)?
                    }
                    Some(Stored::Review(id)) => {
                        forgotten.comments += book.forget_review(id)?;
                        forgotten.reviews += 1;
                    }
                    None => {}
                }
            }
            Ok(forgotten)
        })
    }
}

impl Answer for Forgotten {
    fn write(&self, page: &mut Page) {
        let counts = [
            (self.notes, "note"),
            (self.reviews, "review"),
            (self.comments, "comment"),
        ];
        let parts = Vec::from_iter(
            counts
                .iter()
                .filter(|it| it.0 > 0)
                .map(|it| count(it.0, it.1)),
        );
        page.line(format_args!(
            "forgot {}",
            if parts.is_empty() {
                "nothing".to_owned()
            } else {
                parts.join(", ")
            }
        ));
    }
}

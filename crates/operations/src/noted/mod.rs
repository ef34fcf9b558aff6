//! What people and agents have written down, tied to the code as it is now.

mod attached;
pub(crate) mod comments;
mod home;
mod places;
pub(crate) mod text;
mod triage;
mod view;

use callweave_index::words::Counter;
use callweave_notes::Notes;
use callweave_notes::book::{Book, Id, Note};

pub(crate) use self::attached::Attached;
pub(crate) use self::places::{Place, Places, Site, joined};
pub(crate) use self::view::{NoteView, Tie, write_notes};
use crate::{Failure, Project};

pub(crate) fn words(text: &str) -> Vec<u32> {
    let counts = Counter::default().count(text);
    counts.into_iter().map(|it| it.0.0).collect()
}

impl Project {
    /// The default if nothing has been stored. Writers wait for `work`, so the graph must be at hand before.
    pub(crate) fn read_book<T: Default>(
        &self,
        work: impl FnOnce(&Book<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if let Some(hosting) = &self.hosting {
            return hosting.read_book(work);
        }
        let notes = Notes::open_existing(&self.notes_folder()?)?;
        let read = notes.map(|it| it.read_book(words, work)).transpose()?;
        Ok(read.flatten().unwrap_or_default())
    }

    pub(crate) fn write_book<T>(
        &self,
        work: impl FnOnce(&Book<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        match &self.hosting {
            Some(hosting) => hosting.in_book(true, work),
            None => self.notes_to_keep()?.write_book(words, work),
        }
    }
}

pub(crate) fn no_such_id(id: &str, what: &str) -> Failure {
    Failure::NoTarget {
        target: id.to_owned(),
        nearest: Vec::new(),
        advice: format!(": give the id of {what}, as it is printed after #"),
    }
}

pub(crate) fn note_by_id(book: &Book<'_>, id: &str) -> Result<Note, Failure> {
    let found = id
        .parse::<Id>()
        .ok()
        .map(|it| book.get::<Note>(it))
        .transpose()?;
    let found = found.flatten().filter(|it| !book.has_expired(it));
    found.ok_or_else(|| no_such_id(id, "a note"))
}

/// The same, for a note that is to change.
pub(crate) fn standing_note(book: &Book<'_>, id: &str) -> Result<Note, Failure> {
    let note = note_by_id(book, id)?;
    match note.replaced_by {
        Some(successor) => Err(Failure::Unanswerable(format!(
            "#{} has been replaced by #{successor}",
            note.id
        ))),
        None => Ok(note),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_are_those_that_stores_hold() {
        // If this fails, stored notes are no longer found by their words: add a migration that keys them again.
        assert_eq!(
            super::words("Caching parseURLs"),
            [56034663, 2715307295, 3412232154, 3998802284]
        );
    }
}

//! A note's life: written, confirmed, replaced, expired or forgotten.

use serde::Serialize;

use super::keys::{topic_key, wording_key};
use super::{Book, EventKind, Id, Kind, Note, folded, value};
use crate::Error;

const CONVERSATION_DAYS: i64 = 7;
const MILLISECONDS_TO_A_DAY: i64 = 24 * 60 * 60 * 1_000;

/// What a new note takes the place of.
pub enum Replacing {
    Nothing,
    /// Those of its kind, scope and anchor that have its subject and predicate.
    OtherValues,
    One(Box<Note>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Stored,
    /// It was there already.
    Confirmed,
    /// It was there for one conversation, and now lasts.
    Promoted,
}

pub struct Remembered {
    pub note: Note,
    pub outcome: Outcome,
    pub replaced: Vec<Id>,
    /// A fact's other values, which still stand.
    pub other_values: Vec<Note>,
}

impl Book<'_> {
    /// A conversation sees its own notes, and the lasting ones.
    pub fn is_in_force(&self, note: &Note, conversation: Option<&str>) -> bool {
        note.replaced_by.is_none()
            && !self.has_expired(note)
            && note
                .conversation
                .as_deref()
                .is_none_or(|it| Some(it) == conversation)
    }

    pub fn has_expired(&self, note: &Note) -> bool {
        note.expires.is_some_and(|it| it <= self.now)
    }

    fn expiry(&self, note: &Note) -> Option<i64> {
        note.conversation
            .as_ref()
            .map(|_| self.now + CONVERSATION_DAYS * MILLISECONDS_TO_A_DAY)
    }

    /// To say the same again confirms it.
    pub fn remember(&self, mut new: Note, replacing: Replacing) -> Result<Remembered, Error> {
        for expired in self.select("WHERE expires <= $1", &[self.now.into()])? {
            self.forget_note(&expired)?;
        }
        let neighbours = match (new.anchor, &new.conversation) {
            (Some(anchor), _) => self.notes_on(anchor)?,
            (_, Some(conversation)) if new.kind == Kind::Checkpoint => {
                self.of_conversation(conversation)?
            }
            _ => self.with_key(topic_key(&new).unwrap_or_else(|| wording_key(&new)))?,
        };
        let mut alike = Vec::from_iter(
            neighbours
                .into_iter()
                .filter(|it| it.anchor == new.anchor && it.has_topic_of(&new)),
        );
        let is_same = |it: &Note| {
            // A change of case may be the very correction.
            let is_lenient = new.kind == Kind::Fact && matches!(replacing, Replacing::Nothing);
            (it.text.split_whitespace().eq(new.text.split_whitespace())
                || is_lenient && folded(&it.text) == folded(&new.text))
                && (new.conversation.is_none() || self.is_in_force(it, new.conversation.as_deref()))
        };
        alike.sort_by_key(|it| it.conversation != new.conversation);
        let same = alike.iter().position(is_same).map(|it| alike.remove(it));
        alike.retain(|it| self.is_in_force(it, new.conversation.as_deref()));
        let scope = new.conversation.clone();
        let (note, outcome) = match same {
            Some(old) => {
                let is_promoted = old.conversation.is_some() && new.conversation.is_none();
                let note = Note {
                    conversation: old.conversation.clone().and(new.conversation),
                    source: old.source.clone().or(new.source),
                    place: new.place,
                    code: new.code,
                    ..old.clone()
                };
                let outcome = if is_promoted {
                    Outcome::Promoted
                } else {
                    Outcome::Confirmed
                };
                (self.confirm(&old, note, &new.author)?, outcome)
            }
            None => {
                (new.created, new.expires) = (self.now, self.expiry(&new));
                self.add(&new)?;
                self.add_keys(&new)?;
                (new, Outcome::Stored)
            }
        };
        let replaced = match replacing {
            Replacing::Nothing => Vec::new(),
            Replacing::OtherValues => {
                Vec::from_iter(alike.iter().filter(|it| it.conversation == scope).cloned())
            }
            Replacing::One(old) => Vec::from_iter(Some(*old).filter(|it| it.id != note.id)),
        };
        alike.retain(|it| it.kind == Kind::Fact && !replaced.contains(it));
        for old in &replaced {
            let new = Note {
                replaced_by: Some(note.id),
                ..old.clone()
            };
            self.update(old, &new)?;
        }
        Ok(Remembered {
            note,
            outcome,
            replaced: replaced.iter().map(|it| it.id).collect(),
            other_values: alike,
        })
    }

    /// Records that a note holds, with the scope and the code that `new` has.
    pub fn confirm(&self, old: &Note, mut new: Note, author: &str) -> Result<Note, Error> {
        new.expires = self.expiry(&new);
        self.update(old, &new)?;
        self.add_event(new.id, EventKind::Confirmed, author, None)?;
        Ok(new)
    }

    /// What a note says never changes.
    pub(super) fn update(&self, old: &Note, new: &Note) -> Result<(), Error> {
        self.remove_keys(old)?;
        self.sql.execute(
            "UPDATE notes SET source = $2, conversation = $3, expires = $4, replaced_by = $5, anchor = $6, place = $7,
                 code = $8
             WHERE id = $1",
            &[value(new.id), value(&new.source), value(&new.conversation), value(new.expires), value(new.replaced_by), value(new.anchor), value(&new.place), value(&new.code)],
        )?;
        if new.replaced_by.is_none() {
            self.add_keys(new)?;
        }
        old.anchor.map_or(Ok(()), |it| self.drop_if_unused(it))
    }

    /// With its earlier values, which are counted.
    pub fn forget_note(&self, note: &Note) -> Result<usize, Error> {
        let earlier = self.earlier_values(note.id)?;
        for note in earlier.iter().chain([note]) {
            self.remove_keys(note)?;
            self.delete::<Note>(note.id)?;
            note.anchor.map_or(Ok(()), |it| self.drop_if_unused(it))?;
        }
        Ok(earlier.len())
    }

    /// All that it replaced, and that those did; the latest first.
    pub fn earlier_values(&self, id: Id) -> Result<Vec<Note>, Error> {
        // SQLite would scan all notes for a recursive query.
        let (mut earlier, mut waiting) = (Vec::new(), vec![id]);
        while let Some(successor) = waiting.pop() {
            let found: Vec<Note> = self.select(
                "WHERE replaced_by = $1 AND id <> $2",
                &[value(successor), value(id)],
            )?;
            waiting.extend(found.iter().map(|it| it.id));
            earlier.extend(found);
        }
        earlier.sort_by_key(|it| (std::cmp::Reverse(it.created), it.id));
        Ok(earlier)
    }

    /// Newest first.
    fn standing(
        &self,
        condition: &str,
        parameter: impl Serialize,
        most: usize,
    ) -> Result<Vec<Note>, Error> {
        let clauses = format!(
            "WHERE {condition} AND replaced_by IS NULL AND (expires IS NULL OR expires > $2)
             ORDER BY created DESC, id LIMIT $3"
        );
        self.select(
            &clauses,
            &[
                value(parameter),
                self.now.into(),
                most.min(i32::MAX as usize).into(),
            ],
        )
    }

    /// Of every conversation.
    pub fn notes_on(&self, anchor: Id) -> Result<Vec<Note>, Error> {
        self.standing("anchor = $1", anchor, usize::MAX)
    }

    pub fn of_conversation(&self, conversation: &str) -> Result<Vec<Note>, Error> {
        self.standing("conversation = $1", conversation, usize::MAX)
    }

    /// The lasting ones.
    pub fn of_kind(&self, kind: Kind) -> Result<Vec<Note>, Error> {
        self.standing("kind = $1 AND conversation IS NULL", kind, usize::MAX)
    }

    pub fn newest(&self, conversation: Option<&str>, most: usize) -> Result<Vec<Note>, Error> {
        self.standing(
            "(conversation IS NULL OR conversation = $1)",
            conversation,
            most,
        )
    }
}

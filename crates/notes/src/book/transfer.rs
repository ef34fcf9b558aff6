//! The whole book, to carry to another store.

use serde::{Deserialize, Serialize};

use super::{Anchor, Book, Comment, Decision, Event, Lineage, Note, Review, value};
use crate::Error;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    Anchor(Anchor),
    Lineage(Lineage),
    Note(Box<Note>),
    Review(Review),
    Comment(Comment),
    Event(Event),
    Triage(Decision),
}

impl Book<'_> {
    /// In an order that depends on the entries alone.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        const BY_TIME: &str = "ORDER BY created, id";
        let mut all = Vec::from_iter(
            self.select("ORDER BY id", &[])?
                .into_iter()
                .map(Entry::Anchor),
        );
        all.extend(self.lineage()?.into_iter().map(Entry::Lineage));
        all.extend(
            self.select::<Note>(BY_TIME, &[])?
                .into_iter()
                .map(|it| Entry::Note(it.into())),
        );
        all.extend(self.select(BY_TIME, &[])?.into_iter().map(Entry::Review));
        all.extend(
            self.select("ORDER BY review, id", &[])?
                .into_iter()
                .map(Entry::Comment),
        );
        all.extend(self.select(BY_TIME, &[])?.into_iter().map(Entry::Event));
        all.extend(
            self.select("ORDER BY decided, id", &[])?
                .into_iter()
                .map(Entry::Triage),
        );
        Ok(all)
    }

    /// False if it adds nothing. Of a note that is here, only a replacement or a promotion is taken.
    pub fn merge(&self, entry: &Entry) -> Result<bool, Error> {
        match entry {
            Entry::Anchor(it) => self.insert(it),
            Entry::Lineage(it) => self.insert(it),
            Entry::Review(it) => self.insert(it),
            Entry::Comment(it) => self.insert(it),
            Entry::Event(it) => self.insert(it),
            Entry::Triage(it) => {
                let same = "triage WHERE fingerprint = $1 AND verdict = $2 AND reason = $3 AND author = $4 AND decided = $5";
                let parameters = [
                    value(&it.fingerprint),
                    value(&it.verdict),
                    value(&it.reason),
                    value(&it.author),
                    value(it.decided),
                ];
                Ok(self.count(same, &parameters)? == 0 && self.insert(it)?)
            }
            Entry::Note(theirs) => self.merge_note(theirs),
        }
    }

    fn merge_note(&self, theirs: &Note) -> Result<bool, Error> {
        let Some(ours) = self.get::<Note>(theirs.id)? else {
            self.add(theirs)?;
            if theirs.replaced_by.is_none() {
                self.add_keys(theirs)?;
            }
            return Ok(true);
        };
        let merged = Note {
            replaced_by: ours.replaced_by.or(theirs.replaced_by),
            conversation: theirs.conversation.as_ref().and(ours.conversation.clone()),
            expires: ours.expires.zip(theirs.expires).map(|(a, b)| a.max(b)),
            ..ours.clone()
        };
        if merged != ours {
            self.update(&ours, &merged)?;
        }
        Ok(merged != ours)
    }
}

//! The whole book, to carry to another store.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Anchor, Book, Comment, Decision, Event, Id, Lineage, Note, Review, value};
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

    /// Says of each entry whether it added anything. `join` gives an anchor that both sides have, as both know it.
    pub fn merge(
        &self,
        entries: &[Entry],
        join: fn(&Anchor, &Anchor) -> Anchor,
    ) -> Result<Vec<bool>, Error> {
        let mut confirmed: HashMap<Id, i64> = HashMap::new();
        for entry in entries {
            if let Entry::Event(it) = entry {
                confirmed
                    .entry(it.subject)
                    .and_modify(|time| *time = it.created.max(*time))
                    .or_insert(it.created);
            }
        }
        // Notes are compared before their events arrive, and may drop an anchor that a later entry needs.
        let mut order = Vec::from_iter(0..entries.len());
        order.sort_by_key(|&it| {
            (
                matches!(entries[it], Entry::Anchor(_)),
                !matches!(entries[it], Entry::Note(_)),
            )
        });
        let mut added = vec![false; entries.len()];
        for place in order {
            added[place] = match &entries[place] {
                Entry::Note(it) => self.merge_note(it, confirmed.get(&it.id).copied())?,
                Entry::Anchor(theirs) => match self.get::<Anchor>(theirs.id)? {
                    Some(ours) => {
                        let both = join(&ours, theirs);
                        self.move_anchor(&ours, &both).map(|()| both != ours)?
                    }
                    None => self.insert(theirs)?,
                },
                Entry::Lineage(it) => self.insert(it)?,
                Entry::Review(it) => self.insert(it)?,
                Entry::Comment(it) => self.insert(it)?,
                Entry::Event(it) => self.insert(it)?,
                Entry::Triage(it) => {
                    let same = "triage WHERE fingerprint = $1 AND verdict = $2 AND reason = $3 AND author = $4 AND decided = $5";
                    let parameters = [
                        value(&it.fingerprint),
                        value(&it.verdict),
                        value(&it.reason),
                        value(&it.author),
                        value(it.decided),
                    ];
                    self.count(same, &parameters)? == 0 && self.insert(it)?
                }
            };
        }
        Ok(added)
    }

    /// Of a note that is here, a replacement, a promotion and the code of a later confirmation are taken.
    fn merge_note(&self, theirs: &Note, confirmed: Option<i64>) -> Result<bool, Error> {
        // Where each side replaced the other's value, ours stands: otherwise neither would.
        let mut successor = theirs.replaced_by.filter(|&it| it != theirs.id);
        if successor.is_some()
            && self
                .earlier_values(theirs.id)?
                .iter()
                .any(|it| Some(it.id) == successor)
        {
            successor = None;
        }
        let Some(ours) = self.get::<Note>(theirs.id)? else {
            self.add(&Note {
                replaced_by: successor,
                ..theirs.clone()
            })?;
            if successor.is_none() {
                self.add_keys(theirs)?;
            }
            return Ok(true);
        };
        let later = if confirmed > self.events(ours.id)?.last().map(|it| it.created) {
            theirs
        } else {
            &ours
        };
        let merged = Note {
            replaced_by: ours.replaced_by.or(successor),
            conversation: theirs.conversation.as_ref().and(ours.conversation.clone()),
            expires: ours.expires.zip(theirs.expires).map(|(a, b)| a.max(b)),
            anchor: later.anchor,
            place: later.place.clone(),
            code: later.code.clone(),
            ..ours.clone()
        };
        if merged != ours {
            self.update(&ours, &merged)?;
        }
        Ok(merged != ours)
    }
}

//! Finding notes by their words and entities. One narrow table serves, since each database's own text search
//! would rank differently.

use std::collections::{BTreeSet, HashMap, HashSet};

use xxhash_rust::xxh3::xxh3_64;

use super::{Book, Id, Kind, Note};
use crate::Error;

/// The hashes of a text's words. They are stored, so a change to it needs a migration.
pub type Words = fn(&str) -> Vec<u32>;

/// Read for one question, in some milliseconds. A word that is in more notes than its share of these counts in
/// the newest only, and says little anyway.
const MOST_POSTINGS: usize = 60_000;
/// A lone word is ranked by age, and so needs no more than a part of them.
const LEAST_SHARES: usize = 3;
const MOST_WORDS: usize = 60;
/// Of the best note's score. Below it, a note shares only the question's commonest words.
const LEAST_SHARE: f64 = 0.25;

/// How two spellings of an entity or a predicate are compared.
pub fn folded(text: &str) -> String {
    Vec::from_iter(text.split_whitespace())
        .join(" ")
        .to_lowercase()
}

/// Negative, as no word is.
fn key(role: &str, text: &str) -> i64 {
    (xxh3_64(format!("{role} {}", folded(text)).as_bytes()) | 1 << 63).cast_signed()
}

/// Shared by the notes that may say the same.
pub(super) fn wording_key(note: &Note) -> i64 {
    key("wording", &note.wording())
}

/// Shared by the values of one subject and predicate.
pub(super) fn topic_key(note: &Note) -> Option<i64> {
    Some(key(
        "topic",
        &format!("{} {}", note.subject.as_ref()?, note.predicate.as_ref()?),
    ))
}

impl Book<'_> {
    fn keys(&self, note: &Note) -> BTreeSet<i64> {
        let mut keys =
            BTreeSet::from_iter((self.words)(&note.wording()).into_iter().map(i64::from));
        keys.extend(note.anchor.is_none().then(|| wording_key(note)));
        keys.extend(topic_key(note));
        keys.extend(note.subject.iter().map(|it| key("entity", it)));
        keys.extend((note.kind == Kind::Fact).then(|| key("entity", &note.text)));
        keys.extend(
            note.place
                .iter()
                .flat_map(|it| (self.words)(it))
                .map(i64::from),
        );
        keys
    }

    fn for_keys(&self, statement: &str, note: &Note) -> Result<(), Error> {
        let run = |key: i64| {
            self.sql.execute(
                statement,
                &[key.into(), note.created.into(), note.id.0.into()],
            )
        };
        self.keys(note)
            .into_iter()
            .try_for_each(|it| run(it).map(drop))
    }

    pub(super) fn add_keys(&self, note: &Note) -> Result<(), Error> {
        self.for_keys(
            "INSERT INTO note_keys VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            note,
        )
    }

    pub(super) fn remove_keys(&self, note: &Note) -> Result<(), Error> {
        self.for_keys(
            "DELETE FROM note_keys WHERE key = $1 AND created = $2 AND note = $3",
            note,
        )
    }

    /// Newest first.
    fn postings(&self, key: i64, most: usize) -> Result<Vec<i64>, Error> {
        let query =
            "SELECT note FROM note_keys WHERE key = $1 ORDER BY created DESC, note DESC LIMIT $2";
        self.sql.numbers(query, &[key.into(), most.into()])
    }

    pub(super) fn with_key(&self, key: i64) -> Result<Vec<Note>, Error> {
        let ids = self.postings(key, MOST_POSTINGS)?.into_iter();
        ids.filter_map(|it| self.get(Id(it)).transpose()).collect()
    }

    /// The first `most` of some notes that are in force for a conversation.
    fn in_force(
        &self,
        ids: impl Iterator<Item = i64>,
        conversation: Option<&str>,
        most: usize,
    ) -> Result<Vec<Note>, Error> {
        let notes = ids.filter_map(|it| self.get(Id(it)).transpose());
        let is_wanted = |it: &Result<Note, Error>| {
            it.as_ref()
                .map_or(true, |it| self.is_in_force(it, conversation))
        };
        notes.filter(is_wanted).take(most).collect()
    }

    /// Best first: by the rarity of the words that they share with the query, then by their age.
    pub fn matching(
        &self,
        query: &str,
        conversation: Option<&str>,
        most: usize,
    ) -> Result<Vec<Note>, Error> {
        let mut words = (self.words)(query);
        words.truncate(MOST_WORDS);
        let share = MOST_POSTINGS / words.len().max(LEAST_SHARES);
        let lists = words.iter().map(|&it| self.postings(it.into(), share));
        let mut lists = lists.collect::<Result<Vec<_>, _>>()?;
        lists.sort_by_key(Vec::len);
        let all = self.count("notes", &[])? as f64;
        // With each score, the note's place in the list of its rarest word.
        let mut scores: HashMap<i64, (f64, usize)> = HashMap::new();
        for list in &lists {
            let holders = if list.len() < share {
                list.len() as f64
            } else {
                all
            };
            let weight = (1.0 + all / holders).ln();
            for (place, &note) in list.iter().enumerate() {
                scores.entry(note).or_insert((0.0, place)).0 += weight;
            }
        }
        let best = scores.values().fold(0.0, |best, it| it.0.max(best));
        let mut ranked =
            Vec::from_iter(scores.into_iter().filter(|it| it.1.0 >= LEAST_SHARE * best));
        ranked.sort_unstable_by(|(a, left), (b, right)| {
            right
                .0
                .total_cmp(&left.0)
                .then((left.1, a).cmp(&(right.1, b)))
        });
        self.in_force(ranked.into_iter().map(|it| it.0), conversation, most)
    }

    /// What is said of an entity, then of those that its facts name, each with its distance in facts.
    pub fn walk(
        &self,
        entity: &str,
        depth: u32,
        conversation: Option<&str>,
        most: usize,
    ) -> Result<Vec<(Note, u32)>, Error> {
        let (mut found, mut notes) = (Vec::new(), HashSet::new());
        let mut entities = vec![(key("entity", entity), 1)];
        let mut next = 0;
        while let Some(&(entity, distance)) = entities
            .get(next)
            .filter(|it| it.1 <= depth && found.len() < most)
        {
            let ids = self
                .postings(entity, MOST_POSTINGS)?
                .into_iter()
                .filter(|&it| notes.insert(it));
            for note in self.in_force(ids, conversation, most - found.len())? {
                let ends = note
                    .subject
                    .iter()
                    .chain([&note.text])
                    .filter(|_| note.kind == Kind::Fact);
                entities.extend(
                    ends.map(|it| (key("entity", it), distance + 1))
                        .filter(|it| it.0 != entity),
                );
                found.push((note, distance));
            }
            next += 1;
        }
        Ok(found)
    }
}

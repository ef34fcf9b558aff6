use std::collections::HashMap;

use callweave_notes::book::{Book, Id, Note};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::given;
use crate::answer::{Answer, Page};
use crate::catalogue::Operation;
use crate::models::Models;
use crate::noted::{Attached, NoteView, Places, Site, Tie, write_notes};
use crate::operations::check_query;
use crate::session::Session;
use crate::targets::choose;
use crate::{Failure, Toolset};

const USUAL_LIMIT: usize = 20;
const MOST_LIMIT: usize = 10_000;
const USUAL_DEPTH: u32 = 2;
/// The newest notes that are compared by meaning. Their vectors are read in some tens of milliseconds.
const MOST_COMPARED: usize = 5_000;
/// With small models, unrelated sentences stay below this cosine.
const LEAST_SIMILARITY: f32 = 0.3;
/// The usual constant of reciprocal rank fusion.
const FUSION: f32 = 60.0;

/// Find stored notes and facts: by words and meaning, on some code, or by walking from an entity. With nothing, the newest.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Recall {
    /// Words, or a note's id
    query: Option<String>,
    /// Those on this symbol, file or folder
    #[arg(long, value_name = "TARGET")]
    on: Option<String>,
    /// The facts of this entity, then of those that they name
    #[arg(long, value_name = "ENTITY")]
    about: Option<String>,
    /// How many facts away to walk [default: 2]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Those whose code has changed or moved, is in doubt or is gone
    #[arg(long)]
    #[serde(default)]
    stale: bool,
    /// Also this conversation's own
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// At most so many [default: 20]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Serialize)]
pub(in crate::operations) struct Recalled {
    notes: Vec<NoteView>,
    /// Whether the limit left some out.
    more: bool,
    /// What a model that is set could not do.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

/// Each with its distance, if they were walked to.
type Found = Vec<(Note, Option<u32>)>;

impl Recall {
    fn by_text(&self, book: &Book<'_>, most: usize) -> Result<Found, Failure> {
        let conversation = given(&self.conversation);
        if let Some(entity) = given(&self.about) {
            let walked = book.walk(
                entity,
                self.depth.unwrap_or(USUAL_DEPTH),
                conversation,
                most,
            )?;
            return Ok(walked.into_iter().map(|it| (it.0, Some(it.1))).collect());
        }
        let id = given(&self.query).and_then(|it| it.parse::<Id>().ok());
        let notes = match (
            id.map(|it| book.get::<Note>(it)).transpose()?.flatten(),
            given(&self.query),
        ) {
            (Some(note), _) if !book.has_expired(&note) => {
                [vec![note.clone()], book.earlier_values(note.id)?].concat()
            }
            (_, Some(query)) => book.matching(query, conversation, most)?,
            (_, None) => book.newest(conversation, most)?,
        };
        Ok(notes.into_iter().map(|it| (it, None)).collect())
    }

    /// Blends in the notes that are near by meaning, if a model is set. Says how many have no vector yet.
    fn add_meaning(
        &self,
        session: &Session<'_>,
        query: &str,
        found: &mut Found,
    ) -> Result<usize, Failure> {
        let Some(vectors) = Models::new(&session.project.settings).vectors()? else {
            return Ok(0);
        };
        let notes = session
            .project
            .read_book(|book| Ok(book.newest(given(&self.conversation), MOST_COMPARED)?))?;
        let similarities =
            vectors.similarities(query, &Vec::from_iter(notes.iter().map(Note::wording)))?;
        let waiting = similarities.iter().filter(|it| it.is_none()).count();
        let mut near = Vec::from_iter(
            similarities
                .into_iter()
                .zip(notes)
                .filter_map(|(it, note)| Some((it.filter(|&it| it >= LEAST_SIMILARITY)?, note))),
        );
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut scores: HashMap<Id, f32> = HashMap::new();
        let by_words = found.iter().map(|it| it.0.id).enumerate();
        for (rank, id) in by_words.chain(near.iter().map(|it| it.1.id).enumerate()) {
            *scores.entry(id).or_default() += 1.0 / (FUSION + rank as f32);
        }
        near.retain(|near| !found.iter().any(|it| it.0.id == near.1.id));
        found.extend(near.into_iter().map(|it| (it.1, None)));
        found.sort_by(|a, b| scores[&b.0.id].total_cmp(&scores[&a.0.id]));
        Ok(waiting)
    }

    /// The graph is brought up to date only if one of the notes is on code.
    fn views(session: &Session<'_>, found: Found) -> Result<Vec<NoteView>, Failure> {
        let is_on_code = found.iter().any(|it| it.0.anchor.is_some());
        let places = is_on_code
            .then(|| session.graph().map(|it| Places::new(it)))
            .transpose()?;
        let views = session.project.read_book(|book| {
            let view = |(note, distance)| {
                let mut view = NoteView::of(book, places.as_ref(), note)?;
                view.distance = distance;
                Ok(view)
            };
            found.into_iter().map(view).collect()
        })?;
        places
            .iter()
            .for_each(|it| it.store_if_able(session.project));
        Ok(views)
    }

    /// Those that need a person first.
    fn stale(&self, session: &Session<'_>) -> Result<Vec<NoteView>, Failure> {
        let places = Places::new(session.graph()?);
        let mut views = session.project.read_book(|book| {
            let mut views = Vec::new();
            for (anchor, _) in places.all(book)? {
                for note in book
                    .notes_on(anchor)?
                    .into_iter()
                    .filter(|it| book.is_in_force(it, given(&self.conversation)))
                {
                    views.push(NoteView::of(book, Some(&places), note)?);
                }
            }
            Ok(views)
        })?;
        places.store_if_able(session.project);
        let order = |it: &NoteView| {
            [Tie::Doubtful, Tie::Lost, Tie::Changed, Tie::Moved]
                .iter()
                .position(|&tie| it.on.as_ref().is_some_and(|it| it.state == tie))
        };
        views.retain(|it| order(it).is_some());
        views.sort_by_key(order);
        Ok(views)
    }
}

impl Operation for Recall {
    const NAME: &str = "recall";
    const TOOLSET: Option<Toolset> = Some(Toolset::Notes);
    type Answer = Recalled;

    fn run(&self, session: &Session<'_>) -> Result<Recalled, Failure> {
        let limit = self.limit.unwrap_or(USUAL_LIMIT);
        if !(1..=MOST_LIMIT).contains(&limit) {
            return Err(Failure::Usage(format!(
                "the limit must be from 1 to {MOST_LIMIT}"
            )));
        }
        let texts = Vec::from_iter(
            [&self.query, &self.on, &self.about]
                .into_iter()
                .filter_map(given),
        );
        if texts.len() + usize::from(self.stale) > 1 {
            return Err(Failure::Usage(
                "give only one of a query, `on`, `about` and `stale`".to_owned(),
            ));
        }
        texts.iter().try_for_each(|it| check_query("query", it))?;
        let site = given(&self.on)
            .map(|it| choose(session, it))
            .transpose()?
            .and_then(|it| Site::of(it.0));
        let mut notice = None;
        let mut notes = if site.is_some() {
            Attached::find(
                session.project,
                session.graph()?,
                site.as_slice(),
                true,
                given(&self.conversation),
            )?
            .notes
        } else if self.stale {
            self.stale(session)?
        } else {
            let mut found = session
                .project
                .read_book(|book| self.by_text(book, limit + 1))?;
            if let Some(query) = given(&self.query).filter(|it| it.parse::<Id>().is_err()) {
                notice = match self.add_meaning(session, query, &mut found) {
                    Ok(0) => None,
                    Ok(waiting) => Some(format!(
                        "{waiting} notes are not yet compared by meaning; each question adds some"
                    )),
                    Err(cause) => Some(format!("by words alone: {}", cause.message())),
                };
            }
            found.truncate(limit + 1);
            Self::views(session, found)?
        };
        let more = notes.len() > limit;
        notes.truncate(limit);
        Ok(Recalled {
            notes,
            more,
            notice,
        })
    }
}

impl Answer for Recalled {
    fn write(&self, page: &mut Page) {
        self.notice.iter().for_each(|it| page.line(it));
        if self.notes.is_empty() {
            page.line("no notes found; `remember` stores one");
        }
        match write_notes(page, "notes", &self.notes, usize::MAX, 1) {
            0 if self.more => page.line("  there are more: raise the limit"),
            0 => {}
            left => page.line(format_args!("  +{left} more")),
        }
    }
}

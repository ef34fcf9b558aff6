//! What an agent is told, unasked, at the moments when its hooks run.

mod checkpoint;
mod edits;
mod notes;
mod pointers;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::Instant;

use callweave_history::Repository;
use callweave_index::Progress;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use self::checkpoint::Work;
use self::notes::Note;
use crate::answer::{Audience, Format, render};
use crate::session::Session;
use crate::usage::{Event, file_hash};
use crate::{Failure, Project};

/// It is read at every edit, and paid for until the conversation ends.
const MOST_TOKENS: usize = 250;
/// Said once, in place of the agent's own first look around.
const MOST_OPENING_TOKENS: usize = 450;

pub enum Moment {
    Start,
    /// With the conversation's id.
    Resume(String),
    /// The same, just before its context is compacted.
    Compact(String),
    /// A prompt, which is only kept for a checkpoint.
    Asked(String),
    Prompt(String),
    BeforeEdit(Vec<Edit>),
    AfterEdit(Vec<Edit>),
    /// After a shell command that may have changed files.
    AfterShell,
    /// With the pattern.
    Search(String),
    Read {
        path: PathBuf,
        is_whole: bool,
    },
    /// A status line is drawn.
    Status,
    Stop,
}

/// What an agent's tool does to one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edit {
    /// Absolute.
    pub path: PathBuf,
    /// Each old text with its new one, in order.
    pub replacements: Vec<(String, String)>,
    /// All of the new text, if the file is written whole.
    pub content: Option<String>,
    /// All of the old text, if the agent gives it.
    pub original: Option<String>,
}

/// What one conversation has been told, and what it has seen of the files.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    said: BTreeSet<u64>,
    /// `HEAD` when it began.
    commit: Option<String>,
    /// The result of the last edit that was looked at.
    last_edit: u64,
    /// What was broken at the last stop.
    last_stop: u64,
    /// The files that are being edited, as they were just before. `None` for one that was not there.
    editing: BTreeMap<String, Option<String>>,
    /// Outside git, each edited file as it first was.
    originals: BTreeMap<String, Option<String>>,
    work: Work,
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.digest()
}

impl Memory {
    /// True only the first time that it is asked of a topic.
    fn is_new(&mut self, topic: impl Hash) -> bool {
        self.said.insert(digest(topic))
    }

    fn is_new_edit(&mut self, result: impl Hash) -> bool {
        let result = digest(result);
        std::mem::replace(&mut self.last_edit, result) != result
    }

    /// For when the conversation has been cleared or summarised.
    pub fn forget_what_was_said(&mut self) {
        self.said.clear();
    }
}

impl Project {
    /// `None` if there is nothing new to say.
    pub fn advise(
        &self,
        moment: &Moment,
        memory: &mut Memory,
        progress: &dyn Progress,
    ) -> Result<Option<String>, Failure> {
        if memory.commit.is_none() {
            memory.commit = Repository::open(&self.root)?.and_then(|it| it.head());
        }
        let began = Instant::now();
        let log = |path: &Path, event: fn(u32) -> Event| {
            self.below_root(path)
                .inspect(|it| self.log(|| event(file_hash(it))))
        };
        match moment {
            Moment::BeforeEdit(edits) => edits::keep_originals(self, edits, memory),
            Moment::AfterEdit(edits) => edits
                .iter()
                .filter_map(|it| log(&it.path, Event::Edit))
                .for_each(|it| memory.work.edited(it)),
            Moment::Asked(prompt) => memory.work.asked(prompt),
            Moment::Read { path, .. } => _ = log(path, Event::Read),
            _ => {}
        }
        let (note, changed) = self.run(progress, |session| {
            let mut memory = memory.clone();
            Ok((note(session, moment, &mut memory)?, memory))
        })?;
        *memory = changed;
        let tokens = if matches!(
            moment,
            Moment::Start | Moment::Resume(_) | Moment::Prompt(_)
        ) {
            MOST_OPENING_TOKENS
        } else {
            MOST_TOKENS
        };
        let format = Format {
            json: false,
            max_tokens: Some(tokens),
            audience: Audience::Bystander,
        };
        let text = note.map(|it| render(&it, format, tokens).trim_end().to_owned());
        if let Some(text) = text.as_ref().filter(|_| !matches!(moment, Moment::Status)) {
            self.log(|| Event::call("hook", began.elapsed(), Some(text)));
        }
        Ok(text)
    }

    /// The path from the root of a file in the project, which need not exist.
    fn below_root(&self, path: &Path) -> Option<String> {
        let (there, real) = path
            .ancestors()
            .find_map(|it| Some((it, it.canonicalize().ok()?)))?;
        let real = real.join(path.strip_prefix(there).ok()?);
        let below = real.strip_prefix(self.root.path()).ok()?.to_str()?;
        callweave_facts::join_path("", &below.replace('\\', "/"))
    }
}

fn note(
    session: &Session<'_>,
    moment: &Moment,
    memory: &mut Memory,
) -> Result<Option<Note>, Failure> {
    match moment {
        Moment::Start => pointers::map(session, memory),
        Moment::Prompt(prompt) => pointers::for_prompt(session, prompt, memory),
        Moment::Search(pattern) => pointers::for_search(session, pattern, memory),
        Moment::Read {
            path,
            is_whole: true,
        } => pointers::for_read(session, path, memory),
        Moment::Read { .. } | Moment::Asked(_) => Ok(None),
        Moment::Resume(conversation) => checkpoint::restore(session, conversation, memory),
        Moment::Compact(conversation) => {
            checkpoint::save(session, conversation, memory).map(|()| None)
        }
        Moment::Status => Ok(Some(Note::Status(
            edits::broken_so_far(session, memory)?.len(),
        ))),
        Moment::BeforeEdit(edits) => edits::callers(session, edits, memory),
        Moment::AfterEdit(edits) => edits::just_broken(session, edits, memory),
        Moment::AfterShell => edits::newly_broken(session, memory),
        Moment::Stop => edits::still_broken(session, memory),
    }
}

//! What a conversation has been doing, saved before its context is compacted and told again after.

use callweave_notes::book::{self, Kind, Replacing};
use serde::{Deserialize, Serialize};

use super::edits::broken_so_far;
use super::{Memory, Note};
use crate::Failure;
use crate::noted::NoteView;
use crate::noted::text::{MOST_NAME_BYTES, MOST_TEXT_BYTES, one_line, shortened};
use crate::session::Session;

const MOST_PROMPTS: usize = 3;
const MOST_PROMPT_BYTES: usize = 240;
const MOST_FILES: usize = 15;
const MOST_BROKEN: usize = 5;

/// The latest come last.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Work {
    prompts: Vec<String>,
    files: Vec<String>,
}

fn keep_latest(list: &mut Vec<String>, item: String, most: usize) {
    list.retain(|it| *it != item);
    list.push(item);
    list.drain(..list.len().saturating_sub(most));
}

impl Work {
    pub fn asked(&mut self, prompt: &str) {
        keep_latest(
            &mut self.prompts,
            shortened(prompt, MOST_PROMPT_BYTES),
            MOST_PROMPTS,
        );
    }

    pub fn edited(&mut self, path: String) {
        keep_latest(&mut self.files, path, MOST_FILES);
    }
}

/// It takes the place of the conversation's last checkpoint.
pub(super) fn save(
    session: &Session<'_>,
    conversation: &str,
    memory: &mut Memory,
) -> Result<(), Failure> {
    let Work { prompts, files } = &memory.work;
    let broken = (!files.is_empty())
        .then(|| broken_so_far(session, memory).ok())
        .flatten()
        .unwrap_or_default();
    let broken = Vec::from_iter(
        broken
            .iter()
            .take(MOST_BROKEN)
            .map(|it| format!("{}:{}", it.file, it.line)),
    );
    let parts = [
        ("Edited", files.join(", ")),
        ("Still broken", broken.join(", ")),
        ("Last prompts", prompts.join(" | ")),
    ];
    let parts = Vec::from_iter(
        parts
            .iter()
            .filter(|it| !it.1.is_empty())
            .map(|it| format!("{}: {}", it.0, it.1)),
    );
    if parts.is_empty() {
        return Ok(());
    }
    let mut note = book::Note::new(
        Kind::Checkpoint,
        shortened(&parts.join(". "), MOST_TEXT_BYTES),
        "hook".to_owned(),
    );
    note.conversation = Some(one_line("conversation", conversation, MOST_NAME_BYTES)?);
    session
        .project
        .write_book(|book| Ok(book.remember(note, Replacing::OtherValues).map(drop)?))
}

/// In a project that keeps no notes, nothing is said.
pub(super) fn restore(
    session: &Session<'_>,
    conversation: &str,
    memory: &mut Memory,
) -> Result<Option<Note>, Failure> {
    let conversation = one_line("conversation", conversation, MOST_NAME_BYTES)?;
    let notes = session.project.read_book(|book| {
        let notes = book
            .of_conversation(&conversation)?
            .into_iter()
            .map(|it| NoteView::of(book, None, it));
        let is_used = !book.newest(Some(&conversation), 1)?.is_empty();
        is_used
            .then(|| notes.collect::<Result<Vec<_>, _>>())
            .transpose()
    })?;
    Ok(notes
        .filter(|_| memory.is_new("conversation"))
        .map(|notes| Note::Conversation {
            id: conversation,
            notes,
        }))
}

//! All that people wrote, as JSON Lines: a header, then an entry to a line.

use std::path::PathBuf;

use callweave_notes::book::{Entry, Kind};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page, count};
use crate::catalogue::{Access, Operation};
use crate::input::read_input;
use crate::noted::joined;
use crate::noted::text::{
    MOST_NAME_BYTES, MOST_REASON_BYTES, MOST_TEXT_BYTES, bounded, mask_object, one_line,
};
use crate::operations::export::{Printed, Written};
use crate::session::Session;
use crate::{Failure, Toolset};

/// Of the file. Every earlier one is still read.
const VERSION: u32 = 1;
/// Above the longest path that systems allow, with a name.
const MOST_PATH_BYTES: usize = 8_192;
/// An identity with all its imprints has a tenth of this.
const MOST_LINE_BYTES: usize = 200_000;

#[derive(Serialize, Deserialize)]
struct Header {
    callweave_notes: u32,
}

/// Write the notes, facts, reviews and triage as JSON Lines, for a backup or another clone.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct Export {
    /// The file to write [default: standard output]
    file: Option<PathBuf>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(in crate::operations) enum Exported {
    Printed(Printed),
    Written(Written),
}

impl Operation for Export {
    const NAME: &str = "export notes";
    const TOOLSET: Option<Toolset> = None;
    type Answer = Exported;

    fn run(&self, session: &Session<'_>) -> Result<Exported, Failure> {
        let entries = session.project.read_book(|book| Ok(book.entries()?))?;
        let header = serde_json::to_string(&Header {
            callweave_notes: VERSION,
        });
        let lines = [header]
            .into_iter()
            .chain(entries.iter().map(serde_json::to_string));
        let text = String::from_iter(lines.map(|it| it.expect("entries are plain data") + "\n"));
        let folder = session.project.notes_folder()?.canonicalize().ok();
        match self.file.as_ref().filter(|it| it.as_os_str() != "-") {
            Some(file)
                if file
                    .canonicalize()
                    .is_ok_and(|it| folder.is_some_and(|folder| it.starts_with(folder))) =>
            {
                Err(Failure::Usage(
                    "that file is a part of the notes store; name another".to_owned(),
                ))
            }
            Some(file) => Written::file(file, text.as_bytes()).map(Exported::Written),
            None => Ok(Exported::Printed(Printed(text))),
        }
    }
}

impl Answer for Exported {
    fn is_data(&self) -> bool {
        matches!(self, Self::Printed(_))
    }

    fn write(&self, page: &mut Page) {
        match self {
            Self::Printed(printed) => printed.write(page),
            Self::Written(written) => written.write(page),
        }
    }
}

/// Add what `export notes` wrote. What is already here is kept, so it is safe to repeat.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct Import {
    /// The export; - reads standard input
    file: String,
}

#[derive(Default, Serialize)]
pub(in crate::operations) struct Imported {
    notes: usize,
    comments: usize,
    triage: usize,
    /// Of every kind.
    known: usize,
}

fn check_path(path: &str) -> Result<(), Failure> {
    match path.len() > MOST_PATH_BYTES || path.contains(char::is_control) {
        true => Err(Failure::Usage(
            "a path is too long, or holds a control character".to_owned(),
        )),
        false => Ok(()),
    }
}

/// A file is held to the same limits as what is typed.
fn clean(entry: &mut Entry) -> Result<(), Failure> {
    fn each<'t>(
        clean: fn(&str, &str, usize) -> Result<String, Failure>,
        what: &str,
        most: usize,
        texts: impl IntoIterator<Item = &'t mut String>,
    ) -> Result<(), Failure> {
        texts
            .into_iter()
            .try_for_each(|text| clean(what, text, most).map(|it| *text = it))
    }
    match entry {
        Entry::Note(it) => {
            let longest = if it.kind == Kind::Link {
                MOST_PATH_BYTES
            } else {
                MOST_NAME_BYTES
            };
            each(one_line, "subject", longest, &mut it.subject)?;
            each(
                one_line,
                "name",
                MOST_NAME_BYTES,
                [&mut it.predicate, &mut it.model, &mut it.conversation]
                    .into_iter()
                    .flatten()
                    .chain([&mut it.author]),
            )?;
            each(one_line, "source", MOST_REASON_BYTES, &mut it.source)?;
            it.place.iter().try_for_each(|it| check_path(it))?;
            each(bounded, "text", MOST_TEXT_BYTES, [&mut it.text]).map(|()| mask_object(it))
        }
        Entry::Review(it) => {
            each(
                one_line,
                "name",
                MOST_NAME_BYTES,
                [&mut it.model, &mut it.commit_id]
                    .into_iter()
                    .flatten()
                    .chain([&mut it.author]),
            )?;
            each(bounded, "summary", MOST_TEXT_BYTES, &mut it.summary)
        }
        Entry::Comment(it) => {
            each(one_line, "category", MOST_NAME_BYTES, &mut it.category)?;
            check_path(&it.path)?;
            each(
                bounded,
                "text",
                MOST_TEXT_BYTES,
                it.suggestion.iter_mut().chain([&mut it.text]),
            )
        }
        Entry::Event(it) => {
            each(one_line, "name", MOST_NAME_BYTES, [&mut it.author])?;
            each(one_line, "reason", MOST_REASON_BYTES, &mut it.reason)
        }
        Entry::Triage(it) => {
            each(
                one_line,
                "name",
                MOST_NAME_BYTES,
                [
                    &mut it.author,
                    &mut it.verdict,
                    &mut it.rule,
                    &mut it.fingerprint,
                ],
            )?;
            each(one_line, "reason", MOST_REASON_BYTES, [&mut it.reason])
        }
        Entry::Lineage(it) => each(one_line, "name", MOST_NAME_BYTES, [&mut it.author]),
        Entry::Anchor(_) => Ok(()),
    }
}

fn parse(text: &str) -> Result<Vec<Entry>, String> {
    let mut lines = text.lines().zip(1..).filter(|it| !it.0.trim().is_empty());
    match lines
        .next()
        .and_then(|it| serde_json::from_str::<Header>(it.0).ok())
    {
        Some(Header {
            callweave_notes: ..=VERSION,
        }) => {}
        Some(_) => return Err("a newer Callweave wrote it; upgrade this one".to_owned()),
        None => return Err("it does not start as what `export notes` writes".to_owned()),
    }
    let entry = |line: &str| {
        if line.len() > MOST_LINE_BYTES {
            return Err(format!("it has more than {MOST_LINE_BYTES} bytes"));
        }
        let mut entry = serde_json::from_str(line)
            .map_err(|it| it.to_string().replace(" at line 1 ", " at "))?;
        clean(&mut entry)
            .map(|()| entry)
            .map_err(|it| it.to_string())
    };
    lines
        .map(|(line, number)| entry(line).map_err(|it| format!("line {number}: {it}")))
        .collect()
}

impl Operation for Import {
    const NAME: &str = "import notes";
    const TOOLSET: Option<Toolset> = None;
    const ACCESS: Access = Access::Writes;
    type Answer = Imported;

    fn run(&self, session: &Session<'_>) -> Result<Imported, Failure> {
        let entries = read_input(&self.file).and_then(|it| parse(&it));
        let entries =
            entries.map_err(|it| Failure::Usage(format!("cannot import {}: {it}", self.file)))?;
        session.project.write_book(|book| {
            let mut imported = Imported::default();
            for (is_new, entry) in book.merge(&entries, joined)?.into_iter().zip(&entries) {
                match (is_new, entry) {
                    (false, _) => imported.known += 1,
                    (true, Entry::Note(_)) => imported.notes += 1,
                    (true, Entry::Comment(_)) => imported.comments += 1,
                    (true, Entry::Triage(_)) => imported.triage += 1,
                    (true, _) => {}
                }
            }
            Ok(imported)
        })
    }
}

impl Answer for Imported {
    fn write(&self, page: &mut Page) {
        page.line(format_args!(
            "imported {}, {} and {}; {} of the file's lines added nothing",
            count(self.notes, "note"),
            count(self.comments, "comment"),
            count(self.triage, "triage decision"),
            self.known
        ));
    }
}

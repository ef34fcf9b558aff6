//! From a changed file's bytes to its facts, names and words.

use std::borrow::Cow;
use std::cell::RefCell;
use std::panic::catch_unwind;

use callweave_facts::{
    FileFacts, FileId, Key, SkipReason, Source, SourceFile, SyntaxFault, decode,
};
use callweave_languages::{extract, language_of, manifest_fault, role_of};
use callweave_secrets::{Origin, masked};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::survey::Suspect;
use super::{Progress, Stage, must_stop};
use crate::postings::{Entries, List, Topic, Writer, tally};
use crate::rows::{Row, Rows};
use crate::words::Counter;
use crate::{File, Graph, admission};

thread_local! {
    static COUNTER: RefCell<Counter> = RefCell::default();
}

pub(super) struct Outcome {
    pub id: FileId,
    /// `None` for a file that is gone.
    pub file: Option<File>,
    /// False if only its stamp changed.
    pub differs: bool,
    pub facts: Option<Box<FileFacts>>,
    /// The keys of the outward facts that changed.
    pub keys: Vec<Key>,
    /// The namespaces that it has joined or left.
    pub namespaces: Vec<Key>,
}

impl Outcome {
    fn unchanged(id: FileId, file: File) -> Self {
        Self {
            id,
            file: Some(file),
            differs: false,
            facts: None,
            keys: Vec::new(),
            namespaces: Vec::new(),
        }
    }
}

/// What a file's bytes give.
#[derive(Default)]
struct Contents {
    facts: Option<Box<FileFacts>>,
    words: Entries,
}

struct Reader<'r> {
    old: &'r Graph,
    rows: &'r Rows,
    source: &'r dyn Source,
    published: Writer,
    names: Writer,
    words: Writer,
    /// False if no file has edges yet, so that none can depend on what changes.
    has_dependents: bool,
    keeps_facts: bool,
}

pub(super) fn read(
    old: &Graph,
    rows: &Rows,
    source: &dyn Source,
    suspects: &[Suspect<'_>],
    progress: &dyn Progress,
) -> Vec<Outcome> {
    progress.begin(Stage::Reading, suspects.len());
    let reader = Reader {
        old,
        rows,
        source,
        published: Writer::new(List::Published),
        names: Writer::new(List::Names),
        words: Writer::new(List::Words),
        has_dependents: old.files.has_resolved(),
        keeps_facts: suspects.len() <= MOST_FACTS_KEPT,
    };
    let outcomes = suspects
        .par_iter()
        .with_max_len(FILES_TO_A_TASK)
        .filter(|_| !must_stop(rows, progress))
        .map(|suspect| reader.examine(suspect))
        .inspect(|_| progress.step())
        .collect();
    for writer in [reader.published, reader.names, reader.words] {
        writer.finish(rows);
    }
    outcomes
}

/// The facts of more files are read back from their rows when they are needed.
const MOST_FACTS_KEPT: usize = 64;

/// Large files stand together, so a longer run would leave one core to finish alone.
const FILES_TO_A_TASK: usize = 16;

impl Reader<'_> {
    fn examine(&self, suspect: &Suspect<'_>) -> Outcome {
        let Some(listed) = suspect.listed else {
            return self.replace(suspect.id, None, Contents::default());
        };
        let bytes = match suspect.skipped {
            Some(reason) => Err(reason),
            None => (self.source.read(&listed.path)).map_err(|_| SkipReason::Unreadable),
        };
        let bytes = match bytes {
            Ok(bytes) => bytes,
            Err(reason) => {
                let file = File::new(&listed.path, Some(reason));
                if self.old.files.get(suspect.id) == Some(&file) {
                    return Outcome::unchanged(suspect.id, file);
                }
                return self.replace(suspect.id, Some(file), Contents::default());
            }
        };
        let (stamp, hash) = (listed.stamp, Some(xxh3_64(&bytes)));
        if let Some(known) = self.old.files.get(suspect.id).filter(|it| it.hash == hash) {
            let known = known.clone();
            return Outcome::unchanged(suspect.id, File { stamp, ..known });
        }
        let (mut file, contents) = digest(listed, &bytes)
            .unwrap_or_else(|reason| (File::new(&listed.path, Some(reason)), Contents::default()));
        (file.stamp, file.hash) = (stamp, hash);
        self.replace(suspect.id, Some(file), contents)
    }

    fn replace(&self, id: FileId, file: Option<File>, contents: Contents) -> Outcome {
        let (rows, facts) = (self.rows, contents.facts.as_deref());
        let names = facts.map(distinct_names);
        let published = facts.map(FileFacts::published).unwrap_or_default();
        rows.put(Row::Facts(id), facts);
        rows.put(Row::Names(id), names.as_ref());
        let names = names.into_iter().flatten().map(Topic::Name);
        self.names.post(rows, id, &tally(names));
        let published = published.into_iter().map(Topic::Key);
        self.published.post(rows, id, &tally(published));
        self.words.post(rows, id, &contents.words);
        let (mut keys, mut namespaces) = (Vec::new(), Vec::new());
        if self.has_dependents {
            let old = self.old.facts(id);
            keys = FileFacts::changes(old, facts);
            let [before, after] =
                [old, facts].map(|it| it.map(FileFacts::namespaces).unwrap_or_default());
            if before != after {
                namespaces = [before, after].concat();
            }
        }
        Outcome {
            id,
            file,
            differs: true,
            facts: contents.facts.filter(|_| self.keeps_facts),
            keys,
            namespaces,
        }
    }
}

fn digest(listed: &SourceFile, bytes: &[u8]) -> Result<(File, Contents), SkipReason> {
    if admission::is_binary(bytes) {
        return Err(SkipReason::Binary);
    }
    let (path, text) = (listed.path.as_str(), &*decode(bytes));
    let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).count();
    let lines = breaks + usize::from(!text.is_empty() && !text.ends_with('\n'));
    let (language, role) = (language_of(path), role_of(path, text));
    if let Some(reason) = admission::by_text(path, text, lines, language, role) {
        return Err(reason);
    }
    let shown = masked(text, Origin::File(path, role));
    let text = &*shown;
    let facts = match language.map(|language| catch_unwind(|| extract(path, language, text))) {
        None => None,
        Some(Ok(Ok(facts))) => Some(Box::new(facts)),
        Some(Ok(Err(_))) => return Err(SkipReason::TooDeep),
        Some(Err(_)) => return Err(SkipReason::Crashed),
    };
    let words = COUNTER
        .with_borrow_mut(|counter| counter.count(&admission::searchable(path, text, language)));
    let file = File {
        role,
        // A header's own text says whether it is C or C++.
        language: facts.as_ref().map(|it| it.language),
        lines: lines as u32,
        words: words.iter().map(|&(_, count)| count).sum(),
        symbols: facts.as_ref().map_or(0, |it| it.symbols().count() as u32),
        fault: match &facts {
            Some(_) if breaks == 0 && text.trim_end().contains('\r') => Some(SyntaxFault {
                line: 1,
                message: "lines end in CR alone; save it with LF or CRLF".to_owned(),
            }),
            Some(facts) => facts.fault.clone(),
            None => manifest_fault(path, text),
        },
        garbled: text.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(bytes).is_err(),
        holds_secrets: matches!(shown, Cow::Owned(_)),
        ..File::new(path, None)
    };
    let words = words.into_iter().map(|(word, n)| (word.0, n)).collect();
    Ok((file, Contents { facts, words }))
}

fn distinct_names(facts: &FileFacts) -> Vec<&str> {
    let mut names: Vec<&str> = facts.symbols().map(|(_, it)| &facts[it.name]).collect();
    names.sort_unstable();
    names.dedup();
    names
}

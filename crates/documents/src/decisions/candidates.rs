//! The files that may be records, found without reading any.

use std::cell::LazyCell;

use callweave_facts::{FileId, FileRole, file_name, folder_of};
use callweave_index::Graph;
use callweave_index::words::Word;
use rustc_hash::FxHashSet;

use super::RecordKind;
use super::numbers::{date_at, is_among, leading_digits, numbers_in};

const ENDINGS: [&str; 3] = ["md", "markdown", "mdx"];
const INDEX_PAGES: &str = "readme index _index toc summary contents changelog contributing";
/// What is in these is there to be copied or tested with.
const SAMPLE_FOLDERS: &str =
    "template templates _templates archetypes fixtures __fixtures__ testdata issue_template";
/// A name that has `template` and only these besides is a template's; `0012-email-template` is not.
const TEMPLATE_WORDS: &str = "template adr madr rfc runbook standard decision architecture record bare minimal short long full new md";

/// By path.
pub(super) fn candidates(graph: &Graph) -> Vec<FileId> {
    let holding = |word: &'static str| {
        LazyCell::new(move || {
            FxHashSet::from_iter(graph.files_with(Word::of(word)).into_iter().map(|it| it.0))
        })
    };
    let [
        adr,
        rfc,
        rfcs,
        runbook,
        standard,
        decision,
        status,
        consequences,
        outcome,
        applies,
        kind,
        sort,
    ] = [
        "adr",
        "rfc",
        "rfcs",
        "runbook",
        "standard",
        "decision",
        "status",
        "consequences",
        "outcome",
        "applies_to",
        "kind",
        "type",
    ]
    .map(holding);
    let has_the_words = |file: FileId, path: &str| {
        let has = |files: &FxHashSet<FileId>| files.contains(&file);
        let is_typed = || has(&kind) || has(&sort);
        has(&runbook)
            || has(&decision) && has(&outcome)
            || has(&applies) && is_typed()
            || is_numbered(stem_of(path))
                && (has(&adr) || has(&rfc) || has(&rfcs) || has(&decision))
            || has(&status)
                && (has(&adr)
                    || has(&rfc)
                    || has(&decision) && (has(&consequences) || is_typed())
                    || has(&standard) && is_typed())
    };
    let files = graph.files().iter().filter(|(id, file)| {
        is_markdown(&file.path)
            && !matches!(file.role, FileRole::Test | FileRole::Vendored)
            && !is_index_or_template(&file.path)
            && (kind_by_folder(&file.path).is_some() || has_the_words(*id, &file.path))
    });
    files.map(|it| it.0).collect()
}

pub(super) fn is_markdown(path: &str) -> bool {
    let ending = path.rsplit_once('.').map_or("", |it| it.1);
    ENDINGS.iter().any(|it| it.eq_ignore_ascii_case(ending))
}

/// A file's name without its ending. A record that has a folder to itself goes by that folder's name.
pub(super) fn stem_of(path: &str) -> &str {
    let (name, folder) = (file_name(path), file_name(folder_of(path)));
    let stem = match is_markdown(name) {
        true => name.rsplit_once('.').map_or(name, |it| it.0),
        false => name,
    };
    let is_front_page = ["readme", "index"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(stem));
    if is_front_page && is_numbered(folder) {
        folder
    } else {
        stem
    }
}

/// Whether a name starts with a number, an id or a date.
pub(super) fn is_numbered(stem: &str) -> bool {
    leading_digits(stem).is_some()
        || date_at(stem).is_some()
        || numbers_in(stem)
            .next()
            .is_some_and(|it| it.range.start == 0)
}

fn is_index_or_template(path: &str) -> bool {
    let path = path.to_lowercase();
    let stem = stem_of(&path);
    let words = || {
        stem.split(|it: char| !it.is_alphabetic())
            .filter(|it| !it.is_empty())
    };
    let is_blank = |word: &str| {
        word.len() > 2 && word.chars().all(|it| "xn".contains(it)) || word.starts_with("yyyy")
    };
    let is_sample = |it: &str| is_among(it, SAMPLE_FOLDERS) || it.ends_with("-tests");
    let unnumbered = stem.trim_start_matches(['0', '-']);
    is_among(
        unnumbered.split('.').next().unwrap_or_default(),
        INDEX_PAGES,
    ) || folder_of(&path).split('/').any(is_sample)
        || words().take(2).any(is_blank) && !stem.contains(|it: char| ('1'..='9').contains(&it))
        || words().any(|it| it == "template")
            && (words().all(|it| is_among(it, TEMPLATE_WORDS))
                || !stem.contains(|it: char| ('1'..='9').contains(&it)))
}

/// What the nearest folder that is named for records holds.
pub(super) fn kind_by_folder(path: &str) -> Option<RecordKind> {
    folder_of(path).rsplit('/').find_map(kind_of_folder)
}

pub(super) fn kind_of_folder(name: &str) -> Option<RecordKind> {
    let name = name.to_ascii_lowercase();
    let words = name.split(|it: char| !it.is_ascii_alphabetic());
    match Vec::from_iter(words.filter(|it| !it.is_empty()))[..] {
        [.., "adr" | "adrs" | "madr" | "decisions"]
        | [.., "decision", "records" | "record" | "log"] => Some(RecordKind::Adr),
        [.., "rfc" | "rfcs"] => Some(RecordKind::Rfc),
        [.., "standards"] => Some(RecordKind::Standard),
        [.., "runbook" | "runbooks"] => Some(RecordKind::Runbook),
        _ => None,
    }
}

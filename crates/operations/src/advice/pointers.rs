//! Advice that points the way: at the start, with a prompt, and where a search or a read has a cheaper answer.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use callweave_facts::{DefinitionFlags, FileRole};
use callweave_impact::Conventions;
use callweave_index::{Graph, Symbol};
use callweave_search::{Filter, rank};

use super::{Memory, Note};
use crate::Failure;
use crate::answer::{Card, Mention, count, main_languages, shell_word};
use crate::session::Session;

const MOST_FOLDERS: usize = 10;
/// A file this long costs several times as much to read as its outline and one symbol do.
const BIG_FILE_LINES: u32 = 500;
/// Shorter prompts are answers to the agent, such as "yes, go on".
const LEAST_PROMPT_WORDS: usize = 4;
const MOST_PROMPT_BYTES: usize = 8_000;
const MOST_STARTS: usize = 5;
const LEAST_NAME_BYTES: usize = 3;
/// What people put before a name to find where it is defined.
const KEYWORDS: [&str; 9] = [
    "def",
    "class",
    "fn",
    "func",
    "function",
    "struct",
    "type",
    "interface",
    "trait",
];

pub(super) fn map(session: &Session<'_>, memory: &mut Memory) -> Result<Option<Note>, Failure> {
    if !memory.is_new("map") {
        return Ok(None);
    }
    let graph: &Graph = session.graph()?;
    let languages = main_languages(graph);
    let Some(main) = languages.first() else {
        return Ok(None);
    };
    let sizes: Vec<String> = languages
        .iter()
        .map(|it| count(it.1, &format!("{} file", it.0.name())))
        .collect();
    Ok(Some(Note::Map {
        size: sizes.join(", "),
        folders: main_folders(graph),
        conventions: Conventions::of(graph, main.0),
    }))
}

/// At the least depth at which no folder holds most of the production code.
fn main_folders(graph: &Graph) -> Vec<String> {
    let paths: Vec<&str> = graph
        .files()
        .iter()
        .filter(|it| it.1.is_production_source())
        .map(|it| it.1.path.as_str())
        .collect();
    let mut prefix = "";
    loop {
        let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
        for path in &paths {
            let start = if path.starts_with(prefix) {
                prefix.len()
            } else {
                0
            };
            let end = path[start..].find('/').map_or(start, |it| start + it + 1);
            *sizes.entry(&path[..end]).or_default() += 1;
        }
        let mut sizes = Vec::from_iter(sizes);
        sizes.sort_by_key(|it| Reverse(it.1));
        match sizes.first() {
            Some(&(folder, files))
                if folder.len() > prefix.len()
                    && folder.starts_with(prefix)
                    && 3 * files > 2 * paths.len() =>
            {
                prefix = folder
            }
            _ => {
                return sizes
                    .iter()
                    .take(MOST_FOLDERS)
                    .map(|it| format!("{} {}", if it.0.is_empty() { "./" } else { it.0 }, it.1))
                    .collect();
            }
        }
    }
}

pub(super) fn for_prompt(
    session: &Session<'_>,
    prompt: &str,
    memory: &mut Memory,
) -> Result<Option<Note>, Failure> {
    if prompt.split_whitespace().count() < LEAST_PROMPT_WORDS || prompt.starts_with('/') {
        return Ok(None);
    }
    // No model is loaded, as that takes longer than a prompt should wait.
    let ranking = rank(
        session.graph()?,
        &prompt[..prompt.floor_char_boundary(MOST_PROMPT_BYTES)],
        &Filter::default(),
        &[],
    );
    let symbols = ranking
        .best_passages(MOST_STARTS)
        .into_iter()
        .filter_map(|it| it.symbol)
        .filter(|_| !ranking.is_weak || !ranking.named.is_empty());
    let starts: Vec<String> = symbols
        .filter(|it| memory.is_new(("start", it.path(), it.qualified_name())))
        .map(|it| Card::of(it).heading())
        .collect();
    Ok((!starts.is_empty()).then_some(Note::Starts(starts)))
}

/// The name that a pattern looks for, if that is all that it does.
fn name_in(pattern: &str) -> Option<String> {
    let plain = [r"\b", r"\<", r"\>", r"\(", r"\.", r"\s+", r"\s*", "(", "^"]
        .iter()
        .fold(pattern.to_owned(), |text, it| text.replace(it, " "));
    let mut words = plain.split_whitespace().filter(|it| !KEYWORDS.contains(it));
    let name = words.next()?.trim_start_matches('.');
    let is_name =
        name.len() >= LEAST_NAME_BYTES && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    (is_name && words.next().is_none()).then(|| name.to_owned())
}

pub(super) fn for_search(
    session: &Session<'_>,
    pattern: &str,
    memory: &mut Memory,
) -> Result<Option<Note>, Failure> {
    let Some(name) = name_in(pattern).filter(|it| memory.is_new(("search", it))) else {
        return Ok(None);
    };
    let graph = session.graph()?;
    let mut symbols: Vec<Symbol<'_>> = graph
        .symbols_named(&name)
        .filter(|it| it.stands_alone() && !it.has(DefinitionFlags::LOCAL | DefinitionFlags::TEST))
        .collect();
    symbols.sort_by_cached_key(|it| (it.role() == FileRole::Test, Reverse(it.use_count())));
    Ok(symbols.first().map(|&best| {
        let others = match symbols.len() - 1 {
            0 => String::new(),
            others => format!(" (and {others} more of that name)"),
        };
        let (uses, files) = (count(best.use_count() as usize, "use"), count(graph.files_using(best.id()).len(), "file"));
        let place = Mention::of(best);
        let target = shell_word(&format!("{}:{}", place.file, place.line)).into_owned();
        Note::Line(format!("`{}` is defined at {}:{}{others}, with {uses} in {files}; `callweave show {target}` has its source and callers.", place.name, place.file, place.line))
    }))
}

pub(super) fn for_read(
    session: &Session<'_>,
    path: &Path,
    memory: &mut Memory,
) -> Result<Option<Note>, Failure> {
    // Most files are too small to be worth opening the index for.
    let may_be_big = path
        .metadata()
        .is_ok_and(|it| it.len() > 2 * u64::from(BIG_FILE_LINES));
    let path = session
        .project
        .below_root(path)
        .filter(|it| may_be_big && callweave_index::is_source_path(it));
    let Some(path) = path.filter(|it| memory.is_new(("read", it))) else {
        return Ok(None);
    };
    let files = session.graph()?.files();
    let file = files
        .find(&path)
        .map(|it| &files[it])
        .filter(|it| it.lines >= BIG_FILE_LINES && it.symbols > 1);
    Ok(file.map(|it| Note::Line(format!("{path} has {} lines; `callweave show {}` gives its outline, and `show` of a name gives one symbol.", it.lines, shell_word(&path)))))
}

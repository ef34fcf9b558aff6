//! The identifiers, members, paths and modules that a query names outright.

use callweave_facts::{FileId, FileRole, file_name, folder_of};
use callweave_index::words::{Word, identifiers, parts};
use callweave_index::{Graph, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bm25::FileScores;
use crate::frames::frames;
use crate::query::{Query, is_stop_word};
use crate::signals::{Signal, Signals};

/// A name that more files define tells nothing about any of them.
const MOST_DEFINERS: usize = 50;
/// The fault is seldom further out.
const MOST_FRAMES: usize = 4;
/// The files that stand for their folder.
const FOLDER_STEMS: &[&str] = &["__init__", "index", "mod", "lib"];

#[derive(Default)]
pub(crate) struct Mentions<'g> {
    /// Each mention counts as one, shared among the files that it may mean.
    pub files: FxHashMap<FileId, Signals>,
    /// For each name in the first line, in order, the symbols that it may mean, most used first. Then
    /// those around `frames`.
    pub symbols: Vec<Vec<Symbol<'g>>>,
    /// The lines of production code in a stack trace, innermost first.
    pub frames: Vec<(FileId, u32)>,
    /// Whether the query has no word but the names of symbols.
    pub is_all_there_is: bool,
}

/// A path without its ending, and without the name of a file that stands for its folder.
pub(crate) fn module_path(path: &str) -> &str {
    let name = file_name(path);
    let stem = name.split('.').next().unwrap_or(name);
    if FOLDER_STEMS.contains(&stem) {
        folder_of(path)
    } else {
        &path[..path.len() - name.len() + stem.len()]
    }
}

impl<'g> Mentions<'g> {
    pub fn find(graph: &'g Graph, query: &Query<'_>, scores: &FileScores) -> Self {
        let mut mentions = Self::default();
        mentions.add_names(graph, query, scores);
        mentions.is_all_there_is &= !mentions.symbols.is_empty();
        mentions.add_paths(graph, query);
        mentions.add_frames(graph, query);
        mentions
    }

    fn add_frames(&mut self, graph: &'g Graph, query: &Query<'_>) {
        for frame in frames(query.text) {
            let segments: Vec<&str> = frame.path.split(['/', '\\']).collect();
            let name = segments.last().copied().unwrap_or_default();
            let namesakes = graph
                .files()
                .named(name)
                .iter()
                .map(|&it| (graph.files()[it].path.as_str(), it));
            let (files, shared) = longest_ending(
                &FxHashMap::from_iter([(name, namesakes.collect())]),
                &segments,
            );
            let [file] = files[..] else { continue };
            // A name alone may as well be another package's file.
            let depth = graph.files()[file].path.split('/').count();
            let is_same = shared >= segments.len().min(depth).min(2);
            let symbol = graph.standing_at(file, frame.line);
            if let Some(symbol) = symbol.filter(|it| {
                is_same && it.role() == FileRole::Production && self.frames.len() < MOST_FRAMES
            }) {
                self.frames.push((file, frame.line));
                self.symbols.push(vec![symbol]);
            }
        }
    }

    fn share(&mut self, files: &[FileId], worth: f32, signal: Signal) {
        for &file in files {
            self.files.entry(file).or_default()[signal] += worth / files.len() as f32;
        }
    }

    fn add_names(&mut self, graph: &'g Graph, query: &Query<'_>, scores: &FileScores) {
        let text = query.text;
        let mut seen = FxHashSet::default();
        let mut before: Option<(usize, &str)> = None;

        self.is_all_there_is = true;
        for (at, name) in identifiers(text) {
            let end = at + name.len();
            let owner = before
                .replace((end, name))
                .filter(|it| matches!(text.get(it.0..at), Some("." | "::" | "#" | ").")))
                .map(|it| it.1);
            let in_headline = at < query.headline.len();
            let is_identifier = in_headline && is_code_like(text, at, name);
            self.is_all_there_is &= is_identifier || is_stop_word(name);
            if !(is_identifier || owner.is_some()) || !seen.insert((owner, name)) {
                continue;
            }
            let members = owner.map_or(Vec::new(), |owner| defined(graph, Some(owner), name));
            self.share(&files_of(&members), 1.0, Signal::Members);
            if !is_identifier {
                continue;
            }
            let mut named = match members.is_empty() {
                true => defined(graph, None, name),
                false => members,
            };
            let rarity = query.places.get(&Word::of(name));
            let rarity = rarity.map_or(0.0, |&it| scores.rarities[it] / scores.most_rarity);
            self.share(&files_of(&named), rarity, Signal::Identifiers);
            named.sort_by_cached_key(|it| std::cmp::Reverse(it.use_count()));
            let is_qualifier = text[end..].starts_with(['.', ':'])
                && text[end..]
                    .trim_start_matches(['.', ':'])
                    .starts_with(char::is_alphabetic);
            self.is_all_there_is &= !named.is_empty() || is_qualifier;
            self.symbols
                .extend(Some(named).filter(|it| !it.is_empty() && !is_qualifier));
        }
    }

    fn add_paths(&mut self, graph: &Graph, query: &Query<'_>) {
        let is_separator = |it: char| !(it.is_alphanumeric() || "_-./\\:".contains(it));
        let headline = query.headline.split(is_separator).map(|it| (it, true));
        let rest = query.text[query.headline.len()..].split(is_separator);
        let mut seen = FxHashSet::default();
        let tokens: Vec<(Vec<&str>, bool)> = (headline.chain(rest.map(|it| (it, false))))
            .filter(|&(token, in_headline)| in_headline || token.contains(['/', '\\', '.', ':']))
            .filter(|(token, _)| !is_stop_word(token) && seen.insert(*token))
            .map(|(token, in_headline)| (path_segments(token), in_headline))
            .collect();
        let wanted: FxHashSet<&str> = tokens.iter().flat_map(|it| it.0.iter().copied()).collect();

        // By their last segment: whole paths, modules, and the folders that hold source.
        let mut ends: [FxHashMap<&str, Vec<(&str, FileId)>>; 3] = Default::default();
        for (id, file) in graph.files().iter() {
            let is_module = file.language.is_some() && file.role != FileRole::Test;
            let paths = [&file.path, module_path(&file.path), folder_of(&file.path)];
            for (end, path) in ends
                .iter_mut()
                .zip(paths)
                .take(if is_module { 3 } else { 1 })
            {
                if let Some(&last) = wanted.get(file_name(path)) {
                    end.entry(last).or_default().push((path, id));
                }
            }
        }
        let [by_path, by_module, by_folder] = &ends;
        for (segments, in_headline) in &tokens {
            let (files, _) = longest_ending(by_path, segments);
            self.share(&files, 1.0, Signal::Paths);
            // `django.db.models.Model` names a module, and then something in it.
            let prefixes = (1..=segments.len()).rev().map(|length| &segments[..length]);
            for prefix in prefixes.filter(|_| files.is_empty()) {
                let (modules, length) = longest_ending(by_module, prefix);
                let (in_folders, _) = longest_ending(by_folder, prefix);
                if *in_headline {
                    self.share(&modules, 1.0, Signal::Modules);
                    self.share(
                        &in_folders,
                        (in_folders.len() as f32).sqrt(),
                        Signal::Modules,
                    );
                } else if length > 1 {
                    self.share(&modules, 1.0, Signal::Paths);
                }
                if !modules.is_empty() || !in_folders.is_empty() {
                    break;
                }
            }
        }
    }
}

/// `a/b.py:12` is a path, whose last segment keeps its dot; `a.b.c` and `a::b` are modules.
fn path_segments(token: &str) -> Vec<&str> {
    let token = token.trim_end_matches([':', '.']);
    let token = match token.split_once(':') {
        Some((path, line)) if line.starts_with(|it: char| it.is_ascii_digit()) => path,
        _ => token,
    };
    let is_path = token.contains(['/', '\\']) || callweave_index::is_source_path(token);
    let separators: &[char] = if is_path { &['/', '\\'] } else { &['.', ':'] };
    token
        .split(separators)
        .filter(|it| !it.is_empty())
        .collect()
}

/// The files whose paths share the longest ending with `segments`, and how many segments that is.
fn longest_ending(
    by_end: &FxHashMap<&str, Vec<(&str, FileId)>>,
    segments: &[&str],
) -> (Vec<FileId>, usize) {
    let candidates = segments.last().and_then(|last| by_end.get(last));
    let candidates = candidates.map_or(&[][..], Vec::as_slice);
    let shared = |path: &str| {
        let pairs = path.rsplit('/').zip(segments.iter().rev());
        pairs.take_while(|(a, b)| a == *b).count()
    };
    let longest = candidates.iter().map(|it| shared(it.0)).max().unwrap_or(0);
    let best = candidates.iter().filter(|it| shared(it.0) == longest);
    (best.map(|it| it.1).collect(), longest)
}

/// Whether a word is written as code is, rather than as prose.
fn is_code_like(text: &str, at: usize, name: &str) -> bool {
    let (before, after) = (&text[..at], &text[at + name.len()..]);
    let opens_sentence = before.trim_end().is_empty() || before.ends_with(". ");
    let has_member = after.starts_with("::")
        || after
            .strip_prefix('.')
            .is_some_and(|it| it.starts_with(char::is_alphabetic));
    name == text
        || name.contains('_')
        || parts(name).nth(1).is_some()
        || (name.starts_with(char::is_uppercase) && !opens_sentence)
        || before.ends_with(['`', '.', '@'])
        || before.ends_with("::")
        || after.starts_with(['(', '`'])
        || has_member
}

/// The symbols with this very name; those in production code if there are any.
fn defined<'g>(graph: &'g Graph, owner: Option<&str>, name: &str) -> Vec<Symbol<'g>> {
    let mut files = graph.files_defining(name);
    if let Some(owner) = owner {
        // A method may stand in another file than its type, but never in one that does not name it.
        let holders = graph.files_with(Word::of(owner)).into_iter();
        let holders: FxHashSet<FileId> = holders.map(|it| it.0).collect();
        files.retain(|file| holders.contains(file));
    }
    let is_production = |file: &FileId| graph.files()[*file].role == FileRole::Production;
    if files.iter().any(is_production) {
        files.retain(is_production);
    }
    if files.len() > MOST_DEFINERS {
        return Vec::new();
    }
    let is_owned = |it: &Symbol<'_>| {
        owner.is_none_or(|owner| it.facts.name_path(it.local).iter().nth_back(1) == Some(&owner))
    };
    let symbols = files.into_iter().flat_map(|file| graph.symbols(file));
    symbols
        .filter(|it| it.name() == name && is_owned(it))
        .collect()
}

fn files_of(symbols: &[Symbol<'_>]) -> Vec<FileId> {
    let mut files: Vec<FileId> = symbols.iter().map(|it| it.file).collect();
    files.dedup();
    files
}

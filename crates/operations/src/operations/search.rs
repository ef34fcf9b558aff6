use callweave_facts::{FileId, FileRole};
use callweave_index::{Graph, Symbol};
use callweave_search::{
    Filter, Line, NameMatch, Target, by_filter, by_name, by_pattern, by_regex, find_targets,
};
use clap::Args;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::check_query;
use crate::answer::{Answer, BlindSpots, Card, Page, clipped, count};
use crate::catalogue::Operation;
use crate::finding::Finder;
use crate::session::Session;
use crate::targets::choose_symbol;
use crate::{Failure, Toolset};

/// Matches by words fade away rather than end, so only the best are hits.
const MOST_WORD_HITS: usize = 20;
const MOST_LIKE_HITS: usize = 10;
const MOST_WORD_HITS_IN_A_FILE: usize = 3;
/// A passage must score this share of the best one.
const LEAST_SHARE: f32 = 0.4;
const MOST_TEXT_CHARACTERS: usize = 160;

/// Find symbols by name (whole, partial, any case, misspelt) or by words, or lines by regex or syntax pattern.
///
/// Hits stand under their file and enclosing symbol, definitions first.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    /// A name, some words, a regex or a pattern; may be left out with like, kind, parameter or returns
    query: Option<String>,
    /// Take the query as a regular expression over all text files, as ripgrep does
    #[arg(long)]
    #[serde(default)]
    regex: bool,
    /// Take the query as code, as ast-grep does: $X is any one node, $$$ any number
    #[arg(long)]
    #[serde(default)]
    pattern: bool,
    /// Find code that resembles this symbol
    #[arg(long, value_name = "TARGET")]
    like: Option<String>,
    /// Only functions with a parameter of this name or type
    #[arg(long, value_name = "NAME")]
    parameter: Option<String>,
    /// Only functions declared to return this type
    #[arg(long, value_name = "TYPE")]
    returns: Option<String>,
    /// Only symbols of this kind: function, method, class, struct, interface, constant, ...
    #[arg(long)]
    kind: Option<String>,
    /// Only this language, as `status` names it
    #[arg(long)]
    language: Option<String>,
    /// Only this file, folder or glob
    #[arg(long)]
    path: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Found {
    hits: Vec<Hit>,
    /// What a model that is set could not do, or that the match is weak.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Matched {
    Name,
    PartOfName,
    SimilarName,
    Words,
    Regex,
    Pattern,
    Likeness,
    Filter,
}

#[derive(Serialize)]
struct Hit {
    file: String,
    line: u32,
    matched: Matched,
    /// The symbol that matched, or that holds the line.
    symbol: Option<Card>,
    /// The matching line; `None` when it is the symbol's name that matched.
    text: Option<String>,
}

impl Operation for Search {
    const NAME: &str = "search";
    const TOOLSET: Option<Toolset> = Some(Toolset::Core);
    type Answer = Found;

    fn run(&self, session: &Session<'_>) -> Result<Found, Failure> {
        let filter = self.filter()?;
        let query = self
            .query
            .as_deref()
            .map(|it| if self.regex { it } else { it.trim() });
        query.map_or(Ok(()), |it| check_query("query", it))?;
        let (graph, finder) = (|| session.graph(), Finder::new(&session.project.settings));
        let (hits, notice) = match (query, self.like.as_deref(), self.regex, self.pattern) {
    (Some(query), None, true, false) => (line_hits(graph()?, by_regex(graph()?, query, &filter)?, Matched::Regex), None),
    (Some(query), None, false, true) => (line_hits(graph()?, by_pattern(graph()?, query, &filter)?, Matched::Pattern), None),
    (Some(query), None, false, false) => name_and_word_hits(graph()?, &finder, query, &filter),
    (None, Some(target), false, false) => {
        let (similar, notice) = finder.like(choose_symbol(session, target, "search --like")?.0, &filter);
        let hits = similar.into_iter().take(MOST_LIKE_HITS).map(|it| symbol_hit(it, Matched::Likeness));
        (hits.collect(), notice)
    }
    (None, None, false, false) if filter.needs_symbol() => {
        let symbols = by_filter(graph()?, &filter).into_iter();
        (symbols.map(|it| symbol_hit(it, Matched::Filter)).collect(), None)
    }
    _ => return Err(Failure::Usage("give a query (as a regex or a pattern, if you wish), or `like`, or only `kind`, `parameter` and `returns`".to_owned())),
};
        Ok(Found {
            hits,
            notice,
            blind_spots: BlindSpots::of(graph()?, None),
        })
    }
}

impl Search {
    fn filter(&self) -> Result<Filter, Failure> {
        let mut filter = Filter::default().within(self.path.as_deref().unwrap_or_default())?;
        filter.kind = choice("kind", self.kind.as_deref())?;
        filter.language = choice("language", self.language.as_deref())?;
        (filter.parameter, filter.returns) = (self.parameter.clone(), self.returns.clone());
        Ok(filter)
    }
}

fn choice<T: DeserializeOwned>(what: &str, text: Option<&str>) -> Result<Option<T>, Failure> {
    let parsed = text.map(|it| serde_json::from_value(it.to_lowercase().into()));
    parsed
        .transpose()
        .map_err(|cause| Failure::Usage(cause.to_string().replacen("variant", what, 1)))
}

fn line_hits(graph: &Graph, mut lines: Vec<Line<'_>>, matched: Matched) -> Vec<Hit> {
    let is_definition = |it: &Line<'_>| {
        it.within
            .is_some_and(|symbol| symbol.definition().line == it.line)
    };
    let defining: FxHashSet<FileId> = lines
        .iter()
        .filter(|it| is_definition(it))
        .map(|it| it.file)
        .collect();
    lines.sort_by_key(|it| {
        let file = &graph.files()[it.file];
        let role = it.within.map_or(file.role, Symbol::role);
        let role = if file.language.is_some() {
            role
        } else {
            FileRole::Document
        };
        (role, !defining.contains(&it.file))
    });
    let hits = lines.into_iter().map(|it| Hit {
        file: graph.files()[it.file].path.clone(),
        line: it.line,
        matched,
        symbol: it.within.map(Card::of),
        text: Some(it.text.trim().to_owned()),
    });
    hits.collect()
}

fn name_and_word_hits(
    graph: &Graph,
    finder: &Finder,
    query: &str,
    filter: &Filter,
) -> (Vec<Hit>, Option<String>) {
    let is_one_word = !query.contains(char::is_whitespace);
    let mut named = Vec::new();
    if is_one_word && query.contains(['.', ':']) {
        let targets = find_targets(graph, query).into_iter();
        named.extend(targets.filter_map(|target| match target {
            Target::Symbol(it) if filter.admits(it) => Some((it, NameMatch::Exact)),
            _ => None,
        }));
    }
    if named.is_empty() {
        named = by_name(graph, &query.replace([' ', '-'], "_"), filter);
        named.retain(|it| is_one_word || it.1 <= NameMatch::Folded);
    }
    let mut hits: Vec<Hit> = named
        .iter()
        .map(|&(symbol, how)| name_hit(symbol, how))
        .collect();
    if is_one_word && named.iter().any(|it| it.1 <= NameMatch::Inside) {
        return (hits, None);
    }
    let (ranking, notice) = finder.rank(graph, query, filter);
    let is_weak = ranking.is_weak && hits.is_empty() && !ranking.files.is_empty();
    let notice =
        notice.or(is_weak.then(|| "weak match: no file has most of these words".to_owned()));
    let ranked = ranking.files.into_iter().flat_map(|file| {
        let good = file.passages.into_iter().filter(|it| it.1 >= LEAST_SHARE);
        good.take(MOST_WORD_HITS_IN_A_FILE).map(|it| it.0)
    });
    let new = ranked.filter(|passage| !named.iter().any(|it| Some(it.0) == passage.symbol));
    hits.extend(new.take(MOST_WORD_HITS).map(|passage| {
        let line = passage.lines[0];
        let text = graph.text(passage.file).map_or("", |it| it.line(line));
        Hit {
            file: graph.files()[passage.file].path.clone(),
            line,
            matched: Matched::Words,
            symbol: passage.symbol.map(Card::of),
            text: Some(text.trim().to_owned()),
        }
    }));
    (hits, notice)
}

fn name_hit(symbol: Symbol<'_>, how: NameMatch) -> Hit {
    let matched = match how {
        NameMatch::Exact | NameMatch::Folded => Matched::Name,
        NameMatch::Prefix | NameMatch::Inside => Matched::PartOfName,
        NameMatch::Misspelt(_) => Matched::SimilarName,
    };
    symbol_hit(symbol, matched)
}

fn symbol_hit(symbol: Symbol<'_>, matched: Matched) -> Hit {
    let (definition, mut card) = (symbol.definition(), Card::of(symbol));
    // Whoever looks for a constant wants its value.
    if definition.kind.is_variable()
        && definition.line == definition.last_line
        && let Some(text) = symbol.graph.text(symbol.file)
    {
        text.line(definition.line)
            .trim()
            .clone_into(&mut card.signature);
    }
    Hit {
        file: symbol.path().to_owned(),
        line: symbol.definition().line,
        matched,
        symbol: Some(card),
        text: None,
    }
}

impl Answer for Found {
    fn write(&self, page: &mut Page) {
        self.notice.iter().for_each(|it| page.line(it));
        if self.hits.is_empty() {
            page.line("no matches");
            self.blind_spots.write(page, true);
        }
        for group in self.hits.chunk_by(|a, b| a.matched == b.matched) {
            let (heading, divisor) = match group[0].matched {
                Matched::Name => ("named so", 1),
                Matched::PartOfName => ("names that contain it", 2),
                Matched::SimilarName => ("no such name; similar names", 1),
                Matched::Words => ("best matches", 1),
                Matched::Regex => ("matching lines", 1),
                Matched::Pattern => ("matches, each by its first line", 1),
                Matched::Likeness => ("most alike", 1),
                Matched::Filter => ("symbols", 1),
            };
            page.gap();
            page.line(format_args!("{heading}: {}", group.len()));
            let (shown, hidden) = group.split_at(page.allow(group.len(), divisor));
            write_by_file(page, shown);
            if !hidden.is_empty() {
                let files: FxHashSet<&str> = hidden.iter().map(|it| &*it.file).collect();
                page.line(format_args!(
                    "+{} in {}",
                    hidden.len(),
                    count(files.len(), "file")
                ));
            }
        }
    }
}

/// Files stand in the order of their best hits.
fn write_by_file(page: &mut Page, hits: &[Hit]) {
    let mut places = FxHashMap::default();
    for (place, hit) in hits.iter().enumerate() {
        places.entry(&hit.file).or_insert(place);
    }
    let mut hits: Vec<&Hit> = hits.iter().collect();
    hits.sort_by_key(|it| (places[&it.file], it.line));
    let symbol_line = |hit: &Hit| hit.symbol.as_ref().map(|it| it.line);
    for in_file in hits.chunk_by(|a, b| a.file == b.file) {
        page.line(&in_file[0].file);
        for in_symbol in in_file.chunk_by(|a, b| symbol_line(a) == symbol_line(b)) {
            let first = in_symbol[0];
            let has_signature = !matches!(first.matched, Matched::Regex | Matched::Pattern);
            if let Some(card) = &first.symbol {
                let brief = if has_signature {
                    card.brief()
                } else {
                    String::new()
                };
                page.line(format_args!("  {} {}  {brief}", card.lines(), card.name));
            }
            let indent = if first.symbol.is_some() { "    " } else { "  " };
            for hit in in_symbol {
                let is_repeat = has_signature && symbol_line(hit) == Some(hit.line);
                if let Some(text) = hit.text.as_ref().filter(|_| !is_repeat) {
                    let text = clipped(text, MOST_TEXT_CHARACTERS);
                    page.line(format_args!("{indent}{}  {text}", hit.line));
                }
            }
        }
    }
}

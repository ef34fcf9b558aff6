//! Choosing among the things that a target may mean, and advising when it means none.

use std::path::Path;

use callweave_facts::file_name;
use callweave_index::{Graph, Symbol};
use callweave_search::{Target, find_targets, nearest_names};
use callweave_wiring::{Handler, Route, Wiring, is_route_query};
use serde::Serialize;

use crate::Failure;
use crate::answer::{Mention, Page};
use crate::documents::Documented;
use crate::session::Session;

/// Above the longest path that systems allow.
const MOST_TARGET_BYTES: usize = 4_096;
/// More than a budget can say anything of.
const MOST_TARGETS: usize = 100;
const MOST_NEAREST: usize = 5;
/// The other matches get this small a part of the room.
const OTHERS_DIVISOR: usize = 12;
const MOST_OTHERS_LISTED: usize = 5;

/// The matches that an answer is not about, each as `path:line name` or a path.
#[derive(Serialize)]
pub(crate) struct Others(pub Vec<String>);

impl Others {
    pub fn write(&self, page: &mut Page) {
        page.row_of_at_most(MOST_OTHERS_LISTED, "also matches", &self.0, OTHERS_DIVISOR);
    }
}

pub(crate) fn choose<'g>(
    session: &'g Session<'_>,
    text: &str,
) -> Result<(Target<'g>, Others), Failure> {
    let mut all = find(session, text)?;
    let first = all.remove(0);
    Ok((first, others(session.graph()?, &all)))
}

/// A target as it was given, with what it means.
type Chosen<'t, 'g> = (&'t str, Target<'g>, Others);

/// Among several targets, one that is not found costs only its own part; the second list says why.
/// Those that are not code are left in `documented`.
pub(crate) fn choose_all<'t, 'g>(
    session: &'g Session<'_>,
    texts: &'t [String],
    documented: &mut Documented<'g>,
) -> Result<(Vec<Chosen<'t, 'g>>, Vec<String>), Failure> {
    if !(1..=MOST_TARGETS).contains(&texts.len()) {
        return Err(Failure::Usage(format!(
            "give at least one target, and at most {MOST_TARGETS} targets"
        )));
    }
    let (mut chosen, mut missing) = (Vec::new(), Vec::new());
    for text in texts {
        match documented.choose(session, text) {
            Err(failure @ Failure::NoTarget { .. }) if texts.len() > 1 => {
                missing.push(failure.to_string())
            }
            found => chosen.extend(found?.map(|(target, others)| (text.as_str(), target, others))),
        }
    }
    Ok((chosen, missing))
}

/// The likeliest symbol. `question` completes the sentence that refuses a file or a folder.
pub(crate) fn choose_symbol<'g>(
    session: &'g Session<'_>,
    text: &str,
    question: &str,
) -> Result<(Symbol<'g>, Others), Failure> {
    let mut all = find(session, text)?;
    all.retain(|it| matches!(it, Target::Symbol(_)));
    match all.split_first() {
        Some((Target::Symbol(symbol), rest)) => Ok((*symbol, others(session.graph()?, rest))),
        _ => Err(Failure::Unanswerable(format!(
            "`{}` is a file or a folder, and `{question}` needs a symbol; `show` lists the symbols in it",
            text.escape_debug()
        ))),
    }
}

/// Never empty.
fn find<'g>(session: &'g Session<'_>, text: &str) -> Result<Vec<Target<'g>>, Failure> {
    check_length(text)?;
    let graph = session.graph()?;
    let below_root = Path::new(text).strip_prefix(session.project.root.path());
    let relative = below_root.ok().and_then(Path::to_str).unwrap_or(text);
    if is_route_query(text) {
        let wiring = Wiring::new(graph);
        let handlers = routes_meant(&wiring, text)?
            .into_iter()
            .map(|it| &it.handler);
        let symbol = |it: &Handler| graph.symbol(it.symbol?).map(Target::Symbol);
        return Ok(handlers
            .map(|it| symbol(it).unwrap_or(Target::File(it.file)))
            .collect());
    }
    let found = find_targets(graph, relative);
    if found.is_empty() {
        return Err(no_target(graph, text, relative));
    }
    Ok(found)
}

/// Never empty.
pub(crate) fn routes_meant<'w>(
    wiring: &'w Wiring<'_>,
    text: &str,
) -> Result<Vec<&'w Route>, Failure> {
    check_length(text)?;
    let meant = wiring.routes().meant_by(text);
    if !meant.is_empty() {
        return Ok(meant);
    }
    let mut nearest: Vec<String> = wiring.routes().all.iter().map(Route::title).collect();
    nearest.sort_by_cached_key(|it| strsim::osa_distance(it, text));
    nearest.truncate(MOST_NEAREST);
    let advice = match nearest.is_empty() {
        true => ": no routes were found in the project".to_owned(),
        false => format!("; nearest: {}", nearest.join(", ")),
    };
    Err(Failure::NoTarget {
        target: text.to_owned(),
        nearest,
        advice,
    })
}

fn check_length(text: &str) -> Result<(), Failure> {
    if text.trim().is_empty() || text.len() > MOST_TARGET_BYTES {
        return Err(Failure::Usage(format!(
            "a target must have from 1 to {MOST_TARGET_BYTES} bytes"
        )));
    }
    Ok(())
}

fn others(graph: &Graph, targets: &[Target<'_>]) -> Others {
    let name = |target: &Target<'_>| match target {
        Target::Symbol(symbol) => Mention::of(*symbol).to_string(),
        Target::File(file) => graph.files()[*file].path.clone(),
        Target::Folder(folder) => format!("{folder}/"),
    };
    Others(targets.iter().map(name).collect())
}

fn no_target(graph: &Graph, text: &str, relative: &str) -> Failure {
    let path = relative.split(':').next().unwrap_or(relative);
    let skipped = graph
        .files()
        .skip_reason(path)
        .or_else(|| graph.files().skip_reason(&format!("{path}/")));
    let nearest = nearest(graph, relative);
    let advice = if let Some(reason) = skipped {
        format!(
            ": it is not indexed ({})",
            crate::operations::skip_phrase(reason)
        )
    } else if graph.files().ids().is_empty() {
        ": the project has no files".to_owned()
    } else if nearest.is_empty() {
        "; `search` finds code by words".to_owned()
    } else {
        format!("; nearest: {}", nearest.join(", "))
    };
    Failure::NoTarget {
        target: text.to_owned(),
        nearest,
        advice,
    }
}

/// Targets that do exist: what has the last name under other qualifiers, else what is spelled alike.
fn nearest(graph: &Graph, text: &str) -> Vec<String> {
    let last = text.rsplit(['.', ':', '/', '#']).next().unwrap_or(text);
    let path = text.split(':').next().unwrap_or(text);
    let is_path =
        !text.contains(':') && path.contains('/') || callweave_index::is_source_path(text);
    if is_path || last.parse::<u32>().is_ok() {
        let name = file_name(path);
        let slips = |other: &str| strsim::osa_distance(name, file_name(other));
        let files = graph.files().iter().map(|(_, file)| &file.path);
        let mut alike: Vec<&String> = files.filter(|it| slips(it) <= name.len() / 4).collect();
        alike.sort_by_cached_key(|it| (slips(it), strsim::osa_distance(path, it)));
        return alike.into_iter().take(MOST_NEAREST).cloned().collect();
    }
    let mut names = Vec::new();
    for name in nearest_names(graph, last, MOST_NEAREST) {
        let symbols = find_targets(graph, &name)
            .into_iter()
            .filter_map(|it| match it {
                Target::Symbol(symbol) => Some(symbol.qualified_name()),
                _ => None,
            });
        // Given a qualifier, the owner's name tells the candidates apart.
        names.extend(symbols.take(if last == text { 1 } else { usize::MAX }));
    }
    names.sort_by_cached_key(|name| strsim::osa_distance(text, name) * usize::from(last != text));
    names.dedup();
    names.truncate(MOST_NEAREST);
    names
}

use callweave_facts::{FileId, FileRole, file_name, folder_of};
use callweave_index::Graph;
use callweave_search::{Structure, Target, entry_points, find_targets};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Mention, Page, clipped, count};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::targets::choose;
use crate::{Failure, Toolset};

/// About an afternoon's reading.
const MOST_CENTRAL_FILES: usize = 10;
const MOST_ENTRY_POINTS: usize = 3;
const SYMBOLS_TO_A_STOP: usize = 3;
const MOST_SUMMARY_CHARACTERS: usize = 100;
/// The documents that introduce a folder, by their names without an ending.
const INTRODUCTIONS: [&str; 2] = ["readme", "architecture"];

/// A reading order for a newcomer: the introduction, the entry points, then the central files, each after
/// those that it rests on.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Tour {
    /// The folder to tour [default: the whole project]
    target: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Route {
    stops: Vec<Stop>,
}

#[derive(Serialize)]
struct Stop {
    file: String,
    lines: u32,
    why: String,
    summary: String,
    symbols: Vec<Mention>,
}

impl Operation for Tour {
    const NAME: &str = "tour";
    const TOOLSET: Option<Toolset> = Some(Toolset::Graph);
    type Answer = Route;

    fn run(&self, session: &Session<'_>) -> Result<Route, Failure> {
        let graph = session.graph()?;
        let text = self.target.as_deref().unwrap_or(".");
        // A closing slash keeps a function of the same name from being meant.
        let as_folder = find_targets(graph, &format!("{text}/")).into_iter().next();
        let Target::Folder(folder) =
            as_folder.map_or_else(|| choose(session, text).map(|it| it.0), Ok)?
        else {
            return Err(Failure::Unanswerable(format!(
                "`{}` is not a folder; `show` describes a file or a symbol",
                text.escape_debug()
            )));
        };
        let (files, structure) = (graph.files().below(&folder), Structure::of(graph));
        let mut chosen: Vec<(FileId, String)> = introductions(graph, &folder)
            .map(|it| (it, "introduction".to_owned()))
            .collect();
        let entries = entry_points(graph, files).into_iter();
        // One that defines nothing only hands on to another.
        let entries = entries
            .filter(|it| graph.files()[it.file].symbols > 0)
            .take(MOST_ENTRY_POINTS);
        chosen.extend(entries.map(|it| (it.file, format!("entry point: {}", it.label))));
        for file in structure.foundations_first(structure.central_files(files, MOST_CENTRAL_FILES))
        {
            let users = structure.uses.iter().filter(|it| it.1 == file).count();
            chosen.push((file, format!("used by {}", count(users, "file"))));
        }
        let mut stops: Vec<Stop> = Vec::new();
        for (file, why) in chosen {
            if stops.iter().all(|it| it.file != graph.files()[file].path) {
                stops.push(Stop::at(graph, &structure, file, why));
            }
        }
        Ok(Route { stops })
    }
}

fn introductions(graph: &Graph, folder: &str) -> impl Iterator<Item = FileId> {
    INTRODUCTIONS.iter().filter_map(move |wanted| {
        graph.files().below(folder).iter().copied().find(|&it| {
            let file = &graph.files()[it];
            let stem = file_name(&file.path).split('.').next().unwrap_or_default();
            file.language.is_none()
                && folder_of(&file.path) == folder
                && stem.eq_ignore_ascii_case(wanted)
        })
    })
}

impl Stop {
    fn at(graph: &Graph, structure: &Structure<'_>, file: FileId, why: String) -> Self {
        let mut symbols: Vec<_> = structure
            .central_symbols(&[file], SYMBOLS_TO_A_STOP)
            .into_iter()
            .map(|it| it.0)
            .collect();
        if symbols.is_empty() {
            symbols.extend(graph.symbols(file).filter(|it| {
                it.parent().is_none()
                    && it.role() != FileRole::Test
                    && !it.definition().kind.is_variable()
            }));
            symbols.sort_by_key(|it| std::cmp::Reverse(it.extent().len()));
            symbols.truncate(SYMBOLS_TO_A_STOP);
        }
        let own = graph.facts(file).map(|it| &it[it.summary]);
        let of_symbols = symbols
            .iter()
            .take(1)
            .map(|it| &it.facts[it.definition().summary]);
        Self {
            file: graph.files()[file].path.clone(),
            lines: graph.files()[file].lines,
            why,
            summary: own
                .into_iter()
                .chain(of_symbols)
                .find(|it| !it.is_empty())
                .unwrap_or_default()
                .to_owned(),
            symbols: symbols.into_iter().map(Mention::of).collect(),
        }
    }
}

impl Answer for Route {
    fn write(&self, page: &mut Page) {
        if self.stops.is_empty() {
            page.line("there is no production source here; `show` lists what there is");
        }
        let shown = page.allow(self.stops.len(), 1);
        for (place, stop) in (1..).zip(&self.stops[..shown]) {
            let (lines, summary) = (
                count(stop.lines as usize, "line"),
                clipped(&stop.summary, MOST_SUMMARY_CHARACTERS),
            );
            page.line(format_args!(
                "{place}. {}  {lines}, {}  {summary}",
                stop.file, stop.why
            ));
            let symbols: Vec<String> = stop
                .symbols
                .iter()
                .map(|it| format!("{} {}", it.line, it.name))
                .collect();
            page.row("   read", &symbols, 3);
        }
    }
}

//! All of a project's records, and which one a reference means.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use callweave_facts::{file_name, folder_of, join_path};
use callweave_index::{Graph, on_workers};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{
    candidates, is_markdown, is_numbered, kind_by_folder, kind_of_folder, stem_of,
};
use super::numbers::{Number, is_among, leading_digits, numbers_in};
use super::record::Pointer;
use super::{Application, Flaw, Record, RecordId, reading};
use crate::Library;
use crate::document::Wanted;
use crate::readers::linked;

/// The folders between a package and its records.
const DOC_FOLDERS: &str = "doc docs documentation architecture";

#[derive(Default)]
pub struct Register {
    /// By path.
    pub(super) records: Vec<Record>,
    /// Those of what supersedes what.
    pub(super) flaws: Vec<Flaw>,
    by_number: FxHashMap<Number, Vec<RecordId>>,
    by_stem: FxHashMap<String, Vec<RecordId>>,
    /// The highest number of each series.
    pub(super) series: FxHashMap<String, u32>,
    /// The numbers in the names of all files that lie among records, in whatever format.
    taken: OnceLock<FxHashSet<u32>>,
}

/// The records set against the code.
pub struct Survey<'g> {
    /// By record, the surest first.
    pub applications: Vec<(RecordId, Application<'g>)>,
    /// By path and line.
    pub flaws: Vec<Flaw>,
}

pub(super) enum Meant {
    Record(RecordId),
    Missing,
    /// Several records, something else, or something outside the project.
    Unclear,
}

#[derive(Default)]
struct Kept(OnceLock<Arc<Register>>);

impl Register {
    pub fn of(graph: &Graph) -> Arc<Self> {
        let kept = graph.memo::<Kept>();
        if let Some(register) = kept.0.get() {
            return register.clone();
        }
        // A worker that waited inside the cell could take up a job that asks for it again.
        let register = Arc::new(Self::read(graph));
        kept.0.get_or_init(|| register).clone()
    }

    fn read(graph: &Graph) -> Self {
        let files = candidates(graph);
        if files.is_empty() {
            return Self::default();
        }
        let read = |&file| reading::read(file, &graph.files()[file].path, &graph.read(file)?);
        let records = on_workers(|| files.par_iter().filter_map(read).collect());
        let mut register = Self {
            records,
            ..Self::default()
        };
        for (record, id) in register.records.iter().zip((0..).map(RecordId)) {
            register
                .by_stem
                .entry(stem_of(&record.path).to_owned())
                .or_default()
                .push(id);
            if let Some(number) = &record.number {
                register
                    .by_number
                    .entry(number.clone())
                    .or_default()
                    .push(id);
                let highest = register.series.entry(number.series.clone()).or_default();
                *highest = number.value.max(*highest);
            }
        }
        register.settle(graph);
        register
    }

    /// By path.
    pub fn iter(&self) -> impl Iterator<Item = (RecordId, &Record)> {
        (0..).map(RecordId).zip(&self.records)
    }

    /// Looks up all that the records name, and reads every file that may cite one.
    pub fn survey<'g>(&self, graph: &'g Graph) -> Survey<'g> {
        let mut survey = Survey {
            applications: Vec::new(),
            flaws: self.flaws.clone(),
        };
        if self.records.is_empty() {
            return survey;
        }
        let library = Library::new(graph);
        let of_record = |(place, _)| {
            let mut own = Survey {
                applications: Vec::new(),
                flaws: Vec::new(),
            };
            self.survey_scope(&library, RecordId(place), &mut own);
            self.survey_text(&library, RecordId(place), &mut own);
            own
        };
        let parts: Vec<_> =
            on_workers(|| self.records.par_iter().enumerate().map(of_record).collect());
        for part in parts {
            survey.applications.extend(part.applications);
            survey.flaws.extend(part.flaws);
        }
        self.survey_citations(graph, &mut survey);
        survey.applications.sort_by_key(|it| (it.0, it.1.basis));
        survey.flaws.sort_by(|a, b| {
            graph
                .files()
                .order(a.file, b.file)
                .then(a.line.cmp(&b.line))
        });
        survey.flaws.dedup_by(|a, b| {
            (a.file, a.line, a.record, &a.problem) == (b.file, b.line, b.record, &b.problem)
        });
        survey
    }

    /// What a pointer in the file at `from` means.
    pub(super) fn meant(&self, graph: &Graph, from: &str, pointer: &Pointer) -> Meant {
        let by_number = || match &pointer.number {
            Some(number) => self.numbered(graph, from, number),
            None => Meant::Unclear,
        };
        let Some(address) = pointer.address.as_deref() else {
            return by_number();
        };
        let address = address.split(['#', '?']).next().unwrap_or_default();
        let mut paths = match linked(from, address) {
            Some((Wanted::Path { candidates, .. }, _)) => candidates,
            _ => Vec::new(),
        };
        let is_local = !paths.is_empty();
        paths.extend(join_path("", address));
        if let Some(path) = paths
            .iter()
            .find(|it| graph.files().find_listed(it).is_some())
        {
            let place = self.records.binary_search_by(|it| it.path.cmp(path));
            return place.map_or(Meant::Unclear, |it| Meant::Record(RecordId(it)));
        }
        // A record keeps its name when its folder moves, and in the URL of a site.
        let stem = stem_of(address.trim_end_matches('/'));
        let mut namesakes = self.by_stem.get(stem).cloned().unwrap_or_default();
        let is_telling = is_numbered(stem) || !is_markdown(address) && is_local;
        namesakes.retain(|&it| {
            is_telling || address.contains('/') && self[it].path.ends_with(&format!("/{address}"))
        });
        if !namesakes.is_empty() {
            return self.nearest(from, &namesakes);
        }
        let is_among_records = |path: &String| {
            self.records
                .iter()
                .any(|it| folder_of(&it.path) == folder_of(path))
        };
        match by_number() {
            _ if !is_local => Meant::Unclear,
            Meant::Unclear
                if is_markdown(address)
                    && paths
                        .iter()
                        .any(|it| is_markdown(it) && is_among_records(it)) =>
            {
                Meant::Missing
            }
            meant => meant,
        }
    }

    pub(super) fn numbered(&self, graph: &Graph, from: &str, number: &Number) -> Meant {
        match self.by_number.get(number) {
            Some(namesakes) => self.nearest(from, namesakes),
            None if self.series.contains_key(&number.series)
                && !self.is_taken(graph, number.value) =>
            {
                Meant::Missing
            }
            None => Meant::Unclear,
        }
    }

    /// A record may be in AsciiDoc, or in a form that is not read.
    fn is_taken(&self, graph: &Graph, value: u32) -> bool {
        let taken = self.taken.get_or_init(|| {
            let folders: FxHashSet<&str> =
                self.records.iter().map(|it| folder_of(&it.path)).collect();
            let known: FxHashSet<_> = self.records.iter().map(|it| it.file).collect();
            let others = graph.files().listed().filter(|it| !known.contains(&it.0));
            let numbers = others.filter_map(|(_, file)| {
                let name = file_name(&file.path);
                let id = numbers_in(name).find(|it| self.series.contains_key(&it.number().series));
                let is_beside = || {
                    folders.contains(folder_of(&file.path)) || kind_by_folder(&file.path).is_some()
                };
                id.map(|it| it.digits)
                    .or(leading_digits(name).filter(|_| is_beside()))?
                    .parse()
                    .ok()
            });
            numbers.collect()
        });
        taken.contains(&value)
    }

    /// Each package may number its own records: one beside the file is meant, else that of the innermost package.
    fn nearest(&self, from: &str, namesakes: &[RecordId]) -> Meant {
        let closeness = |id: RecordId| {
            let path = &self[id].path;
            let home = home_of(path);
            let is_within = home.is_empty()
                || from
                    .strip_prefix(home)
                    .is_some_and(|it| it.starts_with('/'));
            (
                folder_of(path) == folder_of(from),
                is_within.then_some(home.len()),
            )
        };
        let best = namesakes.iter().map(|&it| closeness(it)).max();
        match Vec::from_iter(namesakes.iter().filter(|&&it| Some(closeness(it)) == best))[..] {
            [&only] => Meant::Record(only),
            _ => Meant::Unclear,
        }
    }
}

/// The folder of the package that a record belongs to.
pub(super) fn home_of(path: &str) -> &str {
    let folders = folder_of(path).split('/');
    let own = folders.take_while(|it| !is_among(it, DOC_FOLDERS) && kind_of_folder(it).is_none());
    &path[..own.map(|it| it.len() + 1).sum::<usize>().saturating_sub(1)]
}

impl Index<RecordId> for Register {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.records[id.0]
    }
}

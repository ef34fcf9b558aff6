//! A change as lines, for reading beside its review.

use std::ops::Range;

use callweave_facts::{FileId, file_name};
use callweave_impact::LineMap;
use callweave_impact::review::Comparison;
use callweave_index::Graph;

use super::{Line, Listing, Views};
use crate::Failure;
use crate::operations::sides_of;
use crate::sides::is_mostly;

/// Each costs a diff.
const MOST_COMPARED: usize = 20;

pub struct Changes {
    pub files: Vec<ChangedFile>,
}

pub struct ChangedFile {
    pub path: String,
    /// Where it was moved from or to. The lines are then with the new path.
    pub counterpart: Option<String>,
    /// Every line of both versions, in order.
    pub rows: Vec<Row>,
}

pub enum Row {
    /// With its earlier number.
    Kept(u32, Line),
    Added(Line),
    Removed(Line),
}

fn lines_of(graph: &Graph, file: FileId) -> Vec<Line> {
    let indexed = graph.files().get(file).filter(|it| it.is_indexed());
    indexed.map_or(Vec::new(), |_| {
        Listing::of(graph, file, &(1..=u32::MAX)).lines
    })
}

fn rows(before: Vec<Line>, after: Vec<Line>, map: &LineMap) -> Vec<Row> {
    let (mut before, mut rows) = (before.into_iter().peekable(), Vec::new());
    for line in after {
        while let Some(gone) = before.next_if(|it| map.later(it.number).is_none()) {
            rows.push(Row::Removed(gone));
        }
        rows.push(match map.earlier(line.number) {
            Some(earlier) => {
                before.next();
                Row::Kept(earlier, line)
            }
            None => Row::Added(line),
        });
    }
    rows.extend(before.map(Row::Removed));
    rows
}

fn text_of(graph: &Graph, file: FileId) -> Option<&str> {
    graph.files().get(file).filter(|it| it.is_indexed())?;
    Some(graph.text(file)?.as_str())
}

/// The file of the same name, or else of the few that there are, that a removed one became or an added one was.
fn counterpart(comparison: &Comparison<'_>, file: FileId) -> Option<FileId> {
    let (own, other) = match text_of(comparison.after, file) {
        Some(_) => (comparison.after, comparison.before),
        None => (comparison.before, comparison.after),
    };
    let text = text_of(own, file).filter(|it| !it.is_empty() && text_of(other, file).is_none())?;
    let all = comparison.files.iter().map(|it| it.id);
    let mut lone = Vec::from_iter(all.filter(|&it| text_of(own, it).is_none()));
    lone.sort_by_key(|&it| {
        file_name(&other.files()[it].path) != file_name(&own.files()[file].path)
    });
    let is_alike = |&it: &FileId| {
        text_of(other, it).is_some_and(|it| is_mostly(it, text) && is_mostly(text, it))
    };
    lone.into_iter().take(MOST_COMPARED).find(is_alike)
}

fn changed(comparison: &Comparison<'_>, file: FileId) -> ChangedFile {
    let (before, after) = (&**comparison.before, &**comparison.after);
    let is_present = text_of(after, file).is_some();
    let [own, other] = if is_present {
        [after, before]
    } else {
        [before, after]
    };
    let counterpart = counterpart(comparison, file);
    let mut earlier = match counterpart {
        Some(_) if !is_present => Vec::new(),
        _ => lines_of(before, counterpart.unwrap_or(file)),
    };
    // What it named may be gone.
    earlier
        .iter_mut()
        .flat_map(|it| &mut it.spans)
        .for_each(|it| it.target = None);
    let lines = |graph, file| {
        text_of(graph, file)
            .unwrap_or_default()
            .lines()
            .map(str::trim_end)
    };
    let map = LineMap::between(
        lines(before, counterpart.unwrap_or(file)),
        lines(after, file),
    );
    ChangedFile {
        path: own.files()[file].path.clone(),
        counterpart: counterpart.map(|it| other.files()[it].path.clone()),
        rows: rows(earlier, lines_of(after, file), &map),
    }
}

impl Views<'_> {
    /// The files at these places among those that `review` lists for the same arguments.
    pub fn changes(
        self,
        base: Option<&str>,
        staged: bool,
        places: Range<usize>,
    ) -> Result<Changes, Failure> {
        self.project.run(self.progress, |session| {
            let sides = sides_of(session, base.map(str::to_owned), staged)?;
            let comparison = sides.compare();
            let files = comparison
                .files
                .iter()
                .skip(places.start)
                .take(places.len());
            let files = files.map(|it| changed(&comparison, it.id)).collect();
            sides.check().map(|()| Changes { files })
        })
    }
}

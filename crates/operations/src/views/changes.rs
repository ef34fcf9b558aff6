//! A change as lines, for reading beside its review.

use std::ops::Range;

use callweave_facts::FileId;
use callweave_impact::LineMap;
use callweave_index::Graph;

use super::{Line, Listing, Views};
use crate::Failure;
use crate::operations::sides_of;

pub struct Changes {
    pub files: Vec<ChangedFile>,
}

pub struct ChangedFile {
    pub path: String,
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
            let (before, after) = (comparison.before, comparison.after);
            let files = comparison
                .files
                .iter()
                .skip(places.start)
                .take(places.len())
                .filter_map(|it| {
                    let listed = after
                        .files()
                        .get(it.id)
                        .filter(|it| it.is_indexed())
                        .or(before.files().get(it.id))?;
                    let mut earlier = lines_of(before, it.id);
                    // What it named may be gone.
                    earlier
                        .iter_mut()
                        .flat_map(|it| &mut it.spans)
                        .for_each(|it| it.target = None);
                    Some(ChangedFile {
                        path: listed.path.clone(),
                        rows: rows(earlier, lines_of(after, it.id), &it.lines),
                    })
                });
            let files = files.collect();
            sides.check().map(|()| Changes { files })
        })
    }
}

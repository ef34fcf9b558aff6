//! The calls that language servers and SCIP indexes settled: storing them, finding them, counting them.

use std::collections::BTreeMap;

use callweave_compilers::{Findings, Stored, text_of};
use callweave_facts::FileId;
use callweave_index::{Graph, Settled, Verdicts};
use callweave_notes::Notes;
use serde::Serialize;

use crate::answer::{Page, count};

use crate::{Failure, Project};

fn settled_notes(project: &Project) -> Result<Option<Notes>, Failure> {
    Ok(Notes::open_settled(&project.notes_folder()?)?)
}

/// Notes that cannot be read leave the calls in doubt, as they were. `status` tells.
pub(crate) fn verdicts(project: &Project) -> Option<Box<dyn Verdicts>> {
    let stored = Stored::new(settled_notes(project).ok()??).ok()??;
    Some(Box::new(stored))
}

pub(crate) fn forget(project: &Project) -> Result<(), Failure> {
    Ok(settled_notes(project)?.map_or(Ok(()), |it| it.forget_settled())?)
}

/// What one tool made of the calls that were in doubt.
#[derive(Serialize)]
pub(crate) struct Settlement {
    tool: String,
    files: usize,
    doubted: usize,
    exact: usize,
    external: usize,
}

/// All of it is stored, or none.
pub(crate) fn store(
    project: &Project,
    graph: &Graph,
    findings: Vec<Findings>,
) -> Result<Vec<Settlement>, Failure> {
    graph.check()?;
    let settlements = findings.iter().map(|it| Settlement {
        tool: it.tool.clone(),
        files: it.files.len(),
        doubted: it.doubted,
        exact: it.inside,
        external: it.outside,
    });
    let settlements = settlements.collect();
    let files: Vec<_> = findings.into_iter().flat_map(|it| it.files).collect();
    let notes = match files.iter().any(|it| !it.calls.is_empty()) {
        true => Some(Notes::open(&project.notes_folder()?)?),
        false => settled_notes(project)?,
    };
    notes.map_or(Ok(()), |it| it.settle(&files))?;
    Ok(settlements)
}

impl Settlement {
    pub fn write(&self, page: &mut Page) {
        let Self {
            tool,
            exact,
            external,
            ..
        } = self;
        if self.doubted == 0 {
            return page.line(format_args!("{tool}: no call in its files is in doubt"));
        }
        page.line(format_args!(
            "{tool} settled {} of {} in doubt: {exact} exact, {external} external",
            exact + external,
            count(self.doubted, "call")
        ));
    }
}

/// How the stored calls stand to the files as they are now.
#[derive(Default, Serialize)]
pub(crate) struct Standing {
    /// By tool.
    calls: BTreeMap<String, usize>,
    lapsed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

impl Standing {
    /// `None` if nothing is stored. `each` hears of every call that is settled.
    pub fn of(
        project: &Project,
        graph: &Graph,
        mut each: impl FnMut(FileId, &Settled),
    ) -> Option<Self> {
        let mut tally = || -> Result<_, Failure> {
            let Some(notes) = settled_notes(project)? else {
                return Ok(None);
            };

            let mut standing = Self::default();
            for (file, _) in graph.files().iter().filter(|it| it.1.language.is_some()) {
                for call in graph.settled_calls(file) {
                    each(file, &call);
                    *standing.calls.entry(call.tool).or_default() += 1;
                }
                let stored = notes.settled_count(&text_of(graph, file))? as usize;
                standing.lapsed += stored.saturating_sub(graph.verdicts_within(file).len());
            }
            Ok(Some(standing))
        };
        tally().unwrap_or_else(|it| {
            Some(Self {
                problem: Some(it.to_string()),
                ..Self::default()
            })
        })
    }

    pub fn write(&self, page: &mut Page) {
        if let Some(problem) = &self.problem {
            return page.line(format_args!("without settled calls: {problem}"));
        }
        let mut parts: Vec<String> = self
            .calls
            .iter()
            .map(|(tool, &calls)| format!("{} by {tool}", count(calls, "call")))
            .collect();
        parts.extend((self.lapsed > 0).then(|| format!("{} lapsed as files changed", self.lapsed)));
        if !parts.is_empty() {
            page.line(format_args!("settled: {}", parts.join("; ")));
        }
    }
}

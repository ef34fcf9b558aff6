//! The stored calls that still hold, in a graph's terms.

use callweave_facts::FileId;
use callweave_index::{Aim, Graph, Symbol, Verdict, Verdicts};
use callweave_notes::{Callee, Error, FileText, Notes, SettledCall};
use callweave_resolve::{Outside, SymbolId};
use parking_lot::{Mutex, MutexGuard};

use crate::positions::symbols_on;

/// Reads a file's rows when they are first needed. Those that cannot be read settle nothing.
pub struct Stored {
    notes: Mutex<Notes>,
    revision: i64,
}

pub fn text_of(graph: &Graph, file: FileId) -> FileText {
    let file = &graph.files()[file];
    FileText {
        path: file.path.clone(),
        hash: file.hash.unwrap_or_default(),
    }
}

fn file_with(graph: &Graph, text: &FileText) -> Option<FileId> {
    let file = graph.files().find(&text.path);
    file.filter(|&it| graph.files()[it].hash == Some(text.hash))
}

pub(crate) fn symbol_named<'g>(
    graph: &'g Graph,
    file: FileId,
    line: u32,
    name: &str,
) -> Option<Symbol<'g>> {
    symbols_on(graph, file, line).find(|it| it.name() == name)
}

fn aim(graph: &Graph, call: &SettledCall) -> Option<Aim> {
    Some(match &call.callee {
        Callee::Inside { text, line, name } => {
            Aim::Symbol(symbol_named(graph, file_with(graph, text)?, *line, name)?.id())
        }
        Callee::Outside { package, name } => Aim::Outside(Outside {
            package: package.clone(),
            name: name.clone(),
        }),
    })
}

impl Stored {
    /// `None` if nothing is settled.
    pub fn new(notes: Notes) -> Result<Option<Self>, Error> {
        let revision = notes.settled_revision()?;
        Ok(revision.map(|revision| Self {
            notes: notes.into(),
            revision,
        }))
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock()
    }
}

impl Verdicts for Stored {
    fn revision(&self) -> i64 {
        self.revision
    }

    fn within(&self, graph: &Graph, file: FileId) -> Vec<Verdict> {
        let calls = self
            .notes()
            .settled_calls(&text_of(graph, file))
            .unwrap_or_default();
        let verdict = |rows: &[SettledCall]| {
            let constructor = rows.get(1).and_then(|it| match aim(graph, it)? {
                Aim::Symbol(symbol) => Some(symbol),
                Aim::Outside(_) => None,
            });
            Some(Verdict {
                line: rows[0].line,
                name: rows[0].name.clone(),
                tool: rows[0].tool.clone(),
                callee: aim(graph, &rows[0])?,
                constructor,
            })
        };
        calls
            .chunk_by(|a, b| (a.line, &a.name) == (b.line, &b.name))
            .filter_map(verdict)
            .collect()
    }

    fn aimed_at(&self, graph: &Graph, file: FileId) -> Vec<(SymbolId, FileId, u32)> {
        let callers = self
            .notes()
            .settled_callers(&text_of(graph, file))
            .unwrap_or_default();
        let users = callers.iter().filter_map(|it| {
            let site = file_with(graph, &it.site)?;
            Some((
                symbol_named(graph, file, it.line, &it.name)?.id(),
                site,
                it.calls,
            ))
        });
        users.collect()
    }
}

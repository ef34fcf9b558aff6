//! The decisions that bind the code which an answer is about.

use std::cell::LazyCell;

use callweave_documents::decisions::{Basis, Record, Register};
use callweave_facts::decode;
use callweave_history::Repository;
use callweave_impact::Node;
use callweave_index::Graph;
use serde::Serialize;

use super::Page;
use crate::Project;

/// A reader who is given more reads none.
const MOST_SHOWN: usize = 3;

#[derive(Serialize)]
pub(crate) struct Binding(Vec<Decision>);

#[derive(Serialize)]
struct Decision {
    id: String,
    file: String,
    title: String,
    gist: String,
    basis: Basis,
    /// It binds only once it is.
    committed: bool,
}

/// Whether `HEAD` has a record with the status that it has now. Without commits, the disk is all that there is.
pub(crate) fn is_committed(repository: Option<&Repository>, record: &Record) -> bool {
    let has_status = |text: Vec<u8>| {
        let text = decode(&text).to_lowercase();
        let status = record.status_text.as_ref().and_then(|it| {
            it.split(|it: char| !it.is_alphanumeric())
                .find(|it| !it.is_empty())
        });
        status.is_none_or(|it| text.contains(&it.to_lowercase()))
    };
    repository
        .filter(|it| it.head().is_some())
        .is_none_or(|it| it.committed(&record.path).is_some_and(has_status))
}

impl Binding {
    pub fn on<'g>(project: &Project, graph: &'g Graph, nodes: &[Node<'g>]) -> Self {
        let register = Register::of(graph);
        let repository = LazyCell::new(|| project.repository().ok().flatten());
        let decisions = register
            .binding_on(graph, nodes)
            .into_iter()
            .map(|(id, basis)| {
                let record = &register[id];
                Decision {
                    id: record.id.clone(),
                    file: record.path.clone(),
                    title: record.title.clone(),
                    gist: record.gist.clone(),
                    basis,
                    committed: is_committed(repository.as_ref(), record),
                }
            });
        Self(decisions.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first is named however little room there is.
    pub fn write(&self, page: &mut Page, divisor: usize) {
        if self.is_empty() {
            return;
        }
        page.gap();
        page.line("decisions that bind this code:");
        let shown = page.allow(self.0.len().min(MOST_SHOWN), divisor).max(1);
        for (place, decision) in self.0[..shown].iter().enumerate() {
            let caveat = if decision.committed {
                ""
            } else {
                "  (only once it is committed)"
            };
            page.line(format_args!(
                "  {}  {}{caveat}",
                decision.file, decision.title
            ));
            if !decision.gist.is_empty() && page.allow(1 + place, 2 * divisor) > place {
                page.line(format_args!("    {}", decision.gist));
            }
        }
        if shown < self.0.len() {
            page.line(format_args!(
                "  +{} more: see `decisions`",
                self.0.len() - shown
            ));
        }
        page.gap();
    }
}

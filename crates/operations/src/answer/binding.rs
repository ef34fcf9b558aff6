//! The decisions that bind the code which an answer is about.

use callweave_documents::decisions::{Basis, Register};
use callweave_impact::Node;
use callweave_index::Graph;
use serde::Serialize;

use super::Page;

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
}

impl Binding {
    pub fn on<'g>(graph: &'g Graph, nodes: &[Node<'g>]) -> Self {
        let register = Register::of(graph);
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
            page.line(format_args!("  {}  {}", decision.file, decision.title));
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

//! The boundary violations and the cycles that a change brings.

use std::fmt::{self, Display};

use callweave_health::architecture::boundaries::Rules;
use callweave_health::architecture::changes::Drift;
use callweave_health::architecture::cycles::Among;
use callweave_impact::review::Comparison;
use serde::Serialize;

use crate::answer::{Breach, Page, Reliance};

#[derive(Serialize)]
pub(super) struct Architecture {
    pub new_violations: Vec<Breach>,
    pub new_cycles: Vec<NewCycle>,
}

#[derive(Serialize)]
pub(super) struct NewCycle {
    /// The new dependency that closes it.
    #[serde(flatten)]
    site: Reliance,
    among: Among,
    members: Vec<String>,
}

impl Architecture {
    pub fn of(comparison: &Comparison<'_>, rules: &Rules) -> Self {
        let (drift, graph) = (Drift::of(comparison), comparison.after);
        let cycles = drift.cycles().into_iter().map(|it| NewCycle {
            site: Reliance::of(graph, &it.dependency),
            among: it.among,
            members: it.members.into_iter().map(str::to_owned).collect(),
        });
        Self {
            new_violations: drift
                .violations(rules)
                .iter()
                .map(|it| Breach::of(graph, rules, it))
                .collect(),
            new_cycles: cycles.collect(),
        }
    }

    pub fn write(&self, page: &mut Page, divisor: usize) {
        if !self.new_violations.is_empty() {
            page.line(format_args!(
                "new boundary violations: {}",
                self.new_violations.len()
            ));
            Breach::write_all(page, &self.new_violations, divisor);
        }
        if !self.new_cycles.is_empty() {
            page.line(format_args!("new cycles: {}", self.new_cycles.len()));
            page.list(&self.new_cycles, divisor, |it| format!("  {it}"));
        }
    }
}

impl Display for NewCycle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{} closes {} -> {}",
            self.site.file,
            self.site.line,
            self.members.join(" -> "),
            self.members[0]
        )
    }
}

use callweave_health::Level;
use callweave_index::Graph;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, BlindSpots, Breach, Page, count};
use crate::catalogue::Operation;
use crate::operations::flags::Flags;
use crate::session::Session;
use crate::{Failure, Toolset};

const NO_RULES: &str =
    "there are no rules to check; give callweave.toml layers, from the top, or rules that deny:

[[boundaries.layers]]
name = \"web\"
paths = [\"app/web\"]

[[boundaries.deny]]
from = [\"app/domain\"]
to = [\"web\"]
packages = [\"requests\"]
reason = \"the domain does no I/O\"";

/// The places that break the layers and deny rules in callweave.toml, each with its rule's reason.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Boundaries {
    /// Only the places in this file, folder or glob
    path: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    flags: Flags,
}

#[derive(Serialize)]
pub(in crate::operations) struct Checked {
    violations: Vec<Breach>,
    /// From the top.
    layers: Vec<Layer>,
    deny_rules: usize,
    /// The production files that no layer covers, if there are layers.
    files_in_no_layer: usize,
    /// The patterns that cover no source file. Each is a low finding.
    idle_patterns: Vec<String>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
    #[serde(skip)]
    is_tripped: bool,
}

#[derive(Serialize)]
struct Layer {
    name: String,
    files: usize,
}

impl Operation for Boundaries {
    const NAME: &str = "boundaries";
    const TOOLSET: Option<Toolset> = Some(Toolset::Health);
    type Answer = Checked;

    fn run(&self, session: &Session<'_>) -> Result<Checked, Failure> {
        let rules = &session.project.settings.boundaries;
        // A gate with nothing to check must not pass.
        if rules.is_empty() && self.flags.is_tripped([Level::High]) {
            return Err(Failure::Usage(NO_RULES.to_owned()));
        }
        let filter = self.flags.filter(session, self.path.as_deref())?;
        let graph: &Graph = session.graph()?;
        let files = graph
            .files()
            .iter()
            .filter(|it| it.1.is_production_source() && filter.admits_path(&it.1.path));
        let (files, homes): (Vec<_>, Vec<_>) =
            files.map(|it| (it.0, rules.layer_of(&it.1.path))).unzip();
        let files_in = |layer| homes.iter().filter(|&&it| it == layer).count();
        let violations = rules.violations(graph, &files);
        let idle_patterns: Vec<String> = rules
            .idle_patterns(graph)
            .into_iter()
            .map(str::to_owned)
            .collect();
        let levels = violations
            .iter()
            .map(|it| it.level())
            .chain(idle_patterns.iter().map(|_| Level::Low));
        let layers = rules.layers.iter().zip(0..).map(|(it, place)| Layer {
            name: it.name.clone(),
            files: files_in(Some(place)),
        });
        Ok(Checked {
            is_tripped: self.flags.is_tripped(levels),
            violations: violations
                .iter()
                .map(|it| Breach::of(graph, rules, it))
                .collect(),
            layers: layers.collect(),
            deny_rules: rules.denials.len(),
            files_in_no_layer: if rules.layers.is_empty() {
                0
            } else {
                files_in(None)
            },
            idle_patterns,
            blind_spots: BlindSpots::of(graph, None),
        })
    }
}

impl Answer for Checked {
    fn write(&self, page: &mut Page) {
        if self.layers.len() + self.deny_rules == 0 {
            return NO_RULES.lines().for_each(|it| page.line(it));
        }
        let rules = format!(
            "{} and {}",
            count(self.layers.len(), "layer"),
            count(self.deny_rules, "deny rule")
        );
        match self.violations.len() {
            0 => page.line(format_args!("no violations found of {rules}")),
            found => page.line(format_args!("{} of {rules}", count(found, "violation"))),
        }
        Breach::write_all(page, &self.violations, 1);
        page.row("patterns that cover no source file", &self.idle_patterns, 1);
        let layers: Vec<String> = self
            .layers
            .iter()
            .map(|it| format!("{} {}", it.name, it.files))
            .collect();
        page.row("files by layer", &layers, 1);
        if self.files_in_no_layer > 0 {
            page.line(format_args!(
                "in no layer: {}",
                count(self.files_in_no_layer, "file")
            ));
        }
        self.blind_spots.write(page, self.violations.is_empty());
    }

    fn is_success(&self) -> bool {
        !self.is_tripped
    }
}

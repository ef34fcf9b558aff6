use callweave_index::Changes;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page, count};
use crate::bulk::suggestion;
use crate::catalogue::Operation;
use crate::language_servers::LanguageServers;
use crate::session::Session;
use crate::settled::{self, Settlement};
use crate::{Failure, Toolset};

/// Build the index, or bring it up to date.
///
/// Every command does this for itself; run it to pay for the first index ahead of time.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Index {
    /// Start again from nothing
    #[arg(long)]
    #[serde(default)]
    force: bool,
    #[command(flatten)]
    #[serde(default)]
    servers: LanguageServers,
    /// Forget what language servers and SCIP indexes have settled
    #[arg(long, conflicts_with = "lsp")]
    #[serde(default)]
    unsettle: bool,
}

#[derive(Serialize)]
pub(super) struct Indexed {
    files: usize,
    skipped: usize,
    symbols: usize,
    calls: usize,
    changes: Changes,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    settled: Vec<Settlement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<String>,
}

impl Operation for Index {
    const NAME: &str = "index";
    const TOOLSET: Option<Toolset> = None;
    type Answer = Indexed;

    fn run(&self, session: &Session<'_>) -> Result<Indexed, Failure> {
        let programs = self.servers.find()?;
        if self.unsettle {
            settled::forget(session.project)?;
        }
        if self.force {
            session.project.index.discard(session.progress)?;
        }
        let graph = session.graph()?;
        let files = graph.files();
        let calls = files.iter().flat_map(|(_, file)| file.calls);
        Ok(Indexed {
            files: files.ids().len(),
            skipped: files.listed().count() - files.ids().len(),
            symbols: files.symbol_count(),
            calls: calls.map(|it| it as usize).sum(),
            changes: graph.changes(),
            settled: self.servers.settle(session, &programs)?,
            suggestion: suggestion(graph),
        })
    }
}

impl Answer for Indexed {
    fn write(&self, page: &mut Page) {
        let (files, symbols) = (count(self.files, "file"), count(self.symbols, "symbol"));
        let skipped = match self.skipped {
            0 => String::new(),
            skipped => format!("; {skipped} skipped (see `status`)"),
        };
        page.line(format_args!(
            "{files}, {symbols}, {}{skipped}",
            count(self.calls, "call")
        ));
        let Changes {
            added,
            modified,
            removed,
            resolved,
        } = self.changes;
        page.line(match added + modified + removed {
            0 => "up to date".to_owned(),
            _ => format!(
                "{added} added, {modified} modified, {removed} removed; {resolved} resolved"
            ),
        });
        self.settled.iter().for_each(|it| it.write(page));
        self.suggestion.iter().for_each(|it| page.line(it));
    }
}

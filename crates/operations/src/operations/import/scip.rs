use std::path::Path;

use callweave_compilers::{ScipImport, ScipIndex};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Reports;
use crate::answer::{Answer, Page};
use crate::catalogue::Operation;
use crate::input::read_bytes;
use crate::session::Session;
use crate::settled::{Settlement, store};
use crate::{Access, Failure, Toolset};

const MOST_LISTED: usize = 5;

/// Settle the calls that are in doubt from SCIP indexes.
///
/// Each holds for as long as the calling file and the called one stay as they are.
#[derive(Args, Deserialize, JsonSchema)]
#[command(mut_arg("files", |it| it.help("The indexes; - reads standard input")))]
#[command(mut_arg("commit", |it| it.help("The commit that was indexed (default: the files as they are now)")))]
pub(in crate::operations) struct ImportScip {
    #[command(flatten)]
    #[serde(flatten)]
    indexes: Reports,
}

#[derive(Serialize)]
pub(in crate::operations) struct Imported {
    settled: Vec<Settlement>,
    /// Paths as written that are not those of source files of the project.
    unmatched: Vec<String>,
    /// Files whose text is not the one that was indexed.
    outdated: Vec<String>,
}

impl Operation for ImportScip {
    const NAME: &str = "import scip";
    const TOOLSET: Option<Toolset> = None;
    const ACCESS: Access = Access::Writes;
    type Answer = Imported;

    fn run(&self, session: &Session<'_>) -> Result<Imported, Failure> {
        let read = |file: &String| {
            let index = read_bytes(file).and_then(|it| ScipIndex::parse(&it, Path::new(file)));
            index.map_err(|cause| Failure::Usage(format!("cannot import {file}: {cause}")))
        };
        let indexes: Vec<ScipIndex> = self
            .indexes
            .files
            .iter()
            .map(read)
            .collect::<Result<_, _>>()?;
        let graph = self.indexes.measured(session)?.0.unsettled();
        let ScipImport {
            findings,
            unmatched,
            outdated,
        } = ScipImport::of(&graph, session.project.root.path(), &indexes);
        if findings.is_empty() {
            return Err(Failure::Usage(match outdated.first() {
                Some(path) => format!(
                    "nothing was imported: {} has changed since it was indexed; index it again, or name the commit with --commit",
                    path.escape_debug()
                ),
                None => format!(
                    "nothing was imported: no path in the index, such as {}, is that of a source file of this project",
                    unmatched.first().map_or("", String::as_str).escape_debug()
                ),
            }));
        }
        Ok(Imported {
            settled: store(session.project, &graph, findings)?,
            unmatched,
            outdated,
        })
    }
}

impl Answer for Imported {
    fn write(&self, page: &mut Page) {
        self.settled.iter().for_each(|it| it.write(page));
        page.row_of_at_most(
            MOST_LISTED,
            "left out, as not source of the project",
            &self.unmatched,
            1,
        );
        page.row_of_at_most(
            MOST_LISTED,
            "left out, as changed since they were indexed (see --commit)",
            &self.outdated,
            1,
        );
    }
}

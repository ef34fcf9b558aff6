//! Taking in what test runners and compilers found.

mod coverage;
mod scip;
mod tests;

use std::sync::Arc;

use callweave_history::Repository;
use callweave_index::Graph;
use callweave_notes::State;
use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;
use xxhash_rust::xxh3::Xxh3;

pub(super) use self::coverage::ImportCoverage;
pub(super) use self::scip::ImportScip;
pub(super) use self::tests::ImportTests;
use crate::Failure;
use crate::input::read_input;
use crate::session::Session;

#[derive(Args, Deserialize, JsonSchema)]
struct Reports {
    /// The reports; - reads standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<String>,
    /// The commit that was measured [default: the files as they are now]
    #[arg(long, value_name = "REF")]
    commit: Option<String>,
}

impl Reports {
    /// Every report is read before any is stored.
    fn read<T, E: ToString>(
        &self,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<(&str, T)>, Failure> {
        let read = |file| parse(&read_input(file)?).map_err(|it| it.to_string());
        let files = self.files.iter();
        files
            .map(|file| {
                Ok((
                    file.as_str(),
                    read(file).map_err(|cause: String| {
                        Failure::Usage(format!("cannot import {file}: {cause}"))
                    })?,
                ))
            })
            .collect()
    }

    /// The code that was measured.
    fn measured(&self, session: &Session<'_>) -> Result<(Arc<Graph>, State), Failure> {
        let mut graph = session.graph()?.clone();
        let (mut commit, mut is_modified) = (None, false);
        match (Repository::open(&session.project.root)?, &self.commit) {
            (None, None) => {}
            (None, Some(_)) => {
                return Err(Failure::Usage("--commit needs a git repository".to_owned()));
            }
            (Some(repository), asked) => {
                commit = asked
                    .as_ref()
                    .map(|it| repository.commit(it))
                    .transpose()?
                    .or_else(|| repository.head());
                let patch =
                    repository.patch_to(&repository.version_at(commit.as_deref())?, &graph)?;
                is_modified =
                    asked.is_none() && patch.keys().any(|it| callweave_index::is_source_path(it));
                if asked.is_some() {
                    graph = graph
                        .patched(patch, session.project.settings.limits)?
                        .into();
                }
            }
        }
        let mut hasher = Xxh3::new();
        for (_, file) in graph.files().iter().filter(|it| it.1.language.is_some()) {
            hasher.update(file.path.as_bytes());
            hasher.update(&file.hash.unwrap_or_default().to_le_bytes());
        }
        Ok((
            graph,
            State {
                fingerprint: hasher.digest(),
                commit,
                is_modified,
            },
        ))
    }
}

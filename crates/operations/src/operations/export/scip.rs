use std::path::PathBuf;

use callweave_compilers::write_scip;
use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Written;
use crate::catalogue::Operation;
use crate::session::Session;
use crate::{Failure, Toolset};

/// Write the definitions and their exact references as a SCIP index.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct ExportScip {
    /// The file to write, such as index.scip
    file: PathBuf,
}

impl Operation for ExportScip {
    const NAME: &str = "export scip";
    const TOOLSET: Option<Toolset> = None;
    type Answer = Written;

    fn run(&self, session: &Session<'_>) -> Result<Written, Failure> {
        let graph = session.graph()?;
        let index = write_scip(graph, session.project.root.path());
        graph.check()?;
        Written::file(&self.file, &index)
    }
}

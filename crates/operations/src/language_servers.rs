//! The language servers that the user names on the command line. No setting and no tool can name one.

use std::time::Duration;

use callweave_compilers::{Fault, Program, SERVERS, Server};
use clap::Args;
use clap::builder::PossibleValuesParser;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Failure;
use crate::session::Session;
use crate::settled::{Settlement, store};

/// The first answer waits for the project to load, which takes minutes in a large one.
const USUAL_SECONDS: u64 = 300;

#[derive(Args, Default, Deserialize, JsonSchema)]
pub(crate) struct LanguageServers {
    /// Ask these language servers about the calls that are in doubt. A server may run the project's code
    #[arg(long, value_name = "SERVER", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(SERVERS.iter().map(|it| it.name)))]
    lsp: Vec<String>,
    /// How long a server may take over one answer [default: 300]
    #[arg(long, value_name = "SECONDS", requires = "lsp", value_parser = clap::value_parser!(u64).range(1..))]
    lsp_timeout: Option<u64>,
}

fn failure(server: &Server, fault: &Fault) -> Failure {
    let advice = match fault {
        Fault::Hung { .. } => "; if it is only slow, raise --lsp-timeout",
        _ => "",
    };
    Failure::Usage(format!(
        "{} {fault}. Nothing was stored{advice}",
        server.name
    ))
}

impl LanguageServers {
    pub fn find(&self) -> Result<Vec<Program>, Failure> {
        let named = SERVERS
            .iter()
            .filter(|server| self.lsp.iter().any(|it| it == server.name));
        named
            .map(|server| server.find().map_err(|it| failure(server, &it)))
            .collect()
    }

    /// Every server has answered before anything is stored.
    pub fn settle(
        &self,
        session: &Session<'_>,
        programs: &[Program],
    ) -> Result<Vec<Settlement>, Failure> {
        if programs.is_empty() {
            return Ok(Vec::new());
        }
        let (graph, project) = (session.graph()?.unsettled(), session.project);
        let patience = Duration::from_secs(self.lsp_timeout.unwrap_or(USUAL_SECONDS));
        let ask = |program: &Program| {
            let findings = program.settle(&graph, project.root.path(), patience, session.progress);
            session.progress.end();
            findings.map_err(|it| failure(program.server, &it))
        };
        store(
            project,
            &graph,
            programs.iter().map(ask).collect::<Result<_, _>>()?,
        )
    }
}

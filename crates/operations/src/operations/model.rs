use callweave_meaning::{Coverage, Purpose, pull};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page};
use crate::catalogue::Operation;
use crate::models::{Models, shelf, vector_folder};
use crate::session::Session;
use crate::{Access, Failure, Toolset};

/// Small enough to embed a project on a laptop's processor.
const USUAL_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// Fetch a model from Hugging Face, and use it from now on.
///
/// An embedding model turns on search by meaning; a cross-encoder, such as
/// cross-encoder/ms-marco-MiniLM-L6-v2, turns on reranking.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Pull {
    /// Its name on Hugging Face [default: sentence-transformers/all-MiniLM-L6-v2]
    name: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Pulled {
    name: String,
    purpose: Purpose,
    /// False if a setting names another.
    in_use: bool,
}

impl Operation for Pull {
    const NAME: &str = "model pull";
    const TOOLSET: Option<Toolset> = None;
    const ACCESS: Access = Access::Writes;
    const NEEDS_PROJECT: bool = false;
    type Answer = Pulled;

    fn run(&self, session: &Session<'_>) -> Result<Pulled, Failure> {
        let name = self.name.as_deref().unwrap_or(USUAL_MODEL).trim();
        let name = name
            .trim_start_matches("https://huggingface.co/")
            .trim_end_matches('/');
        let purpose = pull(&shelf()?, name, session.progress)?;
        let in_use = Models::new(&session.project.settings)
            .name(purpose)
            .is_some_and(|it| it == name);
        Ok(Pulled {
            name: name.to_owned(),
            purpose,
            in_use,
        })
    }
}

impl Answer for Pulled {
    fn write(&self, page: &mut Page) {
        let effect = match self.purpose {
            _ if !self.in_use => "a setting names another model, so it is not in use",
            Purpose::Embedding => {
                "run `callweave model embed` in a project, or let the MCP server do it"
            }
            Purpose::Reranking => "`context` and `search` now rerank with it",
        };
        page.line(format_args!("pulled {}; {effect}", self.name));
    }
}

/// Embed all that has no vector yet. It may be stopped at any time, and goes on from there.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Embed {}

/// Say which models are in use, and how much of the project is embedded.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Status {}

#[derive(Serialize)]
pub(super) struct State {
    model: Option<String>,
    model_url: Option<String>,
    reranker: Option<String>,
    coverage: Option<Coverage>,
    models_folder: String,
    vectors_folder: String,
}

impl State {
    fn after(session: &Session<'_>, most_chunks: usize) -> Result<Self, Failure> {
        let settings = &session.project.settings;
        let models = Models::new(settings);
        models.reranker()?;
        let coverage = match models.vectors()? {
            Some(vectors) => {
                Some(vectors.catch_up(session.graph()?, most_chunks, session.progress)?)
            }
            None => None,
        };
        Ok(Self {
            model: models.name(Purpose::Embedding),
            model_url: settings.model_url.clone(),
            reranker: models.name(Purpose::Reranking),
            coverage,
            models_folder: shelf()?.0.display().to_string(),
            vectors_folder: vector_folder()?.display().to_string(),
        })
    }
}

impl Operation for Embed {
    const NAME: &str = "model embed";
    const TOOLSET: Option<Toolset> = None;
    type Answer = State;

    fn run(&self, session: &Session<'_>) -> Result<State, Failure> {
        let state = Some(State::after(session, usize::MAX)?).filter(|it| it.model.is_some());
        state.ok_or_else(|| {
            Failure::Usage("no model is in use; run `callweave model pull`".to_owned())
        })
    }
}

impl Operation for Status {
    const NAME: &str = "model status";
    const TOOLSET: Option<Toolset> = None;
    type Answer = State;

    fn run(&self, session: &Session<'_>) -> Result<State, Failure> {
        State::after(session, 0)
    }
}

impl Answer for State {
    fn write(&self, page: &mut Page) {
        let at = self
            .model_url
            .as_ref()
            .map_or(String::new(), |it| format!(" at {it}"));
        page.line(format_args!(
            "model     {}{at}",
            self.model.as_deref().unwrap_or("none")
        ));
        page.line(format_args!(
            "reranker  {}",
            self.reranker.as_deref().unwrap_or("none")
        ));
        if let Some(Coverage { embedded, files }) = self.coverage {
            page.line(format_args!(
                "embedded  {embedded} of {files} production source files"
            ));
        }
        page.line(format_args!(
            "folders   {}, {}",
            self.models_folder, self.vectors_folder
        ));
    }
}

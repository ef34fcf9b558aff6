//! A server that embeds: OpenAI's `/v1/embeddings`, which LM Studio and Jina also speak, or Ollama's
//! `/api/embed`. Both take the same request.

use std::time::Duration;

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Embedder, Error, Side};

/// A local server may first have to load its model.
const TIMEOUT: Duration = Duration::from_secs(60);
/// Fits the 256 tokens of the smallest models in use.
const MOST_BYTES: usize = 768;

pub struct Endpoint {
    url: String,
    model: String,
    key: Option<String>,
    agent: ureq::Agent,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "it holds no embeddings")]
enum Reply {
    OpenAi { data: Vec<Numbered> },
    Ollama { embeddings: Vec<Vec<f32>> },
}

#[derive(Deserialize)]
struct Numbered {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Endpoint {
    /// `url` is the whole address, the base that ends in `/v1`, or the server alone.
    pub fn new(url: &str, model: &str, key: Option<&str>) -> Self {
        let url = url.trim_end_matches('/');
        let ending = match url.rsplit('/').next() {
            Some("embeddings" | "embed") => "",
            _ if url.matches('/').count() > 2 => "/embeddings",
            _ => "/v1/embeddings",
        };
        Self {
            url: [url, ending].concat(),
            model: model.to_owned(),
            key: key.map(str::to_owned),
            agent: callweave_http::agent(TIMEOUT),
        }
    }

    fn ask(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn std::error::Error>> {
        let mut request = self.agent.post(&self.url);
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response =
            request.send_json(serde_json::json!({ "model": self.model, "input": texts }))?;
        if !response.status().is_success() {
            return Err(callweave_http::complaint(response).into());
        }
        let vectors = match response.body_mut().read_json()? {
            Reply::Ollama { embeddings } => embeddings,
            Reply::OpenAi { mut data } => {
                data.sort_by_key(|it| it.index);
                data.into_iter().map(|it| it.embedding).collect()
            }
        };
        if vectors.len() != texts.len() {
            return Err(format!(
                "it gave {} embeddings for {} texts",
                vectors.len(),
                texts.len()
            )
            .into());
        }
        Ok(vectors)
    }
}

impl Embedder for Endpoint {
    fn identity(&self) -> u64 {
        xxh3_64(format!("{} {}", self.url, self.model).as_bytes())
    }

    fn most_bytes(&self) -> usize {
        MOST_BYTES
    }

    fn embed(&self, texts: &[&str], _: Side) -> Result<Vec<Vec<f32>>, Error> {
        self.ask(texts).map_err(|cause| Error::Network {
            url: self.url.clone(),
            cause: cause.to_string(),
        })
    }
}

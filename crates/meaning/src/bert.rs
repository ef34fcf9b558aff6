//! Models of the BERT family, run in this process, from a folder as sentence-transformers saves it.

use std::fs;
use std::path::{Path, PathBuf};

use candle_core::{DType, Device, IndexOp, Module, Tensor};
use candle_nn::{Linear, VarBuilder, linear};
use candle_transformers::models::bert::{BertModel, Config};
use rayon::prelude::*;
use serde_json::Value;
use tokenizers::{EncodeInput, Tokenizer, TruncationParams};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Embedder, Error, Purpose, Side};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const POOLING: &str = "1_Pooling/config.json";
const LENGTH: &str = "sentence_bert_config.json";
const PROMPTS: &str = "config_sentence_transformers.json";
pub(crate) const REQUIRED_FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];
pub(crate) const OPTIONAL_FILES: [&str; 3] = [POOLING, LENGTH, PROMPTS];

/// Time grows faster than length, and a longer piece of code has no single meaning.
const MOST_TOKENS: usize = 256;
/// Code is denser in tokens than prose is.
const BYTES_TO_A_TOKEN: usize = 3;

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn failure(folder: &Path) -> impl Fn(Box<dyn std::error::Error + Send + Sync>) -> Error {
    move |cause| Error::Model {
        folder: folder.to_owned(),
        // What follows the first line is a backtrace.
        cause: cause
            .to_string()
            .lines()
            .next()
            .unwrap_or_default()
            .to_owned(),
    }
}

fn read(folder: &Path, name: &str) -> Fallible<Vec<u8>> {
    fs::read(folder.join(name)).map_err(|cause| format!("{name}: {cause}").into())
}

/// Null if the file is not there.
fn settings(folder: &Path, name: &str) -> Fallible<Value> {
    if OPTIONAL_FILES.contains(&name) && !folder.join(name).exists() {
        return Ok(Value::Null);
    }
    let text = callweave_facts::decode(&read(folder, name)?).into_owned();
    serde_json::from_str(&text).map_err(|cause| format!("{name}: {cause}").into())
}

fn declared_purpose(config: &Value) -> Fallible<Purpose> {
    if config["model_type"] != "bert" {
        return Err(format!(
            "its type is {}, and only \"bert\" runs in-process; serve it and set `model_url`",
            config["model_type"]
        )
        .into());
    }
    let is_classifier = config["architectures"][0] == "BertForSequenceClassification";
    Ok(if is_classifier {
        Purpose::Reranking
    } else {
        Purpose::Embedding
    })
}

/// Loads the model, to prove that it works.
pub(crate) fn purpose_of(folder: &Path) -> Result<Purpose, Error> {
    let purpose = settings(folder, CONFIG)
        .and_then(|it| declared_purpose(&it))
        .map_err(failure(folder))?;
    match purpose {
        Purpose::Embedding => LocalEmbedder::load(folder).map(|_| purpose),
        Purpose::Reranking => Reranker::load(folder).map(|_| purpose),
    }
}

struct Encoder {
    folder: PathBuf,
    model: BertModel,
    tokenizer: Tokenizer,
    most_tokens: usize,
    width: usize,
    hash: u64,
}

impl Encoder {
    fn load(folder: &Path, purpose: Purpose) -> Fallible<(Self, VarBuilder<'static>)> {
        let config = settings(folder, CONFIG)?;
        match (declared_purpose(&config)?, purpose) {
            (Purpose::Reranking, Purpose::Embedding) => {
                return Err("it is a reranker; set it as `reranker`".into());
            }
            (Purpose::Embedding, Purpose::Reranking) => {
                return Err("it is not a cross-encoder; set it as `model`".into());
            }
            _ => {}
        }
        let config: Config = serde_json::from_value(config)?;
        let trained = settings(folder, LENGTH)?["max_seq_length"].as_u64();
        let most_tokens = trained
            .map_or(config.max_position_embeddings, |it| it as usize)
            .min(MOST_TOKENS);
        let mut tokenizer = Tokenizer::from_bytes(read(folder, TOKENIZER)?)?;
        let truncation = TruncationParams {
            max_length: most_tokens,
            ..Default::default()
        };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(truncation))?;
        let bytes = read(folder, WEIGHTS)?;
        let hash = xxh3_64_with_seed(&bytes, most_tokens as u64);
        let weights = VarBuilder::from_buffered_safetensors(bytes, DType::F32, &Device::Cpu)?;
        let model = BertModel::load(weights.clone(), &config)?;
        let (folder, width) = (folder.to_owned(), config.hidden_size);
        Ok((
            Self {
                folder,
                model,
                tokenizer,
                most_tokens,
                width,
                hash,
            },
            weights,
        ))
    }

    /// A row for each token. Texts run one by one, which wastes nothing on padding.
    fn run<'s>(&self, input: impl Into<EncodeInput<'s>>) -> Fallible<Tensor> {
        let tokens = self.tokenizer.encode(input, true)?;
        let row = |values: &[u32]| Tensor::new(values, &Device::Cpu)?.unsqueeze(0);
        Ok(self
            .model
            .forward(&row(tokens.get_ids())?, &row(tokens.get_type_ids())?, None)?
            .i(0)?)
    }
}

pub(crate) struct LocalEmbedder {
    encoder: Encoder,
    /// Whether the first token stands for the text, rather than the mean of all.
    takes_first: bool,
    query_prompt: String,
    code_prompt: String,
}

impl LocalEmbedder {
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let load = || {
            let prompts = &settings(folder, PROMPTS)?["prompts"];
            let prompt = |names: &[&str]| {
                names
                    .iter()
                    .find_map(|it| prompts[it].as_str())
                    .unwrap_or_default()
                    .to_owned()
            };
            Ok(Self {
                encoder: Encoder::load(folder, Purpose::Embedding)?.0,
                takes_first: settings(folder, POOLING)?["pooling_mode_cls_token"] == true,
                query_prompt: prompt(&["query"]),
                code_prompt: prompt(&["document", "passage"]),
            })
        };
        load().map_err(failure(folder))
    }
}

impl Embedder for LocalEmbedder {
    fn identity(&self) -> u64 {
        xxh3_64_with_seed(
            self.code_prompt.as_bytes(),
            self.encoder.hash ^ u64::from(self.takes_first),
        )
    }

    fn most_bytes(&self) -> usize {
        self.encoder.most_tokens * BYTES_TO_A_TOKEN
    }

    fn embed(&self, texts: &[&str], side: Side) -> Result<Vec<Vec<f32>>, Error> {
        let prompt = match side {
            Side::Query => &self.query_prompt,
            Side::Code => &self.code_prompt,
        };
        let embed = |text: &&str| {
            let rows = self.encoder.run([prompt, *text].concat())?;
            Ok(if self.takes_first {
                rows.i(0)?
            } else {
                rows.mean(0)?
            }
            .to_vec1()?)
        };
        let vectors: Fallible<_> = texts.par_iter().with_max_len(1).map(embed).collect();
        vectors.map_err(failure(&self.encoder.folder))
    }
}

/// A cross-encoder: it reads a query and a passage together.
pub struct Reranker {
    encoder: Encoder,
    pooler: Linear,
    classifier: Linear,
}

impl Reranker {
    pub(crate) fn load(folder: &Path) -> Result<Self, Error> {
        let load = || {
            let (encoder, weights) = Encoder::load(folder, Purpose::Reranking)?;
            Ok(Self {
                pooler: linear(
                    encoder.width,
                    encoder.width,
                    weights.pp("bert.pooler.dense"),
                )?,
                classifier: linear(encoder.width, 1, weights.pp("classifier"))?,
                encoder,
            })
        };
        load().map_err(failure(folder))
    }

    /// A logit for each passage: higher is more relevant.
    pub fn score(&self, query: &str, passages: &[String]) -> Result<Vec<f32>, Error> {
        let score = |passage: &String| {
            let first = self.encoder.run((query, passage.as_str()))?.i(..1)?;
            let logit = self
                .classifier
                .forward(&self.pooler.forward(&first)?.tanh()?)?;
            Ok(logit.i((0, 0))?.to_scalar()?)
        };
        let scores: Fallible<_> = passages.par_iter().with_max_len(1).map(score).collect();
        scores.map_err(failure(&self.encoder.folder))
    }
}

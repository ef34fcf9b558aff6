//! The folder of pulled models.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::bert::{LocalEmbedder, Reranker};
use crate::{Embedder, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Embedding,
    Reranking,
}

pub struct Shelf(pub PathBuf);

impl Shelf {
    /// A name is also part of a path and of an address, so it may hold nothing that either would interpret.
    pub(crate) fn place(&self, name: &str) -> Result<PathBuf, Error> {
        let is_plain = |part: &str| {
            part.starts_with(|it: char| it.is_ascii_alphanumeric())
                && part
                    .chars()
                    .all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
        };
        match name.split_once('/') {
            Some((owner, model)) if is_plain(owner) && is_plain(model) => {
                Ok(self.0.join(owner).join(model))
            }
            _ => Err(Error::Name(name.to_owned())),
        }
    }

    fn marker(&self, purpose: Purpose) -> PathBuf {
        self.0.join(match purpose {
            Purpose::Embedding => ".embedding",
            Purpose::Reranking => ".reranking",
        })
    }

    /// The model that was last pulled for a purpose.
    pub fn latest(&self, purpose: Purpose) -> Option<String> {
        fs::read_to_string(self.marker(purpose)).ok()
    }

    pub(crate) fn make_latest(&self, purpose: Purpose, name: &str) -> Result<(), Error> {
        fs::write(self.marker(purpose), name).map_err(Error::on_disk(self.marker(purpose)))
    }

    /// `model` is a pulled model's name, or an absolute path.
    fn folder(&self, model: &str) -> Result<PathBuf, Error> {
        if Path::new(model).is_absolute() {
            return Ok(model.into());
        }
        Some(self.place(model)?)
            .filter(|it| it.is_dir())
            .ok_or_else(|| Error::NotPulled(model.to_owned()))
    }

    pub fn embedder(&self, model: &str) -> Result<Arc<dyn Embedder>, Error> {
        Ok(Arc::new(LocalEmbedder::load(&self.folder(model)?)?))
    }

    pub fn reranker(&self, model: &str) -> Result<Reranker, Error> {
        Reranker::load(&self.folder(model)?)
    }
}

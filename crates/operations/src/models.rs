//! Which models the settings ask for. One that is loaded stays so, for a server's later calls.

use std::path::PathBuf;
use std::sync::Arc;

use callweave_meaning::{Embedder, Endpoint, Purpose, Reranker, Shelf, Vectors};
use etcetera::BaseStrategy;
use parking_lot::Mutex;

use crate::Failure;
use crate::settings::{OFF, Settings};

type Loaded<T> = Mutex<Option<(String, Arc<T>)>>;

static EMBEDDER: Loaded<dyn Embedder> = Mutex::new(None);
static RERANKER: Loaded<Reranker> = Mutex::new(None);

fn loaded<T: ?Sized>(
    slot: &Loaded<T>,
    name: &str,
    load: impl FnOnce() -> Result<Arc<T>, Failure>,
) -> Result<Arc<T>, Failure> {
    let mut slot = slot.lock();
    match &*slot {
        Some((known, model)) if known == name => Ok(model.clone()),
        _ => Ok(slot.insert((name.to_owned(), load()?)).1.clone()),
    }
}

fn user_folders() -> Result<impl BaseStrategy, Failure> {
    etcetera::choose_base_strategy()
        .map_err(|_| Failure::Usage("models need a home folder, and none is set".to_owned()))
}

pub(crate) fn shelf() -> Result<Shelf, Failure> {
    Ok(Shelf(user_folders()?.data_dir().join("callweave/models")))
}

pub(crate) fn vector_folder() -> Result<PathBuf, Failure> {
    Ok(user_folders()?.cache_dir().join("callweave/vectors"))
}

pub(crate) struct Models<'s> {
    settings: &'s Settings,
}

impl<'s> Models<'s> {
    pub fn new(settings: &'s Settings) -> Self {
        Self { settings }
    }

    /// The model that a setting names, else the one that was last pulled.
    pub fn name(&self, purpose: Purpose) -> Option<String> {
        let set = match purpose {
            Purpose::Embedding if self.settings.model_url.is_some() => {
                return self.settings.model.clone().filter(|it| it != OFF);
            }
            Purpose::Embedding => &self.settings.model,
            Purpose::Reranking => &self.settings.reranker,
        };
        set.clone()
            .or_else(|| shelf().ok()?.latest(purpose))
            .filter(|it| it != OFF)
    }

    pub fn vectors(&self) -> Result<Option<Vectors>, Failure> {
        self.embedder()?
            .map(|it| Ok(Vectors::open(it, &vector_folder()?)?))
            .transpose()
    }

    pub fn embedder(&self) -> Result<Option<Arc<dyn Embedder>>, Failure> {
        let embedder = match (self.name(Purpose::Embedding), &self.settings.model_url) {
            (None, Some(_)) if self.settings.model.is_none() => {
                return Err(Failure::Usage(
                    "`model_url` needs `model`, the name by which that server knows it".to_owned(),
                ));
            }
            (None, _) => return Ok(None),
            (Some(name), Some(url)) => Arc::new(Endpoint::new(
                url,
                &name,
                self.settings.model_key.as_deref(),
            )),
            (Some(name), None) => loaded(&EMBEDDER, &name, || Ok(shelf()?.embedder(&name)?))?,
        };
        Ok(Some(embedder))
    }

    pub fn reranker(&self) -> Result<Option<Arc<Reranker>>, Failure> {
        let load =
            |name: String| loaded(&RERANKER, &name, || Ok(Arc::new(shelf()?.reranker(&name)?)));
        self.name(Purpose::Reranking).map(load).transpose()
    }
}

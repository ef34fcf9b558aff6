//! Search by meaning: embedding models, the vectors that they give, and rerankers.
//!
//! Internal to Callweave, with no stable interface. It uses the network only to pull a model, or to reach an
//! endpoint that the user has set.

mod bert;
mod chunks;
mod endpoint;
mod hub;
mod shelf;
mod store;
mod vectors;

use std::path::PathBuf;

pub use bert::Reranker;
pub use chunks::passage_text;
pub use endpoint::Endpoint;
pub use hub::pull;
pub use shelf::{Purpose, Shelf};
pub use vectors::{Coverage, Embedder, Neighbour, Side, Vectors};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is not a model's name, such as sentence-transformers/all-MiniLM-L6-v2")]
    Name(String),
    #[error("the model `{0}` is neither a folder nor pulled; run `callweave model pull {0}`")]
    NotPulled(String),
    #[error("cannot use the model in {}: {cause}", .folder.display())]
    Model { folder: PathBuf, cause: String },
    #[error("{url}: {cause}")]
    Network { url: String, cause: String },
    #[error("{}: {cause}", .path.display())]
    Disk { path: PathBuf, cause: String },
}

impl Error {
    fn on_disk<E: ToString>(path: impl Into<PathBuf>) -> impl FnOnce(E) -> Self {
        move |cause| Self::Disk {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}

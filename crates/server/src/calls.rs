//! One operation on one served repository: the check, the turn, the answer and its record.

use std::sync::Arc;
use std::time::Instant;

use callweave_operations::{Failure, Format, Reply, Request};
use callweave_pages::{Call, Site};
use serde_json::Value;

use crate::embedding::Embedding;
use crate::turns::Turns;

/// Runs work that may wait for a disk or a database.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|crash| Err(Failure::Crashed(crash.to_string())))
}

#[derive(Clone, Default)]
pub(crate) struct Calls {
    pub turns: Arc<Turns>,
    pub embedding: Embedding,
}

pub(crate) struct Asked {
    pub operation: &'static str,
    pub repository: String,
    /// As they were given, for the record.
    pub arguments: Value,
    pub request: Box<dyn Request>,
    pub format: Format,
    pub agent: String,
}

impl Calls {
    /// Work that has begun runs to its end and is recorded, even if this future is dropped.
    pub async fn answer(&self, site: &Site, asked: Asked) -> Result<Reply, Failure> {
        let (began, role) = (Instant::now(), asked.request.role());
        let (host, name) = (site.host.clone(), asked.repository.clone());
        let opened = blocking(move || host.open(&name, role)).await;
        let turn = match &opened {
            Ok(repository) => Some(self.turns.take(&repository.root).await),
            Err(_) => None,
        };
        let (host, embedding) = (site.host.clone(), self.embedding.clone());
        blocking(move || {
            let Asked {
                operation,
                repository,
                arguments,
                request,
                format,
                agent,
            } = asked;
            let reply = opened.and_then(|repository| {
                let project = repository.project()?.asked_by(agent);
                let reply = request.answer(&project, format, &*repository.tracker);
                embedding.resume(project);
                reply
            });
            drop(turn);
            let outcome = reply.as_ref().map(|it| &*it.text);
            host.record(Call {
                operation,
                repository: Some(&repository),
                arguments: &arguments,
                role,
                took: began.elapsed(),
                outcome,
            });
            reply
        })
        .await
    }
}

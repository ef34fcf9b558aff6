//! Search by meaning across repositories, with pgvector, where the settings name a model.
//!
//! Vectors are filed by model and by the hash of their text, so a sync embeds only what is new. The table is a cache,
//! and is made when it is first needed: a server without a model needs no extension.

use std::collections::HashSet;

use callweave_operations::hosted::Side;
use callweave_operations::{Failure, Project};
use serde_json::{Value, json};

use super::others;
use crate::commands::Context;
use crate::db::{Db, Queries};

const TABLE: &str = "SELECT pg_advisory_xact_lock(1129794885);
    CREATE EXTENSION IF NOT EXISTS vector;
    CREATE TABLE IF NOT EXISTS meanings (model bigint, meaning bigint, embedding vector NOT NULL, PRIMARY KEY (model, meaning))";
const BATCH: usize = 32;
const NEAREST: usize = 10;

pub(crate) fn embed(db: &Db, project: &Project, symbols: &[Value]) -> Result<(), Failure> {
    let Some(embedder) = project.embedder()? else {
        return Ok(());
    };
    db.transaction(|tx| tx.script(TABLE)).map_err(|_| {
        Failure::Usage("the database needs pgvector: run CREATE EXTENSION vector".to_owned())
    })?;
    let (model, all) = (
        embedder.identity().cast_signed(),
        Vec::from_iter(symbols.iter().map(|it| &it["meaning"])),
    );
    let known = db.column("SELECT meaning FROM meanings WHERE model = $1 AND meaning IN (SELECT jsonb_array_elements($2)::bigint)", params![model, all])?;
    let mut known: HashSet<Value> = known.into_iter().collect();
    let new = Vec::from_iter(
        symbols
            .iter()
            .filter(|it| known.insert(it["meaning"].clone())),
    );
    for batch in new.chunks(BATCH) {
        let texts = Vec::from_iter(batch.iter().map(|it| {
            ["name", "signature", "summary"]
                .map(|part| it[part].as_str().unwrap_or_default())
                .join("\n")
        }));
        let vectors = embedder.embed(&Vec::from_iter(texts.iter().map(|it| &**it)), Side::Code)?;
        let rows = Vec::from_iter(
            batch
                .iter()
                .zip(vectors)
                .map(|(symbol, vector)| json!([symbol["meaning"], vector])),
        );
        let insert = "INSERT INTO meanings SELECT $1, (pair->0)::bigint, (pair->>1)::vector FROM jsonb_array_elements($2) AS pair ON CONFLICT DO NOTHING";
        db.execute(insert, params![model, rows])?;
    }
    Ok(())
}

fn nearest(context: &Context<'_>, scope: &[Value], text: &str) -> Result<Vec<Value>, Failure> {
    let Some(embedder) = context.team.settings()?.embedder()? else {
        return Ok(Vec::new());
    };
    if context
        .db
        .first("SELECT WHERE to_regclass('meanings') IS NOT NULL", &[])?
        .is_none()
    {
        return Err(Failure::Unanswerable(
            "no sync has embedded anything yet".to_owned(),
        ));
    }
    let vector = json!(embedder.embed(&[text], Side::Query)?.first()).to_string();
    let query = format!(
        "SELECT others.name AS repo, file, line, symbols.name, kind, signature FROM symbols JOIN {} JOIN meanings USING (meaning)
        WHERE model = $4 ORDER BY embedding <=> $5::text::vector, 1, 2, 3 LIMIT {NEAREST}",
        others()
    );
    let rows = context.db.rows(
        &query,
        &[scope, params![embedder.identity().cast_signed(), vector]].concat(),
    )?;
    Ok(rows.into_iter().map(Value::from).collect())
}

/// Takes the hits by words and the nearest by meaning in turns.
pub(super) fn blend(context: &Context<'_>, scope: &[Value], text: &str, found: &mut Value) {
    match (nearest(context, scope, text), found["rows"].as_array_mut()) {
        (Ok(near), Some(rows)) => {
            for (rank, row) in near.into_iter().enumerate() {
                rows.insert((2 * rank + 1).min(rows.len()), row);
            }
            let mut seen = HashSet::new();
            rows.retain(|it| seen.insert(it.clone()));
        }
        (Err(failure), _) => {
            found["notice"] = format!("by words alone: {}", failure.message()).into()
        }
        _ => {}
    }
}

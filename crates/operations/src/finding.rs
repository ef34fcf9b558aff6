//! Ranking by words, joined with whatever models are set. A model that fails costs only its own part.

use callweave_facts::FileRole;
use callweave_index::{Graph, Silent, Symbol};
use callweave_meaning::{Side, passage_text};
use callweave_search::{Filter, Hint, Ranking, rank};

use crate::Failure;
use crate::models::Models;
use crate::settings::Settings;

/// How many chunks an answer waits for: enough for an edit, and under a second.
const CHUNKS_TO_AN_ANSWER: usize = 8;
/// How many of the nearest chunks count. The next one marks what is merely typical.
const MOST_HINTS: usize = 40;
/// How many of the best files a reranker reads, and how much of the task and of each best passage.
const FILES_RERANKED: usize = 8;
const RERANKED_TASK_BYTES: usize = 200;
const RERANKED_PASSAGE_BYTES: usize = 500;
/// What a reranker's logit adds to a file's score.
const RERANKER_WEIGHT: f32 = 0.1;
/// How much of a symbol is compared with others.
const LIKENESS_BYTES: usize = 4_000;

/// What a model that is set could not do, in words.
type Notice = Option<String>;

pub(crate) struct Finder<'s> {
    models: Models<'s>,
    /// How many missing vectors are made before ranking.
    pub patience: usize,
}

impl<'s> Finder<'s> {
    pub fn new(settings: &'s Settings) -> Self {
        Self {
            models: Models::new(settings),
            patience: CHUNKS_TO_AN_ANSWER,
        }
    }

    pub fn rank<'g>(&self, graph: &'g Graph, task: &str, filter: &Filter) -> (Ranking<'g>, Notice) {
        let (hints, notice) = self.hints(graph, task, Side::Query);
        let mut ranking = rank(graph, task, filter, &hints);
        let failure = self.rerank(task, &mut ranking).err();
        (
            ranking,
            notice.or(failure.map(|it| format!("not reranked: {it}"))),
        )
    }

    /// The symbols of the same sort that most resemble one, best first.
    pub fn like<'g>(&self, symbol: Symbol<'g>, filter: &Filter) -> (Vec<Symbol<'g>>, Notice) {
        let (hints, notice) = self.hints(
            symbol.graph,
            &passage_text(symbol, LIKENESS_BYTES),
            Side::Code,
        );
        let source = symbol
            .graph
            .text(symbol.file)
            .map_or("", |it| symbol.definition().span.of(it.as_str()));
        let source = &source[..source.floor_char_boundary(LIKENESS_BYTES)];
        let subject = if symbol.role() == FileRole::Test {
            "tests for "
        } else {
            ""
        };
        // On one line, so that every word counts alike.
        let text = format!("{subject}{}", source.replace('\n', " "));
        let files = rank(symbol.graph, &text, filter, &hints).files;
        let mut passages: Vec<_> = files.into_iter().flat_map(|it| it.passages).collect();
        passages.sort_by(|a, b| b.1.total_cmp(&a.1));
        let sort = |it: Symbol<'_>| {
            (
                it.definition().kind.is_function(),
                it.definition().kind.is_type(),
            )
        };
        let is_apart = |it: Symbol<'g>| {
            !it.outwards().any(|it| it == symbol) && !symbol.outwards().any(|own| own == it)
        };
        let symbols = passages.into_iter().filter_map(|it| it.0.symbol);
        (
            symbols
                .filter(|&it| sort(it) == sort(symbol) && is_apart(it))
                .collect(),
            notice,
        )
    }

    fn hints(&self, graph: &Graph, text: &str, side: Side) -> (Vec<Hint>, Notice) {
        self.try_hints(graph, text, side).unwrap_or_else(|failure| {
            (
                Vec::new(),
                Some(format!("ranked by words alone: {failure}")),
            )
        })
    }

    fn try_hints(
        &self,
        graph: &Graph,
        text: &str,
        side: Side,
    ) -> Result<(Vec<Hint>, Notice), Failure> {
        let Some(vectors) = self.models.vectors()? else {
            return Ok((Vec::new(), None));
        };
        let coverage = vectors.catch_up(graph, self.patience, &Silent)?;
        let notice = (coverage.embedded < coverage.files).then(|| {
            format!(
                "{} of {} files are embedded so far; `callweave model embed` does the rest",
                coverage.embedded, coverage.files
            )
        });
        // The nearest of a few files is not near, and must not outrank the rest.
        let trust = (coverage.embedded as f32 / coverage.files.max(1) as f32).powi(2);
        let nearest = vectors.nearest(graph, text, side)?;
        let nearest = &nearest[..nearest.len().min(MOST_HINTS + 1)];
        let ([best, ..], [.., typical]) = (nearest, nearest) else {
            return Ok((Vec::new(), notice));
        };
        // In a tiny project the last is no more typical than the first.
        let typical = if nearest.len() > MOST_HINTS {
            typical.similarity
        } else {
            typical.similarity.min(best.similarity / 2.0)
        };
        let range = (best.similarity - typical).max(f32::EPSILON);
        let hints = nearest.iter().map(|it| Hint {
            file: it.file,
            line: it.line,
            strength: trust * (it.similarity - typical) / range,
        });
        Ok((hints.filter(|it| it.strength > 0.0).collect(), notice))
    }

    fn rerank(&self, task: &str, ranking: &mut Ranking<'_>) -> Result<(), Failure> {
        let Some(reranker) = self.models.reranker()?.filter(|_| !ranking.is_only_names) else {
            return Ok(());
        };
        let count = ranking.files.len().min(FILES_RERANKED);
        let leading = ranking.files[..count].iter_mut();
        let read = leading.filter_map(|file| {
            let symbol = file.passages.iter().find_map(|it| it.0.symbol)?;
            Some((
                &mut file.score,
                passage_text(symbol, RERANKED_PASSAGE_BYTES),
            ))
        });
        let (scores, passages): (Vec<&mut f32>, Vec<String>) = read.unzip();
        let logits = reranker.score(
            &task[..task.floor_char_boundary(RERANKED_TASK_BYTES)],
            &passages,
        )?;
        let mean = logits.iter().sum::<f32>() / logits.len() as f32;
        for (score, logit) in scores.into_iter().zip(logits) {
            *score += RERANKER_WEIGHT * (logit - mean);
        }
        ranking.files.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(())
    }
}

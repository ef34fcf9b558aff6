//! Which passages of the ranked files to show.

use callweave_index::Symbol;

use crate::{Passage, Ranking};

/// Source comes from this many of the best files.
const FILES_WITH_SOURCE: usize = 5;
/// A passage keeps this much of its worth for each point by which its file lags the best.
const KEPT_FOR_A_POINT: f32 = 0.85;
/// A passage keeps this much if another that is shown has just the same words of the task.
const KEPT_BY_A_REPEAT: f32 = 0.7;
/// Below this share of the first one's worth, a passage costs more tokens than it is likely to save.
const LEAST_SHARE: f32 = 0.4;

/// About what the usual budget has room for.
const ENOUGH_LINES: u32 = 110;

impl<'g> Ranking<'g> {
    /// The symbols that the task names; then, one by one, the passage that adds most to those before it.
    pub fn best_passages(&self, most: usize) -> Vec<&Passage<'g>> {
        let all = || {
            self.files
                .iter()
                .flat_map(|it| &it.passages)
                .map(|it| &it.0)
        };
        let named = self
            .named
            .iter()
            .filter_map(|&symbol| all().find(|it| it.symbol == Some(symbol)));
        let mut chosen: Vec<&Passage<'g>> = named.take(most).collect();
        if self.is_only_names && !chosen.is_empty() {
            return chosen;
        }
        chosen.truncate(most / 2);
        let named = chosen.len();
        let files = self.files.iter().take(FILES_WITH_SOURCE);
        let mut rest: Vec<(&Passage<'g>, f32)> = files
            .flat_map(|file| {
                let kept = KEPT_FOR_A_POINT.powf(self.files[0].score - file.score);
                file.passages
                    .iter()
                    .map(move |(passage, share)| (passage, share * kept))
            })
            .collect();
        let least = rest.iter().map(|it| it.1).fold(0.0, f32::max) * LEAST_SHARE;
        while chosen.len() < most && chosen.iter().map(|it| size(it)).sum::<u32>() < ENOUGH_LINES {
            rest.retain(|it| !chosen.iter().any(|shown| holds(it.0, shown)));
            let worth = |&(passage, share): &(&Passage<'g>, f32)| {
                let overlap = chosen
                    .iter()
                    .map(|it| passage.overlap(it))
                    .fold(0.0, f32::max);
                share * (1.0 - (1.0 - KEPT_BY_A_REPEAT) * overlap.powi(4))
            };
            let Some(next) = rest
                .iter()
                .rev()
                .max_by(|a, b| worth(a).total_cmp(&worth(b)))
                .filter(|it| worth(it) >= least)
            else {
                break;
            };
            chosen.push(next.0);
        }
        chosen[named..]
            .sort_by_key(|passage| self.files.iter().position(|it| it.file == passage.file));
        chosen
    }
}

/// About how many lines it takes once folded, with its heading and its relations.
fn size(passage: &Passage<'_>) -> u32 {
    let lines = passage.symbol.map_or(0, |it| {
        it.definition().last_line - it.definition().first_line
    });
    lines.clamp(10, 40)
}

/// Whether one passage is the other, or stands around it.
fn holds<'g>(outer: &Passage<'g>, inner: &Passage<'g>) -> bool {
    let mut around = inner.symbol.into_iter().flat_map(Symbol::outwards);
    std::ptr::eq(outer, inner) || around.any(|it| Some(it) == outer.symbol)
}

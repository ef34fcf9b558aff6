//! Three ways from a question to an answer. Answers are compared by how their citations stand up, and never by
//! what a model thinks of them.

use crate::inquiry::{Step, Trail};
use crate::{Ending, Error, Evidence, Findings, Inquiry, Judgement};

/// Of a retry, and of the branches from one place in the tree. Either costs at most this many loops.
const ATTEMPTS: usize = 3;
/// Beyond this, more citations do not make a better answer.
const ENOUGH_CITATIONS: usize = 5;
const REFLECTION: &str = "\
An answer to a question about a code repository failed a check of its citations. In two sentences, say what went \
wrong, and what to look up before the next attempt.";

#[derive(Clone, Copy)]
pub enum Strategy {
    Loop,
    Reflect,
    Tree,
}

impl Judgement {
    fn is_sound(&self) -> bool {
        self.verified > 0 && self.faults.is_empty()
    }

    /// One false citation outweighs two true ones.
    fn score(&self) -> isize {
        2 * self.verified.min(ENOUGH_CITATIONS) as isize - 5 * self.faults.len() as isize
    }
}

/// What has come of an inquiry, which outlasts a failure.
#[derive(Default)]
struct Harvest {
    evidence: Vec<Evidence>,
    answers: Vec<(String, Judgement)>,
}

impl Harvest {
    /// Says how many of a trail's results are new and of use.
    fn keep(&mut self, trail: &Trail) -> usize {
        let known = self.evidence.len();
        for evidence in &trail.evidence {
            if !self.evidence.iter().any(|it| it.call() == evidence.call()) {
                self.evidence.push(evidence.clone());
            }
        }
        self.evidence[known..]
            .iter()
            .filter(|it| !it.failed)
            .count()
    }
}

impl Inquiry<'_> {
    pub fn pursue(&self, strategy: Strategy) -> Findings {
        let (start, mut harvest) = (self.open(), Harvest::default());
        harvest.keep(&start);
        let outcome = match strategy {
            Strategy::Loop => self.follow(start, &mut harvest),
            Strategy::Reflect => self.reflect(&start, &mut harvest),
            Strategy::Tree => self.branch(start, &mut harvest),
        };
        let best = harvest
            .answers
            .into_iter()
            .rev()
            .max_by_key(|it| it.1.score());
        Findings {
            ending: match (best, outcome) {
                (Some((answer, _)), _) => Ending::Answered(answer),
                (None, Ok(())) => Ending::OutOfSteps,
                (None, Err(cause)) => Ending::Stopped(cause),
            },
            evidence: harvest.evidence,
        }
    }

    /// Gives the trail that goes on, with how much it found.
    fn advance(
        &self,
        trail: &Trail,
        harvest: &mut Harvest,
    ) -> Result<Option<(Trail, usize)>, Error> {
        Ok(match self.step(trail)? {
            Some(Step::Called(next)) => {
                let found = harvest.keep(&next);
                Some((next, found))
            }
            Some(Step::Answered(answer)) => {
                let judgement = self.bench.judge(&answer, &trail.evidence);
                harvest.answers.push((answer, judgement));
                None
            }
            None => None,
        })
    }

    fn follow(&self, mut trail: Trail, harvest: &mut Harvest) -> Result<(), Error> {
        while let Some((next, _)) = self.advance(&trail, harvest)? {
            trail = next;
        }
        Ok(())
    }

    /// Each attempt starts afresh, with the model's own account of the last one's faults.
    fn reflect(&self, start: &Trail, harvest: &mut Harvest) -> Result<(), Error> {
        self.follow(start.clone(), harvest)?;
        for _ in 1..ATTEMPTS {
            let Some((answer, judgement)) = harvest.answers.last().filter(|it| !it.1.is_sound())
            else {
                break;
            };
            let faults = match judgement.faults.is_empty() {
                true => "it cites no place".to_owned(),
                false => judgement.faults.join("; "),
            };
            let prompt = format!(
                "Question: {}\n\nAnswer: {answer}\n\nFaults: {faults}",
                self.question
            );
            let lesson = self.client.text(REFLECTION, &prompt)?;
            let advice = format!(
                "An earlier answer failed its check: {faults}. Your reflection on it: {lesson}"
            );
            self.follow(start.advised(advice), harvest)?;
        }
        Ok(())
    }

    /// Best first: the trail that has found the most is asked for several different next steps. Enough requests are
    /// kept back to follow one trail to its end.
    fn branch(&self, start: Trail, harvest: &mut Harvest) -> Result<(), Error> {
        let longest = self.client.allowance.steps + 1;
        let last_branching = self.client.requests() + (ATTEMPTS - 1) * longest - ATTEMPTS;
        let mut open = vec![(start, 0)];
        while let Some((trail, worth)) = open.pop() {
            if harvest.answers.iter().any(|it| it.1.is_sound()) {
                break;
            }
            if self.client.requests() > last_branching {
                return self.follow(trail, harvest);
            }
            let mut tried: Vec<String> = Vec::new();
            let branches = if trail.steps + 1 < longest {
                ATTEMPTS
            } else {
                1
            };
            for _ in 0..branches {
                let from = match tried.is_empty() {
                    true => trail.clone(),
                    false => trail.advised(format!(
                        "Take another next step than these: {}",
                        tried.join("; ")
                    )),
                };
                let Some((next, found)) = self.advance(&from, harvest)? else {
                    tried.push("answering from the evidence so far".to_owned());
                    continue;
                };
                tried.extend(
                    next.evidence[trail.evidence.len()..]
                        .iter()
                        .map(Evidence::call),
                );
                // Of equals, the first branch is the model's own choice, and so is taken first.
                let place = open.partition_point(|it| it.1 < worth + found);
                open.insert(place, (next, worth + found));
            }
        }
        Ok(())
    }
}

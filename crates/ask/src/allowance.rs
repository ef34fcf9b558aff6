//! How a context window is shared out.

/// Code is denser in tokens than prose, and a prompt that overflows is refused or cut.
const BYTES_TO_A_TOKEN: usize = 3;
/// Each doubling of the window from here gives one more step.
const SMALLEST_WINDOW: usize = 4_000;
const LEAST_STEPS: usize = 3;
const MOST_STEPS: usize = 8;
/// Enough for a long answer after some reasoning.
const MOST_REPLY_TOKENS: usize = 8_000;
/// A result has to say something, and one of more than a few pages is seldom read.
const RESULT_BYTES: (usize, usize) = (400, 16_000);

#[derive(Clone, Copy)]
pub struct Allowance {
    /// Rounds of tool calls in one line of inquiry.
    pub steps: usize,
    pub reply_tokens: usize,
    pub prompt_bytes: usize,
}

impl Allowance {
    pub fn of(window: usize) -> Self {
        let doublings = (window / SMALLEST_WINDOW).max(1).ilog2() as usize;
        let reply_tokens = (window / 8).min(MOST_REPLY_TOKENS);
        Self {
            steps: (LEAST_STEPS + doublings).min(MOST_STEPS),
            reply_tokens,
            prompt_bytes: (window - reply_tokens) * BYTES_TO_A_TOKEN,
        }
    }

    /// For the results of one step, or for the evidence that comes with the question.
    pub(crate) fn step_bytes(self, fixed_bytes: usize) -> usize {
        let share = self.prompt_bytes.saturating_sub(fixed_bytes) / (self.steps + 1);
        share.clamp(RESULT_BYTES.0, RESULT_BYTES.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_grow_from_three_to_eight() {
        let windows = [2_048, 4_096, 8_192, 32_768, 131_072, 1_000_000];
        assert_eq!(
            windows.map(|it| Allowance::of(it).steps),
            [3, 3, 4, 6, 8, 8]
        );
    }
}

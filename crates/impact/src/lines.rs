//! Which lines of a file a change kept.

use std::hash::Hash;

use imara_diff::{Algorithm, Diff, InternedInput};

/// Lines count from 1.
#[derive(Default)]
pub struct LineMap {
    /// For each line on one side, its number on the other, if it was kept.
    earlier: Vec<Option<u32>>,
    later: Vec<Option<u32>>,
}

impl LineMap {
    pub fn between<T: Hash + Eq + Default>(
        before: impl Iterator<Item = T>,
        after: impl Iterator<Item = T>,
    ) -> Self {
        let mut input = InternedInput::default();
        input.update_before(before);
        input.update_after(after);
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_no_heuristic(&input);
        let mut map = Self {
            earlier: vec![None; input.after.len()],
            later: vec![None; input.before.len()],
        };
        let kept_before = (0..input.before.len() as u32).filter(|&it| !diff.is_removed(it));
        let kept_after = (0..input.after.len() as u32).filter(|&it| !diff.is_added(it));
        for (before, after) in kept_before.zip(kept_after) {
            map.earlier[after as usize] = Some(before + 1);
            map.later[before as usize] = Some(after + 1);
        }
        map
    }

    /// Where a line of the later text was.
    pub fn earlier(&self, line: u32) -> Option<u32> {
        *self.earlier.get(line.checked_sub(1)? as usize)?
    }

    /// Where a line of the earlier text is.
    pub fn later(&self, line: u32) -> Option<u32> {
        *self.later.get(line.checked_sub(1)? as usize)?
    }

    pub fn added(&self) -> impl Iterator<Item = u32> {
        (1..)
            .zip(&self.earlier)
            .filter(|it| it.1.is_none())
            .map(|it| it.0)
    }

    /// The lines of the later text that were added, or that follow one that was removed.
    pub fn touched(&self) -> Vec<u32> {
        let following = self.removed().filter_map(|it| self.later(it + 1));
        self.added().chain(following).collect()
    }

    pub fn removed(&self) -> impl Iterator<Item = u32> {
        (1..)
            .zip(&self.later)
            .filter(|it| it.1.is_none())
            .map(|it| it.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

        #[test]
        fn kept_lines_are_equal_and_in_order(
            before in prop::collection::vec(0..6u8, 0..30),
            after in prop::collection::vec(0..6u8, 0..30),
        ) {
            let map = LineMap::between(before.iter().copied(), after.iter().copied());
            let kept: Vec<(u32, u32)> = (1..=before.len() as u32).filter_map(|it| Some((it, map.later(it)?))).collect();
            prop_assert!(kept.is_sorted_by(|a, b| a.1 < b.1));
            prop_assert_eq!(kept.len() + map.added().count(), after.len());
            for (old, new) in kept {
                prop_assert_eq!(before[old as usize - 1], after[new as usize - 1]);
                prop_assert_eq!(map.earlier(new), Some(old));
            }
        }
    }
}

//! Names that are given in text: by mocks and fixtures, which a change can break, and by macros and shims,
//! which can keep a name alive.

use callweave_index::Symbol;
use callweave_languages::customs::Unseen;
use callweave_languages::{customs_of, rules};
use callweave_resolve::Evidence;

use super::{ChangeKind, Comparison, Finding, FindingKind, renames};
use crate::fixtures::served_by;
use crate::mentions::whole_words;
use crate::{MentionKind, mentions_of};

/// Each takes reading the files that have its name.
const MOST_LOOKED_FOR: usize = 200;

impl<'g> Comparison<'g> {
    pub(super) fn stale_names(&self) -> Vec<Finding> {
        let lost = self
            .changes
            .iter()
            .filter(|it| matches!(it.kind, ChangeKind::Removed | ChangeKind::Renamed));
        let lost = lost.filter_map(|it| it.before).filter(|&it| {
            let is_dynamic = rules(it.facts.language.family()).dialect().dynamic;
            is_dynamic
                && it.stands_alone()
                && !self.is_supplied_unseen(it)
                && self.after.symbols_named(it.name()).next().is_none()
        });
        let mut findings = Vec::new();
        for was in lost.take(MOST_LOOKED_FOR) {
            let is_fixture =
                (customs_of(was.facts.language).fixture)(was.facts, was.local).is_some();
            let places: Vec<_> = match is_fixture {
                true => served_by(was)
                    .into_iter()
                    .map(|it| (it.file, it.definition().line))
                    .collect(),
                false if self.is_still_bound(was) => Vec::new(),
                false => {
                    let mocks = mentions_of(was)
                        .into_iter()
                        .filter(|it| it.kind == MentionKind::Mock && it.is_qualified);
                    mocks.map(|it| (it.file, it.line)).collect()
                }
            };
            for (file, line) in places {
                let line = self
                    .changed(file)
                    .map_or(Some(line), |it| it.lines.later(line));
                let still_asks = |&line: &u32| {
                    !is_fixture
                        || self
                            .after
                            .standing_at(file, line)
                            .is_some_and(|it| whole_words(it.header(), was.name()).next().is_some())
                };
                findings.extend(line.filter(still_asks).map(|line| Finding {
                    file,
                    line,
                    kind: FindingKind::Gone,
                    evidence: Evidence::Inferred,
                    reason: self.fate(was),
                }));
            }
        }
        findings
    }

    /// Whether its file still binds its name, or its class has a base that may.
    fn is_still_bound(&self, was: Symbol<'g>) -> bool {
        let is_imported = self
            .after
            .facts(was.file)
            .is_some_and(|it| !it.members_named(it.exports, was.name()).is_empty());
        is_imported || super::contracts::calls_its_base(was)
    }

    /// Whether the change gave its name to a macro, to the module's exports, or to a fallback.
    pub(super) fn is_supplied_unseen(&self, was: Symbol<'g>) -> bool {
        let Some((file, text)) = self.changed(was.file).zip(
            self.after
                .facts(was.file)
                .and_then(|_| self.after.text(was.file)),
        ) else {
            return false;
        };
        let names_it = |text: &str| whole_words(text, was.name()).next().is_some();
        let mut added = file.lines.added().filter(|&it| names_it(text.line(it)));
        match customs_of(was.facts.language).unseen {
            Unseen::Macros => added.any(|it| {
                text.line(it).contains('!')
                    && self
                        .after
                        .standing_at(was.file, it)
                        .is_none_or(|it| !it.definition().kind.is_function())
            }),
            Unseen::Globals => added
                .any(|it| text.line(it).contains("Object.") && text.line(it).contains("exports")),
            Unseen::Nothing => {
                let fallback = rules(was.facts.language.family()).dialect().fallback;
                self.after
                    .symbols(was.file)
                    .any(|it| Some(it.name()) == fallback && names_it(renames::text(it)))
            }
        }
    }
}

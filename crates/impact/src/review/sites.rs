//! The references that a change broke, or led somewhere else.
//!
//! A reference is a *suspect* if its line is new, if its edges differ, or if its callee has another signature.
//! The resolver is asked for the [`Flaw`] of each suspect, and of what it was before. A flaw that is new is a
//! finding, unless something that the graph cannot see is likely to mend it.

use std::sync::Arc;

use callweave_facts::{ReferenceKind, Term};
use callweave_index::{Graph, Link, Symbol};
use callweave_languages::customs_of;
use callweave_resolve::{Evidence, Flaw, SymbolId, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairing::{Pairing, Use};
use super::{ChangeKind, Comparison, Finding, FindingKind, is_sample};

/// What the lines above a reference have in them when it is meant to fail, or may.
const EXPECTS_FAILURE: [&str; 9] = [
    "raises",
    "Raises",
    "try:",
    "hasattr",
    "@ts-expect-error",
    "@ts-ignore",
    "toThrow",
    "throws",
    "type: ignore",
];
const EXPECTING_LINES: u32 = 3;

pub(super) struct Suspect<'g> {
    pub new: Use<'g>,
    pub old: Option<Use<'g>>,
    pub flaw: Option<Flaw>,
    pub old_flaw: Option<Flaw>,
}

/// The likeliest edge that stays in the repository, unless it is only one of several candidates.
pub(super) fn aim(site: Use<'_>) -> Option<Link<'_>> {
    let is_inside = |it: &Link<'_>| !matches!(it.edge.target, Target::None | Target::Outside(_));
    site.links()
        .find(|it| it.edge.evidence <= Evidence::Inferred && is_inside(it))
}

/// The name or the member that a reference is of.
pub(super) fn named(site: Use<'_>) -> Term {
    let mut term = site.facts[site.reference().term];
    while let Term::Call { callee: inner, .. }
    | Term::Specialise { of: inner, .. }
    | Term::Type { path: inner, .. } = term
    {
        term = site.facts[inner];
    }
    term
}

fn flaws<'g>(graph: &Arc<Graph>, sites: &[Use<'g>]) -> Vec<Option<Flaw>> {
    if sites.is_empty() {
        return Vec::new();
    }
    graph.with_resolver(|resolver| {
        let in_file = |sites: &[Use<'g>]| {
            resolver.flaws(
                sites[0].file,
                &sites.iter().map(|it| it.id).collect::<Vec<_>>(),
            )
        };
        sites
            .chunk_by(|a, b| a.file == b.file)
            .flat_map(in_file)
            .collect()
    })
}

impl<'g> Comparison<'g> {
    pub(super) fn faulty_sites(&self) -> Vec<Finding> {
        let lost = self.changes.iter().filter(|it| {
            matches!(
                it.kind,
                ChangeKind::Removed | ChangeKind::Renamed | ChangeKind::Moved
            )
        });
        let lost: FxHashMap<&str, Symbol<'g>> = lost
            .filter_map(|it| Some((it.before?.name(), it.before?)))
            .collect();
        let suspects = self.suspects();
        let findings = suspects.iter().filter_map(|suspect| {
            let (kind, evidence, reason) = match (&suspect.flaw, suspect.old) {
                _ if suspect.new.reference().kind == ReferenceKind::Lambda => {
                    self.unfit_lambda(suspect)
                }
                (Some(Flaw::Unbound), _) if is_predefined(suspect.new) => None,
                (Some(flaw), _) if flaw.is_of_arguments() => self
                    .misfit(suspect, flaw)
                    .or_else(|| self.retargeted(suspect)),
                (Some(_), _)
                    if suspect
                        .old_flaw
                        .as_ref()
                        .is_some_and(|it| !it.is_of_arguments())
                        && suspect.old.and_then(aim).is_none() =>
                {
                    None
                }
                (_, Some(old)) => self.lost(suspect, old).or_else(|| self.retargeted(suspect)),
                (Some(flaw), None) => {
                    self.never_there(suspect.new, flaw, lost.get(suspect.new.name()))
                }
                (None, None) => None,
            }?;
            Some(Finding {
                file: suspect.new.file,
                line: suspect.new.line(),
                kind,
                evidence,
                reason,
            })
        });
        findings.collect()
    }

    fn suspects(&self) -> Vec<Suspect<'g>> {
        let pairing = Pairing::new(self);
        let reshaped: FxHashSet<SymbolId> = self
            .changes
            .iter()
            .filter_map(|it| Some(it.reshapes(self.after)?.id()))
            .collect();
        let summary = |site: Use<'g>| {
            site.links().map(|it| match it.edge.target {
                Target::Outside(_) | Target::Folder(_) => (it.edge.evidence, Target::None),
                target => (it.edge.evidence, target),
            })
        };
        let mut pairs = Vec::new();
        for &file in self.affected.iter().filter(|&&it| !self.is_garbled(it)) {
            let changed = self.changed(file);
            for new in Use::all(self.after, file) {
                let old = pairing.earlier(new);
                let is_reshaped = || {
                    summary(new)
                        .any(|it| matches!(it.1, Target::Symbol(id) if reshaped.contains(&id)))
                };
                // A call's arguments may have changed on the lines below its name.
                let is_altered = |old: Use<'g>| {
                    changed.is_some()
                        && (!self.is_kept(file, new.line()) || outline(old) != outline(new))
                };
                if old.is_none_or(|old| {
                    !summary(old).eq(summary(new)) || is_reshaped() || is_altered(old)
                }) {
                    pairs.push((new, old));
                }
            }
        }
        let later = flaws(self.after, &pairs.iter().map(|it| it.0).collect::<Vec<_>>());
        let flawed = pairs
            .iter()
            .zip(&later)
            .filter_map(|(pair, flaw)| pair.1.filter(|_| flaw.is_some()));
        let mut earlier = flaws(self.before, &flawed.collect::<Vec<_>>()).into_iter();
        let suspects = pairs.into_iter().zip(later).map(|((new, old), flaw)| {
            let old_flaw = old.filter(|_| flaw.is_some()).and_then(|_| earlier.next()?);
            Suspect {
                new,
                old,
                flaw,
                old_flaw,
            }
        });
        suspects.collect()
    }
}

pub(super) type Verdict = (FindingKind, Evidence, String);

/// What tells two references on lines of the same text apart: how the name is bound, and each argument's keyword.
fn outline(site: Use<'_>) -> (bool, Vec<&str>) {
    let facts = site.facts;
    let arguments = match facts[site.reference().term] {
        Term::Call { arguments, .. } => facts.terms_in(arguments),
        _ => &[],
    };
    let keywords = arguments.iter().map(|&it| match facts[it] {
        Term::Keyword { name, .. } => &facts[name],
        _ => "",
    });
    (matches!(named(site), Term::Free { .. }), keywords.collect())
}

fn is_predefined(site: Use<'_>) -> bool {
    matches!(named(site), Term::Free { .. })
        && (customs_of(site.facts.language).is_predefined)(site.name())
}

pub(super) fn is_excused(site: Use<'_>) -> bool {
    let (file, line) = (&site.graph.files()[site.file], site.line());
    let mut above = (line.saturating_sub(EXPECTING_LINES)..=line)
        .filter_map(|it| Some(site.graph.text(site.file)?.line(it)));
    is_sample(file)
        || file.fault.is_some()
        || above.any(|line| EXPECTS_FAILURE.iter().any(|it| line.contains(it)))
}

//! The references that a change broke, or led somewhere else.
//!
//! A reference is a *suspect* if its line is new, if its edges differ, or if its callee has another signature.
//! The resolver is asked for the [`Flaw`] of each suspect, and of what it was before. A flaw that is new is a
//! finding, unless something that the graph cannot see is likely to mend it.

use std::sync::Arc;

use callweave_facts::{BindingFlags, DefinitionFlags, ReferenceKind, Space, Term};
use callweave_index::{Graph, Link, Symbol, is_source_path};
use callweave_languages::customs::Unseen;
use callweave_languages::{customs_of, rules};
use callweave_resolve::{EdgeKind, Evidence, Flaw, SymbolId, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::contracts::{ancestry, calls_its_base};
use super::pairing::{Pairing, Use};
use super::{ChangeKind, Comparison, Finding, FindingKind, indexed, is_sample};
use crate::calls::runs;

/// How far above a use a test of its receiver's type is looked for.
const NARROWING_LINES: u32 = 12;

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

struct Suspect<'g> {
    new: Use<'g>,
    old: Option<Use<'g>>,
    flaw: Option<Flaw>,
    old_flaw: Option<Flaw>,
}

/// The likeliest edge that stays in the repository, unless it is only one of several candidates.
fn aim(site: Use<'_>) -> Option<Link<'_>> {
    let is_inside = |it: &Link<'_>| !matches!(it.edge.target, Target::None | Target::Outside(_));
    site.links()
        .find(|it| it.edge.evidence <= Evidence::Inferred && is_inside(it))
}

/// The name or the member that a reference is of.
fn named(site: Use<'_>) -> Term {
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

    /// A reference that led somewhere, and leads nowhere now.
    fn lost(&self, suspect: &Suspect<'g>, old: Use<'g>) -> Option<Verdict> {
        let (new, flaw) = (suspect.new, suspect.flaw.as_ref());
        let gone = |evidence, reason| Some((FindingKind::Gone, evidence, reason));
        let Some(link) = aim(old) else {
            return match flaw? {
                Flaw::Unbound if was_bound_here(old) => gone(
                    Evidence::Exact,
                    format!("`{}` is no longer defined or imported here", new.name()),
                ),
                flaw if !self.is_kept(new.file, new.line()) => self.never_there(new, flaw, None),
                _ => None,
            };
        };
        if let Some(reason) = self.lost_default(new, link) {
            return gone(Evidence::Exact, reason);
        }
        let is_proven = new.links().any(|it| it.edge.evidence == Evidence::Exact);
        let Some(was) = link.target() else {
            let place = match link.edge.target {
                Target::File(file) => Some(&self.before.files()[file].path)
                    .filter(|_| indexed(self.after, file).is_none())?
                    .as_str(),
                _ => link
                    .folder()
                    .filter(|it| self.after.files().below(it).is_empty())?,
            };
            let is_lost =
                aim(new).is_none() && (flaw.is_some() || self.is_kept(new.file, new.line()));
            return is_lost.then(|| {
                gone(
                    link.edge.evidence,
                    format!("imports {place}, which is gone"),
                )
            })?;
        };
        // Under another module's name for it, it is mended where that module gives it the name.
        let is_reexported = new.name() != was.name()
            && matches!(named(new), Term::Member { space, .. } if space != Space::ANY)
            && self
                .successor(was.id())
                .is_none_or(|it| it.name() != was.name());
        if is_proven || is_reexported || self.is_supplied_unseen(was) || self.is_garbled(was.file) {
            return None;
        }
        let successor = self.successor(was.id());
        let is_renamed = successor.is_some_and(|it| it.name() != was.name());
        let is_gone = is_renamed || successor.is_none();
        let is_member = matches!(named(new), Term::Member { .. })
            && (was.parent().is_some() || was.holder().is_some());
        let candidates = || {
            new.links()
                .filter_map(Link::target)
                .filter(|&it| Some(it) != successor || it.id() != was.id())
        };
        let holder = || {
            was.holder()
                .or(was.parent())
                .and_then(|it| self.successor(it.id()))
        };
        let is_dynamic = rules(new.facts.language.family()).dialect().dynamic;
        if is_member && is_dynamic {
            // A subclass may supply it, and anyone may set an attribute.
            let is_supplied = candidates()
                .filter_map(Symbol::holder)
                .any(|it| holder().is_some_and(|holder| ancestry(it).contains(&holder)));
            let is_set_elsewhere = || {
                was.definition().kind.is_variable()
                    && !is_renamed
                    && !self.after.files_defining(was.name()).is_empty()
            };
            // Code that names the type just above is likely to have tested for it, in a way that is not followed.
            let is_narrowed = || {
                let lines = new.line().saturating_sub(NARROWING_LINES)..=new.line();
                let mut near = new
                    .facts
                    .references
                    .iter()
                    .filter(|it| it.kind != ReferenceKind::Call && lines.contains(&it.line));
                !is_gone
                    && holder()
                        .is_some_and(|holder| near.any(|it| &new.facts[it.name] == holder.name()))
            };
            if (is_supplied && !is_renamed)
                || is_narrowed()
                || new.reference().kind == ReferenceKind::Write
                || is_set_elsewhere()
            {
                return None;
            }
        }
        let is_kept = self.is_kept(new.file, new.line());
        let evidence = match flaw {
            Some(Flaw::Unbound) => link.edge.evidence,
            Some(Flaw::NoMember)
                if is_gone
                    || (link.edge.evidence == Evidence::Exact
                        && (!is_dynamic || candidates().next().is_none())) =>
            {
                link.edge.evidence
            }
            Some(Flaw::OnlyOutside) if is_renamed || (is_gone && !calls_its_base(was)) => {
                Evidence::Inferred
            }
            Some(Flaw::OnlyFallback) if is_renamed => Evidence::Inferred,
            Some(_) => return None,
            // A module that is gone is taken for another package's.
            None if indexed(self.after, was.file).is_none()
                && !is_member
                && is_kept
                && is_of_lost_module(old, new) =>
            {
                Evidence::Inferred
            }
            // What is found outside in its place is only assumed to be there.
            None if is_renamed
                && is_member
                && is_kept
                && aim(new).is_none()
                && !calls_its_base(was) =>
            {
                Evidence::Inferred
            }
            // The receiver's type is not known, and the one method of this name is gone from a type that stays.
            None if is_gone
                && is_member
                && is_kept
                && aim(new).is_none()
                && holder().is_some()
                && new
                    .links()
                    .all(|it| it.edge.evidence == Evidence::Unresolved)
                && was.definition().kind.is_function() =>
            {
                Evidence::Inferred
            }
            None => return None,
        };
        match successor.filter(|it| it.id() == was.id() && flaw == Some(&Flaw::NoMember)) {
            Some(_) => gone(
                evidence,
                format!(
                    "the receiver's type no longer has `{}`",
                    was.qualified_name()
                ),
            ),
            None => gone(evidence, self.fate(was)),
        }
    }

    pub(super) fn fate(&self, was: Symbol<'g>) -> String {
        let name = was.qualified_name();
        match self.successor(was.id()) {
            None => format!("`{name}` was removed from {}", was.path()),
            Some(now) if now.name() != was.name() => {
                format!("`{name}` was renamed to `{}`", now.name())
            }
            Some(now) if now.file != was.file => format!("`{name}` was moved to {}", now.path()),
            Some(now) if now.id() != was.id() => {
                format!("`{name}` is now `{}`", now.qualified_name())
            }
            Some(now) => format!(
                "`{name}` is still in {}, and is no longer found from here",
                now.path()
            ),
        }
    }

    /// A new reference to something that is not there.
    fn never_there(&self, new: Use<'g>, flaw: &Flaw, lost: Option<&Symbol<'g>>) -> Option<Verdict> {
        if is_excused(new) || new.reference().kind == ReferenceKind::Write || aim(new).is_some() {
            return None;
        }
        let is_meant = |was: &&Symbol<'g>| {
            let sought = if was.holder().is_some() {
                Flaw::NoMember
            } else {
                Flaw::Unbound
            };
            *flaw == sought
                && was.stands_alone()
                && was.facts.language.family() == new.facts.language.family()
        };
        if let Some(&was) = lost
            .filter(is_meant)
            .filter(|&&it| !self.is_supplied_unseen(it))
        {
            return Some((FindingKind::Gone, Evidence::Inferred, self.fate(was)));
        }
        let customs = customs_of(new.facts.language);
        let is_import = matches!(
            new.reference().kind,
            ReferenceKind::Import | ReferenceKind::TypeImport
        );
        let is_nowhere = || {
            self.after
                .files_defining(new.name())
                .into_iter()
                .flat_map(|it| self.after.symbols(it))
                .all(|it| it.name() != new.name())
        };
        let is_call = new.reference().kind == ReferenceKind::Call;
        let what = match (flaw, named(new), customs.unseen) {
            (_, _, Unseen::Macros) => return None,
            (Flaw::Unbound, Term::Module(_), _) if is_plainly_missing(new) => {
                "is not in the project"
            }
            (Flaw::Unbound, Term::Member { .. }, Unseen::Nothing) if is_in_known_module(new) => {
                "is not in that module"
            }
            (Flaw::Unbound, Term::Member { .. }, _)
                if is_import
                    && (customs.checks_arity)(new.facts.language)
                    && is_in_known_module(new) =>
            {
                "is not in that module"
            }
            (Flaw::Unbound, Term::Free { .. }, Unseen::Nothing) if is_call || !is_nowhere() => {
                "is not defined or imported here"
            }
            (Flaw::NoMember, _, Unseen::Nothing) if is_call && is_nowhere() => {
                "is not a member of that type"
            }
            _ => return None,
        };
        Some((
            FindingKind::Gone,
            Evidence::Inferred,
            format!("`{}` {what}", new.name()),
        ))
    }

    fn misfit(&self, suspect: &Suspect<'g>, flaw: &Flaw) -> Option<Verdict> {
        let new = suspect.new;
        let link = new
            .links()
            .find(|it| it.edge.kind == EdgeKind::Construct)
            .or_else(|| aim(new))?;
        let callee = link.target().filter(|it| !self.is_garbled(it.file))?;
        let is_checked = |language| (customs_of(language).checks_arity)(language);
        let Term::Call { arguments, .. } = new.facts[new.reference().term] else {
            return None;
        };
        let arguments: Vec<Term> = new
            .facts
            .terms_in(arguments)
            .iter()
            .map(|&it| new.facts[it])
            .collect();
        let is_static = !rules(new.facts.language.family()).dialect().dynamic;
        // One call's results may fill several parameters, and markup passes one argument whatever it has.
        let is_uncounted = matches!((&arguments[..], flaw), ([Term::Call { .. }], Flaw::Missing(_)) if is_static && customs_of(new.facts.language).spreads_results)
            || matches!((&arguments[..], flaw), ([Term::Unknown], Flaw::Surplus) if new.name().starts_with(char::is_uppercase) && !is_static);
        let earlier = self.before.symbol(callee.id());
        let decorators = |it: Symbol<'_>| it.facts.terms_in(it.definition().decorators).len();
        let fitted = suspect.old.is_some_and(|it| aim(it).is_some()) && suspect.old_flaw.is_none();
        let is_caused = match suspect.old_flaw {
            Some(ref it) if it.is_of_arguments() => false,
            _ if !self.is_kept(new.file, new.line()) && is_excused(new) => false,
            // A decorator may change what a function takes.
            _ if fitted => earlier.is_none_or(|it| decorators(it) >= decorators(callee)),
            _ => {
                link.edge.evidence == Evidence::Exact
                    && !self.is_kept(new.file, new.line())
                    && !is_wrapped(callee)
            }
        };
        let is_void = matches!(flaw, Flaw::Missing(name) if callee.header().contains(&format!("{name}: void")));
        if !is_caused
            || is_uncounted
            || is_void
            || !is_checked(new.facts.language)
            || !is_checked(callee.facts.language)
        {
            return None;
        }
        let name = callee.qualified_name();
        let reason = match flaw {
            Flaw::UnknownKeyword(keyword) => format!("`{name}` takes no argument `{keyword}`"),
            Flaw::Repeated(parameter) => format!("`{name}` is given `{parameter}` twice"),
            Flaw::Missing(parameter) if !parameter.is_empty() => {
                format!("`{name}` needs an argument for `{parameter}`")
            }
            Flaw::Missing(_) => format!("`{name}` needs more arguments"),
            _ => format!("`{name}` takes fewer arguments"),
        };
        Some((FindingKind::Arguments, link.edge.evidence, reason))
    }

    /// A call that is left with a mere declaration of what it called.
    fn only_declared(&self, was: Symbol<'g>, is: Symbol<'g>) -> Option<Verdict> {
        let now = self.successor(was.id());
        let is_renamed = now.is_some_and(|it| it.name() != was.name());
        let is_prototype = is.has(DefinitionFlags::OVERLOAD) && is.facts.binds_late;
        if (is_renamed && is.has(DefinitionFlags::ABSTRACT))
            || (is_prototype && (is_renamed || now.is_none()))
        {
            return Some((FindingKind::Gone, Evidence::Inferred, self.fate(was)));
        }
        let reason = format!(
            "`{}` no longer has the parameters of its prototype in {}",
            was.qualified_name(),
            is.path()
        );
        is_prototype.then_some((FindingKind::Arguments, Evidence::Inferred, reason))
    }

    /// A call that nobody edited, and that runs something else.
    fn retargeted(&self, suspect: &Suspect<'g>) -> Option<Verdict> {
        let (old, new) = (suspect.old?, suspect.new);
        let sure = |site: Use<'g>| {
            site.links().find(|&it| {
                runs(it) && matches!(it.edge.evidence, Evidence::Exact | Evidence::External)
            })
        };
        let (was, is) = (
            sure(old)?,
            sure(new).filter(|_| self.is_kept(new.file, new.line()))?,
        );
        let is_same = match (was.target(), is.target()) {
            (None, None) => true,
            // A variable stands for whatever it holds.
            (was, is)
                if was
                    .iter()
                    .chain(&is)
                    .any(|it| it.definition().kind.is_variable()) =>
            {
                true
            }
            (Some(was), Some(is)) => {
                self.successor(was.id()) == Some(is)
                    || self.is_garbled(was.file)
                    || (was.file == is.file && was.qualified_name() == is.qualified_name())
            }
            _ => false,
        };
        if let Some((was, is)) = was.target().zip(is.target()).filter(|_| !is_same)
            && let Some(verdict) = self.only_declared(was, is)
        {
            return Some(verdict);
        }
        let describe = |link: Link<'g>| match (link.target(), link.outside()) {
            (Some(symbol), _) => format!("`{}` in {}", symbol.qualified_name(), symbol.path()),
            (None, Some(outside)) if !outside.package.is_empty() => {
                format!("`{}` of {}", link.name(), outside.package)
            }
            _ => "something outside the project".to_owned(),
        };
        (!is_same).then(|| {
            (
                FindingKind::Retargeted,
                Evidence::Exact,
                format!("now calls {}, not {}", describe(is), describe(was)),
            )
        })
    }
}

type Verdict = (FindingKind, Evidence, String);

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

/// Whether the file bound a name that nothing unseen is likely to supply in its place.
fn was_bound_here(old: Use<'_>) -> bool {
    let Term::Bound { bindings, .. } = named(old) else {
        return false;
    };
    let is_imported = old
        .facts
        .bindings_in(bindings)
        .iter()
        .any(|&it| old.facts[it].flags.contains(BindingFlags::ALIAS));
    match customs_of(old.facts.language).unseen {
        Unseen::Nothing => true,
        Unseen::Globals => !is_imported,
        Unseen::Macros => is_imported,
    }
}

fn is_of_lost_module(old: Use<'_>, new: Use<'_>) -> bool {
    let package = new.links().find_map(Link::outside).map(|it| &it.package);
    let was = aim(old).and_then(Link::target);
    package.zip(was).is_some_and(|(package, was)| {
        was.path().split(['/', '.']).any(|it| it == package)
            && !(customs_of(new.facts.language).is_standard)(package)
    })
}

/// Whether a relative import names what no file is called, and what no build is likely to make.
fn is_plainly_missing(site: Use<'_>) -> bool {
    const MADE: [&str; 9] = [
        "dist",
        "build",
        "gen",
        "lib/",
        "out/",
        "pb",
        "version",
        "node_modules",
        "._",
    ];
    let (specifier, files) = (site.name(), site.graph.files());
    let last = match specifier.rsplit_once('/') {
        Some((_, last)) => last
            .rsplit_once('.')
            .filter(|_| is_source_path(last))
            .map_or(last, |it| it.0),
        None => specifier.rsplit('.').next().unwrap_or_default(),
    };
    let is_so_called = |path: &str| {
        path.trim_end_matches('/')
            .rsplit('/')
            .next()
            .is_some_and(|it| it.split('.').next() == Some(last))
    };
    specifier.starts_with('.')
        && !last.is_empty()
        && !last.contains(['.', '?', '+'])
        && !MADE.iter().any(|it| specifier.contains(it))
        && !files
            .listed()
            .any(|(_, it)| is_so_called(&it.path) && !(it.is_indexed() && is_source_path(&it.path)))
}

fn is_predefined(site: Use<'_>) -> bool {
    matches!(named(site), Term::Free { .. })
        && (customs_of(site.facts.language).is_predefined)(site.name())
}

/// Whether the module whose member this is was found for sure, and parses. A plain folder that has a
/// package's name is no proof that the package is not meant.
fn is_in_known_module(site: Use<'_>) -> bool {
    let (facts, files) = (site.facts, site.graph.files());
    let Term::Member { of, .. } = named(site) else {
        return false;
    };
    let module = match facts[of] {
        Term::Bound { bindings, .. } => facts
            .bindings_in(bindings)
            .first()
            .and_then(|&it| facts[it].value),
        _ => Some(of),
    };
    let mut imports = Use::all(site.graph, site.file)
        .filter(|it| Some(it.reference().term) == module)
        .flat_map(Use::links);
    imports.any(|it| {
        it.edge.evidence == Evidence::Exact
            && match it.edge.target {
                Target::File(file) => files[file].fault.is_none(),
                Target::Folder(_) => !facts.shared.is_empty(),
                _ => false,
            }
    })
}

fn is_excused(site: Use<'_>) -> bool {
    let (file, line) = (&site.graph.files()[site.file], site.line());
    let mut above = (line.saturating_sub(EXPECTING_LINES)..=line)
        .filter_map(|it| Some(site.graph.text(site.file)?.line(it)));
    is_sample(file)
        || file.fault.is_some()
        || above.any(|line| EXPECTS_FAILURE.iter().any(|it| line.contains(it)))
}

fn is_wrapped(function: Symbol<'_>) -> bool {
    let (facts, definition) = (function.facts, function.definition());
    definition.kind.is_function() && facts.terms_in(definition.decorators).iter().any(|&it| {
        !matches!(facts[it], Term::Free { name, .. } if matches!(&facts[name], "staticmethod" | "classmethod"))
    })
}

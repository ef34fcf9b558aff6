//! References that led somewhere before a change, and lead nowhere now.

use callweave_facts::{BindingFlags, ReferenceKind, Space, Term};
use callweave_index::{Link, Symbol};
use callweave_languages::customs::Unseen;
use callweave_languages::usage::Loading;
use callweave_languages::{customs_of, rules, usage_of};
use callweave_resolve::{Evidence, Flaw, Target};

use super::contracts::{ancestry, calls_its_base};
use super::pairing::Use;
use super::sites::{Suspect, Verdict, aim, named};
use super::{Comparison, FindingKind, indexed};
use crate::whole_words;

/// How far above a use a test of its receiver's type is looked for.
const NARROWING_LINES: u32 = 12;

impl<'g> Comparison<'g> {
    pub(super) fn lost(&self, suspect: &Suspect<'g>, old: Use<'g>) -> Option<Verdict> {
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
            return self.lost_module(suspect, link);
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
        let is_dynamic = rules(new.facts.language.family()).dialect().dynamic;
        if successor.is_none() && (self.may_be_unread(was) || self.may_be_imported(new)) {
            return None;
        }
        if is_dynamic && !is_renamed && is_asked_for_first(new) {
            return None;
        }
        if is_member && is_dynamic && self.may_be_supplied(new, was) {
            return None;
        }
        let is_kept = self.is_kept(new.file, new.line());
        let evidence = match flaw {
            Some(Flaw::Unbound) => link.edge.evidence,
            Some(Flaw::NoMember)
                if is_gone
                    || (link.edge.evidence == Evidence::Exact
                        && (!is_dynamic || candidates(new, was, successor).next().is_none())) =>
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
                && self.later_holder(was).is_some()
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

    fn lost_module(&self, suspect: &Suspect<'g>, link: Link<'g>) -> Option<Verdict> {
        let new = suspect.new;
        let place = match link.edge.target {
            Target::File(file) => Some(&self.before.files()[file].path)
                .filter(|_| indexed(self.after, file).is_none())?
                .as_str(),
            _ => link
                .folder()
                .filter(|it| self.after.files().below(it).is_empty())?,
        };
        let is_lost =
            aim(new).is_none() && (suspect.flaw.is_some() || self.is_kept(new.file, new.line()));
        is_lost.then(|| {
            (
                FindingKind::Gone,
                link.edge.evidence,
                format!("imports {place}, which is gone"),
            )
        })
    }

    /// Whether it may have gone to a file that does not parse.
    fn may_be_unread(&self, was: Symbol<'g>) -> bool {
        let is_new = |file| indexed(self.before, file).is_none();
        let garbled = self
            .files
            .iter()
            .filter(|it| self.is_garbled(it.id) && is_new(it.id));
        let holder = was.outwards().last().unwrap_or(was);
        garbled
            .filter_map(|it| self.after.text(it.id))
            .any(|it| whole_words(it.as_str(), holder.name()).next().is_some())
    }

    /// Whether the change brought in, from another package, this name or a header that may have any.
    fn may_be_imported(&self, new: Use<'g>) -> bool {
        let takes_all = usage_of(new.facts.language).loading == Loading::ByInclusion
            && matches!(named(new), Term::Free { .. });
        let Some(file) = self.changed(new.file).filter(|_| new.facts.binds_late) else {
            return false;
        };
        Use::all(self.after, new.file).any(|it| {
            it.reference().kind == ReferenceKind::Import
                && file.lines.earlier(it.line()).is_none()
                && (takes_all || it.name() == new.name())
                && it.id != new.id
                && aim(it).is_none()
        })
    }

    fn later_holder(&self, was: Symbol<'g>) -> Option<Symbol<'g>> {
        self.successor(was.holder().or(was.parent())?.id())
    }

    /// Whether, in a dynamic language, a member may be there although its definition is not.
    fn may_be_supplied(&self, new: Use<'g>, was: Symbol<'g>) -> bool {
        let (successor, holder) = (self.successor(was.id()), self.later_holder(was));
        let is_renamed = successor.is_some_and(|it| it.name() != was.name());
        // A subclass may supply it, and anyone may set an attribute.
        let is_supplied = candidates(new, was, successor)
            .filter_map(Symbol::holder)
            .any(|it| holder.is_some_and(|holder| ancestry(it).contains(&holder)));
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
            successor.is_some()
                && !is_renamed
                && holder.is_some_and(|holder| near.any(|it| &new.facts[it.name] == holder.name()))
        };
        (is_supplied && !is_renamed)
            || is_narrowed()
            || new.reference().kind == ReferenceKind::Write
            || is_set_elsewhere()
    }
}

/// Whether its line tests that the method is there.
fn is_asked_for_first(site: Use<'_>) -> bool {
    let line = site
        .graph
        .text(site.file)
        .map_or("", |it| it.line(site.line()));
    ["respond_to?", "method_exists"]
        .iter()
        .any(|it| line.contains(it))
}

/// What a reference may mean now, other than what it meant.
fn candidates<'g>(
    new: Use<'g>,
    was: Symbol<'g>,
    successor: Option<Symbol<'g>>,
) -> impl Iterator<Item = Symbol<'g>> {
    new.links()
        .filter_map(Link::target)
        .filter(move |&it| Some(it) != successor || it.id() != was.id())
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

//! Calls whose arguments no longer fit, or that run something else than they did.

use callweave_facts::{DefinitionFlags, DefinitionKind, Term, TermId};
use callweave_index::{Link, Symbol};
use callweave_languages::{customs_of, rules};
use callweave_resolve::{EdgeKind, Evidence, Flaw};

use super::pairing::Use;
use super::signatures::parameters;
use super::sites::{Suspect, Verdict, aim, is_excused};
use super::{Comparison, FindingKind};
use crate::calls::runs;

impl<'g> Comparison<'g> {
    pub(super) fn misfit(&self, suspect: &Suspect<'g>, flaw: &Flaw) -> Option<Verdict> {
        let new = suspect.new;
        let link = new
            .links()
            .find(|it| it.edge.kind == EdgeKind::Construct)
            .or_else(|| aim(new))?;
        // To call an interface is to write a class for it on the spot.
        let callee = link.target().filter(|it| {
            !self.is_garbled(it.file) && it.definition().kind != DefinitionKind::Interface
        })?;
        let is_checked = |language| (customs_of(language).checks_arity)(language);
        let Term::Call { arguments, .. } = new.facts[new.reference().term] else {
            return None;
        };
        let written = new.facts.terms_in(arguments);
        let arguments: Vec<Term> = written.iter().map(|&it| new.facts[it]).collect();
        let is_static = !rules(new.facts.language.family()).dialect().dynamic;
        let earlier = self.before.symbol(callee.id());
        let is_uncounted = match (&arguments[..], flaw) {
            // One call's results may fill several parameters. If nothing says how many it has, they filled the
            // parameters that there were.
            ([Term::Call { .. }], Flaw::Missing(_))
                if customs_of(new.facts.language).spreads_results =>
            {
                let filled = earlier.filter(|_| self.is_kept(new.file, new.line()));
                results(new, written[0])
                    .or(filled.map(|it| parameters(it).len()))
                    .is_none_or(|it| it > 1)
            }
            // Markup passes one argument whatever it has.
            ([Term::Unknown], Flaw::Surplus) => {
                new.name().starts_with(char::is_uppercase) && !is_static
            }
            _ => false,
        };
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

    /// A lambda that has not the parameters of the method that it implements, and had.
    pub(super) fn unfit_lambda(&self, suspect: &Suspect<'g>) -> Option<Verdict> {
        let method_of = |site| {
            aim(site)
                .filter(|it| it.edge.evidence == Evidence::Exact)?
                .target()
        };
        let fits = |site: Use<'g>, method: Symbol<'g>| {
            matches!(site.facts[site.reference().term], Term::Parameter { signature, .. }
                if site.facts[signature].parameters.len() == parameters(method).len())
        };
        let (new, was) = (suspect.new, suspect.old.and_then(method_of));
        if suspect
            .old
            .zip(was)
            .is_some_and(|(old, was)| !fits(old, was))
        {
            return None;
        }
        // A lambda that does not fit may leave its call with no overload, and itself with no type.
        let kept = || {
            self.successor(was?.id())
                .filter(|_| self.is_kept(new.file, new.line()))
        };
        let method = method_of(new)
            .or_else(kept)
            .filter(|&it| !self.is_garbled(it.file) && !fits(new, it))?;
        let reason = format!(
            "a lambda for `{}` has the wrong number of parameters",
            method.qualified_name()
        );
        Some((FindingKind::Override, Evidence::Exact, reason))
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

    /// Whether a function's body went to where its prototype was.
    fn is_taken_over(&self, was: Symbol<'g>, is: Symbol<'g>) -> bool {
        self.successor(was.id()).is_none()
            && !is.has(DefinitionFlags::OVERLOAD)
            && was.prototypes().iter().any(|it| it.file == is.file)
    }

    /// A call that nobody edited, and that runs something else.
    pub(super) fn retargeted(&self, suspect: &Suspect<'g>) -> Option<Verdict> {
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
                    || self.is_mended(was.file)
                    || (was.qualified_name() == is.qualified_name()
                        && (was.file == is.file || self.is_taken_over(was, is)))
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

/// How many values a call gives, where it stands in the same file as `beside`.
fn results(beside: Use<'_>, call: TermId) -> Option<usize> {
    let site = Use::all(beside.graph, beside.file).find(|it| it.reference().term == call)?;
    let callee = aim(site)?.target()?;
    if callee.definition().kind.is_type() {
        return Some(1);
    }
    let returned = callee.facts[callee.definition().signature?].returns?;
    Some(match callee.facts[returned] {
        Term::Tuple(parts) => callee.facts.terms_in(parts).len(),
        _ => 1,
    })
}

fn is_wrapped(function: Symbol<'_>) -> bool {
    let (facts, definition) = (function.facts, function.definition());
    definition.kind.is_function() && facts.terms_in(definition.decorators).iter().any(|&it| {
        !matches!(facts[it], Term::Free { name, .. } if matches!(&facts[name], "staticmethod" | "classmethod"))
    })
}

//! Overrides and implementations that no longer meet what they stand for.

use callweave_facts::{DefinitionFlags, DefinitionKind, FileId, Owner};
use callweave_index::{Graph, Link, Symbol};
use callweave_languages::{customs_of, rules};
use callweave_resolve::{EdgeKind, Evidence, Site};

use super::signatures::{head, misfit};
use super::sites::Verdict;
use super::{ChangeKind, Comparison, Finding, FindingKind, is_sample};

/// A type, then all that it derives from.
pub(super) fn ancestry(symbol: Symbol<'_>) -> Vec<Symbol<'_>> {
    let (mut all, mut next) = (vec![symbol], 0);
    while let Some(&symbol) = all.get(next) {
        let bases: Vec<Symbol<'_>> = symbol
            .bases()
            .into_iter()
            .filter_map(Link::target)
            .filter(|it| !all.contains(it))
            .collect();
        all.extend(bases);
        next += 1;
    }
    all
}

/// Whether a method hands on to one of its own name in a base, which then still has it.
pub(super) fn calls_its_base(method: Symbol<'_>) -> bool {
    method
        .outgoing()
        .any(|it| it.name() == method.name() && it.edge.evidence == Evidence::External)
}

pub(super) fn is_required(method: Symbol<'_>) -> bool {
    let is_optional = method.header().contains(&format!("{}?", method.name()));
    method.has(DefinitionFlags::ABSTRACT) && method.definition().kind.is_function() && !is_optional
}

impl<'g> Comparison<'g> {
    pub(super) fn broken_contracts(&self) -> Vec<Finding> {
        let is_telling = |kind| kind != ChangeKind::Modified;
        if !self
            .changes
            .iter()
            .any(|it| is_telling(it.kind) && !it.symbol().has(DefinitionFlags::TEST))
        {
            return Vec::new();
        }
        let mut findings = Vec::new();
        let after: &'g Graph = self.after;
        for &file in self
            .affected
            .iter()
            .filter(|&&it| !self.is_garbled(it) && !is_sample(&after.files()[it]))
        {
            for old in self
                .before
                .facts(file)
                .into_iter()
                .flat_map(|_| self.before.links(file))
            {
                if old.edge.evidence == Evidence::Exact
                    && matches!(old.edge.site, Site::Definition(_))
                {
                    findings.extend(self.broken_bond(old));
                }
            }
        }
        findings.extend(self.unmet_requirements());
        findings
    }

    /// What became of an override, or of an interface that a type satisfied without saying so.
    fn broken_bond(&self, old: Link<'g>) -> Option<Finding> {
        let (was, was_declared) = (
            old.within()?,
            old.target().filter(|it| !self.is_garbled(it.file))?,
        );
        let symbol = self.successor(was.id())?;
        let declared = self.successor(was_declared.id());
        if [was, was_declared]
            .iter()
            .all(|it| self.changed(it.file).is_none())
            && old.edge.kind == EdgeKind::Override
        {
            return None;
        }
        let language = symbol.facts.language;
        let dialect = rules(language.family()).dialect();
        let holds = symbol
            .bases()
            .iter()
            .any(|it| it.target().is_some() && it.target() == declared);
        let (name, base) = (symbol.qualified_name(), was_declared.qualified_name());
        let (kind, evidence, reason) = match declared {
            Some(declared) if dialect.structural && !holds => {
                self.unsatisfied(old, symbol, declared)?
            }
            _ if dialect.structural => return None,
            Some(declared) if holds => {
                let is_checked = (customs_of(language).checks_arity)(language);
                let is_plain = [symbol, declared]
                    .iter()
                    .all(|it| it.definition().kind == DefinitionKind::Method);
                let why = misfit(declared, symbol, dialect.checks_arity)
                    .filter(|_| is_checked && is_plain)?;
                let fitted = misfit(was_declared, was, dialect.checks_arity).is_none();
                fitted.then(|| {
                    (
                        FindingKind::Override,
                        Evidence::Exact,
                        format!("an override of `{base}` {why}"),
                    )
                })?
            }
            _ if !symbol.bases().is_empty() => return None,
            Some(declared)
                if symbol.facts.binds_late
                    && declared.name() == symbol.name()
                    && symbol.definition().kind == DefinitionKind::Method =>
            {
                self.overloaded(symbol, declared, &base)?
            }
            Some(declared) if declared.name() != was_declared.name() => (
                FindingKind::Override,
                Evidence::Exact,
                format!(
                    "it overrides `{base}`, which was renamed to `{}`",
                    declared.name()
                ),
            ),
            _ if !dialect.dynamic
                && is_in_implementation(symbol)
                && (declared.is_none() || symbol.name() != was.name())
                && was_declared
                    .holder()
                    .is_some_and(|it| self.successor(it.id()).is_some()) =>
            {
                (
                    FindingKind::Override,
                    Evidence::Exact,
                    format!("`{name}` is not in `{}`", was_declared.holder()?.name()),
                )
            }
            Some(_) if symbol.name() != was.name() => (
                FindingKind::Retargeted,
                Evidence::Exact,
                format!("`{name}` no longer overrides `{base}`"),
            ),
            _ => return None,
        };
        Some(Finding {
            file: symbol.file,
            line: symbol.definition().line,
            kind,
            evidence,
            reason,
        })
    }

    /// Where methods are overloaded, one whose parameters differ from its base's is another method.
    fn overloaded(&self, symbol: Symbol<'g>, declared: Symbol<'g>, base: &str) -> Option<Verdict> {
        let mut reshaped = self.changes.iter().filter(|it| it.is_reshaped);
        reshaped.find(|it| it.after == Some(symbol) || it.after == Some(declared))?;
        let is_met = || {
            declared
                .overrides()
                .iter()
                .any(|it| it.parent() == symbol.parent())
        };
        let kind = match says_it_overrides(symbol) || is_required(declared) && !is_met() {
            true => FindingKind::Override,
            false => FindingKind::Retargeted,
        };
        let reason = format!("no longer has the parameters of `{base}`, which it overrode");
        Some((kind, Evidence::Exact, reason))
    }

    /// Where types have interfaces by having their methods. The fault is laid at the method that was renamed or
    /// reshaped, on either side; or at the type, if a method came or went.
    fn unsatisfied(
        &self,
        old: Link<'g>,
        symbol: Symbol<'g>,
        declared: Symbol<'g>,
    ) -> Option<Verdict> {
        let [own, interface] = [symbol, declared].map(|it| it.holder().unwrap_or(it));
        // If no file has both, the type had the methods by chance, or is asserted to have them at run time. Then
        // the code still builds.
        let users = self.after.files_using(own.id());
        let uses_both =
            |it: &(FileId, u32)| it.0 != interface.file && users.iter().any(|user| user.0 == it.0);
        let is_meant = own.file == interface.file
            || self.after.files_using(interface.id()).iter().any(uses_both);
        let mut altered = self
            .changes
            .iter()
            .filter(|it| it.kind == ChangeKind::Renamed || it.is_reshaped);
        let is_at_fault = match old.edge.kind {
            EdgeKind::Inherit => {
                let required: Vec<Symbol<'g>> = ancestry(old.target()?)
                    .into_iter()
                    .flat_map(Symbol::members)
                    .collect();
                !altered.any(|change| {
                    required.iter().any(|it| {
                        change
                            .before
                            .is_some_and(|before| before.name() == it.name())
                    })
                })
            }
            _ => altered.any(|it| it.after == Some(symbol) || it.after == Some(declared)),
        };
        let kind = if is_meant {
            FindingKind::Override
        } else {
            FindingKind::Retargeted
        };
        let reason = format!("no longer satisfies `{}`", interface.name());
        is_at_fault.then_some((kind, Evidence::Inferred, reason))
    }
}

fn says_it_overrides(method: Symbol<'_>) -> bool {
    let mut words = head(method).split(|it: char| !it.is_alphanumeric() && it != '_');
    words.any(|it| it.eq_ignore_ascii_case("override"))
}

fn is_in_implementation(method: Symbol<'_>) -> bool {
    matches!(method.facts[method.definition().scope].owner, Owner::Extension(id) if method.facts[id].interface.is_some())
}

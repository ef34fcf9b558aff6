//! Overrides and implementations that no longer meet what they stand for.

use callweave_facts::{
    DefinitionFlags, DefinitionKind, Extension, FileId, Owner, Parameter, ParameterKind, Term,
};
use callweave_index::{Graph, Link, Symbol};
use callweave_languages::{customs_of, rules};
use callweave_resolve::{EdgeKind, Evidence, Site};

use super::sites::Verdict;
use super::{ChangeKind, Comparison, Finding, FindingKind, is_sample};

pub(super) fn parameters(symbol: Symbol<'_>) -> &[Parameter] {
    symbol
        .definition()
        .signature
        .map_or(&[], |it| &symbol.facts[it].parameters)
}

/// Why some call that `declared` takes would not fit `method`.
fn misfit(declared: Symbol<'_>, method: Symbol<'_>, counts_surplus: bool) -> Option<String> {
    let (wanted, given) = (parameters(declared), parameters(method));
    let has = |all: &[Parameter], kind| all.iter().any(|it| it.kind == kind);
    let positional = |all: &[Parameter]| {
        all.iter()
            .filter(|it| it.kind == ParameterKind::Positional)
            .count()
    };
    let is_given = |name: &str| given.iter().any(|it| &method.facts[it.name] == name);
    let unmet = wanted.iter().enumerate().find(|(place, it)| match it.kind {
        ParameterKind::Positional => {
            *place >= positional(given)
                && !has(given, ParameterKind::Rest)
                && !(it.optional && has(given, ParameterKind::KeywordRest))
        }
        ParameterKind::KeywordOnly => {
            !is_given(&declared.facts[it.name]) && !has(given, ParameterKind::KeywordRest)
        }
        _ => false,
    });
    let describe = |symbol: Symbol<'_>, parameter: &Parameter| match &symbol.facts[parameter.name] {
        "" => "a parameter".to_owned(),
        name => format!("`{name}`"),
    };
    if let Some((_, parameter)) = unmet.filter(|_| counts_surplus) {
        return Some(format!("does not take {}", describe(declared, parameter)));
    }
    let extra = given.iter().enumerate().find(|(place, it)| {
        !it.optional
            && match it.kind {
                ParameterKind::Positional => {
                    *place >= positional(wanted) && !has(wanted, ParameterKind::Rest)
                }
                ParameterKind::KeywordOnly => !wanted
                    .iter()
                    .any(|other| declared.facts[other.name] == method.facts[it.name]),
                _ => false,
            }
    });
    extra.map(|(_, parameter)| format!("also needs {}", describe(method, parameter)))
}

/// Whether a call that fitted a symbol's earlier signature may not fit its later one.
pub(super) fn narrows(before: Symbol<'_>, after: Symbol<'_>) -> bool {
    let dialect = rules(after.facts.language.family()).dialect();
    let (old, new) = (parameters(before), parameters(after));
    let is_positional = |it: &&Parameter| it.kind == ParameterKind::Positional;
    let is_shifted = old
        .iter()
        .filter(is_positional)
        .zip(new.iter().filter(is_positional))
        .any(|(old, new)| before.facts[old.name] != after.facts[new.name]);
    let is_required = new.iter().any(|new| {
        !new.optional
            && old
                .iter()
                .any(|old| old.optional && before.facts[old.name] == after.facts[new.name])
    });
    let marks = |it: Symbol<'_>| {
        let has = |mark: &str| {
            it.header()
                .split([' ', ',', '(', ')'])
                .any(|word| word == mark)
        };
        (
            ["default", "static", "async", "/"].map(has),
            it.definition().kind,
            it.has(DefinitionFlags::ABSTRACT),
        )
    };
    !dialect.dynamic
        || marks(before) != marks(after)
        || is_required
        || (is_shifted && dialect.checks_arity)
        || misfit(before, after, true).is_some()
}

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

fn is_required(method: Symbol<'_>) -> bool {
    let is_optional = method.header().contains(&format!("{}?", method.name()));
    method.has(DefinitionFlags::ABSTRACT) && method.definition().kind.is_function() && !is_optional
}

/// The extension whose interface a link names.
fn implementation(link: Link<'_>) -> Option<&Extension> {
    let (facts, named) = (link.facts, link.reference()?.term);
    let names_it =
        |term| term == named || matches!(facts[term], Term::Type { path, .. } if path == named);
    facts
        .extensions
        .iter()
        .find(|it| it.interface.is_some_and(names_it))
}

fn derives(link: &Link<'_>) -> bool {
    link.edge.kind == EdgeKind::Inherit || implementation(*link).is_some()
}

/// The methods that the target of an edge of inheritance requires, and its source lacks.
fn unimplemented(link: Link<'_>) -> Vec<Symbol<'_>> {
    let (Some(base), facts) = (link.target(), link.facts) else {
        return Vec::new();
    };
    let (required, given): (Vec<Symbol<'_>>, Vec<Symbol<'_>>) = match implementation(link) {
        Some(extension) => {
            let own = link
                .graph
                .symbols(link.file)
                .filter(|it| it.definition().scope == extension.members);
            // A macro in the block, which ends at the first line that is indented no deeper, may write methods.
            let text = link.graph.text(link.file);
            let line = |number| text.map_or("", |it| it.line(number));
            let margin = |line: &str| line.len() - line.trim_start().len();
            let own_margin = margin(line(link.line()));
            let mut block =
                (link.line() + 1..=link.graph.files()[link.file].lines).take_while(|&it| {
                    margin(line(it)) > own_margin
                        || !line(it).trim_start().starts_with(['}', 'i', '#'])
                });
            let is_open = block.any(|it| {
                line(it).contains('!')
                    && link.graph.symbol_at(link.file, it).is_none_or(|it| {
                        it.definition().scope != extension.members
                            && !it.has(DefinitionFlags::LOCAL)
                    })
            });
            if is_open {
                return Vec::new();
            }
            (base.members(), own.collect())
        }
        None => {
            let Some(class) = link.within().filter(|it| {
                it.definition().kind == DefinitionKind::Class && !it.has(DefinitionFlags::ABSTRACT)
            }) else {
                return Vec::new();
            };
            let ancestors = ancestry(class);
            let is_open = ancestors
                .iter()
                .flat_map(|it| it.bases())
                .any(|it| it.edge.evidence != Evidence::Exact);
            // A class that is never made may be as abstract as its base.
            let is_made = || {
                class
                    .incoming()
                    .iter()
                    .any(|it| it.edge.kind == EdgeKind::Call)
            };
            let is_declared = !rules(facts.language.family()).dialect().checks_arity;
            if is_open || !(is_declared || is_made()) {
                return Vec::new();
            }
            let members = ancestors.into_iter().flat_map(Symbol::members);
            let given = members.filter(|it| {
                !it.has(DefinitionFlags::ABSTRACT)
                    && it
                        .parent()
                        .is_none_or(|it| it.definition().kind != DefinitionKind::Interface)
            });
            (
                ancestry(base)
                    .into_iter()
                    .flat_map(Symbol::members)
                    .collect(),
                given.collect(),
            )
        }
    };
    required
        .into_iter()
        .filter(|&it| is_required(it) && given.iter().all(|given| given.name() != it.name()))
        .collect()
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
        for link in self.doubted_derivations() {
            let lacked = self
                .earlier_derivation(link)
                .map(unimplemented)
                .unwrap_or_default();
            let mut lacking = unimplemented(link).into_iter().filter(|it| {
                lacked.iter().all(|old| old.name() != it.name())
                    && !self.is_overridden_as_it_was_named(*it, link)
            });
            findings.extend(lacking.next().map(|method| Finding {
                file: link.file,
                line: link.line(),
                kind: FindingKind::Override,
                evidence: Evidence::Exact,
                reason: format!("does not implement `{}`", method.qualified_name()),
            }));
        }
        findings
    }

    /// Whether a class has a renamed method under its old name, which is reported where that stands.
    fn is_overridden_as_it_was_named(&self, method: Symbol<'g>, derivation: Link<'g>) -> bool {
        let change = self
            .changes
            .iter()
            .find(|it| it.kind == ChangeKind::Renamed && it.after == Some(method));
        let class = derivation
            .within()
            .filter(|it| it.definition().kind.is_type());
        change
            .and_then(|it| it.before)
            .zip(class)
            .is_some_and(|(was, class)| {
                ancestry(class)
                    .into_iter()
                    .flat_map(Symbol::members)
                    .any(|it| it.name() == was.name())
            })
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
            // Where methods are overloaded, one whose parameters differ from its base's is another method.
            Some(declared) if symbol.facts.binds_late && declared.name() == symbol.name() => {
                let is_reshaped = |it| {
                    self.changes
                        .iter()
                        .any(|change| change.is_reshaped && change.after == Some(it))
                };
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
                (is_reshaped(declared) || is_reshaped(symbol)).then_some((
                    kind,
                    Evidence::Exact,
                    reason,
                ))?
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

    /// The edges of inheritance at whose either end a member came or went.
    fn doubted_derivations(&self) -> Vec<Link<'g>> {
        let mut links = Vec::new();
        for change in self.changes.iter().filter(|it| {
            it.is_reshaped
                || matches!(
                    it.kind,
                    ChangeKind::Added | ChangeKind::Removed | ChangeKind::Renamed
                )
        }) {
            let symbol = change.symbol();
            if let Some(holder) = change
                .after
                .filter(|&it| is_required(it))
                .and_then(Symbol::holder)
            {
                links.extend(holder.incoming().into_iter().filter(derives));
            }
            let was_override = change
                .before
                .is_some_and(|it| it.overridden().into_iter().any(is_required));
            if (was_override || symbol.definition().kind.is_type())
                && self.after.facts(symbol.file).is_some()
            {
                links.extend(self.after.links(symbol.file).filter(derives));
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        links.retain(|it| {
            it.edge.evidence == Evidence::Exact
                && !is_sample(&self.after.files()[it.file])
                && seen.insert((it.file, it.edge.site))
        });
        links.retain(|it| {
            !self.is_garbled(it.file)
                && (customs_of(it.facts.language).checks_arity)(it.facts.language)
        });
        links
    }

    fn earlier_derivation(&self, link: Link<'g>) -> Option<Link<'g>> {
        let before: &'g Graph = self.before;
        before.facts(link.file)?;
        let line = self
            .changed(link.file)
            .map_or(Some(link.line()), |it| it.lines.earlier(link.line()));
        let within = |it: Link<'_>| it.within().map(Symbol::id);
        let mut namesakes = before
            .links(link.file)
            .filter(|it| it.name() == link.name() && derives(it));
        namesakes.find(|&it| line.map_or(within(it) == within(link), |line| it.line() == line))
    }
}

fn says_it_overrides(method: Symbol<'_>) -> bool {
    let (definition, text) = (method.definition(), method.graph.text(method.file));
    let head = text.and_then(|it| {
        it.as_str()
            .get(definition.span.start as usize..definition.header.end as usize)
    });
    let mut words = head
        .unwrap_or_default()
        .split(|it: char| !it.is_alphanumeric() && it != '_');
    words.any(|it| it.eq_ignore_ascii_case("override"))
}

fn is_in_implementation(method: Symbol<'_>) -> bool {
    matches!(method.facts[method.definition().scope].owner, Owner::Extension(id) if method.facts[id].interface.is_some())
}

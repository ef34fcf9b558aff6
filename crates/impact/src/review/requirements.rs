//! Types that lack a method which their interface, trait or abstract base requires.

use callweave_facts::{DefinitionFlags, DefinitionKind, Extension, Term};
use callweave_index::{Graph, Link, Symbol};
use callweave_languages::{customs_of, rules};
use callweave_resolve::{EdgeKind, Evidence};

use super::contracts::{ancestry, is_required};
use super::{ChangeKind, Comparison, Finding, FindingKind, is_sample};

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
    // Where any extension, of the type or of the protocol, may hold the method, only one that none has is lacking.
    let may_be_elsewhere = |name: &str| {
        rules(facts.language.family()).dialect().labels
            && link
                .graph
                .symbols_named(name)
                .any(|it| !it.has(DefinitionFlags::ABSTRACT))
    };
    required
        .into_iter()
        .filter(|&it| is_required(it) && given.iter().all(|given| given.name() != it.name()))
        .filter(|it| !may_be_elsewhere(it.name()))
        .collect()
}

impl<'g> Comparison<'g> {
    pub(super) fn unmet_requirements(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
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

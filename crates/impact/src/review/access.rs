//! Uses of what is still there, and may no longer be used.

use callweave_facts::{FileFacts, ReferenceKind, Visibility};
use callweave_index::{Graph, Link, Symbol};
use callweave_languages::{customs_of, rules};
use callweave_resolve::{EdgeKind, Evidence, Target};

use super::contracts::ancestry;
use super::pairing::Use;
use super::signatures::head;
use super::{Comparison, Finding, FindingKind, renames};

const DEFAULT_EXPORT: &str = "default";

fn may_use(link: Link<'_>, symbol: Symbol<'_>) -> bool {
    let (customs, visibility) = (
        customs_of(symbol.facts.language),
        symbol.definition().visibility,
    );
    let Some(class) = symbol.holder().filter(|_| customs.guards_members) else {
        return (customs.may_see)(link.graph, &link.facts.path, symbol.path(), visibility);
    };
    let is_inner = visibility == Visibility::Internal;
    let is_same_package = link
        .within()
        .is_some_and(|it| it.namespace() == class.namespace());
    let is_open =
        is_inner && (customs.opens_member)(symbol.facts.language, head(symbol), is_same_package);
    // A method may be defined outside its class, a class in parts, and one class within another or as its friend.
    let outermost = class
        .outwards()
        .filter(|it| it.definition().kind.is_type())
        .last()
        .unwrap_or(class);
    let is_kin = |it: Symbol<'_>| {
        it == outermost
            || it.qualified_name() == class.qualified_name()
                && is_same_package
                && it.facts.binds_late
            || it == class
            || is_inner && ancestry(it).contains(&class)
    };
    let around = link.within().into_iter().flat_map(Symbol::outwards);
    !(customs.checks_arity)(link.facts.language)
        || is_open
        || renames::text(class).contains("friend ")
        || around
            .flat_map(|it| [Some(it), it.holder()])
            .flatten()
            .any(is_kin)
}

impl<'g> Comparison<'g> {
    pub(super) fn hidden_uses(&self) -> Vec<Finding> {
        let sides = self.changes.iter().filter_map(|it| it.before.zip(it.after));
        let narrowed = sides.filter(|(before, after)| {
            after.definition().visibility < before.definition().visibility
        });
        let mut findings = Vec::new();
        for (_, symbol) in narrowed {
            let state = match symbol.definition().visibility {
                Visibility::Private => "now private",
                _ => "no longer public",
            };
            let uses = symbol.incoming().into_iter().filter(|it| {
                it.edge.evidence == Evidence::Exact && it.edge.kind != EdgeKind::Override
            });
            findings.extend(uses.filter(|&it| !may_use(it, symbol)).map(|link| Finding {
                file: link.file,
                line: link.line(),
                kind: FindingKind::Gone,
                evidence: Evidence::Exact,
                reason: format!("`{}` is {state}", symbol.qualified_name()),
            }));
        }
        findings
    }

    /// An import of a default export that is gone is resolved to the whole module, as it would be for a module
    /// of the older kind.
    pub(super) fn lost_default(&self, new: Use<'g>, old: Link<'g>) -> Option<String> {
        let whole = rules(new.facts.language.family()).dialect().whole_export?;
        let Target::File(file) = new
            .links()
            .next()
            .filter(|_| new.reference().kind == ReferenceKind::Import)?
            .edge
            .target
        else {
            return None;
        };
        let exports = |graph: &Graph, name| {
            graph
                .facts(file)
                .is_some_and(|it: &FileFacts| !it.members_named(it.exports, name).is_empty())
        };
        let is_module = self.after.text(file)?.as_str().contains("export ")
            || !self.after.text(file)?.as_str().contains("exports");
        let is_lost = old.target().is_some()
            && exports(self.before, DEFAULT_EXPORT)
            && !exports(self.after, DEFAULT_EXPORT);
        (is_lost && is_module && !exports(self.after, whole) && !self.is_garbled(file)).then(|| {
            format!(
                "{} no longer has a default export",
                self.after.files()[file].path
            )
        })
    }
}

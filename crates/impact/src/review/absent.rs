//! New references to something that is not there.

use callweave_facts::{ReferenceKind, ScopeId, Term};
use callweave_index::{Symbol, is_source_path};
use callweave_languages::customs::Unseen;
use callweave_languages::customs_of;
use callweave_resolve::{Evidence, Flaw, Target};

use super::pairing::Use;
use super::sites::{Verdict, aim, is_excused, named};
use super::{Comparison, FindingKind};

impl<'g> Comparison<'g> {
    pub(super) fn never_there(
        &self,
        new: Use<'g>,
        flaw: &Flaw,
        lost: Option<&Symbol<'g>>,
    ) -> Option<Verdict> {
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
        let is_nowhere = || self.after.symbols_named(new.name()).next().is_none();
        let is_call = new.reference().kind == ReferenceKind::Call;
        let what = match (flaw, named(new), customs.unseen) {
            (_, _, Unseen::Macros) => return None,
            (_, Term::Free { scope, .. }, _) if is_in_lambda_with_receiver(new, scope) => {
                return None;
            }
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
}

/// There a bare name may be a member of whatever another package runs the lambda on.
fn is_in_lambda_with_receiver(site: Use<'_>, scope: ScopeId) -> bool {
    let facts = site.facts;
    let receivers = std::iter::successors(Some(scope), |&it| facts[it].parent)
        .filter_map(|it| facts[it].receiver);
    receivers
        .map(|it| facts[it])
        .any(|it| matches!(it, Term::Parameter { .. } | Term::First(_)))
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

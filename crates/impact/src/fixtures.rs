//! How test code serves other test code with no call of it.

use callweave_facts::{DefinitionFlags, DefinitionKind, folder_of};
use callweave_index::Symbol;
use callweave_index::words::Word;
use callweave_languages::customs_of;

/// The test code that a fixture, a set-up function or a class of tests serves without being called.
pub(crate) fn served_by(symbol: Symbol<'_>) -> Vec<Symbol<'_>> {
    let (graph, customs) = (symbol.graph, customs_of(symbol.facts.language));
    let is_test = |it: &Symbol<'_>| it.has(DefinitionFlags::TEST);
    if symbol.definition().kind.is_type() {
        return symbol.members().into_iter().filter(is_test).collect();
    }
    if customs.set_ups.contains(&symbol.name()) {
        return match symbol.holder() {
            Some(class) => vec![class],
            None => graph.symbols(symbol.file).filter(is_test).collect(),
        };
    }
    let Some(folder_wide) = (customs.fixture)(symbol.facts, symbol.local) else {
        return Vec::new();
    };
    let mut files = vec![symbol.file];
    if folder_wide {
        let below = graph.files().below(folder_of(symbol.path()));
        files = graph
            .files_with(Word::of(symbol.name()))
            .into_iter()
            .map(|it| it.0)
            .collect();
        files.retain(|&file| {
            below
                .binary_search_by(|&it| graph.files().order(it, file))
                .is_ok()
        });
        // A file's own fixture of the name hides this one.
        files.retain(|&file| {
            file == symbol.file
                || graph
                    .symbols(file)
                    .all(|it| it.name() != symbol.name() || it.parent().is_some())
        });
    }
    let asks = |it: &Symbol<'_>| {
        let parameters = it.definition().signature.map(|id| &it.facts[id].parameters);
        parameters.is_some_and(|all| all.iter().any(|one| &it.facts[one.name] == symbol.name()))
            && (is_test(it) || (customs.fixture)(it.facts, it.local).is_some())
    };
    files
        .into_iter()
        .flat_map(|it| graph.symbols(it))
        .filter(asks)
        .collect()
}

/// The function that declares a test case for the other files that call it. A runner finds the case in those.
pub(crate) fn shared_suite(test: Symbol<'_>) -> Option<Symbol<'_>> {
    if test.definition().kind != DefinitionKind::TestCase {
        return None;
    }
    let function = test
        .outwards()
        .filter(|it| it.definition().kind.is_function())
        .last()?;
    let users = test.graph.files_using(function.id());
    (!users.is_empty() && users.iter().all(|it| it.0 != test.file)).then_some(function)
}

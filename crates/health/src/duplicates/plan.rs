//! How to merge a group of copies.

use callweave_impact::calls::runs;
use callweave_index::words::parts;
use callweave_index::{Link, Symbol};
use callweave_resolve::EdgeKind;
use rustc_hash::FxHashSet;

use super::differences::Differences;
use super::group::Group;
use super::home::Home;
use super::lexer::is_keyword;
use super::risks::{Risk, risks_of};

/// A table of values with more columns cannot be read.
pub const MOST_COMPARED: usize = 20;

pub struct Plan<'g> {
    pub name: String,
    pub home: Home<'g>,
    /// Among the first [`MOST_COMPARED`] members.
    pub differences: Differences<'g>,
    /// The calls of a member and its uses as a value, from outside the group. Calls that name only a declaration
    /// which it overrides stay as they are.
    pub uses: Vec<Link<'g>>,
    pub risks: Vec<Risk>,
}

impl<'g> Plan<'g> {
    pub fn of(group: &Group<'g>) -> Self {
        let symbols: Vec<Symbol<'g>> = group.members.iter().map(|it| it.symbol).collect();
        let members: FxHashSet<Symbol<'g>> = symbols.iter().copied().collect();
        let mut sites = FxHashSet::default();
        let uses = symbols.iter().flat_map(|it| it.incoming()).filter(|&link| {
            let is_inside = link
                .within()
                .is_some_and(|it| it.outwards().any(|it| members.contains(&it)));
            (runs(link) || link.edge.kind == EdgeKind::Value)
                && !is_inside
                && sites.insert((link.file, link.edge.site))
        });
        let (uses, home): (Vec<_>, _) = (uses.collect(), Home::of(&symbols));
        let differences = Differences::among(&symbols[..symbols.len().min(MOST_COMPARED)]);
        let name = name_for(&symbols, &home);
        Self {
            risks: risks_of(&symbols, &home, &name, &uses),
            name,
            home,
            differences,
            uses,
        }
    }
}

/// The words that all their names have, unless that name is taken. Else the name of the most used.
fn name_for(symbols: &[Symbol<'_>], home: &Home<'_>) -> String {
    let first = symbols[0];
    if symbols.iter().all(|it| it.name() == first.name()) {
        return first.name().to_owned();
    }
    let neighbours = match home {
        Home::Type(holder) | Home::Base(holder) => holder.members(),
        Home::File { file, .. } => first.graph.symbols(*file).collect(),
        Home::NewFile { .. } => Vec::new(),
    };
    let shared = shared_words(&Vec::from_iter(symbols.iter().map(|it| it.name())));
    let is_taken = neighbours
        .iter()
        .any(|it| it.name() == shared && !symbols.contains(it));
    if shared.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && !is_taken
        && !is_keyword(first.facts.language, &shared)
    {
        return shared;
    }
    let most_used = symbols.iter().rev().max_by_key(|it| it.use_count());
    most_used.unwrap_or(&first).name().to_owned()
}

/// In the order and the style of the first name. Empty if only words that join others are shared.
fn shared_words(names: &[&str]) -> String {
    const JOINING: [&str; 10] = [
        "and", "as", "by", "for", "from", "in", "of", "or", "to", "with",
    ];
    let is_joining = |word: &&str| JOINING.iter().any(|it| it.eq_ignore_ascii_case(word));
    let is_shared = |word: &&str| {
        names
            .iter()
            .all(|name| parts(name).any(|it| it.eq_ignore_ascii_case(word)))
    };
    let mut words: Vec<&str> = parts(names[0])
        .filter(is_shared)
        .skip_while(is_joining)
        .collect();
    while words.pop_if(|it| is_joining(&*it)).is_some() {}
    let bare = names[0].trim_start_matches('_');
    let joined = words.join(if bare.contains('_') { "_" } else { "" });
    let mut letters = joined.chars();
    let Some(initial) = letters.next() else {
        return joined;
    };
    let initial = match bare.starts_with(char::is_lowercase) {
        true => initial.to_ascii_lowercase(),
        false => initial,
    };
    let privacy = if bare == names[0] { "" } else { "_" };
    format!("{privacy}{initial}{}", letters.as_str())
}

#[cfg(test)]
mod tests {
    use super::shared_words;

    #[test]
    fn a_name_keeps_the_shared_words_and_the_style() {
        assert_eq!(
            shared_words(&["_load_user_rows", "load_order_rows"]),
            "_load_rows"
        );
        assert_eq!(shared_words(&["cartTotal", "orderTotal"]), "total");
        assert_eq!(shared_words(&["WriteToFile", "WriteToPipe"]), "Write");
        assert_eq!(shared_words(&["to_json", "to_yaml"]), "");
    }
}

//! What a function's signature says that it takes and gives, as written.

use callweave_index::Symbol;

/// The text of its parameters and of its result, each with the types that a JSDoc comment adds.
pub(crate) fn parts(symbol: Symbol<'_>) -> Option<(String, String)> {
    let definition = symbol.definition();
    let text = symbol
        .graph
        .text(symbol.file)
        .filter(|_| definition.kind.is_function())?
        .as_str();
    let (parameters, result) = split(definition.header.of(text), symbol.name())?;
    let tagged = |tag: &str| {
        let tags = definition.doc.of(text).split(tag).skip(1);
        let types =
            tags.filter_map(|it| Some(it.lines().next()?.split_once('{')?.1.rsplit_once('}')?.0));
        types.collect::<Vec<_>>().join(" ")
    };
    let path = symbol.facts.name_path(symbol.local);
    let owner = path
        .iter()
        .nth_back(1)
        .filter(|_| words(result).any(|it| it == "Self" || it == "this"));
    Some((
        [parameters, &tagged("@param")].join(" "),
        [result, &tagged("@return"), owner.unwrap_or(&"")].join(" "),
    ))
}

fn split<'h>(header: &'h str, name: &str) -> Option<(&'h str, &'h str)> {
    // A receiver stands before the name, and may hold the name's letters.
    let is_whole = |&(at, _): &(usize, &str)| {
        !header[..at].ends_with(is_word)
            && header[at + name.len()..].starts_with(['(', '<', '[', '?'])
    };
    let after = header
        .match_indices(name)
        .find(is_whole)
        .map_or(header, |it| &header[it.0..]);
    let (mut depth, mut open) = (0, None);
    for (at, character) in after.char_indices() {
        match (character, open) {
            ('(', None) if depth == 0 => open = Some(at + 1),
            (')', Some(open)) if depth == 0 => {
                let result = &after[at + 1..];
                let end = result
                    .match_indices("where")
                    .find(|it| result[..it.0].ends_with(char::is_whitespace));
                return Some((
                    &after[open..at],
                    &result[..end.map_or(result.len(), |it| it.0)],
                ));
            }
            ('(', _) | ('<' | '[', None) => depth += 1,
            ('>', None) if after[..at].ends_with(['-', '=']) => {}
            (')', _) | ('>' | ']', None) => depth -= 1,
            _ => {}
        }
    }
    None
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_word(it)).filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn receivers_and_type_parameters_are_not_parameters() {
        assert_eq!(
            split("func (r *Reader) Read(p []byte) (int, error)", "Read"),
            Some(("p []byte", " (int, error)"))
        );
        assert_eq!(
            split(
                "pub(crate) fn map<F: Fn(A) -> B>(f: F) -> B where B: Send",
                "map"
            ),
            Some(("f: F", " -> B "))
        );
        assert_eq!(
            split("const f = async (g: () => A): Promise<B> =>", "f"),
            Some(("g: () => A", ": Promise<B> =>"))
        );
    }
}

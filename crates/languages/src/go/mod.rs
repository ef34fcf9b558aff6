//! Go.

mod constraints;
mod customs;
mod declarations;
mod expressions;
mod rules;
mod statements;
mod syntax;
mod types;
mod usage;

use callweave_facts::{Builder, FileFacts, Language, Span, TermId};
use smallvec::SmallVec;

use crate::nesting::descend;
use crate::syntax::{Node, Tree};
use crate::{Grammar, Support};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_go::LANGUAGE.into(),
    Some(("func f() {\n", "\n}")),
);

pub(crate) static SUPPORT: Support = Support {
    extensions: &[("go", Language::Go)],
    extract,
    rules: || Box::<rules::GoRules>::default(),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: usize::MAX,
    grammar: |_| &GRAMMAR,
    is_test_path,
};

fn is_test_path(path: &str) -> bool {
    path.ends_with("_test.go")
}

struct Extractor<'a> {
    out: Builder,
    text: &'a str,
    depth: u32,
}

fn extract(path: &str, language: Language, text: &str) -> FileFacts {
    facts_of(path, language, text, &syntax::parse(text))
}

fn facts_of(path: &str, language: Language, text: &str, tree: &Tree<'_>) -> FileFacts {
    let mut extractor = Extractor {
        out: Builder::new(path, language, text),
        text,
        depth: 0,
    };
    tree.fault
        .into_iter()
        .for_each(|at| extractor.out.fault(at, "invalid syntax"));
    tree.root()
        .into_iter()
        .for_each(|root| extractor.statement(root));
    extractor.out.finish()
}

impl<'a> Extractor<'a> {
    fn spelling(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.bytes()).unwrap_or_default()
    }

    fn nested(&mut self, node: Node<'_>, walk: impl FnOnce(&mut Self) -> TermId) -> TermId {
        descend(self, |it| (&mut it.depth, &mut it.out), start(node), walk)
    }
}

type Nodes<'t> = SmallVec<[Node<'t>; 4]>;

fn start(node: Node<'_>) -> u32 {
    node.bytes().start as u32
}

fn span(node: Node<'_>) -> Span {
    Span::new(start(node), node.bytes().end as u32)
}

fn children(node: Node<'_>) -> Nodes<'_> {
    node.children().collect()
}

fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.fields(name).next()
}

fn fields<'t>(node: Node<'t>, name: &str) -> Nodes<'t> {
    node.fields(name).collect()
}

/// The children of a field that is a list.
fn listed<'t>(node: Node<'t>, name: &str) -> Nodes<'t> {
    field(node, name).map(children).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is defined and named, line by line.
    fn outline(text: &str, tree: &Tree<'_>) -> Vec<String> {
        let facts = facts_of("a.go", Language::Go, text, tree);
        let defined = facts.definitions.iter().map(|it| {
            format!(
                "{} {:?} {:?} {}",
                &facts[it.name], it.span, it.header, it.complexity
            )
        });
        let named = facts
            .references
            .iter()
            .map(|it| format!("{} {} {:?}", it.line, &facts[it.name], it.kind));
        let mut lines: Vec<String> = defined.chain(named).collect();
        lines.sort();
        lines
    }

    /// Set `CALLWEAVE_TEST_GO` to a list of files, one to a line, to hold the parsers against those too.
    #[test]
    fn the_fast_parser_takes_valid_source_and_agrees_with_tree_sitter() {
        let listed = std::env::var("CALLWEAVE_TEST_GO")
            .map_or(String::new(), |it| std::fs::read_to_string(it).unwrap());
        let files = listed
            .lines()
            .filter_map(|it| Some((it, std::fs::read_to_string(it).ok()?)));
        let mut differences = Vec::new();
        for (name, text) in files.chain([("sample", include_str!("syntax/sample.txt").to_owned())])
        {
            match syntax::both_ways(&text) {
                [_, Some(slow)] if slow.fault.is_some() && name != "sample" => {}
                [Some(fast), Some(slow)] => {
                    let [fast, slow] = [fast, slow].map(|it| outline(&text, &it));
                    let only = |these: &[String], those: &[String]| {
                        these
                            .iter()
                            .find(|it| those.binary_search(it).is_err())
                            .cloned()
                    };
                    differences.extend((fast != slow).then(|| {
                        format!("{name}: {:?} {:?}", only(&fast, &slow), only(&slow, &fast))
                    }));
                }
                _ => differences.push(format!("{name}: refused")),
            }
        }
        assert!(
            differences.is_empty(),
            "{} differ: {differences:#?}",
            differences.len()
        );
    }

    #[test]
    fn an_error_is_left_to_tree_sitter() {
        for text in [
            "func f( {",
            "func f() { a, b }",
            "var a",
            "func f() { x := \"a\n }",
            "func f() { g(a\n) }",
            "type T struct { a, }",
            "func f() { if { } }",
        ] {
            assert!(
                syntax::both_ways(&format!("package p\n{text}\n"))[0].is_none(),
                "{text}"
            );
        }
    }
}

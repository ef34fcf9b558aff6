//! Macros: their rules, and the code that is passed to them.
//!
//! The parser leaves a macro's arguments as tokens. They are parsed again, as items, arguments or
//! statements. What parses as none of these is cut at its separators, and each piece is tried alone.

use callweave_facts::{
    Bind, DefinitionKind, ReferenceKind, ScopeId, ScopeKind, Space, Term, TermId, Visibility,
};
use ra_ap_syntax::ast::{self, HasArgList, HasModuleItem, SourceFile};
use ra_ap_syntax::{AstNode, SyntaxElement, SyntaxKind, SyntaxNode};
use smallvec::SmallVec;

use super::attributes::Conditions;
use super::modules::{DORMANT, EXPORTED, Specifier, macro_key};
use super::parse::{EDITION, Parsed};
use super::paths::last_name;
use super::{Extractor, attributes, plain};

/// Each level of macros parses its text again, so this bounds the work on one file.
const MOST_MACRO_DEPTH: u32 = 16;

/// What these take is text or another program's code, not code that runs here.
const QUOTING: [&str; 6] = [
    "quote",
    "quote_spanned",
    "parse_quote",
    "parse_quote_spanned",
    "stringify",
    "cfg",
];
const DIVERGING: [&str; 5] = ["panic", "unreachable", "todo", "unimplemented", "bail"];

/// Text from the file, or a stand-in of the same length.
struct Fragment {
    text: String,
    start: u32,
}

/// The elements between a tree's brackets.
fn contents(tree: &SyntaxNode) -> Vec<SyntaxElement> {
    let mut all: Vec<_> = tree.children_with_tokens().skip(1).collect();
    all.pop();
    all
}

fn is_attribute(tree: &SyntaxNode) -> bool {
    tree.first_token()
        .is_some_and(|it| it.kind() == SyntaxKind::L_BRACK)
}

fn under_attribute(outer: Conditions, tree: &SyntaxNode) -> Conditions {
    let file = Parsed::items(&format!("#!{tree}"), EDITION).tree::<SourceFile>();
    file.map_or(outer, |it| outer.within(it.syntax()))
}

/// Whether a macro repeats its input under a `cfg` that the usual build does not meet.
fn switches_off(rules: &ast::TokenTree) -> bool {
    let bodies = rules.syntax().children().skip(1).step_by(2);
    let trees = bodies
        .flat_map(|it| it.children())
        .flat_map(|it| it.children());
    trees
        .filter(is_attribute)
        .any(|it| under_attribute(Conditions::default(), &it).is_dormant)
}

/// Makes a rule's body parse, with every offset kept: `$x` becomes `_x`, and repetitions stand once.
fn fill_template(elements: &[SyntaxElement], text: &mut String) {
    let blank = |element: &SyntaxElement| " ".repeat(element.text_range().len().into());
    let is_count = |it: &SyntaxElement| {
        matches!(
            it.kind(),
            SyntaxKind::STAR | SyntaxKind::PLUS | SyntaxKind::QUESTION
        )
    };
    let mut rest = elements;
    while let [first, after @ ..] = rest {
        rest = after;
        match (first, after) {
            (_, [SyntaxElement::Node(tree), after @ ..]) if first.kind() == SyntaxKind::DOLLAR => {
                text.push_str("  ");
                fill_template(&contents(tree), text);
                text.push(' ');
                let marks = after
                    .iter()
                    .take(3)
                    .position(is_count)
                    .map_or(0, |it| it + 1);
                text.extend(after[..marks].iter().map(blank));
                rest = &after[marks..];
            }
            (_, [next, ..]) if first.kind() == SyntaxKind::DOLLAR => {
                text.push(if next.kind() == SyntaxKind::CRATE_KW {
                    ' '
                } else {
                    '_'
                });
            }
            (SyntaxElement::Node(tree), _) => {
                fill_template(&tree.children_with_tokens().collect::<Vec<_>>(), text)
            }
            (SyntaxElement::Token(token), _) => text.push_str(token.text()),
        }
    }
}

impl Extractor<'_> {
    pub(super) fn macro_rules(
        &mut self,
        node: &SyntaxNode,
        written: &ast::Name,
        rules: Option<ast::TokenTree>,
    ) {
        let name = plain(written.text());
        let id = self.define(
            node,
            written,
            DefinitionKind::Macro,
            rules.as_ref().map(AstNode::syntax),
        );
        let is_exported = attributes::attribute(node, "macro_export").is_some();
        let bind = Bind {
            flags: super::items::binding_flags(node, self.conditions),
            ..Bind::item(id, Space::MACRO)
        };
        self.out.bind(name, bind);
        if self.out[self.out.scope()].kind == ScopeKind::Module {
            if self.out.scope() != ScopeId::ROOT {
                self.out.bind_in(ScopeId::ROOT, name, bind);
            }
            let marks = [
                (is_exported, EXPORTED),
                (rules.as_ref().is_some_and(switches_off), DORMANT),
            ];
            let note: String = marks.iter().filter(|it| it.0).map(|it| it.1).collect();
            self.out.offer(macro_key(name), &note);
        }
        self.out[id].visibility = if is_exported {
            Visibility::Public
        } else {
            Visibility::Internal
        };
        self.out.enter_definition(id);
        self.in_template = true;
        let bodies = rules
            .iter()
            .flat_map(|it| it.syntax().children())
            .skip(1)
            .step_by(2);
        let results: Vec<TermId> = bodies.map(|it| self.rule(&it)).collect();
        self.in_template = false;
        self.out.leave_definition();
        let (signature, result) = (self.out.signature(), self.out.first(&results));
        self.out[signature].returns = Some(self.out.term(Term::Likely(result)));
        self.out[id].signature = Some(signature);
    }

    fn rule(&mut self, body: &SyntaxNode) -> TermId {
        let (mut text, start) = (String::new(), self.locate(body.text_range()).start + 1);
        fill_template(&contents(body), &mut text);
        self.out.open_scope(ScopeKind::Function);
        let result = self.as_statements(&Fragment { text, start }, true);
        self.out.close_scope();
        result.unwrap_or(TermId::UNKNOWN)
    }

    /// Records the use of a macro, and gives its name and the macro itself.
    fn invocation(&mut self, call: &ast::MacroCall) -> (String, TermId) {
        let Some(path) = call.path() else {
            return (String::new(), TermId::UNKNOWN);
        };
        let name = last_name(&path);
        let scoped = match path.qualifier() {
            Some(qualifier) => {
                let of = self.path(&qualifier, Space::TYPE);
                self.out.silent_member(of, &name, Space::MACRO)
            }
            None => self.out.silent_name(&name, Space::MACRO),
        };
        // `#[macro_use]` and `#[macro_export]` bring a macro into scope with no path to it.
        let home = self.module(&Specifier::Macro(&name));
        let elsewhere = self.out.silent_member(home, &name, Space::MACRO);
        let (term, spelling) = (self.out.first(&[scoped, elsewhere]), self.out.intern(&name));
        self.out
            .refer(term, spelling, ReferenceKind::Apply, self.start(&path));
        (name, term)
    }

    fn fragment(&self, elements: &[SyntaxElement]) -> Fragment {
        Fragment {
            text: elements.iter().map(ToString::to_string).collect(),
            start: elements
                .first()
                .map_or(0, |it| self.locate(it.text_range()).start),
        }
    }

    /// Runs `walk` on a tree that was parsed from `fragment` with `lead` bytes before it.
    fn reparsed<T>(
        &mut self,
        fragment: &Fragment,
        lead: u32,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.macro_depth >= MOST_MACRO_DEPTH {
            return None;
        }
        let outer = std::mem::replace(&mut self.shift, fragment.start.wrapping_sub(lead));
        self.macro_depth += 1;
        let result = walk(self);
        self.macro_depth -= 1;
        self.shift = outer;
        Some(result)
    }

    fn as_arguments(&mut self, fragment: &Fragment) -> Option<SmallVec<[TermId; 4]>> {
        let call: ast::CallExpr =
            Parsed::expression(&format!("f({}\n)", fragment.text)).sound_tree()?;
        self.reparsed(fragment, 2, |this| {
            this.expressions(call.arg_list().iter().flat_map(ast::ArgList::args))
        })
    }

    /// What they declare stays in the current scope.
    fn as_statements(&mut self, fragment: &Fragment, is_lenient: bool) -> Option<TermId> {
        let text = format!("{{{}\n}}", fragment.text);
        let parsed = Some(Parsed::expression(&text)).filter(|it| is_lenient || it.is_sound())?;
        let block: ast::BlockExpr = parsed.tree()?;
        self.reparsed(fragment, 1, |this| this.statements(&block))
    }

    fn as_items(&mut self, fragment: &Fragment) -> Option<()> {
        let file: SourceFile = Parsed::items(&fragment.text, EDITION).sound_tree()?;
        let outer = self.conditions;
        self.conditions = outer.within(file.syntax());
        let walked = self.reparsed(fragment, 0, |this| {
            file.items().for_each(|it| this.item(&it))
        });
        self.conditions = outer;
        walked
    }

    pub(super) fn item_macro(&mut self, call: &ast::MacroCall) {
        let (name, _) = self.invocation(call);
        if let Some(tree) = call
            .token_tree()
            .filter(|_| !QUOTING.contains(&name.as_str()))
        {
            self.items_in(&name, tree.syntax());
        }
    }

    fn items_in(&mut self, name: &str, tree: &SyntaxNode) {
        let (elements, outer) = (contents(tree), self.conditions);
        let mut fragment = self.fragment(&elements);
        let outer_gate = self.out.gate;
        self.out.gate = self
            .out
            .intern(&format!("{} {name}", &self.out[outer_gate]));
        match name {
            "lazy_static" => fragment.text = fragment.text.replace("static ref ", "static     "),
            "thread_local" => self.static_wrapper = Some("LocalKey"),
            _ => {}
        }
        // The last item of a macro may leave out its semicolon.
        if name.ends_with("thread_local") && !fragment.text.trim_end().ends_with(';') {
            fragment.text.push(';');
        }
        if name == "cfg_if" {
            self.alternatives(&elements);
        } else if self.as_items(&fragment).is_none() {
            self.out.open_scope(ScopeKind::Block);
            self.code_in(&elements);
            self.out.close_scope();
        }
        (self.conditions, self.static_wrapper, self.out.gate) = (outer, None, outer_gate);
    }

    /// The arms of a `cfg_if!`. The first whose condition holds in the usual build is the active one.
    fn alternatives(&mut self, elements: &[SyntaxElement]) {
        let outer = self.conditions;
        let (mut is_taken, mut next) = (false, outer);
        for tree in elements.iter().filter_map(SyntaxElement::as_node) {
            if is_attribute(tree) {
                next = under_attribute(outer, tree);
                continue;
            }
            self.conditions = std::mem::replace(&mut next, outer);
            self.conditions.is_dormant |= is_taken;
            is_taken |= !self.conditions.is_dormant;
            let fragment = self.fragment(&contents(tree));
            if self.as_items(&fragment).is_none() {
                self.as_statements(&fragment, true);
            }
        }
        self.conditions = outer;
    }

    pub(super) fn expression_macro(&mut self, call: &ast::MacroCall) -> TermId {
        let (name, invoked) = self.invocation(call);
        let Some(tree) = call
            .token_tree()
            .filter(|_| !QUOTING.contains(&name.as_str()))
        else {
            return TermId::UNKNOWN;
        };
        if matches!(name.as_str(), "thread_local" | "lazy_static" | "cfg_if") {
            self.items_in(&name, tree.syntax());
            return TermId::NOTHING;
        }
        let elements = contents(tree.syntax());
        self.format_captures(&name, &elements);
        let arguments = self.code_in(&elements);
        let first = arguments.first().copied().unwrap_or(TermId::UNKNOWN);
        match name.as_str() {
            "vec" => self.out.builtin("Vec", &[first]),
            "format" => self.out.builtin("String", &[]),
            "concat" | "env" | "include_str" | "file" | "module_path" => {
                self.out.builtin("str", &[])
            }
            "write" | "writeln" => self.out.builtin("Result", &[]),
            "matches" => self.out.builtin("bool", &[]),
            "pin" => self.out.builtin("Pin", &[first]),
            "addr_of" | "addr_of_mut" => self.out.builtin("pointer", &[first]),
            "dbg" => first,
            "ready" => self.out.protocol(first, "__ready", &[]),
            "try" => self.out.protocol(first, "__try", &[]),
            "join" => {
                let outputs: Vec<TermId> = arguments.iter().map(|&it| self.awaited(it)).collect();
                self.out.tuple(&outputs)
            }
            name if DIVERGING.contains(&name) => TermId::NOTHING,
            _ => self.out.silent_call(invoked, &arguments),
        }
    }

    /// Walks whatever code these tokens hold, and gives the values of the expressions among them.
    fn code_in(&mut self, elements: &[SyntaxElement]) -> SmallVec<[TermId; 4]> {
        let mut values = SmallVec::new();
        let holds_names =
            |it: &SyntaxElement| it.as_node().is_some() || it.kind().is_any_identifier();
        if self.macro_depth >= MOST_MACRO_DEPTH || !elements.iter().any(holds_names) {
            return values;
        }
        let fragment = self.fragment(elements);
        if let Some(arguments) = self.as_arguments(&fragment) {
            return arguments;
        }
        let has_semicolon = elements.iter().any(|it| it.kind() == SyntaxKind::SEMICOLON);
        let is_repeat = has_semicolon
            && elements
                .iter()
                .filter(|it| it.kind() == SyntaxKind::SEMICOLON)
                .count()
                == 1
            && elements
                .iter()
                .all(|it| !it.kind().is_keyword(EDITION) || it.kind() == SyntaxKind::SELF_KW);
        if !is_repeat && let Some(value) = self.as_statements(&fragment, false) {
            values.push(value);
            return values;
        }
        self.macro_depth += 1;
        let pieces = pieces(elements);
        if pieces.len() > 1 {
            pieces.iter().for_each(|it| values.extend(self.code_in(it)));
        } else {
            for tree in elements.iter().filter_map(SyntaxElement::as_node) {
                self.code_in(&contents(tree));
            }
        }
        self.macro_depth -= 1;
        values
    }
}

/// Cuts tokens at the loosest separator that they hold.
fn pieces(elements: &[SyntaxElement]) -> Vec<&[SyntaxElement]> {
    let kind = |at: usize| elements.get(at).map(SyntaxElement::kind);
    let is_operator = |at: usize| kind(at).is_some_and(SyntaxKind::is_punct);
    let is_block = |at: usize| {
        let first = elements[at].as_node().and_then(SyntaxNode::first_token);
        first.is_some_and(|it| it.kind() == SyntaxKind::L_CURLY)
    };
    let is_alone = |at: usize| !is_operator(at + 1) && !is_operator(at.wrapping_sub(1));
    // Each says how many elements a piece keeps and how many are dropped, if it ends at this one.
    let separators: [&dyn Fn(usize) -> Option<(usize, usize)>; 5] = [
        &|at| (kind(at) == Some(SyntaxKind::SEMICOLON)).then_some((0, 1)),
        &|at| {
            (kind(at) == Some(SyntaxKind::EQ) && kind(at + 1) == Some(SyntaxKind::R_ANGLE))
                .then_some((0, 2))
        },
        &|at| (kind(at) == Some(SyntaxKind::COMMA)).then_some((0, 1)),
        &|at| {
            (matches!(
                kind(at),
                Some(SyntaxKind::EQ | SyntaxKind::COLON | SyntaxKind::IF_KW)
            ) && is_alone(at))
            .then_some((0, 1))
        },
        &|at| (is_block(at) && at + 1 < elements.len()).then_some((1, 1)),
    ];
    for separator in separators {
        let (mut found, mut start) = (Vec::new(), 0);
        for (at, (kept, taken)) in (0..elements.len()).filter_map(|at| Some((at, separator(at)?))) {
            found.push(&elements[start..at + kept]);
            start = at + taken;
        }
        if !found.is_empty() {
            found.push(&elements[start..]);
            return found;
        }
    }
    vec![elements]
}

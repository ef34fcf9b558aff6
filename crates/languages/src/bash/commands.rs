//! Commands: calls of functions and programs, scripts that are sourced or run, and commands that run others.

use callweave_facts::{ReferenceKind, ScopeId, Space, Term, TermId, file_name};

use super::words::{ROOT, UNKNOWN, operands};
use super::{Extractor, GRAMMAR, SCRIPT, is_bats, programs};
use crate::comments;
use crate::syntax::Node;

/// They run a program, and never a function.
const LAUNCHERS: [&str; 11] = [
    "command", "builtin", "exec", "env", "sudo", "nohup", "nice", "timeout", "xargs", "bash", "sh",
];
/// More than anyone writes before one command.
const MOST_PREFIXES: usize = 6;

fn is_option(word: &Node<'_>) -> bool {
    word.text().starts_with('-')
}

impl Extractor {
    pub(super) fn command(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else {
            return;
        };
        let words: Vec<Node<'_>> = std::iter::once(name)
            .chain(node.fields("argument"))
            .collect();
        let handler = match name.text() {
            "trap" => operands(node).next().filter(|_| operands(node).count() > 1),
            _ => None,
        };
        for child in node.children() {
            match child.kind() {
                // It sets the variable for this command alone.
                "variable_assignment" => child.fields("value").for_each(|it| self.walk(it)),
                _ if handler.is_some_and(|it| it.start() == child.start()) => self.handler(child),
                _ => self.walk(child),
            }
        }
        let (mut rest, mut is_program) = (&words[..], false);
        for _ in 0..MOST_PREFIXES {
            let Some((&first, arguments)) = rest.split_first() else {
                break;
            };
            let name = self.invoke(first, arguments, is_program);
            is_program = LAUNCHERS.contains(&name.as_str());
            rest = self.launched(&name, arguments);
        }
    }

    /// The words of the command that another runs.
    fn launched<'w, 't>(&self, name: &str, arguments: &'w [Node<'t>]) -> &'w [Node<'t>] {
        let is_setting =
            |it: &&Node<'_>| is_option(it) || it.text().contains('=') || it.text() == "!";
        let (settings, rest) = arguments.split_at(arguments.iter().take_while(is_setting).count());
        let is_plain = |it: &Node<'_>| it.kind() == "word";
        let only_asks = settings
            .iter()
            .any(|it| matches!(it.text(), "-v" | "-V" | "-c" | "-n"));
        match name {
            _ if only_asks => &[],
            "time" | "coproc" | "builtin" | "command" | "exec" | "nohup" => rest,
            "run" if is_bats(&self.out.facts().path) => rest,
            "eval" if rest.first().is_some_and(is_plain) => rest,
            "timeout" if settings.is_empty() => rest.get(1..).unwrap_or_default(),
            // An option's own argument would be taken for the command.
            "env" | "sudo" | "nice" | "xargs" if !settings.iter().any(is_option) => rest,
            "bash" | "sh"
                if rest
                    .first()
                    .is_some_and(|it| it.text().contains(['/', '.'])) =>
            {
                rest
            }
            _ => &[],
        }
    }

    /// Records one call, and gives the command's name.
    fn invoke(&mut self, word: Node<'_>, arguments: &[Node<'_>], is_program: bool) -> String {
        let (name, at) = (self.value(word), self.at(word));
        let is_literal = !word.text().contains(['$', '`']);
        let is_script = name.ends_with(".sh") || name.ends_with(".bash");
        let callee = if (name.contains('/') || (is_program && is_script)) && !name.contains(' ') {
            let script = self.import(word, name.clone());
            let script = self.out.silent_member(script, SCRIPT, Space::VALUE);
            let script = self.out.first(&[script]);
            self.named(script, &written_name(word, &name), ReferenceKind::Read, at)
        } else if name.is_empty()
            || name.contains(UNKNOWN)
            || name.contains(ROOT)
            || name.contains(' ')
        {
            TermId::UNKNOWN
        } else if is_program && is_literal {
            let program = self.out.module(&format!("/{name}"));
            self.named(program, &name, ReferenceKind::Read, at)
        } else if is_literal {
            self.out.name(&name, Space::VALUE, at)
        } else {
            let held = self.out.silent_name(&name, Space::VALUE);
            let held = self.out.term(Term::Likely(held));
            self.named(held, &name, ReferenceKind::Read, at)
        };
        let unknown = vec![TermId::UNKNOWN; arguments.len()];
        self.out.call(callee, &unknown, at);
        match (name.as_str(), arguments.iter().find(|it| !is_option(it))) {
            ("source" | ".", Some(&path)) => self.source(path, self.hinted(word, path)),
            ("load", Some(&path))
                if crate::role_of(&self.out.facts().path, "")
                    == callweave_facts::FileRole::Test =>
            {
                self.source(path, self.loaded(path))
            }
            ("cd" | "pushd" | "popd", path) => {
                let folder = path.map(|&it| self.anchored(self.value(it)));
                self.folder = folder.filter(|it| {
                    self.branches == 0 && it.starts_with(ROOT) && !it.contains(UNKNOWN)
                });
            }
            (name, _) if name == "complete" || !programs::is_common(name) && name != "run" => {
                arguments.iter().for_each(|&it| self.passed(it))
            }
            _ => {}
        }
        name
    }

    fn named(&mut self, term: TermId, name: &str, kind: ReferenceKind, at: u32) -> TermId {
        let name = self.out.intern(name);
        self.out.refer(term, name, kind, at)
    }

    fn import(&mut self, word: Node<'_>, path: String) -> TermId {
        let name = written_name(word, &path);
        let module = self.out.module(&self.anchored(path));
        self.named(module, &name, ReferenceKind::Import, self.at(word))
    }

    fn source(&mut self, word: Node<'_>, path: String) {
        // What a system's script defines is external in any case.
        let is_outside = path.starts_with(['/', '~']);
        let module = self.import(word, path);
        if !is_outside {
            self.out.glob(ScopeId::ROOT, module, false);
        }
    }

    /// A path, or where that is not known, what a `# shellcheck source=` above the command says of it.
    fn hinted(&self, command: Node<'_>, path: Node<'_>) -> String {
        let (value, text) = (self.value(path), command.file_text());
        let comment = comments::above(text, command.start()).of(text);
        let hint = comment
            .rsplit_once("shellcheck ")
            .and_then(|it| it.1.split_once("source="));
        match hint.and_then(|it| it.1.split_whitespace().next()) {
            Some(hint) if value.contains(UNKNOWN) && hint != "/dev/null" => {
                format!("{UNKNOWN}/{}", hint.trim_start_matches("SCRIPTDIR")).replace("//", "/")
            }
            _ => value,
        }
    }

    /// Bats' `load` starts from the test's folder, and supplies the ending.
    fn loaded(&self, path: Node<'_>) -> String {
        let mut path = self.value(path);
        if !file_name(&path).contains('.') {
            path.push_str(".bash");
        }
        if path.starts_with(['/', '~']) || path.starts_with(ROOT) || path.starts_with(UNKNOWN) {
            path
        } else if is_bats(&self.out.facts().path) {
            format!("{}/{path}", self.own_folder())
        } else {
            path
        }
    }

    /// An argument that looks like a function's name probably is one, as in `retry 3 fetch_all`.
    fn passed(&mut self, word: Node<'_>) {
        let name = word.text();
        let is_like_name = name.contains(['_', ':']) && !name.contains(['/', '=', '.']);
        if word.kind() == "word" && (is_like_name || self.functions.contains(name)) {
            let function = self.out.silent_name(name, Space::VALUE);
            let function = self.out.term(Term::Likely(function));
            self.named(function, name, ReferenceKind::Read, self.at(word));
        }
    }

    /// The first argument of `trap`, which is code.
    fn handler(&mut self, word: Node<'_>) {
        let quoted = word.text().get(1..word.text().len().saturating_sub(1));
        match (word.kind(), quoted) {
            ("word", _) => _ = self.invoke(word, &[], false),
            ("raw_string" | "string", Some(code)) if self.quoted_at.is_none() => {
                let tree = GRAMMAR.parse(code);
                let Some(root) = tree.root().filter(|_| tree.fault.is_none()) else {
                    return self.walk(word);
                };
                let folder = self.folder.take();
                self.quoted_at = Some(word.start() + 1);
                self.walk(root);
                (self.quoted_at, self.folder) = (None, folder);
            }
            _ => self.walk(word),
        }
    }
}

/// The last part of a path, as far as it is known.
fn written_name(word: Node<'_>, path: &str) -> String {
    match file_name(path) {
        name if name.contains(UNKNOWN) || name.contains(ROOT) => {
            file_name(word.text()).trim_matches('"').to_owned()
        }
        name => name.to_owned(),
    }
}

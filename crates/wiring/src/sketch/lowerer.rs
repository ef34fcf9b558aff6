//! The steps that every language's sketch takes.

use std::cell::{Cell, RefCell};

use callweave_index::Text;
use callweave_languages::Node;

use super::{Declaration, Expr, Invocation, Kind, Sketch, Word};

/// A chain of a few hundred registrations is the deepest that people write.
const MOST_DEPTH: u32 = 1_500;

pub(super) type Lower = fn(&Lowerer<'_>, Node<'_>) -> Expr;
pub(super) type Arguments = Vec<(Option<Box<str>>, Expr)>;

pub(super) struct Lowerer<'t> {
    text: &'t Text,
    lower: Lower,
    depth: Cell<u32>,
    declarations: RefCell<Vec<Declaration>>,
}

impl<'t> Lowerer<'t> {
    pub fn run(text: &'t Text, lower: Lower, root: Node<'_>) -> Sketch {
        let lowerer = Self {
            text,
            lower,
            depth: Cell::new(0),
            declarations: RefCell::default(),
        };
        Sketch {
            top: lowerer.of(root),
            declarations: lowerer.declarations.take(),
        }
    }

    pub fn of<'n>(&self, node: impl Into<Option<Node<'n>>>) -> Expr {
        let Some(node) = node.into().filter(|_| self.depth.get() < MOST_DEPTH) else {
            return Expr::Unknown;
        };
        self.depth.update(|it| it + 1);
        let expr = (self.lower)(self, node);
        self.depth.update(|it| it - 1);
        expr
    }

    pub fn field(&self, node: Node<'_>, name: &str) -> Expr {
        self.of(node.field(name))
    }

    pub fn first(&self, node: Node<'_>) -> Expr {
        self.of(node.children().next())
    }

    pub fn all(&self, node: Node<'_>) -> Vec<Expr> {
        node.children().map(|it| self.of(it)).collect()
    }

    /// For a node with no rule of its own. One that only wraps another stands for it.
    pub fn other(&self, node: Node<'_>) -> Expr {
        let mut all = self.all(node);
        match all.len() {
            0 | 1 => all.pop().unwrap_or_default(),
            _ => {
                all.push(Expr::Unknown);
                Expr::Steps(all)
            }
        }
    }

    /// A block in which each decorator stands before what it belongs to.
    pub fn decorated(&self, block: Node<'_>, decorator: &str) -> Vec<Expr> {
        let (mut steps, mut waiting) = (Vec::new(), Vec::new());
        for node in block.children() {
            if node.kind() == decorator {
                waiting.push(node);
                continue;
            }
            let step = self.of(node);
            self.decorate(&step, std::mem::take(&mut waiting));
            steps.push(step);
        }
        steps
    }

    pub fn decorate<'n>(&self, declared: &Expr, nodes: impl IntoIterator<Item = Node<'n>>) {
        for node in nodes {
            let (decorator, line) = (self.of(node), self.line(node));
            self.amend(declared, |it| {
                it.decorators.push(decorator);
                it.first_line = it.first_line.min(line);
            });
        }
    }

    pub fn amend(&self, declared: &Expr, change: impl FnOnce(&mut Declaration)) {
        if let Expr::Declare(index) = *declared {
            change(&mut self.declarations.borrow_mut()[index as usize]);
        }
    }

    pub fn line(&self, node: Node<'_>) -> u32 {
        self.text.line_of(node.start())
    }

    pub fn word(&self, node: Node<'_>) -> Word {
        Word {
            text: node.text().into(),
            line: self.line(node),
            offset: node.start(),
        }
    }

    /// A name that the source does not spell.
    pub fn implied(&self, text: &str, at: Node<'_>) -> Word {
        Word {
            text: text.into(),
            line: self.line(at),
            offset: at.start(),
        }
    }

    pub fn name(&self, node: Node<'_>) -> Expr {
        Expr::Name(self.word(node))
    }

    pub fn member(&self, of: Expr, name: Option<Node<'_>>) -> Expr {
        name.map_or(Expr::Unknown, |it| Expr::Member(of.into(), self.word(it)))
    }

    /// Names with dots or colons between them.
    pub fn path<'n>(&self, mut names: impl Iterator<Item = Node<'n>>) -> Expr {
        let first = self.of(names.next());
        let rest = names.take(MOST_DEPTH as usize);
        rest.fold(first, |of, name| self.member(of, Some(name)))
    }

    pub fn call(&self, node: Node<'_>, callee: Expr, arguments: Arguments) -> Expr {
        Expr::Call(Box::new(Invocation {
            line: callee.word().map_or_else(|| self.line(node), |it| it.line),
            callee,
            arguments,
        }))
    }

    /// `keyed` gives an argument's keyword and value, if it has a keyword.
    pub fn arguments<'n>(
        &self,
        list: Option<Node<'n>>,
        keyed: fn(Node<'n>) -> Option<(Node<'n>, Node<'n>)>,
    ) -> Arguments {
        let all = list.into_iter().flat_map(Node::children);
        all.map(|it| match keyed(it) {
            Some((key, value)) => (Some(key.text().into()), self.of(value)),
            None => (None, self.of(it)),
        })
        .collect()
    }

    /// Its children are text, escapes, quotes, and holes that `hole` gives the expression of.
    pub fn string<'n>(&self, node: Node<'n>, hole: fn(Node<'n>) -> Option<Node<'n>>) -> Expr {
        let mut pieces = vec![Expr::Text(String::new())];
        for part in node.children() {
            let text = match (hole(part), part.kind()) {
                (Some(inner), _) => {
                    pieces.extend([self.of(inner), Expr::Text(String::new())]);
                    continue;
                }
                (_, "escape_sequence") => unescaped(part.text()),
                (_, kind) if kind.ends_with("content") || kind.ends_with("fragment") => part.text(),
                _ => continue,
            };
            if let Some(Expr::Text(last)) = pieces.last_mut() {
                last.push_str(text);
            }
        }
        match pieces.len() {
            1 => pieces.remove(0),
            _ => Expr::Join(pieces),
        }
    }

    /// `joins` is the operator that puts strings end to end.
    pub fn binary(&self, node: Node<'_>, joins: &str) -> Expr {
        match node.parts().nth(1).map_or("", Node::text) {
            "||" | "??" | "or" | "?:" => Expr::Either(self.all(node)),
            "&&" | "and" => Expr::Steps(self.all(node)),
            operator if operator == joins => Expr::Join(self.all(node)),
            _ => self.other(node),
        }
    }

    /// With the fields `left` and `right`, and perhaps an operator that joins.
    pub fn assignment(&self, node: Node<'_>, is_new: bool) -> Expr {
        let (target, value) = (self.field(node, "left"), self.field(node, "right"));
        let value = match node.parts().nth(1).map_or("", Node::text) {
            "+=" | ".=" => Expr::Join(vec![target.clone(), value]),
            "||=" | "??=" => Expr::Either(vec![target.clone(), value]),
            _ => value,
        };
        assign(target, value, is_new)
    }

    /// An `if` or a conditional: the field `condition` runs, and then every other child.
    pub fn branches(&self, node: Node<'_>) -> Expr {
        let before = [node.field("initializer"), node.field("condition")];
        let is_before =
            |it: &Node<'_>| before.iter().flatten().any(|one| one.start() == it.start());
        let (first, branches): (Vec<_>, Vec<_>) = node.children().partition(is_before);
        let mut steps: Vec<Expr> = first.into_iter().map(|it| self.of(it)).collect();
        steps.push(Expr::Either(
            branches.into_iter().map(|it| self.of(it)).collect(),
        ));
        Expr::Steps(steps)
    }

    pub fn returned(&self, node: Node<'_>) -> Expr {
        Expr::Return(self.first(node).into())
    }

    /// A declaration with only its place and its name filled in.
    pub fn heading(&self, kind: Kind, node: Node<'_>, name: Option<Node<'_>>) -> Declaration {
        Declaration {
            kind,
            name: name.map_or_else(|| self.implied("", node), |it| self.word(it)),
            first_line: self.line(node),
            last_line: self.text.line_of(node.span().end.saturating_sub(1)),
            ..Declaration::default()
        }
    }

    pub fn declare(&self, declaration: Declaration) -> Expr {
        let mut all = self.declarations.borrow_mut();
        all.push(declaration);
        Expr::Declare(all.len() as u32 - 1)
    }
}

pub(super) fn assign(target: Expr, value: Expr, is_new: bool) -> Expr {
    Expr::Assign {
        target: target.into(),
        value: value.into(),
        is_new,
    }
}

pub(super) fn each(pattern: Expr, over: Expr, body: Expr) -> Expr {
    Expr::Loop {
        pattern: pattern.into(),
        over: over.into(),
        body: body.into(),
    }
}

pub(super) fn index(of: Expr, key: Expr) -> Expr {
    Expr::Index(of.into(), key.into())
}

pub(super) fn text(node: Node<'_>) -> Expr {
    Expr::Text(node.text().to_owned())
}

pub(super) fn positional(values: Vec<Expr>) -> Arguments {
    values.into_iter().map(|it| (None, it)).collect()
}

pub(super) fn of_kind<'n>(
    node: impl Into<Option<Node<'n>>>,
    kind: &'n str,
) -> impl Iterator<Item = Node<'n>> {
    let children = node.into().into_iter().flat_map(Node::children);
    children.filter(move |it| it.kind() == kind)
}

/// Paths and names hold no control characters, so only a quoted mark matters.
fn unescaped(escape: &str) -> &str {
    let mark = escape.strip_prefix('\\');
    mark.filter(|it| ["\\", "/", "'", "\"", "$"].contains(it))
        .unwrap_or(escape)
}

//! Query expressions. Their range variables have the types that LINQ's own operators give them.

use callweave_facts::{ScopeKind, TermId};

use super::expressions::operands;
use super::{Extractor, SEQUENCE};
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    pub(super) fn query(&mut self, node: Node<'t>) -> TermId {
        let mut result = TermId::UNKNOWN;
        self.out.open_scope(ScopeKind::Block);
        for clause in node.children() {
            match clause.kind() {
                "from_clause" | "join_clause" => self.range_variable(clause),
                "let_clause" => {
                    let value = clause.children().next_back().map(|it| self.expression(it));
                    self.variable(clause.field("name"), None, value);
                }
                "select_clause" => result = self.last_of(clause),
                "group_clause" => {
                    let parts: Vec<TermId> = clause
                        .children()
                        .rev()
                        .map(|it| self.expression(it))
                        .collect();
                    result = self.out.builtin("IGrouping`2", &parts);
                }
                // After `into`.
                "identifier" => self.variable(Some(clause), None, Some(result)),
                _ => _ = self.last_of(clause),
            }
        }
        self.out.close_scope();
        self.out.builtin(SEQUENCE, &[result])
    }

    fn range_variable(&mut self, clause: Node<'t>) {
        let name = clause.field("name");
        let mut rest =
            operands(clause).filter(|it| name.is_none_or(|name| it.start() > name.start()));
        let all = rest
            .next()
            .map_or(TermId::UNKNOWN, |it| self.expression(it));
        let element = self
            .declared(clause.field("type"))
            .unwrap_or_else(|| self.element(all));
        self.variable(name, None, Some(element));
        for part in rest {
            if part.kind() == "join_into_clause" {
                let group = self.out.builtin(SEQUENCE, &[element]);
                self.variable(part.field("name"), None, Some(group));
            } else {
                self.expression(part);
            }
        }
    }
}

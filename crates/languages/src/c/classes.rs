//! Structs, classes, unions and enums.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionId, DefinitionKind, ReferenceKind, ScopeId, ScopeKind, Space,
    Term, TermId, Timing, Visibility,
};

use super::lexer::Kind;
use super::names::Path;
use super::parser::{Parser, is_macro_like};

impl<'t> Parser<'t> {
    /// From the tag on: a definition, or a use of the type.
    pub fn tagged(&mut self, is_typedef: bool) -> TermId {
        let (first, tag) = (self.at, self.peek());
        self.at += 1;
        let is_scoped = tag == "enum" && (self.eat("class") || self.eat("struct"));
        let name = self.tag_name();
        self.at +=
            usize::from(self.peek() == "final" && matches!(self.text_at(self.at + 1), "{" | ":"));
        let bases = self.at;
        let mut body = bases;
        while self.peek() == ":"
            && (self.is_cpp || tag == "enum")
            && !matches!(self.text_at(body), "{" | ";" | "")
        {
            body = self.after(body);
        }
        if self.text_at(body) != "{" {
            let is_forward = self.peek() == ";" && !is_typedef;
            return name
                .filter(|_| !is_forward)
                .map_or(TermId::UNKNOWN, |it| self.named_type(it));
        }
        self.at = body;
        // `typedef struct { … } name` names the struct.
        let alias = (self.after(body)..self.end).take(4).find(|&it| {
            self.kind_at(it) != Kind::Name || matches!(self.text_at(it + 1), ";" | ",")
        });
        let alias = alias
            .filter(|&it| is_typedef && self.kind_at(it) == Kind::Name)
            .map(|it| Path {
                start: it,
                last: it,
                end: it + 1,
            });
        let Some(name) = name.or(alias) else {
            return self.unnamed(tag);
        };
        self.qualified(name, |this| {
            let kind = match tag {
                "enum" => DefinitionKind::Enum,
                "class" => DefinitionKind::Class,
                _ => DefinitionKind::Struct,
            };
            let id = this.type_definition(kind, first, name);
            this.out.enter_definition(id);
            if tag == "enum" {
                this.enumerators(Some(id), is_scoped);
            } else {
                this.among(bases..body, |this| this.bases(id));
                let members = this.out.open_members(id, ScopeKind::Members);
                this.in_opened(|this| {
                    this.members(this.text_at(name.last), members, tag == "class")
                });
            }
            this.out.leave_definition();
            this.conclude(id);
        });
        let path = self.out.silent_name(self.text_at(name.last), Space::TYPE);
        self.out.type_named(path, &[])
    }

    /// The name after a tag, past attributes and such macros as `EXPORT`.
    fn tag_name(&mut self) -> Option<Path> {
        loop {
            while self.eat_attribute() {}
            let path = self.path_at(self.at, false)?;
            let after = if self.text_at(path.end) == "(" {
                self.after(path.end)
            } else {
                path.end
            };
            let next = self
                .path_at(after, false)
                .filter(|it| self.text_at(it.last) != "final");
            let opens_body = |at| {
                matches!(self.text_at(at), "{" | ":" | "final")
                    || (self.kind_at(at) == Kind::Name && is_macro_like(self.text_at(after)))
            };
            let is_macro = is_macro_like(self.peek())
                && (next.is_some_and(|it| opens_body(it.end))
                    || (after > path.end && self.text_at(after) == "{"));
            self.at = if is_macro { after } else { path.end };
            if !is_macro {
                return Some(path);
            }
        }
    }

    fn type_definition(&mut self, kind: DefinitionKind, first: usize, name: Path) -> DefinitionId {
        let (word, outer) = (self.text_at(name.last), self.place.scope);
        // In C, a struct within a struct belongs to the file.
        if !self.is_cpp && self.is_in_class() {
            self.place.scope = ScopeId::ROOT;
        }
        let id = self.define(word, kind, first, name.last);
        self.out[id].type_parameters = std::mem::take(&mut self.pending_parameters);
        let is_specialisation = name.end > name.last + 1;
        if !is_specialisation {
            self.bind(word, name.last, true, Bind::item(id, Space::TYPE));
        }
        self.place.scope = outer;
        id
    }

    fn bases(&mut self, id: DefinitionId) {
        self.repeat(|this| {
            let Some(path) = this.path_at(this.at, false) else {
                return;
            };
            let term = this.named_type(path);
            this.out.mark(term, ReferenceKind::Base);
            this.out[id].bases.push(Base {
                term,
                kind: BaseKind::Extends,
            });
            this.at = path.end;
        });
    }

    fn members(&mut self, name: &'t str, scope: ScopeId, is_private: bool) {
        if self.is_cpp {
            self.out.imply_this(scope);
        }
        self.place.class = Some((name, scope));
        self.place.access = if is_private {
            Visibility::Private
        } else {
            Visibility::Public
        };
        self.enter(Self::declarations);
    }

    fn unnamed(&mut self, tag: &str) -> TermId {
        if tag == "enum" {
            self.enumerators(None, false);
            return self.out.term(Term::Integer(0));
        }
        // With no declarator, its members are those of what holds it.
        if self.text_at(self.after(self.at)) == ";" {
            self.enter(Self::declarations);
            return TermId::UNKNOWN;
        }
        let scope = self.out.open_scope(ScopeKind::Members);
        self.in_opened(|this| this.members("", scope, false));
        self.out.term(Term::Record(scope))
    }

    fn enumerators(&mut self, owner: Option<DefinitionId>, is_scoped: bool) {
        let members = owner.map(|id| {
            let scope = self.out.open_members(id, ScopeKind::Members);
            self.out.close_scope();
            scope
        });
        self.enter(|this| {
            this.repeat(|this| {
                let (at, name) = (this.at, this.peek());
                if this.kind() != Kind::Name || this.text_at(at + 1) == "(" {
                    this.expression();
                    return;
                }
                this.at += 1;
                let id = this.define(
                    name,
                    if owner.is_some() {
                        DefinitionKind::Variant
                    } else {
                        DefinitionKind::Constant
                    },
                    at,
                    at,
                );
                let value = owner.is_none().then(|| this.out.term(Term::Integer(0)));
                let bind = Bind {
                    definition: Some(id),
                    ..Bind::variable(Timing::Hoisted, None, value)
                };
                if let Some(scope) = members.filter(|_| this.is_cpp) {
                    this.out.bind_in(scope, name, bind);
                }
                if !is_scoped {
                    this.bind(name, at, false, bind);
                }
                this.skip_decorations();
                if this.eat("=") {
                    this.expression();
                }
            });
        });
    }
}

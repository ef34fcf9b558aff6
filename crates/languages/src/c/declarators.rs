//! The two halves of a declaration: the words that give a type, and what is declared with it.

use callweave_facts::{Term, TermId};

use super::lexer::Kind;
use super::names::Path;
use super::parser::{Parser, is_macro_like};

#[derive(Clone, Copy, Default)]
enum Written {
    #[default]
    None,
    Auto,
    Void,
    /// The prelude's name for it.
    Primitive(&'static str),
    Named(Path),
    Lowered(TermId),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Head {
    written: Written,
    pub is_static: bool,
    pub is_typedef: bool,
    pub is_extern: bool,
    pub is_virtual: bool,
    pub is_friend: bool,
    pub is_constant: bool,
}

impl Head {
    pub fn has_type(&self) -> bool {
        !matches!(self.written, Written::None)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Declarator {
    pub name: Option<Path>,
    pub pointers: u8,
    pub arrays: u8,
    /// The bracket of its parameters, or of a constructor's arguments.
    pub parameters: Option<usize>,
    /// Whether it points at the function that those belong to.
    pub is_indirect: bool,
    pub is_pack: bool,
}

impl Declarator {
    pub fn is_pointer(self) -> bool {
        self.pointers > 0 && self.arrays == 0
    }
}

impl Parser<'_> {
    /// Steps over `[[…]]`, `__attribute__((…))` or the like.
    pub fn eat_attribute(&mut self) -> bool {
        match (self.peek(), self.text_at(self.at + 1)) {
            ("[", "[") => {}
            (
                "__attribute__" | "__attribute" | "__declspec" | "alignas" | "_Alignas" | "asm"
                | "__asm__" | "__asm",
                "(",
            ) => self.at += 1,
            _ => return false,
        }
        self.skip();
        true
    }

    /// Steps over the attributes and macros that follow a declarator.
    pub fn skip_decorations(&mut self) {
        while self.eat_attribute()
            || (self.kind() == Kind::Name && is_macro_like(self.peek()) && {
                self.at = if self.text_at(self.at + 1) == "(" {
                    self.after(self.at + 1)
                } else {
                    self.at + 1
                };
                true
            })
        {}
    }

    /// `(*name)(…)`, `(Class::*name)(…)` or `(CALLBACK *name)(…)`.
    pub fn is_nested_declarator(&self, open: usize) -> bool {
        let first = self.path_at(open + 1, false).map_or(open + 1, |it| {
            it.end + usize::from(self.text_at(it.end) == "::")
        });
        self.text_at(open) == "("
            && matches!(self.text_at(first), "*" | "&" | "^")
            && matches!(self.text_at(self.after(open)), "(" | "[")
    }

    /// Whether a bracket starts as parameters do, and arguments seldom.
    pub fn holds_parameters(&self, open: usize) -> bool {
        match self.path_at(open + 1, false) {
            Some(path) => {
                matches!(self.kind_at(path.end), Kind::Name | Kind::Specifier)
                    || matches!(self.text_at(path.end), "*" | "&" | "&&")
            }
            None => {
                matches!(
                    self.kind_at(open + 1),
                    Kind::Primitive | Kind::Specifier | Kind::Tag
                ) || matches!(self.text_at(open + 1), ")" | "...")
            }
        }
    }

    /// Whether more of a declaration's head or pointers start at a place.
    fn goes_on(&self, at: usize) -> bool {
        matches!(
            self.kind_at(at),
            Kind::Name | Kind::Primitive | Kind::Specifier | Kind::Tag
        ) || matches!(
            self.text_at(at),
            "*" | "&"
                | "&&"
                | "::"
                | "..."
                | "~"
                | "operator"
                | "template"
                | "__attribute__"
                | "__declspec"
        )
    }

    /// Whether what follows a name is only decoration, as in `int count __initdata` or `Map map GUARDED_BY(lock)`.
    fn is_only_decorated(&self, at: usize) -> bool {
        let has_arguments = self.text_at(at + 1) == "(";
        let after = if has_arguments {
            self.after(at + 1)
        } else {
            at + 1
        };
        let is_function =
            has_arguments && (self.holds_parameters(at + 1) || self.text_at(after) == "{");
        let is_more = self.goes_on(after) && !is_macro_like(self.text_at(after));
        self.text_at(at) == "__attribute__" && !is_more
            || (self.kind_at(at) == Kind::Name
                && is_macro_like(self.text_at(at))
                && !is_function
                && !is_more)
    }

    /// Whether `NAME(…)` stands before what is declared, as `EXPORT(int)` or `__printf(1, 2)` does.
    fn is_leading_macro(&self, path: Path, has_type: bool) -> bool {
        let (name, after) = (self.text_at(path.last), self.after(path.end));
        let next = self.token(after);
        let trails = matches!(next.text, "const" | "override" | "final" | "&" | "&&")
            && !next.starts_line
            && has_type;
        let is_constructor = self.place.class.is_some_and(|it| it.0 == name);
        let ends_line = next.starts_line
            && !has_type
            && !self.is_in_class()
            && self.kind_at(after) != Kind::Name;
        !path.is_qualified()
            && !is_constructor
            && !trails
            && self.goes_on(after)
            && (is_macro_like(name) || ends_line)
            && (!has_type
                || self.kind_at(path.end + 1) == Kind::Number
                || !self.is_only_decorated(after))
    }

    /// Reads up to the first declarator.
    pub fn head(&mut self) -> Head {
        let (mut head, mut leading_macro) = (Head::default(), None);
        loop {
            let token = self.token(self.at);
            match token.kind {
                _ if self.eat_attribute() => continue,
                Kind::Specifier => match token.text {
                    "static" => head.is_static = true,
                    "typedef" => head.is_typedef = true,
                    "extern" => head.is_extern = true,
                    "virtual" => head.is_virtual = true,
                    "friend" => head.is_friend = true,
                    "const" | "constexpr" => head.is_constant = true,
                    _ => {}
                },
                Kind::Primitive => head.written = primitive(token.text, head.written),
                Kind::Tag => {
                    head.written =
                        Written::Lowered(self.deeper(|this| this.tagged(head.is_typedef)));
                    continue;
                }
                Kind::Keyword
                    if token.text.contains("type")
                        && token.text != "typeid"
                        && self.text_at(self.at + 1) == "(" =>
                {
                    self.at += 1;
                    head.written = Written::Lowered(self.enter(Self::argument));
                    continue;
                }
                _ if self.word(&mut head, &mut leading_macro) => continue,
                _ => break,
            }
            self.at += 1;
        }
        match leading_macro {
            Some(path)
                if !head.has_type() && self.goes_on(self.at) && !is_macro_like(self.peek()) =>
            {
                head.written =
                    Written::Lowered(self.inside(path.end, |this| this.deeper(Self::type_name)));
            }
            other => self.invoke(other),
        }
        head
    }

    /// Takes a name that belongs to the head, and says whether there was one.
    fn word(&mut self, head: &mut Head, leading_macro: &mut Option<Path>) -> bool {
        let Some(path) = self
            .path_at(self.at, false)
            .filter(|it| self.kind_at(it.last) == Kind::Name)
        else {
            return false;
        };
        let is_macro = !path.is_qualified() && is_macro_like(self.text_at(path.last));
        let is_solid = match head.written {
            Written::None => false,
            Written::Named(known) => {
                known.is_qualified() || !is_macro_like(self.text_at(known.last))
            }
            _ => true,
        };
        let is_declared = match self.text_at(path.end) {
            "(" if self.is_nested_declarator(path.end) => false,
            "(" if self.is_leading_macro(path, is_solid) => {
                self.at = self.after(path.end);
                self.invoke(leading_macro.replace(path));
                return true;
            }
            "(" | "::" => true,
            _ if self.goes_on(path.end) => {
                is_solid && !is_macro && self.is_only_decorated(path.end)
            }
            _ => head.has_type() || leading_macro.is_some(),
        };
        if is_declared {
            return false;
        }
        if matches!(head.written, Written::None)
            || (matches!(head.written, Written::Named(_)) && !is_macro)
        {
            head.written = Written::Named(path);
        }
        self.at = path.end;
        true
    }

    /// A macro that stood before a declaration, or alone with no semicolon.
    fn invoke(&mut self, name: Option<Path>) {
        if let Some(path) = name.filter(|it| !self.text_at(it.start).starts_with("__")) {
            self.among(path.start..self.after(path.end), Self::expression);
        }
    }

    pub fn declarator(&mut self) -> Declarator {
        let mut found = Declarator::default();
        loop {
            let path = self.path_at(self.at, false);
            match (self.peek(), path) {
                ("*" | "^", _) => found.pointers = found.pointers.saturating_add(1),
                ("...", _) => found.is_pack = true,
                ("&" | "&&", _) => {}
                _ if self.kind() == Kind::Specifier => {}
                _ if self.eat_attribute() => continue,
                (_, Some(path)) if self.text_at(path.end) == "::" => self.at = path.end,
                (_, Some(path))
                    if self.goes_on(path.end)
                        && self.kind_at(path.last) == Kind::Name
                        && !self.is_only_decorated(path.end) =>
                {
                    self.at = path.end - 1
                }
                _ => break,
            }
            self.at += 1;
        }
        let wraps_name = |open| {
            self.text_at(open) == "("
                && self.after(open) == open + 3
                && self.text_at(open + 3) == "("
        };
        // As in `int CALLBACK(name)(void)`.
        let is_wrapped = is_macro_like(self.peek()) && wraps_name(self.at + 1);
        if is_wrapped || wraps_name(self.at) || self.is_nested_declarator(self.at) {
            self.at += usize::from(is_wrapped);
            let mut inner = Declarator::default();
            self.enter(|this| {
                this.deeper(|this| {
                    inner = this.declarator();
                    TermId::UNKNOWN
                })
            });
            let is_indirect = inner.parameters.is_none() && (is_wrapped || inner.pointers > 0);
            found = Declarator {
                pointers: found.pointers,
                is_indirect,
                ..inner
            };
        } else if let Some(path) = self.path_at(self.at, false) {
            (found.name, self.at) = (Some(path), path.end);
        }
        loop {
            match self.peek() {
                "[" if self.text_at(self.at + 1) != "[" => {
                    found.arrays = found.arrays.saturating_add(1);
                    self.enter(Self::arguments);
                }
                "(" => {
                    found.parameters.get_or_insert(self.at);
                    self.skip();
                }
                _ => return found,
            }
        }
    }

    /// The type that a head and a declarator give, or that their function returns. `None` for `auto`.
    pub fn type_of(&mut self, head: &mut Head, declarator: Declarator) -> Option<TermId> {
        let is_pointer = declarator.pointers > 0;
        let mut term = match head.written {
            Written::Auto => return None,
            Written::Void if !is_pointer => TermId::NOTHING,
            Written::None | Written::Void => TermId::UNKNOWN,
            Written::Primitive(_) if !self.is_cpp && !self.is_header => TermId::UNKNOWN,
            Written::Primitive("__char") if is_pointer || declarator.arrays > 0 => {
                return Some(self.out.builtin("__text", &[]));
            }
            Written::Primitive("__int") => self.out.term(Term::Integer(0)),
            Written::Primitive(name) => self.out.builtin(name, &[]),
            Written::Lowered(term) => term,
            Written::Named(path) => {
                let term = self.named_type(path);
                head.written = Written::Lowered(term);
                term
            }
        };
        for _ in (0..declarator.arrays).filter(|_| self.is_cpp) {
            term = self.out.builtin("__array", &[term]);
        }
        Some(term)
    }

    /// The type of what is declared: with parameters, a function's.
    pub fn whole_type(&mut self, head: &mut Head, declarator: Declarator) -> Option<TermId> {
        let Some(open) = declarator.parameters else {
            return self.type_of(head, declarator);
        };
        let signature = self.out.signature();
        self.out[signature].returns = self.type_of(
            head,
            Declarator {
                arrays: 0,
                ..declarator
            },
        );
        self.inside(open, |this| this.parameters(signature, false));
        Some(self.out.term(Term::Function(signature)))
    }

    /// A type that is written with no name.
    pub fn type_name(&mut self) -> TermId {
        let mut head = match self
            .path_at(self.at, false)
            .filter(|it| self.text_at(it.end) == "(")
        {
            Some(result) => {
                self.at = result.end;
                Head {
                    written: Written::Named(result),
                    ..Head::default()
                }
            }
            None => self.head(),
        };
        let declarator = self.declarator();
        self.whole_type(&mut head, declarator)
            .unwrap_or(TermId::UNKNOWN)
    }

    /// The type after `new` or in a functional cast, where a bracket starts the arguments.
    pub fn plain_type(&mut self) -> TermId {
        let mut head = self.head();
        self.type_of(&mut head, Declarator::default())
            .unwrap_or(TermId::UNKNOWN)
    }
}

fn primitive(word: &str, before: Written) -> Written {
    match (word, before) {
        ("auto" | "__auto_type", _) => Written::Auto,
        ("void", _) => Written::Void,
        ("char", _) => Written::Primitive("__char"),
        ("bool" | "_Bool", _) => Written::Primitive("__bool"),
        ("float", _) => Written::Primitive("__float"),
        ("double", _) => Written::Primitive("__double"),
        ("long" | "__int128", Written::Primitive("__unsigned" | "__size")) => {
            Written::Primitive("__size")
        }
        ("long" | "__int128", _) => Written::Primitive("__long"),
        (_, Written::Primitive(_)) => before,
        ("unsigned", _) => Written::Primitive("__unsigned"),
        _ => Written::Primitive("__int"),
    }
}

//! A file's code in one small form for all languages: what builds strings, lists and records, and what calls.
//!
//! The index keeps no literal, and wiring and data flow turn on literals. So the files that a question needs are parsed
//! again.

mod csharp;
mod go;
mod java;
mod javascript;
mod kotlin;
mod lowerer;
mod php;
mod python;
mod ruby;
mod rust;

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use callweave_facts::{FileId, Language};
use callweave_index::Graph;
use callweave_languages::grammar_of;

use lowerer::{Lower, Lowerer};

/// The keyword of a block or a lambda that follows a call's brackets.
pub const BLOCK: &str = "&";

#[derive(Clone, Default)]
pub struct Word {
    pub text: Box<str>,
    pub line: u32,
    pub offset: u32,
}

#[derive(Clone, Default)]
pub enum Expr {
    #[default]
    Unknown,
    Nothing,
    Flag(bool),
    /// A string, a symbol or a number.
    Text(String),
    Pattern(String),
    This,
    Name(Word),
    Member(Box<Expr>, Word),
    Index(Box<Expr>, Box<Expr>),
    /// Strings or lists, end to end.
    Join(Vec<Expr>),
    Call(Box<Invocation>),
    List(Vec<Expr>),
    Record(Vec<(Expr, Expr)>),
    /// In a list or among arguments, or as a record's value.
    Spread(Box<Expr>),
    /// An index into [`Sketch::declarations`].
    Declare(u32),
    /// The target is a name, a member, an index, or a list or a record of targets.
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
        is_new: bool,
    },
    Return(Box<Expr>),
    /// Its value is the list of its body's values.
    Loop {
        pattern: Box<Expr>,
        over: Box<Expr>,
        body: Box<Expr>,
    },
    /// Its value is that of the last.
    Steps(Vec<Expr>),
    /// The same, with names of its own.
    Scope(Vec<Expr>),
    /// Branches. All are taken.
    Either(Vec<Expr>),
}

#[derive(Clone)]
pub struct Invocation {
    pub callee: Expr,
    /// Each with its keyword.
    pub arguments: Vec<(Option<Box<str>>, Expr)>,
    pub line: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Function,
    Class,
    /// A field or a constant, whose body is its value. It is worked out when it is first read.
    Field,
}

#[derive(Default)]
pub struct Declaration {
    pub kind: Kind,
    /// Its text is empty if it has no name.
    pub name: Word,
    pub first_line: u32,
    pub last_line: u32,
    pub decorators: Vec<Expr>,
    pub parameters: Vec<Parameter>,
    /// The name under which a method knows its object, where that is not [`Expr::This`].
    pub receiver: Option<Box<str>>,
    /// A class's bases; a field's type.
    pub types: Vec<Expr>,
    pub body: Expr,
    /// What a class does to each new object before its constructor runs.
    pub initialisers: Vec<Expr>,
    pub is_private: bool,
    pub is_abstract: bool,
}

#[derive(Default)]
pub struct Parameter {
    pub pattern: Expr,
    pub default: Option<Expr>,
    pub declared: Expr,
    /// Its type as it is written; empty if it has none.
    pub written_type: Box<str>,
    pub decorators: Vec<Expr>,
    pub takes: Takes,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Takes {
    #[default]
    One,
    Rest,
    Keywords,
    /// What stands before the dot, in an extension method.
    Receiver,
}

#[derive(Default)]
pub struct Sketch {
    pub top: Expr,
    pub declarations: Vec<Declaration>,
}

impl Declaration {
    pub fn lines(&self) -> RangeInclusive<u32> {
        self.first_line..=self.last_line
    }
}

impl Expr {
    /// The last name of a path, as of a type with its arguments or of an annotation.
    pub fn word(&self) -> Option<&Word> {
        match self {
            Self::Name(word) | Self::Member(_, word) => Some(word),
            Self::Index(of, _) => of.word(),
            Self::Call(call) => call.callee.word(),
            _ => None,
        }
    }
}

impl Sketch {
    fn of(graph: &Graph, file: FileId) -> Option<Self> {
        let (record, text) = (graph.files().get(file)?, graph.text(file)?);
        let mut source = text.as_str().into();
        let lower: Lower = match record.language? {
            Language::Python => python::lower,
            Language::JavaScript | Language::TypeScript => javascript::lower,
            Language::Vue | Language::Svelte => {
                source = javascript::scripts_of(text.as_str()).into();
                javascript::lower
            }
            Language::Go => go::lower,
            Language::Rust => rust::lower,
            Language::Java => java::lower,
            Language::Kotlin => kotlin::lower,
            Language::CSharp => csharp::lower,
            Language::Php => php::lower,
            Language::Ruby => ruby::lower,
            _ => return None,
        };
        let source: std::borrow::Cow<'_, str> = source;
        let tree = grammar_of(&record.path)?.parse(&source);
        Some(Lowerer::run(text, lower, tree.root()?))
    }

    /// The declaration of a symbol, by the line of its name.
    pub fn find(&self, name: &str, line: u32) -> Option<u32> {
        let is_it = |it: &Declaration| it.name.line == line && *it.name.text == *name;
        self.declarations.iter().position(is_it).map(|it| it as u32)
    }
}

/// Each file's sketch, made when it is first asked for.
pub struct Sketches<'g> {
    pub graph: &'g Graph,
    by_file: OnceLock<Vec<OnceLock<Box<Sketch>>>>,
}

impl<'g> Sketches<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            by_file: OnceLock::new(),
        }
    }

    /// Empty for a file in another language. Call it on a worker's stack.
    pub fn of(&self, file: FileId) -> &Sketch {
        let slots = self.by_file.get_or_init(|| {
            let ids = self.graph.files().listed().map(|it| it.0.index() + 1);
            (0..ids.max().unwrap_or(0))
                .map(|_| OnceLock::new())
                .collect()
        });
        slots[file.index()].get_or_init(|| Sketch::of(self.graph, file).unwrap_or_default().into())
    }
}

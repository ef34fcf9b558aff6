//! What tells one language's tokens from another's.
//!
//! Keywords are only the words that no variable may be named, or renaming one would change a function's shape.
//! The names of primitive types are left out too, so that a copy for another type is a renamed one.

use callweave_facts::Language;

pub(super) struct Lexicon {
    /// Separated by spaces.
    pub keywords: &'static str,
    pub line_comments: &'static [&'static str],
    pub block_comment: Option<(&'static str, &'static str)>,
    pub quotes: &'static [Quote],
    pub habits: &'static [Habit],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Habit {
    NestedComments,
    /// Blocks are marked by indentation.
    Indentation,
    /// A line's end serves as a semicolon.
    OptionalSemicolons,
    /// `f(name=value)`.
    NamedByEquals,
    /// `$name` is a variable.
    Sigils,
    /// A statement's first word is what it runs, a backslash quotes, and `#` within a word is no comment.
    Commands,
    /// `/pattern/`.
    Patterns,
    /// `<<END`.
    Heredocs,
    /// `<<<END`.
    TripleHeredocs,
    /// `%w[a b]`, `:symbol` and `$'`.
    PercentLiterals,
    /// `r#"text"#` and `#"text"#`.
    Fences,
    /// `R"end(text)end"`.
    NamedFences,
    /// `'a` may be a lifetime.
    Lifetimes,
    /// An apostrophe within a word is prose, between tags.
    Markup,
    /// `?> text <?php`, and `#[Attribute]` is no comment.
    Templates,
}

/// A kind of string.
#[derive(Clone, Copy)]
pub(super) struct Quote {
    /// What may stand before the mark, separated by commas.
    pub prefixes: &'static str,
    pub mark: &'static str,
    /// Whether a backslash hides the next character.
    pub escapes: bool,
    pub spans_lines: bool,
    /// What opens code within it.
    pub holes: &'static [&'static str],
    /// Whether `$name` within it is a variable.
    pub expands: bool,
}

impl Quote {
    const fn line(mark: &'static str) -> Self {
        Self {
            prefixes: "",
            mark,
            escapes: true,
            spans_lines: false,
            holes: &[],
            expands: false,
        }
    }

    const fn long(mark: &'static str) -> Self {
        Self {
            spans_lines: true,
            ..Self::line(mark)
        }
    }

    const fn raw(self) -> Self {
        Self {
            escapes: false,
            ..self
        }
    }

    const fn after(self, prefixes: &'static str) -> Self {
        Self { prefixes, ..self }
    }

    const fn holding(self, holes: &'static [&'static str]) -> Self {
        Self { holes, ..self }
    }

    const fn expanding(self, holes: &'static [&'static str]) -> Self {
        Self {
            holes,
            expands: true,
            ..self
        }
    }
}

pub(super) fn lexicon_of(language: Language) -> &'static Lexicon {
    match language {
        Language::Python | Language::Jupyter => &PYTHON,
        Language::JavaScript | Language::TypeScript | Language::Vue | Language::Svelte => {
            &JAVASCRIPT
        }
        Language::Go => &GO,
        Language::Rust => &RUST,
        Language::Java => &JAVA,
        Language::Kotlin => &KOTLIN,
        Language::CSharp => &CSHARP,
        Language::C | Language::Cpp => &C,
        Language::Php => &PHP,
        Language::Ruby => &RUBY,
        Language::Swift => &SWIFT,
        Language::Dart => &DART,
        Language::Bash => &BASH,
    }
}

const ONE: &str = "'";
const TWO: &str = "\"";
const THREE_ONES: &str = "'''";
const THREE_TWOS: &str = "\"\"\"";

const BRACED: Lexicon = Lexicon {
    keywords: "",
    line_comments: &["//"],
    block_comment: Some(("/*", "*/")),
    quotes: &[Quote::line(TWO), Quote::line(ONE)],
    habits: &[],
};

const PLAIN: &str = ",r,R,b,B,u,rb,br";
const FORMATTED: &str = "f,F,rf,fr,Rf,fR,t";

const PYTHON: Lexicon = Lexicon {
    keywords: "None and as assert async await break class continue def del elif else except finally for from \
               global if import in is lambda nonlocal not or pass raise return self try while with yield",
    line_comments: &["#"],
    block_comment: None,
    quotes: &[
        Quote::line(ONE).after(PLAIN),
        Quote::line(TWO).after(PLAIN),
        Quote::long(THREE_ONES).after(PLAIN),
        Quote::long(THREE_TWOS).after(PLAIN),
        Quote::line(ONE).after(FORMATTED).holding(&["{"]),
        Quote::line(TWO).after(FORMATTED).holding(&["{"]),
        Quote::long(THREE_ONES).after(FORMATTED).holding(&["{"]),
        Quote::long(THREE_TWOS).after(FORMATTED).holding(&["{"]),
    ],
    habits: &[
        Habit::Indentation,
        Habit::OptionalSemicolons,
        Habit::NamedByEquals,
    ],
};

const JAVASCRIPT: Lexicon = Lexicon {
    keywords: "as await break case catch class const continue default delete do else extends finally for \
               function if import in instanceof let new null of return super switch this throw try typeof \
               undefined var void while yield",
    quotes: &[
        Quote::line(TWO),
        Quote::line(ONE),
        Quote::long("`").holding(&["${"]),
    ],
    habits: &[Habit::OptionalSemicolons, Habit::Patterns, Habit::Markup],
    ..BRACED
};

const GO: Lexicon = Lexicon {
    keywords: "break case chan const continue default defer else fallthrough for func go goto if interface \
               map nil range return select struct switch type var",
    quotes: &[Quote::line(TWO), Quote::line(ONE), Quote::long("`").raw()],
    habits: &[Habit::OptionalSemicolons],
    ..BRACED
};

const RUST: Lexicon = Lexicon {
    keywords: "Self as async await break const continue crate dyn else enum fn for if impl in let loop match \
               move mut ref return self static struct super unsafe use where while",
    quotes: &[
        Quote::long(TWO).after(",b,c"),
        Quote::long(TWO).after("r,br,cr").raw(),
        Quote::line(ONE).after(",b"),
    ],
    habits: &[Habit::NestedComments, Habit::Fences, Habit::Lifetimes],
    ..BRACED
};

const JAVA: Lexicon = Lexicon {
    keywords: "assert break case catch class continue default do else final finally for if instanceof new \
               null return super switch synchronized this throw try while",
    quotes: &[Quote::line(TWO), Quote::line(ONE), Quote::long(THREE_TWOS)],
    ..BRACED
};

const KOTLIN: Lexicon = Lexicon {
    keywords: "as break catch class continue do else finally for fun if in is null object return super this \
               throw try val var when while",
    quotes: &[
        Quote::line(TWO).expanding(&["${"]),
        Quote::long(THREE_TWOS).raw().expanding(&["${"]),
        Quote::line(ONE),
        Quote::line("`").raw(),
    ],
    habits: &[
        Habit::NestedComments,
        Habit::OptionalSemicolons,
        Habit::NamedByEquals,
    ],
    ..BRACED
};

const CSHARP: Lexicon = Lexicon {
    keywords: "as await base break case catch checked const continue default do else finally fixed for \
               foreach goto if in is lock new null out ref return sizeof switch this throw try typeof \
               unchecked using while yield",
    quotes: &[
        Quote::line(TWO),
        Quote::line(ONE),
        Quote::line(TWO).after("$").holding(&["{"]),
        Quote::long(TWO).after("@").raw(),
        Quote::long(TWO).after("$@,@$").raw().holding(&["{"]),
        Quote::long(THREE_TWOS).after(",$$").raw(),
        Quote::long(THREE_TWOS).after("$").raw().holding(&["{"]),
    ],
    ..BRACED
};

const C: Lexicon = Lexicon {
    keywords: "NULL break case catch co_await co_return const continue default delete do else enum for goto \
               if new nullptr return sizeof static struct switch this throw try union while",
    quotes: &[
        Quote::line(TWO).after(",L,u,U,u8"),
        Quote::line(ONE).after(",L,u,U,u8"),
    ],
    habits: &[Habit::NamedFences],
    ..BRACED
};

const PHP: Lexicon = Lexicon {
    keywords: "$this and as break case catch clone continue default do echo else elseif finally fn for \
               foreach function if instanceof match new null or parent return self static switch throw try \
               use while yield",
    line_comments: &["//", "#"],
    quotes: &[
        Quote::long(ONE),
        Quote::long(TWO).expanding(&[]),
        Quote::long("`").expanding(&[]),
    ],
    habits: &[Habit::Sigils, Habit::TripleHeredocs, Habit::Templates],
    ..BRACED
};

const RUBY: Lexicon = Lexicon {
    keywords: "and begin break case def do else elsif end ensure for if in next nil not or redo rescue retry \
               return self super then unless until when while yield",
    line_comments: &["#"],
    block_comment: Some(("=begin", "\n=end")),
    quotes: &[
        Quote::long(ONE),
        Quote::long(TWO).holding(&["#{"]),
        Quote::long("`").holding(&["#{"]),
    ],
    habits: &[
        Habit::OptionalSemicolons,
        Habit::Patterns,
        Habit::Heredocs,
        Habit::PercentLiterals,
    ],
};

const SWIFT: Lexicon = Lexicon {
    keywords: "Self as await break case catch continue default defer do else fallthrough for func guard if in \
               is let nil repeat return self super switch throw try var where while",
    quotes: &[
        Quote::line(TWO).holding(&["\\("]),
        Quote::long(THREE_TWOS).holding(&["\\("]),
    ],
    habits: &[
        Habit::NestedComments,
        Habit::OptionalSemicolons,
        Habit::Fences,
    ],
    ..BRACED
};

const DART: Lexicon = Lexicon {
    keywords: "as assert await break case catch const continue default do else final finally for if in is new \
               null rethrow return super switch this throw try var while yield",
    quotes: &[
        Quote::line(ONE).expanding(&["${"]),
        Quote::line(TWO).expanding(&["${"]),
        Quote::long(THREE_ONES).expanding(&["${"]),
        Quote::long(THREE_TWOS).expanding(&["${"]),
        Quote::line(ONE).after("r").raw(),
        Quote::line(TWO).after("r").raw(),
        Quote::long(THREE_ONES).after("r").raw(),
        Quote::long(THREE_TWOS).after("r").raw(),
    ],
    habits: &[Habit::NestedComments],
    ..BRACED
};

const BASH: Lexicon = Lexicon {
    keywords: "break case continue do done elif else esac fi for if in local return select then until while",
    line_comments: &["#"],
    block_comment: None,
    quotes: &[
        Quote::long(ONE).raw(),
        Quote::long(ONE).after("$"),
        Quote::long(TWO).expanding(&["$(", "${"]),
    ],
    habits: &[
        Habit::OptionalSemicolons,
        Habit::Sigils,
        Habit::Commands,
        Habit::Heredocs,
    ],
};

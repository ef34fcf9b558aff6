//! `#if`: which side the usual build takes. That is 64-bit Linux, with every feature on
//! and no debugging.
//!
//! Both sides are kept, and one that the usual build leaves out is dormant. Only `#if 0` is dropped, and the other
//! sides of a choice that cuts through a bracket or a function's head.

use super::lexer::{Kind, Lexed, Token};

/// Words of the macros, folders and files that are for other platforms.
const OTHER_PLATFORMS: &[&str] = &[
    "win32",
    "win64",
    "windows",
    "win",
    "winhttp",
    "msc",
    "msvc",
    "mingw",
    "mingw32",
    "mingw64",
    "cygwin",
    "apple",
    "darwin",
    "macos",
    "macosx",
    "osx",
    "ios",
    "android",
    "freebsd",
    "openbsd",
    "netbsd",
    "dragonfly",
    "dragonflybsd",
    "bsd",
    "solaris",
    "sun",
    "sunos",
    "aix",
    "hpux",
    "haiku",
    "fuchsia",
    "emscripten",
    "wasi",
    "arm",
    "aarch64",
    "mips",
    "powerpc",
    "ppc",
    "sparc",
    "s390",
    "i386",
];
/// Words of the macros that take a feature away, or that only its developers set.
const SELDOM_SET: &[&str] = &[
    "NO",
    "DISABLE",
    "DISABLED",
    "WITHOUT",
    "OMIT",
    "DEBUG",
    "EXPERIMENTAL",
    "VALGRIND",
    "DOXYGEN",
];
const THIS_PLATFORM: &[&str] = &[
    "__linux__",
    "__linux",
    "__unix__",
    "__GNUC__",
    "__x86_64__",
    "__STDC__",
];

fn names_other_platform(word: &str) -> bool {
    OTHER_PLATFORMS
        .iter()
        .any(|it| it.eq_ignore_ascii_case(word))
}

/// By a folder such as `win32` or `arch/arm`, or a name that ends as `env_windows.cc` does.
pub(super) fn is_for_other_platform(path: &str) -> bool {
    let folders = || callweave_facts::folder_of(path).split('/');
    let is_other_arch = folders()
        .zip(folders().skip(1))
        .any(|it| it.0 == "arch" && !it.1.starts_with("x86"));
    is_other_arch
        || folders()
            .chain(super::stem(path).rsplit(['_', '-']).next())
            .any(names_other_platform)
}

/// A condition's value, and whether that is known or only usual.
#[derive(Clone, Copy)]
struct Truth {
    holds: bool,
    is_known: bool,
}

impl Truth {
    fn not(self) -> Self {
        Self {
            holds: !self.holds,
            ..self
        }
    }

    fn or(self, other: Self) -> Self {
        let is_known = (self.is_known && other.is_known)
            || [self, other].iter().any(|it| it.holds && it.is_known);
        Self {
            holds: self.holds || other.holds,
            is_known,
        }
    }

    fn and(self, other: Self) -> Self {
        self.not().or(other.not()).not()
    }
}

/// Brackets in a real condition stay far below this.
const MOST_DEPTH: u8 = 16;

fn evaluate(words: &[Token<'_>], depth: u8) -> Truth {
    let usual = Truth {
        holds: true,
        is_known: false,
    };
    let Some(depth) = depth.checked_sub(1) else {
        return usual;
    };
    for (operator, join) in [
        ("||", Truth::or as fn(Truth, Truth) -> Truth),
        ("&&", Truth::and),
    ] {
        let mut open = 0;
        let parts: Vec<&[Token<'_>]> = words
            .split(|it| {
                open += i32::from(it.text == "(") - i32::from(it.text == ")");
                open == 0 && it.text == operator
            })
            .collect();
        if parts.len() > 1 {
            return parts
                .into_iter()
                .map(|it| evaluate(it, depth))
                .reduce(join)
                .unwrap_or(usual);
        }
    }
    match words {
        [first, rest @ ..] if first.text == "!" => evaluate(rest, depth).not(),
        [first, rest @ ..] if first.text == "defined" => evaluate(rest, depth),
        [first, inner @ .., last] if (first.text, last.text) == ("(", ")") => {
            evaluate(inner, depth)
        }
        [only] if only.kind == Kind::Number => Truth {
            holds: only.text != "0",
            is_known: true,
        },
        [only] if THIS_PLATFORM.contains(&only.text) => Truth {
            holds: true,
            is_known: true,
        },
        [first, ..]
            if first.text.split('_').any(names_other_platform)
                && !first.text.starts_with("CONFIG_") =>
        {
            Truth {
                holds: false,
                is_known: true,
            }
        }
        [only] if only.text.split('_').any(|it| SELDOM_SET.contains(&it)) => Truth {
            holds: false,
            is_known: true,
        },
        _ => usual,
    }
}

struct Side {
    /// Where its tokens start, in the code and in macros' bodies.
    starts: [usize; 2],
    truth: Truth,
    is_off: bool,
}

struct Choice<'t> {
    sides: Vec<Side>,
    /// The macro that its `#ifndef` names.
    undefined: Option<&'t str>,
}

#[derive(Default)]
pub(super) struct Conditions<'t> {
    open: Vec<Choice<'t>>,
}

/// Whether the other sides of a choice may follow these tokens without spoiling them.
fn is_whole(side: &[Token<'_>]) -> bool {
    let mut open = 0_i32;
    let is_paired = side.iter().all(|it| {
        open += i32::from(matches!(it.text, "(" | "[" | "{"))
            - i32::from(matches!(it.text, ")" | "]" | "}"));
        open >= 0
    });
    let last_statement = side
        .rsplit(|it| matches!(it.text, ";" | "}"))
        .next()
        .unwrap_or_default();
    let is_head = matches!(last_statement, [first, second, .., last]
        if last.text == ")" && first.kind == Kind::Name && !matches!(first.text, "if" | "else" | "while" | "for")
            && (second.kind == Kind::Name || matches!(second.text, "*" | "::")));
    is_paired && open == 0 && !is_head
}

impl<'t> Conditions<'t> {
    pub fn is_off(&self) -> bool {
        self.open
            .last()
            .and_then(|it| it.sides.last())
            .is_some_and(|it| it.is_off)
    }

    /// Whether a macro is defined only if it was not already. That side is then the usual one.
    pub fn is_guard(&mut self, name: &str) -> bool {
        let guarded = self
            .open
            .last_mut()
            .filter(|it| it.undefined == Some(name) && it.sides.len() == 1);
        guarded.map(|it| it.sides[0].truth.holds = true).is_some()
    }

    pub fn follow(&mut self, verb: &str, words: &[Token<'t>], lexed: &mut Lexed<'t>) {
        let mut choice = match verb {
            "if" | "ifdef" | "ifndef" => Choice {
                sides: Vec::new(),
                undefined: words.first().filter(|_| verb == "ifndef").map(|it| it.text),
            },
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                let Some(choice) = self.open.pop() else {
                    return;
                };
                choice
            }
            _ => return,
        };
        if verb == "endif" {
            return close(&choice.sides, lexed);
        }
        let truth = evaluate(words, MOST_DEPTH);
        choice.sides.push(Side {
            starts: [lexed.code.len(), lexed.bodies.len()],
            truth: if verb.ends_with("ndef") {
                truth.not()
            } else {
                truth
            },
            is_off: self.is_off() || matches!(words, [only] if only.text == "0"),
        });
        self.open.push(choice);
    }
}

fn close(sides: &[Side], lexed: &mut Lexed<'_>) {
    let possible = || sides.iter().position(|it| !it.truth.is_known);
    let taken = sides.iter().position(|it| it.truth.holds).or_else(possible);
    let ends = [lexed.code.len(), lexed.bodies.len()];
    let range = |at: usize, list: usize| {
        sides[at].starts[list]..sides.get(at + 1).map_or(ends[list], |it| it.starts[list])
    };
    for at in (0..sides.len()).filter(|&it| Some(it) != taken) {
        let tokens = lexed.code[range(at, 0)]
            .iter_mut()
            .chain(&mut lexed.bodies[range(at, 1)]);
        tokens.for_each(|it| it.is_dormant = true);
    }
    let filled: Vec<usize> = (0..sides.len())
        .filter(|&it| !range(it, 0).is_empty())
        .collect();
    if filled.len() > 1 && !filled.iter().all(|&it| is_whole(&lexed.code[range(it, 0)])) {
        let kept = taken.filter(|it| filled.contains(it)).unwrap_or(filled[0]);
        for &at in filled.iter().rev().filter(|&&it| it != kept) {
            lexed.code.drain(range(at, 0));
        }
    }
}

//! Copies that are probably kept apart on purpose.

use callweave_facts::{BindingFlags, FileRole, folder_of};
use callweave_index::Symbol;
use callweave_index::words::parts;
use rustc_hash::FxHashSet;

/// Systems and processors, as files, folders and functions are named for them. Digits after one are passed over.
const PLATFORMS: &str = "aarch aix amd android arm bsd cygwin darwin dragonfly freebsd illumos ios linux loong \
                         mac macos mips mipsle netbsd openbsd osx plan9 posix ppc ppc64le riscv s390x solaris \
                         unix wasi wasip wasm win windows x64 x86";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Platforms,
    Overloads,
    Examples,
}

impl Purpose {
    /// `None` unless it accounts for every copy.
    pub fn of(symbols: &[Symbol<'_>]) -> Option<Self> {
        let is_one = |key: &dyn Fn(Symbol<'_>) -> (String, String)| {
            let first = key(symbols[0]);
            symbols[1..].iter().all(|&it| key(it) == first)
        };
        let is_conditional = || symbols.iter().any(|&it| is_conditional(it));
        let name = |it: Symbol<'_>| it.qualified_name();
        if symbols
            .iter()
            .filter(|it| it.role() != FileRole::Example)
            .count()
            < 2
        {
            Some(Self::Examples)
        } else if is_one(&|it| (name(it), folder_of(it.path()).to_owned())) && is_conditional() {
            Some(Self::Platforms)
        } else if is_one(&|it| (name(it), it.path().to_owned())) {
            // One trait's method, given to several types, has one name too.
            let headers: FxHashSet<&str> = symbols.iter().map(|it| it.header()).collect();
            (headers.len() > 1).then_some(Self::Overloads)
        } else {
            is_one(&|it| (without_platforms(&name(it)), without_platforms(it.path())))
                .then_some(Self::Platforms)
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Platforms => "each is for another platform or build",
            Self::Overloads => "they are overloads of one name",
            Self::Examples => "examples are meant to stand alone",
        }
    }
}

/// Whether the usual build leaves it out.
fn is_conditional(symbol: Symbol<'_>) -> bool {
    let mut bindings = symbol.facts.bindings.iter();
    symbol.facts.dormant
        || bindings.any(|it| {
            it.definition == Some(symbol.local) && it.flags.contains(BindingFlags::DORMANT)
        })
}

fn without_platforms(text: &str) -> String {
    let is_platform = |word: &str| {
        let stem = word.trim_end_matches(|it: char| it.is_ascii_digit());
        PLATFORMS
            .split(' ')
            .any(|it| it.eq_ignore_ascii_case(word) || it.eq_ignore_ascii_case(stem))
    };
    let words = text.split(|it: char| !it.is_alphanumeric());
    let kept = words.filter(|it| !is_platform(it)).map(|word| {
        let platforms = parts(word).filter(|it| is_platform(it));
        platforms.fold(word.to_owned(), |word, it| word.replacen(it, "", 1))
    });
    kept.collect()
}

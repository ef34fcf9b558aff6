//! Build constraints: the platforms on which a file is compiled.

use callweave_facts::file_name;

/// The first is the usual one. Each system and each architecture stands at least once.
const PLATFORMS: [(&str, &str); 28] = [
    ("linux", "amd64"),
    ("linux", "arm64"),
    ("linux", "386"),
    ("linux", "arm"),
    ("linux", "riscv64"),
    ("linux", "ppc64le"),
    ("linux", "s390x"),
    ("linux", "loong64"),
    ("linux", "mips"),
    ("linux", "mipsle"),
    ("linux", "mips64"),
    ("linux", "mips64le"),
    ("darwin", "amd64"),
    ("darwin", "arm64"),
    ("windows", "amd64"),
    ("windows", "arm64"),
    ("freebsd", "amd64"),
    ("netbsd", "amd64"),
    ("openbsd", "amd64"),
    ("dragonfly", "amd64"),
    ("solaris", "amd64"),
    ("illumos", "amd64"),
    ("aix", "ppc64"),
    ("plan9", "amd64"),
    ("android", "arm64"),
    ("ios", "arm64"),
    ("js", "wasm"),
    ("wasip1", "wasm"),
];

pub(super) struct Constraint {
    /// A bit for each platform on which some choice of tags compiles the file.
    pub platforms: u32,
    /// Whether the usual platform compiles it with no tags given.
    pub is_usual: bool,
    /// Whether it is a program of its own, run by name.
    pub is_ignored: bool,
}

/// `head` is the text before the package clause.
pub(super) fn of(path: &str, head: &str) -> Constraint {
    let line = head
        .lines()
        .find_map(|it| it.trim().strip_prefix("//go:build "))
        .unwrap_or("gc");
    let spaced = ["(", ")", "!", "&&", "||"]
        .iter()
        .fold(line.to_owned(), |line, it| {
            line.replace(it, &format!(" {it} "))
        });
    let tokens: Vec<&str> = spaced.split_whitespace().take(1_000).collect();
    let stem = file_name(path)
        .trim_end_matches(".go")
        .trim_end_matches("_test");
    let parts: Vec<&str> = stem.split('_').skip(1).collect();
    let suffixes: Vec<&str> = parts
        .into_iter()
        .rev()
        .take(2)
        .take_while(|it| is_platform(it))
        .collect();
    let holds = |platform, others| {
        suffixes.iter().all(|it| has_tag(platform, it, others))
            && any(&mut tokens.iter().copied(), &|tag| {
                has_tag(platform, tag, others)
            })
    };
    let possible = PLATFORMS
        .iter()
        .enumerate()
        .filter(|(_, it)| holds(**it, None) || holds(**it, Some(true)) || holds(**it, Some(false)));
    Constraint {
        platforms: possible.map(|(index, _)| 1 << index).sum(),
        is_usual: holds(PLATFORMS[0], None),
        is_ignored: line.trim() == "ignore",
    }
}

fn is_platform(tag: &str) -> bool {
    PLATFORMS.iter().any(|it| it.0 == tag || it.1 == tag)
}

/// `others` sets every tag that is not a platform's; `None` leaves them as the toolchain does.
fn has_tag((system, architecture): (&str, &str), tag: &str, others: Option<bool>) -> bool {
    match (tag, system) {
        ("linux", "android") | ("darwin", "ios") | ("solaris", "illumos") => true,
        ("unix", _) => !matches!(system, "windows" | "plan9" | "js" | "wasip1"),
        _ if is_platform(tag) => tag == system || tag == architecture,
        _ => others.unwrap_or(matches!(tag, "gc" | "cgo") || tag.starts_with("go1")),
    }
}

fn any<'a>(tokens: &mut impl Iterator<Item = &'a str>, has: &dyn Fn(&str) -> bool) -> bool {
    let (mut earlier, mut all) = (false, true);
    let mut negated = false;
    while let Some(token) = tokens.next().filter(|&it| it != ")") {
        match token {
            "!" => negated = !negated,
            "&&" => {}
            "||" => (earlier, all) = (earlier || all, true),
            _ => {
                all &= std::mem::take(&mut negated)
                    != if token == "(" {
                        any(tokens, has)
                    } else {
                        has(token)
                    }
            }
        }
    }
    earlier || all
}

#[cfg(test)]
mod tests {
    use super::of;

    #[test]
    fn names_and_lines_decide_what_is_usual() {
        let usual = |path, line| of(path, line).is_usual;
        assert!(usual("a.go", "") && usual("windows.go", "") && usual("a_linux_amd64_test.go", ""));
        assert!(!usual("a_windows.go", "") && !usual("a_linux_arm64.go", ""));
        assert!(usual(
            "a.go",
            "//go:build !(windows || plan9) && go1.21\r\n"
        ));
        assert!(usual("a.go", "//go:build darwin && cgo || unix"));
        assert!(!usual("a.go", "//go:build linux && sonic"));
    }

    #[test]
    fn rival_platforms_share_no_build() {
        assert_eq!(
            of("a_windows.go", "").platforms & of("b.go", "//go:build unix").platforms,
            0
        );
        assert_ne!(
            of("a_windows.go", "").platforms & of("b.go", "//go:build sonic").platforms,
            0
        );
    }
}

//! `CODEOWNERS`, as GitHub and GitLab read it.

use callweave_facts::{Source, decode};
use gix::glob::wildmatch;

use crate::addresses::alias;

/// Each service takes the first that it finds of the three that it knows, in this order.
const PLACES: [&str; 4] = [
    ".github/CODEOWNERS",
    "CODEOWNERS",
    "docs/CODEOWNERS",
    ".gitlab/CODEOWNERS",
];

pub struct CodeOwners {
    pub path: &'static str,
    /// The lines that the service would pass over as invalid.
    pub skipped_lines: Vec<usize>,
    /// GitHub has only the first, which has no name.
    sections: Vec<Section>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Service {
    GitHub,
    GitLab,
}

#[derive(Default)]
struct Section {
    name: String,
    rules: Vec<Rule>,
    /// What matches one of these has no owner in the section, whatever the order.
    exclusions: Vec<Pattern>,
}

struct Rule {
    pattern: Pattern,
    owners: Vec<String>,
}

/// Globs for a whole path from the root.
struct Pattern(Vec<String>);

impl CodeOwners {
    pub fn find(source: &dyn Source) -> Option<Self> {
        let (path, bytes) = PLACES
            .into_iter()
            .find_map(|it| Some((it, source.read(it).ok()?)))?;
        let text = decode(&bytes);
        let is_gitlab_s = |line: &str| heading(line).is_some() || line.starts_with('!');
        let is_gitlab = path.starts_with(".gitlab/")
            || !path.starts_with(".github/")
                && (text.lines().map(str::trim).any(is_gitlab_s)
                    || source.read(".gitlab-ci.yml").is_ok());
        let service = if is_gitlab {
            Service::GitLab
        } else {
            Service::GitHub
        };
        Some(Self::parse(path, &text, service))
    }

    fn parse(path: &'static str, text: &str, service: Service) -> Self {
        let (mut sections, mut skipped_lines) = (vec![Section::default()], Vec::new());
        let (mut current, mut defaults) = (0, Vec::new());
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            if let Some((name, rest)) = heading(line).filter(|_| service == Service::GitLab) {
                let name = name.to_lowercase();
                current = (sections.iter().position(|it| it.name == name)).unwrap_or_else(|| {
                    sections.push(Section {
                        name,
                        ..Section::default()
                    });
                    sections.len() - 1
                });
                defaults = owners_in(rest, service).unwrap_or_default();
                continue;
            }
            let (pattern, rest) = split_pattern(line);
            let section = &mut sections[current];
            match (pattern.strip_prefix('!'), owners_in(rest, service)) {
                (Some(excluded), _) if service == Service::GitLab => {
                    section.exclusions.push(Pattern::new(excluded, service));
                }
                (None, Some(own)) => section.rules.push(Rule {
                    pattern: Pattern::new(pattern, service),
                    owners: if own.is_empty() {
                        defaults.clone()
                    } else {
                        own
                    },
                }),
                _ => skipped_lines.push(number),
            }
        }
        Self {
            path,
            skipped_lines,
            sections,
        }
    }

    /// Those of the last matching rule of each section.
    pub fn of(&self, path: &str) -> Vec<String> {
        let sections = self.sections.iter();
        let rules = sections
            .filter(|section| !section.exclusions.iter().any(|it| it.matches(path)))
            .filter_map(|section| section.rules.iter().rfind(|it| it.pattern.matches(path)));
        let mut owners = Vec::new();
        for owner in rules.flat_map(|it| &it.owners) {
            if !owners.contains(owner) {
                owners.push(owner.clone());
            }
        }
        owners
    }
}

/// The name in `^[Name][2] @owner`, and what follows the brackets.
fn heading(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_prefix('^').unwrap_or(line);
    let (name, rest) = line.strip_prefix('[')?.split_once(']')?;
    let approvals = rest.strip_prefix('[').and_then(|it| it.split_once(']'));
    let rest = approvals.map_or(rest, |it| it.1);
    (!name.is_empty() && rest.chars().next().is_none_or(char::is_whitespace))
        .then_some((name, rest))
}

/// At the first space that is not escaped.
fn split_pattern(line: &str) -> (&str, &str) {
    let mut spaces = line.match_indices(char::is_whitespace).map(|it| it.0);
    let end = spaces.find(|&it| !line[..it].ends_with('\\'));
    line.split_at(end.unwrap_or(line.len()))
}

/// `None` if they make the line invalid. GitLab takes whatever looks like an owner, even in a comment.
fn owners_in(text: &str, service: Service) -> Option<Vec<String>> {
    let owner = |word: &str| match word.split_once('@')? {
        (_, "") => None,
        _ if word.contains(',') => None,
        ("", name) if !name.trim_start_matches('@').contains('@') => Some(word.to_owned()),
        _ => Some(alias(word.trim_matches(['<', '>', '(', ')', '#', '@']))),
    };
    match service {
        Service::GitHub => {
            let words = text.split_whitespace();
            let words = words.take_while(|it| !it.starts_with('#'));
            words.map(owner).collect()
        }
        Service::GitLab => {
            let words = text.split(|it: char| it.is_whitespace() || it == ',');
            Some(words.filter_map(owner).collect())
        }
    }
}

impl Pattern {
    fn new(written: &str, service: Service) -> Self {
        let is_github = service == Service::GitHub;
        let core = written.trim_matches('/');
        let is_anchored = written.starts_with('/') || is_github && core.contains('/');
        let start = if is_anchored { "" } else { "**/" };
        let glob = match is_github {
            true => format!("{start}{}", core.replace("\\[", "[").replace('[', "\\[")),
            false => format!("{start}{core}"),
        };
        let below = format!("{glob}/**");
        Self(match written.ends_with('/') {
            true if core.is_empty() => vec!["**".to_owned()],
            true => vec![below],
            // As in `.gitignore`, a name may be a folder's. But `docs/*` stops at the files in `docs`.
            false if is_github && !written.ends_with("/*") => vec![glob, below],
            false => vec![glob],
        })
    }

    fn matches(&self, path: &str) -> bool {
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        (self.0.iter()).any(|glob| wildmatch(glob.as_str().into(), path.into(), mode))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(service: Service, text: &str, expected: &[(&str, &str)]) -> Vec<usize> {
        let owners = CodeOwners::parse("CODEOWNERS", text, service);
        for (path, names) in expected {
            assert_eq!(owners.of(path).join(" "), *names, "{path}");
        }
        owners.skipped_lines
    }

    #[test]
    fn github_takes_the_last_valid_rule() {
        let text = r"* @all
            *.sql @data @shop/dba # ask @nobody
            guide/* @writers
            cache/ @speed
            **/fixtures @testers
            /web @front
            /web/free
            /pages/[id].ts @router
            old\ stuff/ @archive
            !*.sql @negated
            *.py pythonistas
            *.rb @a, @b";
        let expected = [
            ("main.py", "@all"),
            ("db/up.sql", "@data @shop/dba"),
            ("guide/start.md", "@writers"),
            ("guide/deep/start.md", "@all"),
            ("src/guide/start.md", "@all"),
            ("src/cache/deep/lru.rs", "@speed"),
            ("src/cache", "@all"),
            ("a/b/fixtures/c/d.json", "@testers"),
            ("web/app/main.ts", "@front"),
            ("Web/main.ts", "@all"),
            ("src/web/main.ts", "@all"),
            ("web/free/main.ts", ""),
            ("pages/[id].ts", "@router"),
            ("pages/i.ts", "@all"),
            ("old stuff/a.c", "@archive"),
        ];
        assert_eq!(check(Service::GitHub, text, &expected), [10, 11, 12]);
    }

    #[test]
    fn gitlab_takes_a_rule_from_each_section() {
        let text = r"* @all
            !*.lock
            /main.lock @never
            \#notes.md @hash

            ^[Back end][2] @back @@maintainer
            api/
            inner/api.rs @inner # and @helper

            [Writing]
            /guide/**/*.md @writers
            /guide @nothing-below

            [BACK END]
            /api/old/ @veterans";
        let expected = [
            ("main.lock", ""),
            ("a/#notes.md", "@hash"),
            ("src/api/v1/list.rs", "@all @back @@maintainer"),
            ("api/deps.lock", "@back @@maintainer"),
            ("deep/inner/api.rs", "@all @inner @helper"),
            ("guide/start.md", "@all @writers"),
            ("guide/logo.svg", "@all"),
            ("api/old/list.rs", "@all @veterans"),
        ];
        assert!(check(Service::GitLab, text, &expected).is_empty());
    }
}

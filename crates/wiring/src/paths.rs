//! Routes' paths: joining them, writing every framework's parameters one way, and matching URLs against them.

/// Stands in a string for a part that is not known.
pub(crate) const HOLE: char = '\u{1}';
/// A hole, as answers write it.
pub(crate) const UNKNOWN: &str = "{?}";
pub(crate) const UNKNOWN_PREFIX: &str = "/{?}";
/// The pattern that covers every path.
pub(crate) const ANYTHING: &str = "/{*}";

pub(crate) const VERBS: [&str; 9] = [
    "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT",
];
/// Each group in brackets doubles the forms of a path.
const MOST_OPTIONAL: usize = 4;

/// The HTTP method that a word is, in any case.
pub(crate) fn verb(word: &str) -> Option<String> {
    let found = VERBS.iter().find(|it| it.eq_ignore_ascii_case(word));
    found.map(|it| (*it).to_owned())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Joining {
    /// End to end, as written.
    Plain,
    /// With one slash between them. A slash at the end counts.
    Slashed,
    /// The same, and a slash at the end does not count.
    Trimmed,
    /// The words of a command.
    Words,
}

impl Joining {
    pub fn join(self, head: &str, tail: &str) -> String {
        match self {
            _ if head.is_empty() || tail.is_empty() => format!("{head}{tail}"),
            Self::Plain => format!("{head}{tail}"),
            Self::Words => format!("{head} {tail}"),
            _ if tail.starts_with("(/") => format!("{}{tail}", head.trim_end_matches('/')),
            _ => format!(
                "{}/{}",
                head.trim_end_matches('/'),
                tail.trim_start_matches('/')
            ),
        }
    }

    pub fn finish(self, path: &str) -> String {
        match self {
            Self::Words => path.replace(HOLE, UNKNOWN),
            Self::Trimmed => tidy(path.trim_end_matches('/')),
            _ => tidy(path),
        }
    }
}

/// The length of the bracketed text at the start of `text`, with its brackets.
fn bracketed(text: &str, open: char, close: char) -> Option<usize> {
    let (mut depth, mut is_escaped) = (0, false);
    let end = text.strip_prefix(open).and(text.find(|it| {
        depth += i32::from(it == open && !is_escaped) - i32::from(it == close && !is_escaped);
        is_escaped = it == '\\' && !is_escaped;
        depth == 0
    }));
    end.map(|it| it + 1)
}

fn name_at(text: &str) -> &str {
    let end = text.find(|it: char| !it.is_alphanumeric() && it != '_');
    &text[..end.unwrap_or(text.len())]
}

/// A path with a slash before it, and with its parameters as `{name}` and `{*name}`.
pub(crate) fn tidy(path: &str) -> String {
    let (mut tidied, mut rest) = (String::from("/"), path.trim_start_matches('/'));
    while let Some(first) = rest.chars().next() {
        let opens_part = tidied.ends_with(['/', '(', '.', '-', '~', '@']);
        let (written, length) = match first {
            HOLE => (UNKNOWN.to_owned(), 1),
            '{' if let Some(length) = bracketed(rest, '{', '}') => {
                (braced(&rest[1..length - 1]), length)
            }
            '<' if let Some(length) = bracketed(rest, '<', '>') => {
                let inner = &rest[1..length - 1];
                let is_rest = inner.starts_with("path:") || inner.ends_with("..");
                let name = name_at(inner.rsplit(':').next().unwrap_or(inner));
                (parameter(name, is_rest), length)
            }
            ':' if opens_part && !name_at(&rest[1..]).is_empty() => {
                let name = name_at(&rest[1..]);
                let after = &rest[1 + name.len()..];
                let limit = bracketed(after, '(', ')')
                    .filter(|_| !after.starts_with("(/") && !after.starts_with("(."));
                let limit = limit
                    .or(bracketed(after, '{', '}').filter(|_| !after.starts_with("{/")))
                    .unwrap_or(0);
                let mark = after[limit..]
                    .chars()
                    .next()
                    .filter(|it| "?*+".contains(*it));
                let length = 1 + name.len() + limit + usize::from(mark.is_some());
                match mark {
                    Some('?') => (format!("{{{name}?}}"), length),
                    mark => (parameter(name, mark.is_some()), length),
                }
            }
            '*' => {
                let after = rest.trim_start_matches('*');
                (
                    parameter(name_at(after), true),
                    rest.len() - after.len() + name_at(after).len(),
                )
            }
            '/' if tidied.ends_with('/') => (String::new(), 1),
            _ => (first.to_string(), first.len_utf8()),
        };
        tidied.push_str(&written);
        rest = &rest[length..];
    }
    tidied
}

fn parameter(name: &str, is_rest: bool) -> String {
    format!("{{{}{name}}}", if is_rest { "*" } else { "" })
}

fn braced(inner: &str) -> String {
    let name = name_at(inner.trim_start_matches(['*', ' ']));
    match inner {
        "$" => String::new(),
        "?" => UNKNOWN.to_owned(),
        _ if inner.starts_with('/') => format!("({})", tidy(inner)),
        _ if inner.ends_with('?') => format!("{{{name}?}}"),
        _ => {
            let takes_rest = ["...", ":path", ".*", ".+"]
                .iter()
                .any(|it| inner.ends_with(it));
            parameter(name, inner.starts_with('*') || takes_rest)
        }
    }
}

/// A path for a regular expression, with a parameter for each group and for each run that is not literal.
pub(crate) fn from_regex(pattern: &str) -> String {
    let mut rest = pattern.trim_start_matches('^').trim_start_matches("\\A");
    let mut path = String::new();
    while let Some(first) = rest.chars().next() {
        let escaped = rest[first.len_utf8()..]
            .chars()
            .next()
            .filter(|_| first == '\\');
        let group = bracketed(rest, '(', ')');
        let length = (group.or(bracketed(rest, '[', ']')))
            .unwrap_or(first.len_utf8() + escaped.map_or(0, char::len_utf8));
        let (atom, after) = rest.split_at(length);
        let repeat = bracketed(after, '{', '}');
        let repeat =
            repeat.unwrap_or(after.len() - after.trim_start_matches(['*', '+', '?']).len());
        let is_optional = &after[..repeat] == "?";
        let named = ["(?P<", "(?<"].iter().find_map(|it| atom.strip_prefix(it));
        let takes_rest = atom.contains(".*)") || atom.contains(".+)") || atom == "." && repeat > 0;
        match (named, escaped) {
            (Some(named), _) => path.push_str(&parameter(name_at(named), takes_rest)),
            _ if ["$", "\\Z", "\\z"].contains(&atom)
                || atom.starts_with("(?=")
                || atom.starts_with("(?!") => {}
            _ if atom.starts_with("(?:")
                && !atom.contains('|')
                && atom.len() < pattern.len().min(200) =>
            {
                let inner = from_regex(&atom[3..length - 1]);
                path.push_str(&if is_optional {
                    format!("({inner})")
                } else {
                    inner
                });
            }
            (_, Some(mark)) if !mark.is_alphanumeric() => path.push(mark),
            (_, None) if atom.len() == first.len_utf8() && (repeat == 0 || is_optional) => {
                path.push(first)
            }
            _ if path.ends_with('}') => {}
            _ => path.push_str(&parameter("", takes_rest)),
        }
        rest = &after[repeat..];
    }
    path
}

/// Whether a guard's pattern takes in a route's path.
pub(crate) fn covers(pattern: &str, path: &str) -> bool {
    let mut own = segments(path);
    for wanted in segments(pattern) {
        if wanted.starts_with("{*") {
            return true;
        }
        if !own
            .next()
            .is_some_and(|it| it == wanted || wanted.starts_with('{') && wanted != UNKNOWN)
        {
            return false;
        }
    }
    own.next().is_none()
}

fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|it| !it.is_empty())
}

/// The words that every URL of a route holds.
pub(crate) fn fixed_segments(path: &str) -> impl Iterator<Item = &str> {
    let required = path.split('(').next().unwrap_or(path);
    segments(required).filter(|it| !it.contains('{'))
}

/// A path with and without each of its optional groups.
fn forms(path: &str, left: usize) -> Vec<String> {
    let group = path
        .find('(')
        .and_then(|at| Some((at, at + bracketed(&path[at..], '(', ')')?)));
    let Some((start, end)) = group.filter(|_| left > 0) else {
        return vec![path.to_owned()];
    };
    let inner = ["", &path[start + 1..end - 1]];
    let both = inner.map(|it| forms(&format!("{}{it}{}", &path[..start], &path[end..]), left - 1));
    both.concat()
}

/// How well a URL's path fits a route, if it does; higher is better. Either may have unknown parts.
pub(crate) fn fit(route: &str, url: &str) -> Option<u32> {
    let (has_base, same_end) = (
        url.starts_with(HOLE),
        route.ends_with('/') == url.ends_with('/'),
    );
    let url = url.trim_start_matches(HOLE);
    let given: Vec<&str> = segments(url).collect();
    let best = forms(route, MOST_OPTIONAL).into_iter().flat_map(|form| {
        let has_prefix = form.starts_with(UNKNOWN_PREFIX);
        let own: Vec<&str> = segments(form.trim_start_matches(UNKNOWN_PREFIX)).collect();
        // What is not known at the start of one may be any number of the other's segments.
        let by_base = (0..if has_base { own.len().max(1) } else { 1 }).map(|it| (it, 0));
        let by_prefix = (1..if has_prefix { given.len() } else { 0 }).map(|it| (0, it));
        let scores = by_base.chain(by_prefix).filter_map(|(skipped, ignored)| {
            let score = fit_segments(&own[skipped..], &given[ignored..])?;
            (skipped + ignored == 0 && !has_base || score >= LITERAL)
                .then(|| (8 * score).saturating_sub(2 * skipped as u32))
        });
        scores.max()
    });
    best.max().map(|it| it + u32::from(same_end))
}

/// The points for a segment that both spell out.
const LITERAL: u32 = 100;

fn fit_segments(own: &[&str], given: &[&str]) -> Option<u32> {
    let mut score = 1;
    for (place, wanted) in own.iter().enumerate() {
        score += match given.get(place) {
            _ if wanted.starts_with("{*") => return Some(score - 1),
            None if wanted.ends_with("?}") && *wanted != UNKNOWN => 0,
            None => return None,
            Some(given) if given == wanted => LITERAL,
            Some(given) => fit_segment(wanted, given)?,
        };
    }
    (given.len() <= own.len()).then_some(score)
}

fn fit_segment(wanted: &str, given: &str) -> Option<u32> {
    let (Some(open), Some(close)) = (wanted.find('{'), wanted.rfind('}')) else {
        // A query that is built apart follows the last segment.
        return (given.strip_suffix(HOLE) == Some(wanted)).then_some(LITERAL);
    };
    let (before, after) = (&wanted[..open], &wanted[close + 1..]);
    let fits = given.starts_with(before) && given.ends_with(after);
    fits.then_some(if before.is_empty() && after.is_empty() {
        2
    } else {
        3
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn every_framework_s_parameters_are_written_one_way() {
        for written in [
            "a/<int:id>",
            "/a/:id",
            "/a/:id(\\d+)",
            "/a/{id:[0-9]{2}}",
            "/a/{id<\\d+>}",
            "/a//<id>",
        ] {
            assert_eq!(tidy(written), "/a/{id}", "{written}");
        }
        for written in [
            "/<path:p>",
            "/*p",
            "/{p...}",
            "/{**p}",
            "/<p..>",
            "/:p*",
            "/{p:path}",
        ] {
            assert_eq!(tidy(written), "/{*p}", "{written}");
        }
        assert_eq!(tidy("/a:batch/:b?/{$}"), "/a:batch/{b?}/");
        assert_eq!(
            tidy("/top(/:length(/page/:page))"),
            "/top(/{length}(/page/{page}))"
        );
        assert_eq!(
            from_regex(r"^a/(?P<id>[0-9]+)/\d{4}/b\.txt/?$"),
            "a/{id}/{}/b.txt/"
        );
        assert_eq!(from_regex(r"^a(?:/(?P<rest>.*))?$"), "a(/{*rest})");
    }

    #[test]
    fn the_more_literal_route_fits_better() {
        assert!(fit("/users/me", "/users/me") > fit("/users/{id}", "/users/me"));
        assert!(fit("/users/{id}", "/users/1") > fit("/users/{*rest}", "/users/1"));
        assert_eq!(fit("/users/me", "/users/\u{1}"), None);
        assert_eq!(fit("/users/{id}", "/users"), None);
        assert!(fit("/top(/{length})", "/top").is_some());
        assert!(fit("/api/users", "\u{1}/users").is_some());
        assert_eq!(fit("/api/{id}", "\u{1}/\u{1}"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_is_a_path_that_covers_itself(text in "[a/:<>{}()\\[\\]*?.\\\\é$^+P\u{1}]{0,24}") {
            let path = tidy(&from_regex(&text));
            fit(&path, &text);
            fit(&tidy(&text), &text);
            prop_assert!(path.starts_with('/') && covers(&path, &path) && covers(ANYTHING, &path));
        }
    }
}

//! The places that an answer's text cites.

use std::sync::LazyLock;

use regex::Regex;

/// `path:12` or `path:12-20`, which may follow the name that it is the place of: `` `save` (a.py:12) ``.
static CITATION: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:(?:`|\*\*)(?<name>[\w.:]+)(?:\(\))?(?:`|\*\*)(?:\s+(?:is|defined|declared|found|located|at|in))*[\s(\[`*,:–—-]*)?";
    let path = r"(?<path>(?:\w+://)?(?:[\w.@+$~-]*/|\[[\w.]+\]/|\([\w-]+\)/)*(?:(?:[\w.@+$-]*|\[[\w.]+\])\.[A-Za-z]\w*|[A-Z]\w+file))";
    let lines = r":L?(?<line>[0-9]{1,9})(?:[-–]L?(?<last>[0-9]{1,9}))?";
    Regex::new(&[name, path, lines].concat()).expect("the pattern is tested")
});

#[derive(Debug, PartialEq, Eq)]
pub struct Cited<'t> {
    pub path: &'t str,
    pub line: u32,
    pub last_line: u32,
    /// What the text says is there.
    pub name: Option<&'t str>,
    /// The offset just after it.
    pub end: usize,
}

fn is_host(path: &str) -> bool {
    !path.contains('/')
        && [".com", ".org", ".net", ".io", ".dev", ".local"]
            .iter()
            .any(|it| path.ends_with(it))
}

pub fn citations(text: &str) -> Vec<Cited<'_>> {
    let found = CITATION.captures_iter(text).filter_map(|parts| {
        let part = |name| parts.name(name).map(|it| it.as_str());
        let line = part("line")?.parse().ok()?;
        Some(Cited {
            path: part("path").filter(|it| !it.contains("://") && !is_host(it))?,
            line,
            last_line: part("last").map_or(Ok(line), str::parse).ok()?,
            name: part("name"),
            end: parts.get(0)?.end(),
        })
    });
    found.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_are_found_and_addresses_are_not() {
        let text = "`A.save()` (src/a.py:3-9) calls **b** is defined in `b.rs:7`; see [app/[id]/page.tsx:2], Dockerfile:1, \
                    http://example.org:80 and example.com:80 and 127.0.0.1:8080 at 12:30.";
        let found = citations(text).into_iter();
        assert_eq!(
            Vec::from_iter(found.map(|it| (it.name, it.path, it.line, it.last_line))),
            [
                (Some("A.save"), "src/a.py", 3, 9),
                (Some("b"), "b.rs", 7, 7),
                (None, "app/[id]/page.tsx", 2, 2),
                (None, "Dockerfile", 1, 1)
            ]
        );
    }
}

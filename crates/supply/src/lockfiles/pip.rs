//! pip's requirements files, written by hand, frozen or compiled. A file that another includes with `-r` is
//! a lockfile of its own, so that each pin is listed once and at its line.

use callweave_facts::{file_name, folder_of, join_path};
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Draft, package};
use super::pyproject::{self, key, split};
use super::{Input, lists, read_text};
use crate::{Origin, Package};

/// The words of a path that say that its packages are not shipped.
const DEVELOPMENT_WORDS: &str = "dev develop development test tests testing lint linting doc docs ci typing \
    mypy local e2e benchmark benchmarks";

/// A line, with those that continue it and the comments that follow.
struct Statement<'t> {
    line: u32,
    code: String,
    comments: Vec<&'t str>,
}

pub(super) fn is_requirements(path: &str) -> bool {
    let Some(stem) = file_name(path).strip_suffix(".txt") else {
        return false;
    };
    let stem = stem.to_lowercase();
    stem.starts_with("requirements")
        || stem.ends_with("requirements")
        || (file_name(folder_of(path)) == "requirements" && !lists("readme license", &stem))
}

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let mut draft = Draft::new("pip");
    let (mut found, mut constraints, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    let statements = statements(input.text);
    for statement in &statements {
        let (code, line) = (&*statement.code, statement.line);
        let included = option(code, "-r", "--requirement");
        if let Some(name) = included.or(option(code, "-c", "--constraint")) {
            let path = join_path(folder_of(input.path), name).filter(|_| !name.starts_with('/'));
            match path.and_then(|it| input.graph.files().find_listed(&it)) {
                Some(file) if included.is_some() => draft.includes.push(file),
                Some(file) => constraints.extend(read_text(input.graph, file)),
                None => (draft.gaps).push(format!("line {line} names a file outside the project")),
            }
            continue;
        }
        let code = option(code, "-e", "--editable").unwrap_or(code);
        // Any other option, or one of the project's own folders.
        if code.starts_with('-') || (is_folder(code) && !code.ends_with(".whl")) {
            continue;
        }
        match requirement(code, line) {
            Some(package) => found.push((package, askers(statement))),
            None => faults.push(line),
        }
    }
    if let [first, ref rest @ ..] = faults[..] {
        let more = match rest.len() {
            0 => String::new(),
            more => format!(", like {more} more"),
        };
        (draft.gaps).push(format!("line {first} names no package{more}"));
    }
    let constraints = constraints.iter().flat_map(|it| self::statements(it));
    let pins = constraints.filter_map(|it| requirement(&it.code, it.line));
    let pins = FxHashMap::from_iter(pins.map(|it| (key(&it.name), it.version)));
    let listed = FxHashSet::from_iter(found.iter().map(|it| key(&it.0.name)));
    let mut needs: FxHashMap<String, Vec<String>> = FxHashMap::default();
    for (package, askers) in &found {
        for asker in askers {
            needs
                .entry(key(asker))
                .or_default()
                .push(key(&package.name));
        }
    }
    // A frozen file does not tell what is direct. One with a range in it was written by hand.
    let is_compiled = !needs.is_empty();
    let has_range =
        (found.iter()).any(|it| it.0.version.is_empty() && it.0.origin == Origin::Registry);
    let path = input.path.to_lowercase();
    let mut words = path.split(|it: char| !it.is_alphanumeric());
    let development = words.any(|it| lists(DEVELOPMENT_WORDS, it));
    draft.is_apart = development;
    for (mut package, askers) in found {
        let name = key(&package.name);
        let is_asked = askers.is_empty() || askers.iter().any(|it| !listed.contains(&key(it)));
        package.is_direct = (is_compiled || has_range).then_some(is_asked);
        package.is_development = Some(development);
        if package.version.is_empty() {
            package.version = pins.get(&name).cloned().unwrap_or_default();
        }
        let needs = needs.get(&name).cloned().unwrap_or_default();
        draft.add([name], package, needs);
    }
    pyproject::declare(input, &mut draft);
    Ok(draft)
}

fn statements(text: &str) -> Vec<Statement<'_>> {
    let (mut statements, mut is_continued) = (Vec::<Statement<'_>>::new(), false);
    for (text, line) in text.lines().zip(1..) {
        let mut marks = text.match_indices('#').map(|it| it.0);
        let start = marks.find(|&at| at == 0 || text[..at].ends_with(char::is_whitespace));
        let (code, comment) = text.split_at(start.unwrap_or(text.len()));
        let code = code.trim();
        if !is_continued && !code.is_empty() {
            statements.push(Statement {
                line,
                code: String::new(),
                comments: Vec::new(),
            });
        }
        is_continued = code.ends_with('\\');
        if let Some(last) = statements.last_mut() {
            if !code.is_empty() {
                let joint = if last.code.is_empty() { "" } else { " " };
                (last.code).extend([joint, code.trim_end_matches('\\').trim_end()]);
            }
            // A comment at the margin is about the file.
            last.comments
                .extend(comment.get(1..).filter(|_| start != Some(0)));
        }
    }
    statements
}

fn option<'c>(code: &'c str, short: &str, long: &str) -> Option<&'c str> {
    let long = code
        .strip_prefix(long)
        .filter(|it| it.starts_with([' ', '\t', '=']));
    let value = long.or(code.strip_prefix(short))?;
    Some(
        value
            .trim_start_matches('=')
            .trim()
            .trim_matches(['"', '\'']),
    )
}

fn is_folder(code: &str) -> bool {
    let rest = split(code).1;
    code.starts_with('.') || code.starts_with("file:.") || (rest.starts_with('/') && rest != code)
}

fn requirement(code: &str, line: u32) -> Option<Package> {
    let code = code.split(" --").next()?;
    let (name, rest) = split(code);
    let rest = rest.trim_start();
    let rest = match rest.strip_prefix('[') {
        Some(extras) => extras.split_once(']')?.1.trim_start(),
        None => rest,
    };
    let from = |name: &str, version: &str, url: &str| Package {
        origin: match url.trim_start().starts_with("git") {
            true => Origin::Git,
            false => Origin::Other,
        },
        ..package(name, version, line)
    };
    if let Some(url) = rest.strip_prefix('@') {
        return Some(from(name, "", url));
    } else if let Some((_, egg)) = code.split_once("egg=") {
        return Some(from(split(egg).0, "", code));
    } else if let Some(wheel) = code.strip_suffix(".whl") {
        let mut parts = file_name(wheel).split('-');
        return Some(from(parts.next()?, parts.next()?, code));
    }
    let clauses = rest.split(';').next()?.trim().trim_matches(['(', ')']);
    let is_range = clauses.is_empty() || clauses.starts_with(['=', '<', '>', '~', '!']);
    let mut exact = clauses
        .split(',')
        .filter_map(|it| it.trim().strip_prefix("=="));
    let version = exact.find(|it| !it.contains('*')).unwrap_or_default();
    (is_range && name.starts_with(char::is_alphanumeric))
        .then(|| package(name, version.trim_start_matches('=').trim(), line))
}

/// What stands after `# via`: packages, and the files that ask for it.
fn askers<'t>(statement: &Statement<'t>) -> Vec<&'t str> {
    let mut comments = statement.comments.iter().map(|it| it.trim());
    let first = comments.find_map(|it| {
        it.strip_prefix("via")
            .filter(|it| it.is_empty() || it.starts_with(' '))
    });
    let all = first
        .into_iter()
        .chain(comments)
        .flat_map(|it| it.split(','));
    (all.map(str::trim))
        .filter(|it| !it.is_empty() && !it.starts_with("-c ") && !it.starts_with("--"))
        .collect()
}

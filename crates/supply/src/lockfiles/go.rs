//! `go.mod`. It lists the modules of a build, but not which needs which, nor which only tests need.

use callweave_facts::join_path;

use super::Input;
use super::draft::{Draft, package};
use crate::{Origin, Package};

/// From this release on, `go mod tidy` lists every module that a build needs.
const FIRST_WHOLE: [u32; 2] = [1, 17];

struct Directive<'t> {
    verb: &'t str,
    words: Vec<&'t str>,
    comment: &'t str,
    line: u32,
}

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let directives = directives(input.text)?;
    let all = |verb| directives.iter().filter(move |it| it.verb == verb);
    if !directives.is_empty() && all("module").next().is_none() {
        return Err("it names no module".to_owned());
    }
    let mut draft = Draft::new("go.mod");
    for required in all("require") {
        let [module, version] = required.words[..] else {
            let line = required.line;
            return Err(format!("line {line} is not a module and a version"));
        };
        let replacement = |old: &[&str]| {
            let replacing = all("replace")
                .find(|it| it.words.starts_with(old) && it.words.get(old.len()) == Some(&"=>"));
            replacing.map(|it| &it.words[old.len() + 1..])
        };
        let line = required.line;
        let mut found = match replacement(&[module, version]).or_else(|| replacement(&[module])) {
            Some([name, version]) => package(name, version, line),
            Some([folder]) if is_own(input, folder) => continue,
            Some(_) => Package {
                origin: Origin::Other,
                ..package(module, "", line)
            },
            None => package(module, version, line),
        };
        found.is_direct = Some(required.comment.split(';').next() != Some("indirect"));
        draft.add([module.to_owned()], found, []);
        draft.declare(module.to_owned(), input.folder, module, None);
    }
    let release = all("go").find_map(|it| it.words.first()).unwrap_or(&"");
    let numbers = release.split(|it: char| !it.is_ascii_digit());
    if numbers
        .map_while(|it| it.parse::<u32>().ok())
        .lt(FIRST_WHOLE)
        && all("require").next().is_some()
    {
        let gap = "it is for a Go before 1.17, so it may lack indirect modules";
        draft.gaps.push(gap.to_owned());
    }
    // The `go` line is only a lower bound.
    for toolchain in all("toolchain") {
        if let Some(name) = toolchain.words.first().and_then(|it| it.strip_prefix("go")) {
            let version = name.split('-').next().unwrap_or(name);
            let mut library = package("stdlib", version, toolchain.line);
            (library.is_direct, library.is_development) = (Some(true), Some(false));
            draft.add([], library, []);
        }
    }
    Ok(draft)
}

fn is_own(input: &Input<'_>, folder: &str) -> bool {
    let manifest = join_path(input.folder, &format!("{folder}/go.mod").replace('\\', "/"));
    manifest.is_some_and(|it| input.graph.files().find(&it).is_some())
}

/// With each line of a block as one of its own.
fn directives(text: &str) -> Result<Vec<Directive<'_>>, String> {
    let (mut directives, mut block) = (Vec::new(), None);
    for (text, line) in text.lines().zip(1..) {
        let (code, comment) = text.split_once("//").unwrap_or((text, ""));
        let code = code.trim();
        if let Some(verb) = code.strip_suffix('(') {
            block = Some((verb.trim(), line));
        } else if code == ")" {
            block = None;
        } else if !code.ends_with(')') {
            let mut words = (code.split_whitespace()).map(|it| it.trim_matches(['"', '`']));
            let verb = block.map(|it| it.0).or_else(|| words.next());
            directives.extend(verb.filter(|_| !code.is_empty()).map(|verb| Directive {
                verb,
                words: words.collect(),
                comment: comment.trim(),
                line,
            }));
        }
    }
    match block {
        Some((_, line)) => Err(format!("the block on line {line} is not closed")),
        None => Ok(directives),
    }
}

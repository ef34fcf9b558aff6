//! `Gemfile.lock` and `gems.locked`. Only the Gemfile tells what is for development, and it is read as text.

use callweave_facts::file_name;
use rustc_hash::FxHashMap;

use super::draft::{Draft, package};
use super::{Input, lists};
use crate::{Origin, Package};

const DEVELOPMENT_GROUPS: &str =
    "development dev test doc docs lint rubocop benchmark ci cucumber debug tools";

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let mut draft = Draft::new("Bundler");
    let gemfile = input.beside(match file_name(input.path) {
        "gems.locked" => "gems.rb",
        _ => "Gemfile",
    });
    let gemfile = gemfile.unwrap_or_default();
    let groups = development_by_gem(&gemfile);
    // What is asked for and is not in the Gemfile comes from a gemspec's development dependencies.
    let has_gemspec = gemfile
        .lines()
        .any(|it| it.trim_start().starts_with("gemspec"));
    let unlisted = (has_gemspec && !gemfile.contains("eval")).then_some(true);
    let (mut section, mut folder) = ("", input.folder.to_owned());
    let mut gems: Vec<(Package, Vec<String>)> = Vec::new();
    let mut own = "";
    for (text, line) in input.text.lines().zip(1..) {
        let content = text.trim();
        let name = content.split([' ', '!']).next().unwrap_or_default();
        match (section, text.len() - text.trim_start().len()) {
            _ if content.is_empty() => {}
            (_, 0) => {
                section = content;
                draft.knows_direct |= section == "DEPENDENCIES";
            }
            ("DEPENDENCIES", 2) => {
                let development = groups
                    .get(name)
                    .copied()
                    .or(unlisted.filter(|_| !gemfile.contains(name)));
                draft.declare(name.to_owned(), input.folder, name, development);
            }
            ("PATH", 2) if name == "remote:" => {
                folder = input.rooted(content[name.len()..].trim());
                draft.members.push(folder.clone());
            }
            ("PATH", 4) => own = name,
            ("PATH", 6) => {
                let development = groups.get(own).copied().unwrap_or(false);
                draft.declare(name.to_owned(), &folder, name, Some(development));
            }
            ("GEM" | "GIT" | "PLUGIN SOURCE", 4) => {
                let version = content
                    .split_once(" (")
                    .and_then(|it| it.1.strip_suffix(')'));
                let version = version.ok_or_else(|| format!("line {line} lacks a version"))?;
                // A platform may follow, as in `1.16.0-x86_64-linux`.
                let mut gem = package(name, version.split('-').next().unwrap_or(version), line);
                gem.origin = match section {
                    "GEM" => Origin::Registry,
                    "GIT" => Origin::Git,
                    _ => Origin::Other,
                };
                gems.push((gem, Vec::new()));
            }
            ("GEM" | "GIT" | "PLUGIN SOURCE", 6) => {
                if let Some((_, needs)) = gems.last_mut() {
                    needs.push(name.to_owned());
                }
            }
            _ => {}
        }
    }
    if !draft.knows_direct {
        return Err("it has no DEPENDENCIES section".to_owned());
    }
    for (gem, needs) in gems {
        draft.add([gem.name.clone()], gem, needs);
    }
    Ok(draft)
}

/// Whether each gem is in no group but those for development.
fn development_by_gem(gemfile: &str) -> FxHashMap<&str, bool> {
    let mut gems = FxHashMap::default();
    // The groups of each open block.
    let mut blocks: Vec<Vec<&str>> = Vec::new();
    let mut lines = gemfile
        .lines()
        .map(|it| it.split('#').next().unwrap_or(it).trim());
    while let Some(mut code) = lines.next() {
        let mut words = Vec::new();
        loop {
            let parts = code.split(|it: char| !it.is_alphanumeric() && !"_-.".contains(it));
            words.extend(parts.filter(|it| !it.is_empty()));
            match code.ends_with(',').then(|| lines.next()).flatten() {
                Some(next) => code = next,
                None => break,
            }
        }
        match words[..] {
            ["gem", name, ref options @ ..] => {
                let mut options = options.iter().copied();
                options.find(|it| matches!(*it, "group" | "groups"));
                let all = groups(options).into_iter().chain(blocks.concat());
                let development = all.map(|it| lists(DEVELOPMENT_GROUPS, it)).min();
                *gems.entry(name).or_insert(true) &= development.unwrap_or(false);
            }
            ["end", ..] => drop(blocks.pop()),
            [.., "end"] => {}
            ["group", ref names @ .., "do"] => blocks.push(groups(names.iter().copied())),
            ["if" | "unless" | "case" | "begin" | "def", ..] => blocks.push(Vec::new()),
            _ if code.ends_with(" do") || code.contains(" do |") => blocks.push(Vec::new()),
            _ => {}
        }
    }
    gems
}

/// The words up to the next option. `i` and `w` are of `%i[...]` and `%w[...]`.
fn groups<'w>(words: impl Iterator<Item = &'w str>) -> Vec<&'w str> {
    const OPTIONS: &str =
        "require platform platforms git github path source branch optional if unless";
    let names = words.take_while(|it| !lists(OPTIONS, it));
    names.filter(|it| !lists("i w", it)).collect()
}

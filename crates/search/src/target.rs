//! From a target as a person types it to what it names.

use std::cmp::Reverse;

use callweave_facts::{
    DefinitionFlags, DefinitionKind, FileId, FileRole, Language, file_name, folder_of, join_path,
};
use callweave_index::{Graph, Symbol};

use crate::mentions::module_path;

#[derive(Clone, PartialEq)]
pub enum Target<'g> {
    Symbol(Symbol<'g>),
    File(FileId),
    /// The root is the empty string.
    Folder(String),
}

/// Each costs a look at every path, and `a::b::c` has many.
const MOST_COLONS_IN_A_PATH: usize = 2;

/// All that `text` may mean, likeliest first. Paths may be cut short at the front, and so may the
/// qualifiers of a name.
pub fn find_targets<'g>(graph: &'g Graph, text: &str) -> Vec<Target<'g>> {
    let text = text.trim().trim_matches('`');
    for (at, _) in text.match_indices(':').take(MOST_COLONS_IN_A_PATH + 1) {
        let (path, rest) = text.split_at(at);
        let files = files_ending(graph, path);
        if !files.is_empty() {
            return within_files(graph, &files, rest.trim_start_matches(':'));
        }
    }
    let files = files_ending(graph, text);
    let mut targets: Vec<Target<'g>> = Vec::new();
    // A script named `build` must not hide the functions named `build`.
    if files.is_empty() || !text.contains(['/', '.']) {
        let folder = clean(text).filter(|it| it.is_empty() || !graph.files().below(it).is_empty());
        if !text.contains('/') || folder.is_none() {
            targets.extend(symbols(graph, None, text).into_iter().map(Target::Symbol));
        }
        let is_named_first = |it: &Target<'_>| matches!(it, Target::Symbol(it) if is_major(*it));
        let place = targets.iter().take_while(|it| is_named_first(it)).count();
        targets.splice(place..place, folder.map(Target::Folder));
    }
    targets.extend(files.into_iter().map(Target::File));
    if targets.is_empty() {
        targets = modules(graph, text);
    }
    targets
}

/// Whether a bare name more likely means this symbol than a folder of the same name.
fn is_major(symbol: Symbol<'_>) -> bool {
    let kind = symbol.definition().kind;
    let is_top = symbol.facts.name_path(symbol.local).len() == 1;
    is_top && (kind.is_type() || kind.is_function()) && symbol.role() == FileRole::Production
}

fn clean(path: &str) -> Option<String> {
    join_path("", &path.replace('\\', "/"))
}

/// The file at exactly this path, else those whose paths end so.
fn files_ending(graph: &Graph, path: &str) -> Vec<FileId> {
    let (files, Some(path)) = (graph.files(), clean(path)) else {
        return Vec::new();
    };
    if let Some(file) = files.find(&path) {
        return vec![file];
    }
    let ending = format!("/{path}");
    let matching = files
        .iter()
        .filter(|(_, file)| file.path.ends_with(&ending));
    let mut found: Vec<FileId> = matching.map(|(id, _)| id).collect();
    found.sort_by_cached_key(|&file| {
        let importers = graph.files_importing(file).len();
        (files[file].role, Reverse(importers))
    });
    found
}

/// `rest` is a name, or a line as tools print it: `120`, `120:8` or `120-135`.
fn within_files<'g>(graph: &'g Graph, files: &[FileId], rest: &str) -> Vec<Target<'g>> {
    let number = rest.split([':', '-']).next().unwrap_or_default();
    if rest.is_empty() {
        return files.iter().map(|&file| Target::File(file)).collect();
    }
    // `12 name`, as answers print a place, picks one of several symbols on a line.
    if let Some((line, name)) = rest
        .split_once(' ')
        .and_then(|it| Some((it.0.parse::<u32>().ok()?, it.1)))
    {
        let all = files.iter().flat_map(|&it| graph.symbols(it));
        let mut named =
            all.filter(|it| it.definition().line == line && it.qualified_name() == name);
        if let Some(symbol) = named.next() {
            return vec![Target::Symbol(symbol)];
        }
    }
    let Ok(line) = number.parse::<u32>() else {
        let found = symbols(graph, Some(files), rest);
        return found.into_iter().map(Target::Symbol).collect();
    };
    let long_enough = files
        .iter()
        .filter(|&&it| (1..=graph.files()[it].lines).contains(&line));
    let at_line = |&file: &FileId| {
        let defined_here = graph.symbols(file).find(|it| it.definition().line == line);
        let symbol = defined_here.or_else(|| graph.symbol_at(file, line));
        symbol.map_or(Target::File(file), Target::Symbol)
    };
    long_enough.map(at_line).collect()
}

/// The names in `a.b.C`, `a::C<T>::d`, `(*C).d`, `C#d` or `d()`.
fn segments(text: &str) -> Vec<String> {
    let (text, mut bare) = (text.replace("->", "."), String::new());
    let mut depth = 0_usize;
    for character in text.chars() {
        match character {
            '<' | '[' => depth += 1,
            '(' if bare.ends_with(|it: char| it.is_alphanumeric() || it == '_') => depth += 1,
            '>' | ']' | ')' => depth = depth.saturating_sub(1),
            '(' | '*' | '&' | '!' => {}
            // `#` opens a private name after a dot, and otherwise stands for the dot.
            '#' if depth == 0 && !bare.is_empty() && !bare.ends_with('.') => bare.push('.'),
            _ if depth == 0 => bare.push(character),
            _ => {}
        }
    }
    let names = bare.split(['.', ':', '/', '\\']).map(str::trim);
    let names = names.filter(|it| !["", "crate", "prototype"].contains(it));
    names.map(str::to_owned).collect()
}

fn symbols<'g>(graph: &'g Graph, files: Option<&[FileId]>, text: &str) -> Vec<Symbol<'g>> {
    let mut wanted = segments(text);
    let mut found = matching(graph, files, &wanted);
    let picked: Vec<Symbol<'g>> = found
        .iter()
        .copied()
        .filter(|&it| has_parameters(it, text))
        .collect();
    if !picked.is_empty() {
        return picked;
    }
    // The title of a test case may hold any character.
    let cuts = text.match_indices('.').map(|(at, _)| at + 1);
    for start in std::iter::once(0).chain(cuts) {
        if found.is_empty() {
            found = matching(graph, files, &[text[start..].to_owned()]);
            found.retain(|it| it.qualified_name().ends_with(text));
        }
    }
    if found.is_empty()
        && let Some(member) = wanted.pop()
    {
        let owners = matching(graph, files, &wanted).into_iter();
        found.extend(owners.filter_map(|owner| inherited(owner, &member)));
        found.dedup();
    }
    found
}

/// Whether `text` ends with an overload's parameters, as `draw(int, String)` does. A word of each is enough.
fn has_parameters(symbol: Symbol<'_>, text: &str) -> bool {
    fn listed(text: &str) -> Vec<Vec<&str>> {
        let mut depth = 0;
        let own = text.split(|it| {
            depth += i32::from("(<[".contains(it)) - i32::from(")>]".contains(it));
            depth < 0 || (depth == 0 && it == ',')
        });
        let words = |it| {
            str::split(it, |it: char| !it.is_alphanumeric() && it != '_')
                .filter(|it| !it.is_empty())
                .collect()
        };
        own.map(words).collect()
    }
    let opening = format!("{}(", symbol.name());
    let Some((written, signature)) = text
        .split_once(&opening)
        .zip(symbol.definition().signature)
        .filter(|_| symbol.facts.binds_late)
    else {
        return false;
    };
    let (header, mut wanted) = (symbol.header(), listed(written.1));
    wanted.retain(|it| !it.is_empty());
    let own = header
        .split_once(&opening)
        .map(|it| listed(it.1))
        .unwrap_or_default();
    wanted.len() == symbol.facts[signature].parameters.len()
        && wanted
            .iter()
            .zip(&own)
            .all(|(wanted, own)| wanted.iter().all(|it| own.contains(it)))
}

/// The member that a type has from its bases, searched depth first.
fn inherited<'g>(owner: Symbol<'g>, member: &str) -> Option<Symbol<'g>> {
    let mut pending = vec![owner];
    let mut seen = Vec::new();
    while let Some(owner) = pending.pop() {
        if seen.contains(&owner) || !owner.definition().kind.is_type() {
            continue;
        }
        seen.push(owner);
        if let Some(found) = owner.members().into_iter().find(|it| it.name() == member) {
            return Some(found);
        }
        pending.extend(owner.bases().into_iter().rev().filter_map(|it| it.target()));
    }
    None
}

fn matching<'g>(graph: &'g Graph, files: Option<&[FileId]>, wanted: &[String]) -> Vec<Symbol<'g>> {
    let Some(name) = wanted.last() else {
        return Vec::new();
    };
    let mut defining = graph.files_defining(name);
    defining.retain(|file| files.is_none_or(|files| files.contains(file)));
    let named = defining.into_iter().flat_map(|file| graph.symbols(file));
    let mut found: Vec<(Symbol<'g>, Fit)> = named
        .filter(|it| it.name().eq_ignore_ascii_case(name))
        .filter_map(|it| Some((it, fit(it, wanted)?)))
        .collect();
    let best = found.iter().map(|it| it.1).min();
    found.retain(|it| Some(it.1) == best);
    let mut found: Vec<Symbol<'g>> = found.into_iter().map(|it| it.0).collect();
    found.sort_by_key(|it| it.has(DefinitionFlags::OVERLOAD));
    let mut kept: Vec<Symbol<'g>> = Vec::new();
    for symbol in found {
        let same = |it: &Symbol<'_>| {
            let is_its_body =
                symbol.facts.binds_late && it.qualified_name() == symbol.qualified_name();
            is_its_body || (it.file == symbol.file && it.parent() == symbol.parent())
        };
        // A constructor that has its class's name is meant only if the name is written twice.
        let is_class_meant = symbol.definition().kind == DefinitionKind::Constructor
            && symbol
                .facts
                .name_path(symbol.local)
                .ends_with(&[symbol.name(); 2])
            && !wanted.ends_with(&[name.clone(), name.clone()]);
        if !is_class_meant && (!symbol.has(DefinitionFlags::OVERLOAD) || !kept.iter().any(same)) {
            kept.push(symbol);
        }
    }
    kept.sort_by_cached_key(|it| {
        let kind = it.definition().kind;
        let is_minor =
            it.has(DefinitionFlags::LOCAL) || kind.is_variable() && it.parent().is_some();
        // With a file given, its own `save` is meant rather than a class's.
        let unnamed = it
            .facts
            .name_path(it.local)
            .len()
            .saturating_sub(wanted.len());
        let unnamed = if files.is_some() { unnamed } else { 0 };
        (it.role(), is_minor, unnamed, Reverse(it.use_count()))
    });
    kept
}

/// How well a symbol fits a qualified name, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Full,
    /// The first qualifier is not in its path: the name of a crate that lives in `src`.
    Loose,
    OtherCase,
}

fn fit(symbol: Symbol<'_>, wanted: &[String]) -> Option<Fit> {
    let own = symbol.facts.name_path(symbol.local);
    let pairs = || own.iter().rev().zip(wanted.iter().rev());
    if !pairs().all(|(own, wanted)| own.eq_ignore_ascii_case(wanted)) {
        return None;
    }
    // Re-exports shorten a path, so the modules need only stand in it in order.
    let path = module_path(symbol.path()).replace('-', "_");
    let stand_in = |path: &str, modules: &[String]| {
        let mut path = path.split('/');
        (modules.iter()).all(|name| path.any(|it| it == name.replace('-', "_")))
    };
    let modules = &wanted[..wanted.len().saturating_sub(own.len())];
    let namespace = symbol.namespace().unwrap_or_default().replace('.', "/");
    let fit = if stand_in(&path, modules) || stand_in(&namespace, modules) {
        Fit::Full
    } else if symbol.facts.language == Language::Rust
        && modules[0].starts_with(char::is_lowercase)
        && stand_in(&path, &modules[1..])
    {
        Fit::Loose
    } else {
        return None;
    };
    Some(match pairs().all(|(own, wanted)| own == wanted) {
        true => fit,
        false => Fit::OtherCase,
    })
}

/// The files and folders that a module's name, or the end of a folder's path, may mean.
fn modules<'g>(graph: &'g Graph, text: &str) -> Vec<Target<'g>> {
    let as_path = text.contains('/').then(|| clean(text)).flatten();
    let wanted = as_path.unwrap_or_else(|| segments(text).join("/"));
    let ends_so = |path: &str| {
        let start = path.strip_suffix(wanted.as_str());
        !wanted.is_empty() && start.is_some_and(|it| it.is_empty() || it.ends_with('/'))
    };
    let mut found = Vec::new();
    for (id, file) in graph.files().iter() {
        let mut folders = std::iter::successors(Some(folder_of(&file.path)), |it| {
            (!it.is_empty()).then(|| folder_of(it))
        });
        let stem = file
            .path
            .rsplit_once('.')
            .filter(|_| file_name(&file.path).contains('.'));
        if file.language.is_some() && stem.is_some_and(|it| ends_so(it.0)) {
            found.push((file.role, Target::File(id)));
        } else if let Some(folder) = folders.find(|it| ends_so(it)) {
            found.push((file.role, Target::Folder(folder.to_owned())));
        }
    }
    found.sort_by_key(|it| it.0);
    let mut targets = Vec::new();
    for (_, target) in found {
        if !targets.contains(&target) {
            targets.push(target);
        }
    }
    targets
}

#[cfg(test)]
mod tests {
    use super::segments;

    #[test]
    fn each_language_s_spelling_gives_the_same_names() {
        for text in [
            "Server.serve",
            "Server::serve",
            "(*Server).serve",
            "Server#serve",
            "Server<T, Vec<U>>::serve",
            "(*Server[T]).serve",
            "Server.prototype.serve",
            "crate::Server::serve(&self, a.b)",
        ] {
            assert_eq!(segments(text), ["Server", "serve"], "{text}");
        }
        assert_eq!(segments("Server.#serve"), ["Server", "#serve"]);
    }
}

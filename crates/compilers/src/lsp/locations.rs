//! What the places in a server's reply are to the graph.

use std::path::Path;

use callweave_facts::file_name;
use callweave_index::Graph;
use serde_json::Value;

use crate::findings::Meaning;
use crate::positions::Encoding;
use crate::uri::{below, path_of};

/// Each of these holds a folder for each installed package.
const PACKAGE_FOLDERS: [&str; 5] = [
    "node_modules",
    "site-packages",
    "dist-packages",
    "stdlib",
    "stubs",
];

/// The reply is null, a location, or a list of locations or of links.
pub(super) fn meanings<'g>(
    graph: &'g Graph,
    root: &Path,
    reply: &Value,
    encoding: Encoding,
) -> Vec<Meaning<'g>> {
    let places = reply
        .as_array()
        .map_or(std::slice::from_ref(reply), Vec::as_slice);
    let meaning = |place| meaning(graph, root, place, encoding).unwrap_or(Meaning::Unknown);
    places.iter().map(meaning).collect()
}

fn meaning<'g>(
    graph: &'g Graph,
    root: &Path,
    place: &Value,
    encoding: Encoding,
) -> Option<Meaning<'g>> {
    let uri = place.get("targetUri").or(place.get("uri"))?.as_str()?;
    let Some(path) = path_of(uri) else {
        // Such as a class in a jar.
        return Some(outside(uri.split('?').next()?));
    };
    let Some(path) = below(root, &path) else {
        return Some(outside(&path.to_string_lossy().replace('\\', "/")));
    };
    let Some(file) = graph.files().find(&path) else {
        // Anything else that is not indexed may have been built from the project's own source.
        return package_of(&path).map(|_| outside(&path));
    };
    let start = &place.get("targetSelectionRange").or(place.get("range"))?["start"];
    let line = u32::try_from(start["line"].as_u64()?)
        .ok()?
        .checked_add(1)?;
    let column = usize::try_from(start["character"].as_u64()?).ok()?;
    (line <= graph.files()[file].lines).then(|| Meaning::at(graph, file, line, column, encoding))
}

fn outside<'g>(path: &str) -> Meaning<'g> {
    Meaning::Outside {
        package: package_of(path).unwrap_or_default(),
        file: file_name(path).to_owned(),
    }
}

fn package_of(path: &str) -> Option<String> {
    let parts: Vec<&str> = path.split('/').collect();
    let folder = parts.iter().rposition(|it| PACKAGE_FOLDERS.contains(it))?;
    Some(match parts[folder + 1..] {
        // The language's own library, which the compiler carries.
        ["typescript", "lib", file] if file.starts_with("lib.") => String::new(),
        ["@types", name, ..] => name.to_owned(),
        [scope, name, ..] if scope.starts_with('@') => format!("{scope}/{name}"),
        [module] => module.split('.').next()?.to_owned(),
        [name, ..] => name.to_owned(),
        [] => return None,
    })
}

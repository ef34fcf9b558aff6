//! Uses that leave no edge to the outside: a Rust path that is neither imported nor called, as in
//! `map(num_cpus::get)`, and a Python import that a module of the repository answers.

use callweave_index::Graph;
use callweave_index::words::Word;

use super::python;
use crate::lockfiles::path_within;
use crate::{Ecosystem, Lockfile, Package};

/// Whether the code under a lockfile spells a package as a use of it would.
pub(super) fn is_spelt(graph: &Graph, lockfile: &Lockfile, package: &Package) -> bool {
    let name = &*package.name;
    let (names, ending, forms): (_, _, &[(&str, &str)]) = match lockfile.ecosystem {
        // A crate's library may have a name of its own, as `md-5` has `md5`.
        Ecosystem::Cargo if package.is_direct != Some(false) => {
            let bare = name.trim_start_matches("rust-").trim_end_matches("-rs");
            let names = [(name, "_"), (name, ""), (bare, "_")];
            let names = names.map(|(name, joint)| name.replace('-', joint));
            (names.to_vec(), ".rs", &[("", "::")])
        }
        Ecosystem::PyPi if package.is_direct != Some(false) => (
            python::modules(name),
            ".py",
            &[("\nimport ", ""), ("\nfrom ", "")],
        ),
        _ => return false,
    };
    let is_part = |it: char| it.is_alphanumeric() || it == '_';
    names.iter().any(|name| {
        let holders = graph.files_with(Word::of(name)).into_iter().filter(|it| {
            let path = &graph.files()[it.0].path;
            path.ends_with(ending) && path_within(lockfile.folder(), path).is_some()
        });
        holders.filter_map(|it| graph.read(it.0)).any(|text| {
            let text = format!("\n{text}");
            text.match_indices(name).any(|(at, _)| {
                let (before, after) = (&text[..at], &text[at + name.len()..]);
                !before.ends_with(|it| is_part(it) || it == ':')
                    && !after.starts_with(is_part)
                    && (forms.iter()).any(|it| before.ends_with(it.0) && after.starts_with(it.1))
            })
        })
    })
}

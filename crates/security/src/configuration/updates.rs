//! Which package ecosystems a project has, and what keeps them up to date.

use std::collections::BTreeMap;

use callweave_documents::settings::{self, Format, Setting, Sheet, Value};
use callweave_facts::{FileId, file_name, folder_of};
use callweave_index::Graph;

use super::is_peripheral;

struct Ecosystem {
    /// Dependabot's names for what covers it. The first is the usual one.
    dependabot: &'static [&'static str],
    /// Renovate's managers that cover it.
    renovate: &'static [&'static str],
    is_manifest: fn(&str) -> bool,
}

const fn ecosystem(
    dependabot: &'static [&'static str],
    renovate: &'static [&'static str],
    is_manifest: fn(&str) -> bool,
) -> Ecosystem {
    Ecosystem {
        dependabot,
        renovate,
        is_manifest,
    }
}

const PYTHON_MANAGERS: [&str; 6] = [
    "pep621",
    "pip_requirements",
    "pip-compile",
    "pip_setup",
    "pipenv",
    "poetry",
];
const ECOSYSTEMS: [Ecosystem; 11] = [
    ecosystem(&["npm", "bun"], &["npm", "bun"], |it| it == "package.json"),
    ecosystem(&["pip", "uv"], &PYTHON_MANAGERS, |it| {
        ["pyproject.toml", "requirements.txt", "Pipfile"].contains(&it)
    }),
    ecosystem(&["gomod"], &["gomod"], |it| it == "go.mod"),
    ecosystem(&["cargo"], &["cargo"], |it| it == "Cargo.toml"),
    ecosystem(&["bundler"], &["bundler"], |it| it == "Gemfile"),
    ecosystem(&["composer"], &["composer"], |it| it == "composer.json"),
    ecosystem(&["maven"], &["maven"], |it| it == "pom.xml"),
    ecosystem(&["gradle"], &["gradle"], |it| {
        it == "build.gradle" || it == "build.gradle.kts"
    }),
    ecosystem(&["nuget"], &["nuget"], |it| it.ends_with(".csproj")),
    ecosystem(&["pub"], &["pub"], |it| it == "pubspec.yaml"),
    ecosystem(&["mix"], &["mix"], |it| it == "mix.exs"),
];

pub(super) struct Project {
    /// Each with its outermost manifest, and the outermost of all first.
    ecosystems: Vec<(&'static Ecosystem, FileId)>,
    updaters: Vec<Format>,
}

impl Project {
    pub fn of(graph: &Graph) -> Self {
        let (mut outermost, mut near_root) = (BTreeMap::new(), Vec::new());
        for (id, file) in graph.files().iter() {
            let (name, folder) = (file_name(&file.path), folder_of(&file.path));
            let may_set = name.contains("renovate") || name.starts_with("dependabot.");
            if may_set && !folder.contains('/') || file.path == "package.json" {
                near_root.push(id);
            }
            if let Some(index) = ECOSYSTEMS.iter().position(|it| (it.is_manifest)(name))
                && !is_peripheral(file)
            {
                let place = (file.path.matches('/').count(), &file.path, id);
                let held = outermost.entry(index).or_insert(place);
                *held = place.min(*held);
            }
        }
        let mut found = Vec::from_iter(outermost);
        found.sort_by_key(|it| it.1);
        let mut updaters = settings::read(graph, &near_root, |_, sheet| sheet.format);
        updaters.retain(|it| matches!(it, Format::Dependabot | Format::Renovate));
        let ecosystems = found.iter().map(|it| (&ECOSYSTEMS[it.0], it.1.2));
        Self {
            ecosystems: ecosystems.collect(),
            updaters,
        }
    }

    /// The project as a tree, and the manifest at which hits on that are reported.
    pub fn tree(&self) -> Option<(FileId, Setting)> {
        let ecosystems = self
            .ecosystems
            .iter()
            .map(|it| ("ecosystem", it.0.dependabot[0]));
        let updaters = self
            .updaters
            .iter()
            .map(|&it| ("updater", super::Subject::of(it).1));
        let settings = ecosystems
            .chain(updaters)
            .map(|it| Setting::of_text(it.0, 1, it.1));
        let root = Setting::new("", 1, Value::Map(settings.collect()));
        Some((self.ecosystems.first()?.1, root))
    }

    /// Adds `uncovered` to an updater's settings, for each ecosystem that they leave out.
    pub fn add_uncovered(&self, sheet: &mut Sheet) {
        // With two updaters, one may have what the other lacks.
        if self.updaters != [sheet.format] || sheet.flaw.is_some() {
            return;
        }
        let is_renovate = sheet.format == Format::Renovate;
        for root in &mut sheet.roots {
            let entries = Vec::from_iter(root.all(if is_renovate {
                "enabledManagers"
            } else {
                "updates"
            }));
            let names = entries
                .iter()
                .filter_map(|&it| it.get("package-ecosystem").unwrap_or(it).text());
            let names = Vec::from_iter(names);
            // Renovate runs every manager unless some are named.
            if is_renovate && names.is_empty() {
                continue;
            }
            let line = entries.first().map_or(root.line, |it| it.line);
            let uncovered = self.ecosystems.iter().filter_map(|(it, _)| {
                let covering = if is_renovate {
                    it.renovate
                } else {
                    it.dependabot
                };
                let is_covered = covering.iter().any(|it| names.contains(it));
                (!is_covered).then(|| Setting::of_text("uncovered", line, covering[0]))
            });
            let uncovered = Vec::from_iter(uncovered);
            if let Value::Map(children) = &mut root.value {
                children.extend(uncovered);
            }
        }
    }
}

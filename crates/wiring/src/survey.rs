//! Which frameworks a project uses, and on which lines of which files their wiring starts.

use callweave_facts::{FileId, FileRole, without_arity};
use callweave_index::words::Word;
use callweave_index::{Graph, Link, Symbol};
use callweave_resolve::{Evidence, Outside};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::frameworks::Framework;

/// What a name stands for in a package. A framework's own repository counts as its package.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Origin {
    pub package: String,
    pub name: String,
}

impl Origin {
    pub fn of(outside: &Outside) -> Self {
        Self {
            package: outside.package.clone(),
            name: outside.name.clone(),
        }
    }

    pub fn leaf(&self) -> &str {
        leaf(&self.name)
    }
}

fn leaf(name: &str) -> &str {
    let last = without_arity(name.rsplit(['.', ':']).next().unwrap_or(name));
    last.strip_suffix("Attribute").unwrap_or(last)
}

/// Whether a list of words, with spaces between them, holds one.
pub(crate) fn has(words: &str, word: &str) -> bool {
    !word.is_empty() && words.split(' ').any(|it| it == word)
}

pub(crate) struct Survey<'g> {
    pub graph: &'g Graph,
    pub frameworks: Vec<&'static Framework>,
    /// By path.
    pub files: Vec<FileId>,
    marks: FxHashMap<FileId, Vec<u32>>,
}

impl<'g> Survey<'g> {
    /// Those of some frameworks that a project may use.
    pub fn used(graph: &Graph, known: &[&'static Framework]) -> Vec<&'static Framework> {
        let mut families = Vec::new();
        for family in (graph.files().iter()).filter_map(|it| Some(it.1.language?.family())) {
            families.extend((!families.contains(&family)).then_some(family));
        }
        let is_used = |it: &&Framework| families.contains(&it.family) && it.has_sign_in(graph);
        known.iter().copied().filter(is_used).collect()
    }

    /// Of some files alone.
    pub fn of_files(
        graph: &'g Graph,
        frameworks: Vec<&'static Framework>,
        mut files: Vec<FileId>,
    ) -> Self {
        let mut survey = Self {
            graph,
            frameworks,
            files: Vec::new(),
            marks: FxHashMap::default(),
        };
        files.sort_unstable();
        files.dedup();
        let marked = files.iter().map(|&it| (it, survey.marks_in(it, &files)));
        survey.marks = marked.filter(|it| !it.1.is_empty()).collect();
        files.retain(|it| survey.marks.contains_key(it));
        Self { files, ..survey }
    }

    pub fn new(graph: &'g Graph, frameworks: Vec<&'static Framework>, with_tests: bool) -> Self {
        let mut survey = Self::of_files(graph, frameworks, Vec::new());
        let mut files = Vec::new();
        for framework in &survey.frameworks {
            let all = framework.triggers.split(' ');
            let words = all.map(|it| if it == DEFAULT { framework.signs } else { it });
            let holding = words.flat_map(|it| it.split(' '));
            let holding = holding.flat_map(|it| holders(graph, it));
            files.extend(holding.filter(|&it| {
                let file = &graph.files()[it];
                file.language.map(|it| it.family()) == Some(framework.family)
                    && (with_tests || file.role != FileRole::Test)
                    && file.role != FileRole::Vendored
                    && holds_any(graph, it, framework.needs)
            }));
        }
        files.sort_by(|&a, &b| graph.files().order(a, b));
        files.dedup();
        let homes = survey.home_users();
        let marked = files
            .par_iter()
            .map(|&it| (it, survey.marks_in(it, &homes)));
        survey.marks = marked.filter(|it| !it.1.is_empty()).collect();
        files.retain(|it| survey.marks.contains_key(it));
        survey.files = files;
        survey
    }

    /// The files that use a trigger which the repository itself defines, sorted by id.
    fn home_users(&self) -> Vec<FileId> {
        let mut users = Vec::new();
        for framework in self.frameworks.iter().filter(|it| !it.home.is_empty()) {
            for name in framework.triggers.split(' ') {
                let mut files = self.graph.files_defining(name);
                files.retain(|&it| framework.is_home(&self.graph.files()[it].path));
                let symbols = files.into_iter().flat_map(|it| self.graph.symbols(it));
                let named = symbols.filter(|it| it.name() == name);
                let using = named.flat_map(|it| self.graph.files_using(it.id()));
                users.extend(using.map(|it| it.0));
            }
        }
        users.sort_unstable();
        users
    }

    /// The files in `suspects`, which is sorted by id, are searched even if they use no trigger from outside.
    fn marks_in(&self, file: FileId, suspects: &[FileId]) -> Vec<u32> {
        let is_trigger = |package: &str, name: &str| {
            let name = Some(leaf(name)).filter(|it| !it.is_empty());
            let mut own = self.frameworks_of(file).filter(|it| it.owns(package));
            own.any(|it| has(it.triggers, name.unwrap_or(DEFAULT)))
        };
        let mut outside = self.graph.edges(file).outside.iter();
        if !outside.any(|it| is_trigger(&it.package, &it.name))
            && suspects.binary_search(&file).is_err()
        {
            return Vec::new();
        }
        let is_marked = |link: &Link<'_>| match link.outside() {
            _ if self
                .frameworks_of(file)
                .any(|it| has(it.loose, link.name())) =>
            {
                true
            }
            Some(it) => is_trigger(&it.package, &it.name),
            None => {
                (self.frameworks_of(file)).any(|it| has(it.triggers, link.name()))
                    && (self.origin(*link)).is_some_and(|it| is_trigger(&it.package, &it.name))
            }
        };
        let marked = self.graph.links(file).filter(is_marked);
        marked.map(Link::line).collect()
    }

    pub fn frameworks_of(&self, file: FileId) -> impl Iterator<Item = &'static Framework> {
        let family = self.graph.files()[file].language.map(|it| it.family());
        let all = self.frameworks.iter().copied();
        all.filter(move |it| Some(it.family) == family)
    }

    pub fn marks(&self, file: FileId) -> &[u32] {
        self.marks.get(&file).map_or(&[], Vec::as_slice)
    }

    pub fn is_marked(&self, file: FileId, lines: std::ops::RangeInclusive<u32>) -> bool {
        self.marks(file).iter().any(|it| lines.contains(it))
    }

    pub fn origin(&self, link: Link<'_>) -> Option<Origin> {
        match link.outside() {
            Some(outside) => Some(Origin::of(outside)),
            None if link.edge.evidence <= Evidence::Inferred => self.home_of(link.target()?),
            None => None,
        }
    }

    pub fn home_of(&self, symbol: Symbol<'_>) -> Option<Origin> {
        let mut all = self.frameworks_of(symbol.file);
        all.find(|it| it.is_home(symbol.path())).map(|it| Origin {
            package: it.packages[0].to_owned(),
            name: symbol.facts.name_path(symbol.local).join("."),
        })
    }
}

fn holds_any(graph: &Graph, file: FileId, texts: &str) -> bool {
    texts.is_empty()
        || graph
            .read(file)
            .is_some_and(|text| texts.split(' ').any(|it| text.contains(it)))
}

/// The trigger that stands for what a JavaScript package exports as a whole.
pub(crate) const DEFAULT: &str = "default";

/// The package of JavaScript's global names.
pub(crate) const GLOBALS: &str = "environment";

/// The files that may hold a name.
pub(crate) fn holders(graph: &Graph, name: &str) -> Vec<FileId> {
    let counts = graph.files_with(Word::of(name.trim_matches('_')));
    counts.into_iter().map(|it| it.0).collect()
}

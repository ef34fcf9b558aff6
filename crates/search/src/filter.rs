use callweave_facts::{DefinitionKind, Language};
use callweave_index::{File, Symbol};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::BadQuery;
use crate::signature::{self, words};

/// Narrows a search. The default lets everything through.
#[derive(Default)]
pub struct Filter {
    pub kind: Option<DefinitionKind>,
    pub language: Option<Language>,
    /// Words that must all stand among a function's parameters.
    pub parameter: Option<String>,
    /// The same, for its result.
    pub returns: Option<String>,
    paths: Option<GlobSet>,
}

impl Filter {
    /// Keeps a file or folder, or what a glob matches, wherever in the tree it stands. A leading `/` or
    /// `./` ties it to the root.
    pub fn within(mut self, path: &str) -> Result<Self, BadQuery> {
        let tied = path.strip_prefix("./").or(path.strip_prefix('/'));
        let start = if tied.is_some() { "" } else { "**/" };
        let path = tied.unwrap_or(path).trim_end_matches('/');
        if path.is_empty() || path == "." {
            return Ok(self);
        }
        let mut set = GlobSetBuilder::new();
        // `app/[id]` is a folder's own name as well as a glob.
        for pattern in [path, &globset::escape(path)] {
            for end in ["", "/**"] {
                let glob = format!("{start}{pattern}{end}");
                set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
            }
        }
        self.paths = Some(set.build()?);
        Ok(self)
    }

    pub fn admits(&self, symbol: Symbol<'_>) -> bool {
        self.admits_file(&symbol.graph.files()[symbol.file]) && self.admits_symbol(symbol)
    }

    pub(crate) fn admits_file(&self, file: &File) -> bool {
        (self.language.is_none() || self.language == file.language)
            && (!self.needs_symbol() || file.language.is_some())
            && self.admits_path(&file.path)
    }

    pub fn admits_path(&self, path: &str) -> bool {
        self.paths.as_ref().is_none_or(|it| it.is_match(path))
    }

    pub(crate) fn admits_symbol(&self, symbol: Symbol<'_>) -> bool {
        self.kind
            .is_none_or(|kind| kind == symbol.definition().kind)
            && self.admits_signature(symbol)
    }

    pub fn needs_symbol(&self) -> bool {
        self.kind.is_some() || self.parameter.is_some() || self.returns.is_some()
    }

    /// `None` is a place outside any symbol.
    pub(crate) fn admits_place(&self, within: Option<Symbol<'_>>) -> bool {
        within.map_or(!self.needs_symbol(), |it| self.admits_symbol(it))
    }

    fn admits_signature(&self, symbol: Symbol<'_>) -> bool {
        let has = |part: &str, wanted: &Option<String>| {
            wanted
                .iter()
                .flat_map(|it| words(it))
                .all(|wanted| words(part).any(|it| it == wanted))
        };
        (self.parameter.is_none() && self.returns.is_none())
            || signature::parts(symbol).is_some_and(|(parameters, result)| {
                has(&parameters, &self.parameter) && has(&result, &self.returns)
            })
    }
}

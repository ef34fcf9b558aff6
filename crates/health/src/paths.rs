//! Sets of paths, as settings give them.

use std::fmt;

use callweave_facts::folders_from;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Files, folders and globs, all from the root.
#[derive(Clone, Default)]
pub struct Paths {
    patterns: Vec<String>,
    /// Two to a pattern.
    globs: GlobSet,
}

impl Paths {
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        let mut set = GlobSetBuilder::new();
        for written in patterns {
            let pattern = written.trim().replace('\\', "/");
            let pattern = pattern.trim_start_matches("./").trim_matches('/');
            // `app/[id]` is a folder's own name as well as a glob.
            for glob in [pattern, &globset::escape(pattern)] {
                let glob = GlobBuilder::new(if matches!(glob, "" | ".") { "**" } else { glob });
                let glob = { glob }.literal_separator(true).build();
                set.add(glob.map_err(|it| format!("has a pattern that is not valid: {it}"))?);
            }
        }
        Ok(Self {
            patterns: patterns.to_vec(),
            globs: set
                .build()
                .map_err(|it| format!("has too many patterns: {it}"))?,
        })
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    pub fn covers(&self, path: &str) -> bool {
        self.closeness(path).is_some()
    }

    /// The length of the longest part of a path that a pattern matches: the file, or a folder around it.
    pub fn closeness(&self, path: &str) -> Option<usize> {
        let mut starts = folders_from(path).filter(|_| !self.patterns.is_empty());
        starts.find(|it| self.globs.is_match(it)).map(str::len)
    }

    /// The patterns that cover none of some paths.
    pub fn idle<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Vec<&str> {
        let mut is_used = vec![false; self.patterns.len()];
        let starts: rustc_hash::FxHashSet<&str> = paths.flat_map(folders_from).collect();
        for glob in starts.into_iter().flat_map(|it| self.globs.matches(it)) {
            is_used[glob / 2] = true;
        }
        let patterns = self.patterns.iter().zip(is_used);
        patterns.filter(|it| !it.1).map(|it| &**it.0).collect()
    }
}

impl fmt::Debug for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.patterns.fmt(f)
    }
}

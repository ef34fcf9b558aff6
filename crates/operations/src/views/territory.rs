//! The production code by size and churn, two folders deep.

use std::collections::BTreeMap;

use callweave_index::Graph;

use super::Views;
use super::packages::{child_of, chosen};
use crate::Failure;
use crate::past::Past;

pub struct Territory {
    /// Empty for the root, and else with a `/` at its end.
    pub folder: String,
    pub has_history: bool,
    /// The largest first.
    pub plots: Vec<Plot>,
}

#[derive(Default)]
pub struct Plot {
    /// A folder's ends with `/`.
    pub path: String,
    pub lines: u64,
    /// Over its files, each one's commits of the last year times its lines.
    weighted_commits: u64,
    /// The largest first.
    pub plots: Vec<Plot>,
}

impl Plot {
    /// How many commits of the last year changed the file that its average line is in.
    pub fn churn(&self) -> f64 {
        self.weighted_commits as f64 / self.lines.max(1) as f64
    }
}

fn grouped(folder: &str, files: Vec<Plot>, depth: usize) -> Vec<Plot> {
    let mut groups = BTreeMap::<String, Vec<Plot>>::new();
    for file in files {
        let path = child_of(folder, &file.path).unwrap_or(&file.path);
        groups.entry(path.to_owned()).or_default().push(file);
    }
    let plots = groups.into_iter().map(|(path, files)| Plot {
        lines: files.iter().map(|it| it.lines).sum(),
        weighted_commits: files.iter().map(|it| it.weighted_commits).sum(),
        plots: match depth > 1 && path.ends_with('/') {
            true => grouped(&path, files, depth - 1),
            false => Vec::new(),
        },
        path,
    });
    let mut plots = Vec::from_iter(plots);
    plots.sort_by_key(|it| std::cmp::Reverse(it.lines));
    plots
}

impl Views<'_> {
    pub fn territory(self, folder: Option<&str>) -> Result<Territory, Failure> {
        self.project.run(self.progress, |session| {
            let graph: &Graph = session.graph()?;
            let (folder, history) = (chosen(graph, folder), Past::whole(session)?.history);
            let files = graph.files().iter().map(|it| it.1);
            let files = files.filter(|it| {
                it.is_production_source() && it.lines > 0 && it.path.starts_with(&folder)
            });
            let files = files.map(|file| {
                let commits = history
                    .as_ref()
                    .map_or(0, |it| it.file(&file.path).churn().recent);
                Plot {
                    path: file.path.clone(),
                    lines: file.lines.into(),
                    weighted_commits: u64::from(commits) * u64::from(file.lines),
                    plots: Vec::new(),
                }
            });
            Ok(Territory {
                plots: grouped(&folder, files.collect(), 2),
                has_history: history.is_some(),
                folder,
            })
        })
    }
}

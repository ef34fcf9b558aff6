//! Holds the claims written beside an example's code against its edges.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use callweave_facts::{Definition, DefinitionFlags, FileId};
use callweave_languages::customs::TestName;
use callweave_languages::customs_of;
use callweave_resolve::{Edge, Evidence, Resolution, Resolver, Site, Target, Tree};

use crate::repository::Repository;

/// A label's place: a path and a line.
type Labels = BTreeMap<(String, u32), String>;

struct Claim {
    path: String,
    line: u32,
    text: String,
}

/// The claims that fail, in words.
pub fn check(mut files: BTreeMap<String, String>) -> Vec<String> {
    let (labels, claims) = take_notes(&mut files);
    if claims.is_empty() {
        return vec!["the example claims nothing".to_owned()];
    }
    let repository = Repository::new(files);
    let ids = repository.ids();
    let tree: Arc<dyn Tree> = Arc::new(repository);
    let mut shared = Resolver::new(&tree, callweave_languages::rules);
    let mut failures = Vec::new();
    let mut resolutions = BTreeMap::new();
    for &file in ids.iter().rev().filter(|&&file| tree.facts(file).is_some()) {
        let (path, resolution) = (tree.path(file), shared.resolve(file));
        if Resolver::new(&tree, callweave_languages::rules).resolve(file) != resolution {
            failures.push(format!(
                "{path}: the result depends on what was resolved before"
            ));
        }
        let expected = claims
            .iter()
            .any(|claim| claim.path == path && claim.text == "broken");
        let fault = &tree.facts(file).unwrap().fault;
        if fault.is_some() != expected {
            failures.push(format!("{path}: the syntax fault is {fault:?}"));
        }
        resolutions.insert(path, (file, resolution));
    }
    for Claim { path, line, text } in claims.iter().filter(|claim| claim.text != "broken") {
        let (file, resolution) = &resolutions[path.as_str()];
        let view = View {
            tree: &*tree,
            file: *file,
            resolution,
            labels: &labels,
        };
        if let Err(found) = view.holds(*line, text) {
            failures.push(format!("{path}:{line}: claimed `{text}`, found `{found}`"));
        }
    }
    failures
}

/// Removes the notes from the files' text.
fn take_notes(files: &mut BTreeMap<String, String>) -> (Labels, Vec<Claim>) {
    let (mut labels, mut claims) = (Labels::new(), Vec::new());
    for (path, text) in files {
        let mut plain = String::new();
        for (line, row) in (1..).zip(text.lines()) {
            let (code, notes) = row
                .split_once("//: ")
                .or(row.split_once("#: "))
                .unwrap_or((row, ""));
            plain.extend([code, "\n"]);
            for note in notes
                .split(';')
                .map(str::trim)
                .filter(|note| !note.is_empty())
            {
                match note.strip_prefix("as ") {
                    Some(label) => drop(labels.insert((path.clone(), line), label.to_owned())),
                    None => claims.push(Claim {
                        path: path.clone(),
                        line,
                        text: note.to_owned(),
                    }),
                }
            }
        }
        *text = plain;
    }
    (labels, claims)
}

struct View<'a> {
    tree: &'a dyn Tree,
    file: FileId,
    resolution: &'a Resolution,
    labels: &'a Labels,
}

impl View<'_> {
    /// The command that runs the test on a line.
    fn command(&self, line: u32) -> String {
        let facts = self.tree.facts(self.file).unwrap();
        let is_test = |it: &Definition| it.line == line && it.flags.contains(DefinitionFlags::TEST);
        let Some((id, _)) = facts.symbols().find(|it| is_test(it.1)) else {
            return "nothing".to_owned();
        };
        let test = TestName {
            path: &facts.path,
            names: facts.name_path(id),
        };
        let plan = (customs_of(facts.language).plan)(self.tree, &test);
        let selection = plan.selector.map(|it| (plan.select)(vec![it]));
        let words = [plan.command.words, selection.unwrap_or_default()]
            .concat()
            .join(" ");
        match plan.command.folder.as_str() {
            "" => words,
            folder => format!("cd {folder} && {words}"),
        }
    }

    fn holds(&self, line: u32, claim: &str) -> Result<(), String> {
        if let Some(claimed) = claim.strip_prefix("runs ") {
            return Some(self.command(line))
                .filter(|it| it != claimed)
                .map_or(Ok(()), Err);
        }
        let at = ["->", "~>", "?>"]
            .iter()
            .find_map(|arrow| claim.find(arrow))
            .expect("an arrow");
        let (subject, arrow, targets) = (claim[..at].trim(), &claim[at..at + 2], &claim[at + 2..]);
        let (kind, name) = subject.split_once(' ').unwrap_or(("call", subject));
        let claimed: BTreeSet<String> = targets
            .split(',')
            .map(str::trim)
            .filter(|&target| target != "nothing")
            .map(|target| match target.split_once(' ') {
                Some((evidence @ ("->" | "~>" | "?>"), label)) => format!("{evidence} {label}"),
                _ => format!("{arrow} {target}"),
            })
            .collect();
        let wanted = |edge: &&Edge| {
            format!("{:?}", edge.kind).to_lowercase() == kind && self.site(edge) == (line, name)
        };
        let found: BTreeSet<String> = self
            .resolution
            .edges
            .iter()
            .filter(wanted)
            .map(|edge| self.describe(edge))
            .collect();
        if found == claimed {
            Ok(())
        } else {
            Err(Vec::from_iter(found).join(", "))
        }
    }

    fn site(&self, edge: &Edge) -> (u32, &str) {
        let facts = self.tree.facts(self.file).unwrap();
        match edge.site {
            Site::Reference(id) => (facts[id].line, &facts[facts[id].name]),
            Site::Definition(id) => (facts[id].line, &facts[facts[id].name]),
        }
    }

    fn describe(&self, edge: &Edge) -> String {
        let arrow = match edge.evidence {
            Evidence::Inferred => "~>",
            Evidence::Ambiguous => "?>",
            _ => "->",
        };
        let target = match edge.target {
            Target::Symbol(symbol) => {
                let facts = self.tree.facts(symbol.file).unwrap();
                let line = facts[facts.definition_by_key(symbol.key).unwrap()].line;
                let label = self.labels.get(&(facts.path.clone(), line)).cloned();
                label.unwrap_or_else(|| format!("{}:{line}", facts.path))
            }
            Target::File(file) => self.tree.path(file).to_owned(),
            Target::Folder(index) => format!("{}/", self.resolution.folders[index as usize]),
            Target::Outside(_) | Target::None => edge.evidence.name().to_owned(),
        };
        format!("{arrow} {target}")
    }
}

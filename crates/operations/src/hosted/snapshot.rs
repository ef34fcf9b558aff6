//! Making a snapshot from a clone, and opening one.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use callweave_history::{Cache, History};
use callweave_index::{Enclosure, GitTree, Graph, Root, Sealed, Silent};
use callweave_security::BUILT_IN;
use callweave_security::code::survey_generated;
use callweave_supply::Inventory;
use serde::{Deserialize, Serialize};

use super::claims::{Claim, sifted_settings};
use super::layout::{self, unwritable};
use super::{Desk, Survey};
use crate::audited::{Auditor, Reported, Scope};
use crate::settings::{FILE_NAME, Settings};
use crate::{Failure, Project};

const CARGO: &str = ".git/callweave.json";

pub struct Snapshot {
    pub(crate) root: Root,
    pub(crate) sealed: Arc<Sealed>,
    pub(crate) cargo: Cargo,
    /// Whether its folder is a whole clone, as it is while it is made.
    pub(crate) has_git: bool,
    /// Those that are known before any file is indexed.
    claims: Vec<Claim>,
    laid_out: Vec<Enclosure>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Cargo {
    /// `None` approves every claim, to find them.
    approved: Option<BTreeSet<String>>,
    /// What an audit of the snapshot cannot find: secrets, which are masked, and what generated files would hide.
    pub findings: Vec<Reported>,
}

impl Snapshot {
    /// Of the `HEAD` of a clone that has no files checked out. None of its text is run, or written but for its settings.
    pub fn build(root: Root, approved: BTreeSet<String>) -> Result<Self, Failure> {
        let mut tree = GitTree::open(&root, "HEAD")?;
        let (settings, mut claims) = sifted_settings(&tree, &approved)?;
        if let Some(claim) = Claim::of_ignore_file(&tree) {
            tree = if approved.contains(&claim.id) {
                tree
            } else {
                tree.without_own_rules()
            };
            claims.push(claim);
        }
        let mut laid_out = layout::of(&tree);
        laid_out.push((FILE_NAME.to_owned(), settings.into_bytes()));
        layout::clear(root.path())?;
        layout::write(root.path(), &laid_out)?;
        let settings = Settings::load(&root).map_err(|failure| match failure {
            Failure::Setting { origin, problem } if origin.starts_with(root.path()) => {
                Failure::Setting {
                    origin: FILE_NAME.into(),
                    problem,
                }
            }
            other => other,
        })?;
        let sealed = Sealed::build(Arc::new(tree), settings.limits)?.into();
        Ok(Self {
            root,
            sealed,
            cargo: Cargo {
                approved: Some(approved),
                findings: Vec::new(),
            },
            has_git: true,
            claims,
            laid_out,
        })
    }

    /// Writes one that [`build`](Self::build) made into an empty file. `git` are the files of a repository that has its
    /// commits alone, by their paths from its root.
    pub fn write(
        self: &Arc<Self>,
        desk: Arc<dyn Desk>,
        git: Vec<Enclosure>,
        file: &Path,
    ) -> Result<(Survey, Vec<serde_json::Value>), Failure> {
        let cargo = Cargo {
            approved: None,
            findings: Vec::new(),
        };
        let trusting = Self {
            root: self.root.clone(),
            sealed: self.sealed.clone(),
            cargo,
            has_git: true,
            claims: Vec::new(),
            laid_out: Vec::new(),
        };
        let (findings, mut claims) = Project::hosted(trusting.into(), desk.clone())?
            .run(&Silent, |session| {
                self.findings(session.project, session.graph()?)
            })?;
        claims.splice(..0, self.claims.iter().map(|it| serde_json::json!(it)));
        History::read(&self.root, &self.history(), &Silent)?;
        let cargo = Cargo {
            approved: self.cargo.approved.clone(),
            findings,
        };
        let mut enclosures = git;
        enclosures.push((
            CARGO.to_owned(),
            serde_json::to_vec(&cargo).expect("findings hold only plain data"),
        ));
        enclosures.extend(self.laid_out.iter().cloned());
        let history = self.history().file();
        let name = history
            .strip_prefix(self.root.path())
            .ok()
            .and_then(Path::to_str);
        enclosures.extend(
            name.map(|it| it.replace('\\', "/"))
                .zip(fs::read(&history).ok()),
        );
        Project::hosted(self.clone(), desk)?.run(&Silent, |session| {
            let inventory = Inventory::of(session.graph()?);
            self.sealed.write(
                file,
                &Vec::from_iter(inventory.lockfiles.iter().map(|it| &*it.path)),
                &enclosures,
            )?;
            Ok((Survey::of(session, &inventory)?, claims.clone()))
        })
    }

    /// Those of [`Cargo`], and the claims in files. Both the rules in force and those that would be are applied.
    fn findings(
        &self,
        trusting: &Project,
        graph: &Graph,
    ) -> Result<(Vec<Reported>, Vec<serde_json::Value>), Failure> {
        let mut auditor = Auditor::new(trusting, graph, Scope::All)?;
        let own = graph
            .files()
            .below(&trusting.settings.rules)
            .iter()
            .map(|&it| &*graph.files()[it].path);
        let mut claims = Vec::new();
        for (path, text) in own.filter_map(|it| Some((it, graph.read(graph.files().find(it)?)?))) {
            let replaced = callweave_security::Rule::parse(&text)
                .ok()
                .and_then(|own| BUILT_IN.iter().find(|it| it.0 == own.id));
            if let Some((id, built_in)) = replaced {
                claims.push(Claim::of_rule(path, &text));
                if let Some(rule) = auditor
                    .rules
                    .iter_mut()
                    .find(|it| it.id == *id && !self.approves_rule(graph, path))
                {
                    *rule = callweave_security::Rule::parse(built_in).map_err(Failure::Crashed)?;
                }
            }
        }
        let (mut found, _) = auditor.audit(
            graph,
            &Vec::from_iter(graph.files().listed().map(|it| it.0)),
        );
        let mut hidden = auditor.report(graph, survey_generated(graph, &auditor.rules));
        let files = BTreeSet::from_iter(hidden.iter().map(|it| &*it.file));
        claims.extend(files.into_iter().map(Claim::of_generated));
        hidden.retain(|it| !self.approves(&Claim::of_generated(&it.file)));
        for finding in found.iter_mut().chain(&mut hidden) {
            finding.suppression.take_if(|it| it.kind != "comment");
            if let Some(comment) = &finding.suppression {
                let claim = Claim::of_comment(&finding.fingerprint, &comment.reason);
                claims.push(Claim {
                    file: finding.file.clone(),
                    line: finding.line,
                    text: format!("{}: {}", finding.rule, claim.text),
                    ..claim
                });
            }
        }
        found.retain(|finding| {
            auditor
                .rules
                .iter()
                .any(|it| it.id == finding.rule && it.secret.is_some())
        });
        found.append(&mut hidden);
        Ok((
            found,
            claims.iter().map(|it| serde_json::json!(it)).collect(),
        ))
    }

    /// Lays out in an empty folder what travels with a snapshot's graph.
    pub fn unpack(file: &Path, folder: &Path) -> Result<(), Failure> {
        fs::create_dir_all(folder.join(".git/refs")).map_err(unwritable)?;
        layout::write(folder, &Sealed::enclosures(file)?)
    }

    /// `root` is where it was unpacked.
    pub fn open(file: &Path, root: Root) -> Result<Self, Failure> {
        let cargo = fs::read(root.path().join(CARGO))
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok());
        let cargo = cargo.ok_or_else(|| {
            Failure::Unavailable(
                "the snapshot cannot be read; sync the repository again".to_owned(),
            )
        })?;
        let sealed = Sealed::open(file, Settings::load(&root)?.limits)?.into();
        Ok(Self {
            root,
            sealed,
            cargo,
            has_git: false,
            claims: Vec::new(),
            laid_out: Vec::new(),
        })
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    pub fn file_count(&self) -> usize {
        self.sealed.files().ids().len()
    }

    pub(crate) fn history(&self) -> Cache {
        Cache::portable(self.root.path().join(".git"))
    }

    fn approves(&self, claim: &Claim) -> bool {
        self.cargo
            .approved
            .as_ref()
            .is_none_or(|it| it.contains(&claim.id))
    }

    pub(crate) fn approves_comment(&self, fingerprint: &str, reason: &str) -> bool {
        self.approves(&Claim::of_comment(fingerprint, reason))
    }

    pub(crate) fn approves_rule(&self, graph: &Graph, path: &str) -> bool {
        let text = graph.files().find(path).and_then(|it| graph.read(it));
        self.approves(&Claim::of_rule(path, &text.unwrap_or_default()))
    }
}

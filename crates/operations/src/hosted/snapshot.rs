//! Making a snapshot from a clone, and opening one.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use callweave_facts::{Source, join_path};
use callweave_history::{Cache, History};
use callweave_index::{Enclosure, GitTree, Graph, Root, Sealed, Silent};
use callweave_secrets::{Origin, masked};
use callweave_security::BUILT_IN;
use callweave_supply::Inventory;
use serde::{Deserialize, Serialize};

use super::claims::{Claim, sifted_settings};
use super::{Desk, Survey};
use crate::audited::{Auditor, Reported, Scope};
use crate::settings::{FILE_NAME, Settings};
use crate::{Failure, Project};

const CARGO: &str = ".git/callweave.json";
/// The files that are read from a project's folder, and not through its graph.
const LAID_OUT: [&str; 11] = [
    "Cargo.toml",
    "composer.json",
    "package.json",
    "pyproject.toml",
    ".mailmap",
    ".git-blame-ignore-revs",
    "LICENSE",
    "LICENSE.md",
    "LICENSE.txt",
    "LICENCE",
    "COPYING",
];
const MOST_LAID_OUT_BYTES: usize = 1 << 20;

pub struct Snapshot {
    pub(crate) root: Root,
    pub(crate) sealed: Arc<Sealed>,
    pub(crate) cargo: Cargo,
    /// Whether its folder is a whole clone, as it is while it is made.
    pub(crate) has_git: bool,
    /// Those that are known before any file is indexed.
    claims: Vec<Claim>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Cargo {
    /// `None` approves every claim, to find them.
    approved: Option<BTreeSet<String>>,
    pub secrets: Vec<Reported>,
}

fn unwritable(cause: std::io::Error) -> Failure {
    Failure::Unavailable(format!("cannot write to the cache: {cause}"))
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
        fs::write(root.path().join(FILE_NAME), settings).map_err(unwritable)?;
        for name in LAID_OUT {
            fs::remove_file(root.path().join(name)).ok();
            if let Some(bytes) = tree
                .read(name)
                .ok()
                .filter(|it| it.len() <= MOST_LAID_OUT_BYTES)
            {
                let text = callweave_facts::decode(&bytes);
                fs::write(root.path().join(name), &*masked(&text, Origin::Prose))
                    .map_err(unwritable)?;
            }
        }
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
                secrets: Vec::new(),
            },
            has_git: true,
            claims,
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
            secrets: Vec::new(),
        };
        let trusting = Self {
            root: self.root.clone(),
            sealed: self.sealed.clone(),
            cargo,
            has_git: true,
            claims: Vec::new(),
        };
        let (secrets, mut claims) = Project::hosted(trusting.into(), desk.clone())?
            .run(&Silent, |session| {
                self.findings(session.project, session.graph()?)
            })?;
        claims.splice(..0, self.claims.iter().map(|it| serde_json::json!(it)));
        History::read(&self.root, &self.history(), &Silent)?;
        let cargo = Cargo {
            approved: self.cargo.approved.clone(),
            secrets,
        };
        let mut enclosures = git;
        enclosures.push((
            CARGO.to_owned(),
            serde_json::to_vec(&cargo).expect("findings hold only plain data"),
        ));
        let laid_out = LAID_OUT
            .into_iter()
            .chain([FILE_NAME])
            .map(|it| self.root.path().join(it))
            .chain([self.history().file()]);
        enclosures.extend(laid_out.filter_map(|it| {
            let name = it
                .strip_prefix(self.root.path())
                .ok()?
                .to_str()?
                .replace('\\', "/");
            Some((name, fs::read(&it).ok()?))
        }));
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

    /// The secrets, and the claims in comments and rules. Both the rules in force and those that would be are applied.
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
        for finding in &mut found {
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
        Ok((
            found,
            claims.iter().map(|it| serde_json::json!(it)).collect(),
        ))
    }

    /// Lays out in an empty folder what travels with a snapshot's graph.
    pub fn unpack(file: &Path, folder: &Path) -> Result<(), Failure> {
        fs::create_dir_all(folder.join(".git/refs")).map_err(unwritable)?;
        for (name, bytes) in Sealed::enclosures(file)? {
            let place = folder.join(
                join_path("", &name)
                    .ok_or_else(|| Failure::Crashed(format!("a snapshot encloses {name}")))?,
            );
            fs::create_dir_all(place.parent().unwrap_or(folder))
                .and_then(|()| fs::write(&place, bytes))
                .map_err(unwritable)?;
        }
        Ok(())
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

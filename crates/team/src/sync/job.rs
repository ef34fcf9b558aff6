//! One sync of one repository.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;
use std::time::Instant;

use callweave_index::{Root, Sealed};
use callweave_operations::hosted::Snapshot;
use callweave_operations::{Audience, Failure, Project, Role};
use callweave_pages::{Memory, Repository};
use serde::Deserialize;
use serde_json::{Value, json};

use super::git::Git;
use super::publish::{self, Made};
use crate::asking::ask;
use crate::commands::across::meaning;
use crate::db::Queries;
use crate::folders::{Held, unusable};
use crate::notes::Notebook;
use crate::vault::{self, Vault};
use crate::{Team, address, shelf};

/// Of each list in a sync's report. The snapshot's `status` has them all.
const MOST_REPORTED: usize = 100;

#[derive(Deserialize)]
pub(super) struct Job {
    pub repo: i64,
    pub message: i64,
    pub attempts: i64,
    pub turn: i64,
    pub name: String,
    pub is_paused: bool,
    url: String,
    branch: Option<String>,
    token: Option<String>,
    assists: bool,
    basis: Option<String>,
    /// The published commit.
    earlier: Option<String>,
    approved: BTreeSet<String>,
    revision: i64,
}

/// It is a failure too if the model left something undone.
fn assist(project: &Project, operation: &str, arguments: Value) -> Result<(), Failure> {
    let answer = ask(project, Audience::Shell, operation, arguments)?;
    let undone = answer["stopped"].as_str().or(answer["skipped"][0].as_str());
    undone.map_or(Ok(()), |it| Err(Failure::Unanswerable(it.to_owned())))
}

fn report_of(project: &Project) -> Result<Value, Failure> {
    let mut status = ask(project, Audience::Shell, "status", json!({}))?;
    let mut report =
        json!({ "indexed": status["files"]["indexed"], "languages": status["languages"].take() });
    for name in ["skipped", "partial"] {
        let all = status["files"][name]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        report[name] = json!({ "count": all.len(), "first": all[..all.len().min(MOST_REPORTED)] });
    }
    Ok(report)
}

impl Job {
    fn basis_of(&self, team: &Team, commit: &str) -> String {
        vault::hash(&format!(
            "{commit} {} {} {:?}",
            Sealed::BUILD,
            team.store.tag(),
            self.approved
        ))
    }

    /// Gives the outcome, as the metrics name it.
    pub fn run(&self, team: &Team, began: Instant) -> Result<&'static str, Failure> {
        let url = address::parse(&self.url)?;
        let token = self
            .token
            .as_ref()
            .map(|it| Vault::open()?.read(&address::origin(&url), it))
            .transpose()?;
        let clone = Held::take(&team.cache.join("clones"), &self.repo.to_string(), true)?;
        let folder = clone.path.join(&self.name);
        fs::create_dir_all(&folder).map_err(unusable)?;
        let git = Git::new(&folder, url, self.branch.as_deref(), token)?;
        if self.basis == Some(self.basis_of(team, &git.latest()?)) {
            return publish::nothing(team, self).map(|()| "unchanged");
        }
        let commit = git.fetch()?;
        clone.trim_around();

        let snapshot = Arc::new(Snapshot::build(
            Root::exactly(folder.clone()),
            self.approved.clone(),
        )?);
        let notebook = Arc::new(Notebook {
            db: team.db.clone(),
            repo: self.repo,
            person: "the server".to_owned(),
            revision: self.revision.into(),
        });
        // One name, so that kills leave one file at most.
        let file = clone.path.join(".snapshot");
        fs::write(&file, "").map_err(unusable)?;
        let (survey, claims) =
            snapshot.write(notebook.clone(), git.commits_alone(&commit)?, &file)?;
        let root = snapshot.root().clone();
        let repository = Repository::hosted(
            &self.name,
            root,
            Role::Admin,
            &Memory::default(),
            move || Project::hosted(snapshot.clone(), notebook.clone()),
        );
        let project = repository.project()?;
        let made = Made {
            basis: self.basis_of(team, &commit),
            object: format!("{}-{}-{}", self.repo, team.store.tag(), vault::random()),
            digest: shelf::digest_of(&file).map_err(unusable)?,
            bytes: file.metadata().map_err(unusable)?.len(),
            report: report_of(&project)?,
            standing: repository.standing()?,
            commit,
            survey,
            claims,
        };
        // If this worker dies before it publishes, the object is swept away.
        team.db.execute(
            "INSERT INTO litter VALUES ($1, now() + interval '1 day')",
            params![made.object],
        )?;
        team.store.put(&made.object, &file)?;
        fs::remove_file(&file).ok();
        let Some(sync) = publish::snapshot(team, self, &made, began)? else {
            return Ok("unchanged");
        };
        self.follow_up(team, &project, &made, sync)
            .map(|()| "published")
    }

    /// What models add. It comes after the snapshot is out, and a failure is only noted in the sync's report.
    fn follow_up(
        &self,
        team: &Team,
        project: &Project,
        made: &Made,
        sync: i64,
    ) -> Result<(), Failure> {
        let mut steps = vec![(
            "embedding",
            meaning::embed(&team.db, project, &made.survey.symbols),
        )];
        if self.assists {
            steps.push((
                "triage",
                assist(project, "assist triage", json!({ "limit": 20 })),
            ));
            let base = self.earlier.iter().filter(|it| **it != made.commit);
            steps.extend(base.map(|it| {
                (
                    "review",
                    assist(project, "assist review", json!({ "base": it })),
                )
            }));
        }
        let problems = Vec::from_iter(
            steps
                .into_iter()
                .filter_map(|(step, it)| Some(format!("{step}: {}", it.err()?.message()))),
        );
        if !problems.is_empty() {
            team.db.execute(
                "UPDATE syncs SET problem = $2 WHERE id = $1",
                params![sync, problems.join("; ")],
            )?;
        }
        Ok(())
    }
}

use std::collections::BTreeMap;

use callweave_ask::Client;
use callweave_history::Repository;
use callweave_index::{Graph, Patch};
use callweave_notes::book::{Id, Status};
use callweave_secrets::MARK;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Shortfall, branch};
use crate::answer::markdown::code;
use crate::answer::{Answer, Page, count, unwrapped};
use crate::assisted::{CAUTION, client, with_surroundings};
use crate::catalogue::{Access, Operation};
use crate::noted::comments::{CommentView, ReviewView};
use crate::noted::no_such_id;
use crate::noted::text::is_hidden;
use crate::operations::review::{Report, gated};
use crate::session::Session;
use crate::sides::Sides;
use crate::{Failure, Toolset};

const INSTRUCTIONS: &str = r#"Change the code as the review comment asks, and no further. Reply with a JSON object: {"edits": [{"old": text that occurs just once in the file, without line numbers, "new": what takes its place}]}."#;

/// Fix the accepted comments in one commit on a new branch, and check it as `review` would.
///
/// The working tree is not touched, and no code of the project is run. Exits with 1 if the fix breaks something.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct Fix {
    /// Only these comments or reviews
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// The new branch [default: callweave-fix-ID]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Push the branch, if the check passes
    #[arg(long)]
    push: bool,
    /// Push it, and open a draft pull request with GitHub's `gh`
    #[arg(long)]
    pull_request: bool,
    /// The git remote to push to
    #[arg(long, alias = "remote", value_name = "NAME", default_value = "origin")]
    push_to: String,
}

#[derive(Deserialize)]
struct Reply {
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
struct Edit {
    old: String,
    new: String,
}

#[derive(Serialize)]
pub(in crate::operations) struct Fixed {
    model: String,
    /// The comments that the commit answers.
    fixed: Vec<Id>,
    branch: Option<String>,
    commit: Option<String>,
    review: Option<Report>,
    pushed: bool,
    pull_request: Option<String>,
    #[serde(flatten)]
    shortfall: Shortfall,
}

/// A model names no file: it can change only the one that the comment is on.
fn edited(text: &str, edits: Vec<Edit>) -> Result<String, String> {
    let mut result = text.to_owned();
    for Edit { old, new } in edits {
        let [old, new] = [old, new].map(|it| it.replace("\r\n", "\n"));
        if new.contains(|it| is_hidden(it) && !old.contains(it)) {
            return Err("an edit adds a control character or an invisible mark".to_owned());
        }
        // The lines end as the one at which the edit starts does.
        let start = result
            .find(old.lines().next().unwrap_or_default())
            .unwrap_or(0);
        let is_crlf = match old.contains('\n') {
            true => {
                !result.contains(&old)
                    || old.starts_with('\n') && result.contains(&format!("\r{old}"))
            }
            false => result[start..]
                .split('\n')
                .next()
                .is_some_and(|it| it.ends_with('\r')),
        };
        let [old, new] = [old, new].map(|it| {
            if is_crlf {
                it.replace('\n', "\r\n")
            } else {
                it
            }
        });
        if new.contains(MARK) && !text.contains(MARK) {
            return Err("an edit holds a masked secret; leave that text out of it".to_owned());
        }
        match result.matches(&old).count() {
            1 if !old.is_empty() => result = result.replacen(&old, &new, 1),
            times => return Err(format!("the old text of an edit occurs {times} times")),
        }
    }
    Some(result)
        .filter(|it| it != text)
        .ok_or("it changes nothing".to_owned())
}

fn prompt(client: &Client, graph: &Graph, comment: &CommentView) -> Option<String> {
    let file = graph.files().find(&comment.file)?;
    let source = with_surroundings(client, graph, file, comment.line..=comment.last_line);
    let suggestion = comment.suggestion.as_ref().map_or(String::new(), |it| {
        format!("It suggests, for those lines:\n{it}\n")
    });
    Some(format!(
        "{}\n{source}\nThe comment, on {}: {}\n{suggestion}",
        comment.file,
        comment.place(),
        comment.text
    ))
}

impl Fix {
    fn accepted(&self, session: &Session<'_>) -> Result<Vec<CommentView>, Failure> {
        let reviews = ReviewView::all(session.project, session.graph()?)?;
        let all = Vec::from_iter(
            reviews
                .into_iter()
                .flat_map(|it| it.comments.into_iter().map(move |comment| (it.id, comment))),
        );
        let is_meant = |text: &str, (review, comment): &(Id, CommentView)| {
            text.parse()
                .is_ok_and(|id: Id| id == *review || id == comment.id)
        };
        if let Some(unknown) = self
            .ids
            .iter()
            .find(|text| !all.iter().any(|it| is_meant(text, it)))
        {
            return Err(no_such_id(unknown, "a comment or a review"));
        }
        let wanted = all
            .into_iter()
            .filter(|it| self.ids.is_empty() || self.ids.iter().any(|text| is_meant(text, it)));
        Ok(wanted
            .map(|it| it.1)
            .filter(|it| it.status == Status::Accepted)
            .collect())
    }

    fn publish(
        &self,
        session: &Session<'_>,
        branch: &str,
        title: &str,
        comments: &[&CommentView],
        fixed: &mut Fixed,
    ) -> Result<(), Failure> {
        let root = session.project.root.path();
        branch::run(
            "git",
            root,
            &[
                "push",
                "--no-signed",
                "--no-follow-tags",
                "--recurse-submodules=no",
                "--",
                &self.push_to,
                &format!("refs/heads/{branch}:refs/heads/{branch}"),
            ],
        )?;
        fixed.pushed = true;
        if self.pull_request {
            let listed = comments
                .iter()
                .map(|it| format!("- {} {}\n", code(&it.place()), code(&unwrapped(&it.text))));
            let body = format!(
                "Generated by {}. Its tests have not been run.\n\n{}",
                code(&fixed.model),
                String::from_iter(listed)
            );
            // Without it, the pull request would hold the current branch's commits too.
            let base = branch::run("git", root, &["symbolic-ref", "--short", "HEAD"]).ok();
            let mut arguments = vec![
                "pr", "create", "--draft", "--head", branch, "--title", title, "--body", &body,
            ];
            arguments.extend(base.iter().flat_map(|it| ["--base", it.as_str()]));
            fixed.pull_request = Some(branch::run("gh", root, &arguments)?);
        }
        Ok(())
    }
}

/// The review of a change to `HEAD`, whatever else is on the disk.
fn review(
    session: &Session<'_>,
    repository: &Repository,
    head: &str,
    files: &BTreeMap<String, String>,
) -> Result<Report, Failure> {
    let disk = session.graph()?;
    let mut patch = repository.patch_to(&repository.version_at(Some(head))?, disk)?;
    patch.extend(
        files
            .iter()
            .map(|(path, text)| (path.clone(), Some(text.clone().into_bytes()))),
    );
    let undo: Patch = files
        .keys()
        .map(|it| (it.clone(), repository.committed(it)))
        .collect();
    let after = disk.patched(patch, session.project.settings.limits)?;
    gated(
        session.project,
        &Sides::undoing(session, after.into(), undo)?,
        "the fix".to_owned(),
    )
}

impl Operation for Fix {
    const NAME: &str = "assist fix";
    const TOOLSET: Option<Toolset> = None;
    const ACCESS: Access = Access::Writes;
    type Answer = Fixed;

    fn run(&self, session: &Session<'_>) -> Result<Fixed, Failure> {
        let (project, graph) = (session.project, session.graph()?);
        let (client, root) = (client(project, "fix")?, project.root.path());
        let repository = Repository::open(&project.root)?.and_then(|it| Some((it.head()?, it)));
        let (head, repository) = repository.ok_or_else(|| {
            Failure::Unanswerable("a fix needs a git repository with a commit".to_owned())
        })?;
        let comments = self.accepted(session)?;
        let first = comments.first().ok_or_else(|| {
            Failure::Unanswerable(
                "none of the comments is accepted; accept some with `comments --set accepted ID`"
                    .to_owned(),
            )
        })?;
        let name = self
            .branch
            .clone()
            .unwrap_or_else(|| format!("callweave-fix-{}", first.id));
        branch::check_name(root, &name)?;
        let (mut files, mut done, mut shortfall) = (
            BTreeMap::<String, String>::new(),
            Vec::new(),
            Shortfall::default(),
        );
        for comment in &comments {
            let (item, path) = (format!("#{}", comment.id), &comment.file);
            let on_disk = graph
                .files()
                .find(path)
                .and_then(|it| graph.read_unmasked(it))
                .unwrap_or_default();
            let committed = repository
                .committed(path)
                .and_then(|it| String::from_utf8(it).ok());
            let committed = committed.filter(|it| {
                it.trim_start_matches('\u{feff}')
                    .lines()
                    .eq(on_disk.lines())
            });
            match (
                prompt(&client, graph, comment).filter(|_| !comment.outdated),
                files.get(path).cloned().or(committed),
            ) {
                _ if shortfall.stopped.is_some() => break,
                (None, _) => shortfall.skipped.push(format!("{item}: it is outdated")),
                (_, None) => shortfall.skipped.push(format!(
                    "{item}: {path} has uncommitted changes, or is not UTF-8"
                )),
                (Some(prompt), Some(text)) => {
                    let reply = client.object(
                        &format!("{INSTRUCTIONS} {CAUTION}"),
                        &prompt,
                        |it: Reply| edited(&text, it.edits),
                    );
                    if let Some(text) = shortfall.take(&item, reply)? {
                        files.insert(path.clone(), text);
                        done.push(comment);
                    }
                }
            }
        }
        let model = client.model.name.clone();
        let ids = Vec::from_iter(done.iter().map(|it| it.id));
        let mut fixed = Fixed {
            model,
            fixed: ids,
            branch: None,
            commit: None,
            review: None,
            pushed: false,
            pull_request: None,
            shortfall,
        };
        if done.is_empty() {
            return Ok(fixed);
        }
        let report = review(session, &repository, &head, &files)?;
        let title = format!("Address {}", count(done.len(), "review comment"));
        let places = String::from_iter(
            done.iter()
                .map(|it| format!("- {} ({})\n", it.place(), it.id)),
        );
        let message = format!("{title}\n\nGenerated by {}.\n\n{places}", fixed.model);
        fixed.commit = Some(branch::commit(root, &head, &name, &files, &message)?);
        if (self.push || self.pull_request) && !report.failed {
            let published = self.publish(session, &name, &title, &done, &mut fixed);
            fixed.shortfall.stopped = published
                .err()
                .map(|it| it.message())
                .or(fixed.shortfall.stopped);
        }
        Ok(Fixed {
            branch: Some(name),
            review: Some(report),
            ..fixed
        })
    }
}

impl Answer for Fixed {
    fn write(&self, page: &mut Page) {
        match self.branch.as_ref().zip(self.commit.as_ref()) {
            Some((branch, commit)) => page.line(format_args!(
                "{branch} ({commit:.8}) has a fix for {}, generated by {}",
                count(self.fixed.len(), "comment"),
                self.model
            )),
            None => page.line("nothing was fixed, so no branch was made"),
        }
        self.shortfall.write(page);
        if let Some(review) = &self.review {
            page.line(match (review.failed, self.pushed) {
                (true, _) => "it fails review, and is not pushed",
                (false, true) => "it passes review, and is pushed",
                (false, false) => "it passes review, and is not pushed",
            });
            self.pull_request
                .iter()
                .for_each(|it| page.line(format_args!("draft pull request: {it}")));
            page.gap();
            review.write(page);
        }
    }

    fn is_success(&self) -> bool {
        self.shortfall.is_none() && self.review.as_ref().is_some_and(|it| !it.failed)
    }
}

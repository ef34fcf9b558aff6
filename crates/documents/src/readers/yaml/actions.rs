//! GitHub Actions: a workflow's jobs and steps, and an action's steps.

use callweave_facts::{file_name, join_path};

use super::tree::Node;
use crate::document::{Scope, Wanted};
use crate::readers::File;
use crate::readers::commands::add_programs;
use crate::{Absence, Document, Item, Kind, Relation};

/// False if it is something else.
pub(super) fn read(file: File<'_>, root: Node<'_>, document: &mut Document) -> bool {
    if file_name(file.path).starts_with("action.")
        && let Some(runs) = root.get("runs")
    {
        for program in ["pre", "main", "post", "image"]
            .iter()
            .filter_map(|it| runs.get(it))
        {
            if let Some(path) = program.text().filter(|it| !it.contains(':')) {
                let wanted = Wanted::path(path, join_path(file.folder, path));
                document.refer(program.line(), Relation::Runs, wanted, Absence::Elsewhere);
            }
        }
        add_steps("steps", 0, file.folder, runs, document);
        return runs.get("steps").is_some();
    }
    let jobs = root.entries_at("jobs");
    if jobs.is_empty() || root.get("on").is_none() && !file.path.contains("workflows/") {
        return false;
    }
    for entry in jobs {
        let job = entry.value;
        let item = Item::new(Kind::Job, entry.key, entry.lines(), 0);
        document
            .items
            .push(item.titled(job.text_at("name").unwrap_or_default()));
        for needed in job.elements_at("needs") {
            if let Some(name) = needed.text() {
                let wanted = Wanted::item(Kind::Job, name, Scope::File);
                document.refer(needed.line(), Relation::DependsOn, wanted, Absence::Broken);
            }
        }
        add_local_use(job, document);
        let folder = [job, root]
            .iter()
            .find_map(|it| it.text_at("defaults.run.working-directory"));
        add_steps(entry.key, 1, folder.unwrap_or_default(), job, document);
    }
    true
}

/// A step goes by its `id`, or else by its number.
fn add_steps(owner: &str, depth: usize, folder: &str, holder: Node<'_>, document: &mut Document) {
    for (step, number) in holder.elements_at("steps").into_iter().zip(1..) {
        let name = match step.text_at("id") {
            Some(id) => format!("{owner}/{id}"),
            None => format!("{owner}/{number}"),
        };
        // Of a script only the program is named, as its arguments may be values.
        let program = || {
            step.text_at("run")?
                .split_whitespace()
                .find(|it| !it.contains('='))
        };
        let title = step
            .text_at("name")
            .or_else(|| step.text_at("uses"))
            .or_else(program);
        let item = Item::new(Kind::Step, &name, step.lines(), depth);
        document.items.push(item.titled(title.unwrap_or_default()));
        add_local_use(step, document);
        if let Some((run, script)) = step
            .get("run")
            .and_then(|it| Some((it, it.text()?)))
            .filter(|_| !step.is_alias())
        {
            let folder = step.text_at("working-directory").unwrap_or(folder);
            add_programs(folder, run.line(), script, document);
        }
    }
}

fn add_local_use(user: Node<'_>, document: &mut Document) {
    let used = user
        .get("uses")
        .and_then(|it| Some((it.line(), it.text()?)));
    if let Some((line, path)) = used.filter(|it| it.1.starts_with("./")) {
        let candidates = ["/action.yml", "/action.yaml", "/Dockerfile", ""]
            .map(|it| join_path("", &format!("{path}{it}")));
        let wanted = Wanted::path(path, candidates.into_iter().flatten());
        document.refer(line, Relation::Uses, wanted, Absence::Broken);
    }
}

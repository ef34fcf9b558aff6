//! The team's pages: which commands stand on which.

use callweave_operations::Failure;
use callweave_pages::Query;
use callweave_pages::console::{Board, COMMAND, Part};

use crate::Visitor;
use crate::caller::Caller;
use crate::commands::{COMMANDS, Entry, Scope};

struct Plan {
    slug: &'static str,
    title: &'static str,
    lead: &'static str,
    /// Whole names, or the first word of several.
    commands: &'static [&'static str],
    is_in_menu: bool,
}

const fn plan(
    slug: &'static str,
    title: &'static str,
    lead: &'static str,
    commands: &'static [&'static str],
) -> Plan {
    Plan {
        slug,
        title,
        lead,
        commands,
        is_in_menu: true,
    }
}

const PLANS: [Plan; 9] = [
    plan(
        "across",
        "Across repositories",
        "Search, callers, clients, duplicates and dependents, in all that you may see.",
        &["across"],
    ),
    plan(
        "manage",
        "Manage",
        "Repositories are synced on a schedule, or when their forge says so.",
        &[
            "repo list",
            "repo add",
            "repo import",
            "repo set",
            "repo sync",
            "repo pause",
            "repo resume",
            "repo webhook",
            "repo remove",
        ],
    ),
    plan(
        "syncs",
        "Syncs",
        "A sync that fails leaves the last good snapshot in place.",
        &["repo syncs", "repo report"],
    ),
    plan(
        "exclusions",
        "Exclusions",
        "A repository's own ignore file, settings, rules and comments count only once an admin approves them.",
        &["exclusion"],
    ),
    plan(
        "people",
        "People",
        "Viewers read. Members also write notes and ask the model. Admins also triage, approve and manage.",
        &[
            "user list",
            "user add",
            "user set",
            "user remove",
            "team",
            "role",
        ],
    ),
    plan(
        "conversations",
        "Conversations",
        "What agents and programs have asked.",
        &["log conversations"],
    ),
    Plan {
        is_in_menu: false,
        ..plan(
            "timeline",
            "Timeline",
            "Each call of one conversation.",
            &["log timeline"],
        )
    },
    plan("audit", "Audit log", "It is kept for good.", &["log audit"]),
    plan(
        "account",
        "Keys and password",
        "An agent or a program signs in with a key.",
        &["key", "user password"],
    ),
];

impl Plan {
    fn entries(&self) -> impl Iterator<Item = &'static Entry> {
        self.commands.iter().flat_map(|&name| {
            COMMANDS
                .iter()
                .filter(move |it| it.name == name || it.name.split(' ').next() == Some(name))
        })
    }
}

/// This only tidies the pages. Each command is checked as it runs.
fn is_offered(entry: &Entry, caller: &Caller) -> bool {
    match entry.scope {
        Scope::Organisation => caller.manages_org,
        Scope::Account => caller.is_whole,
        _ => true,
    }
}

pub(crate) fn links(caller: &Caller) -> Vec<(String, &'static str)> {
    let offered = PLANS
        .iter()
        .filter(|it| it.is_in_menu && it.entries().any(|it| is_offered(it, caller)));
    [("/".to_owned(), "Repositories")]
        .into_iter()
        .chain(offered.map(|it| (format!("/team/{}", it.slug), it.title)))
        .collect()
}

impl Visitor {
    /// Runs the form's command, if there is one, and then the page's lists.
    pub fn board(&self, slug: &str, query: &Query, form: &Query) -> Result<Board, Failure> {
        let plan = PLANS
            .iter()
            .find(|it| it.slug == slug)
            .ok_or(Failure::NoSuch("page"))?;
        let is_submitted = |entry: &Entry| entry.writes && form.get(COMMAND) == Some(entry.name);
        let mut entries = Vec::from_iter(
            plan.entries()
                .filter(|it| is_offered(it, &self.caller) || is_submitted(it)),
        );
        if entries.is_empty() {
            entries.extend(plan.entries().find(|it| !it.writes));
        }
        entries.sort_by_key(|it| !it.writes);
        let parts = entries.into_iter().map(|entry| {
            let description = entry.describe();
            let is_taken = |name: &str| {
                name == "page" && !entry.writes
                    || description.schema["properties"].get(name).is_some()
            };
            let given = if entry.writes { form } else { query }
                .keeping(|name, value| is_taken(name) && !value.is_empty());
            let mut required = description
                .schema
                .get("required")
                .and_then(|it| it.as_array())
                .into_iter()
                .flatten();
            let runs = is_submitted(entry)
                || !entry.writes
                    && required.all(|it| given.get(it.as_str().unwrap_or_default()).is_some());
            let answer = runs.then(|| self.run(entry, given.arguments(&description.schema)?));
            Part {
                command: entry.name,
                description,
                writes: entry.writes,
                answer,
            }
        });
        Ok(Board {
            address: format!("/team/{slug}"),
            title: plan.title,
            lead: plan.lead,
            parts: parts.collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_for_people_is_on_a_page() {
        let missing = COMMANDS.iter().filter(|entry| {
            PLANS
                .iter()
                .flat_map(Plan::entries)
                .all(|it| it.name != entry.name)
        });
        assert_eq!(
            Vec::from_iter(missing.map(|it| it.name)),
            ["org add", "org list", "org remove", "uses"]
        );
    }
}

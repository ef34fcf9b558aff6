//! `doctor`: what is wrong, and how to mend it.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use callweave_index::Progress;
use callweave_operations::{Check, Health, Project, Toolset, check_project};
use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::change::{plain, read};
use super::install::{Job, usual_program};
use super::ledger::Ledger;
use super::pieces::{NAME, server_path};
use super::places::{Places, Scope};
use super::wanted::{Choices, Part};
use super::{Outcome, handshake};
use crate::documents::{Document, Format, has_trailing_comma, is_strict_json};
use crate::roster::{AGENTS, Agent, Dialect};

const NOT_SET: &str = "(not set)";

/// Check the settings, the index and each agent's entry, and say how to mend each fault
#[derive(Args)]
pub struct Doctor {
    /// Mend what can be mended
    #[arg(long)]
    fix: bool,
    /// Print each setting in force, and where it came from
    #[arg(long, conflicts_with = "fix")]
    config: bool,
}

/// Our server, as an agent's file has it.
#[derive(Default)]
struct Entry {
    file: PathBuf,
    /// The program, then its arguments.
    words: Vec<String>,
    fields: Value,
}

impl Doctor {
    pub(super) fn run(
        &self,
        folder: Option<&Path>,
        progress: &dyn Progress,
    ) -> Result<Outcome, String> {
        let mut text = String::new();
        if self.config {
            let settings = Project::open(folder.or(Some(Path::new("."))))
                .map_err(|it| it.to_string())?
                .settings();
            let values = settings.iter().filter_map(|it| it.value.as_deref());
            let width = values
                .map(|it| it.chars().count())
                .fold(NOT_SET.len(), usize::max);
            for it in &settings {
                let value = it.value.as_deref().unwrap_or(NOT_SET);
                writeln!(
                    text,
                    "{:15} {value:width$}  {}",
                    it.key,
                    it.origin.as_deref().unwrap_or("default")
                )
                .ok();
            }
            return Ok(Outcome {
                text,
                json: json!({ "settings": settings }),
                ..Outcome::default()
            });
        }
        let mut checks = check_project(folder, progress);
        let scopes: Vec<Places> = [Scope::User, Scope::Project]
            .into_iter()
            .filter_map(|it| Places::new(it, folder).ok())
            .collect();
        let root = scopes.iter().find_map(|it| it.root.as_deref());
        for agent in AGENTS {
            let found: Vec<Check> = scopes
                .iter()
                .flat_map(|places| {
                    Visit {
                        agent,
                        places,
                        root,
                        fix: self.fix,
                    }
                    .checks()
                })
                .collect();
            if scopes.iter().any(|it| it.has_plugin(agent)) {
                checks.push(match (found.is_empty(), which::which(NAME)) {
                    (_, Err(_)) => Check::new(agent.name, Health::Fault, "the plugin cannot start; put `callweave` on the PATH"),
                    (true, _) => Check::new(agent.name, Health::Ok, "the plugin is on"),
                    (false, _) => Check::new(agent.name, Health::Note, "the plugin is on as well: `callweave uninstall claude` leaves it alone to serve"),
                });
            } else if found.is_empty() && scopes.iter().any(|it| it.has(agent)) {
                checks.push(Check::new(
                    agent.name,
                    Health::Note,
                    format_args!("found, and not set up: `callweave install {}`", agent.name),
                ));
            }
            checks.extend(found);
        }
        for check in &checks {
            let health = match check.health {
                Health::Ok => "ok",
                Health::Note => "note",
                Health::Fixed => "fixed",
                Health::Fault => "FAULT",
            };
            writeln!(
                text,
                "{health:5} {:9} {}",
                check.subject,
                check.detail.replace(char::is_control, " ")
            )
            .ok();
        }
        let found_faults = checks.iter().any(|it| it.health == Health::Fault);
        Ok(Outcome {
            text,
            json: json!({ "checks": checks }),
            errors: Vec::new(),
            found_faults,
        })
    }
}

/// One agent at one scope.
struct Visit<'v> {
    agent: &'static Agent,
    places: &'v Places,
    /// The folder in which the agent would be started.
    root: Option<&'v Path>,
    fix: bool,
}

impl Visit<'_> {
    fn check(&self, health: Health, file: &Path, detail: impl std::fmt::Display) -> Check {
        Check::new(
            self.agent.name,
            health,
            format_args!("{}: {detail}", self.places.spell(file)),
        )
    }

    /// Empty if nothing of ours is there.
    fn checks(&self) -> Vec<Check> {
        let entry = match self.entry() {
            Ok(Some(entry)) => entry,
            Ok(None) => {
                return self.outdated(&Entry::default(), false, &[Part::Hooks, Part::StatusLine]);
            }
            Err((file, why)) => {
                return vec![self.check(
                    Health::Fault,
                    &file,
                    format_args!("{why}; mend it by hand"),
                )];
            }
        };
        if entry.fields["disabled"] == true || entry.fields["enabled"] == false {
            return vec![self.check(Health::Note, &entry.file, "the server is turned off")];
        }
        let is_project = self.places.root.is_some();
        if is_project && !is_plain(&entry) {
            return vec![self.check(
                Health::Note,
                &entry.file,
                "its server is not plain `callweave mcp`, and a project's command is never run",
            )];
        }
        let started = self.start(&entry);
        let mut checks = vec![match &started {
            Ok(tools) => self.check(
                Health::Ok,
                &entry.file,
                format_args!("the server starts, with {tools} tools"),
            ),
            Err(why) if is_project => self.check(
                Health::Fault,
                &entry.file,
                format_args!("{why}; put `callweave` on the PATH"),
            ),
            Err(why) => self.mend(&entry, &entry.file, why, false, Part::Server),
        }];
        let parts = [
            Part::Hooks,
            Part::Skill,
            Part::Instructions,
            Part::StatusLine,
        ];
        checks.extend(self.outdated(&entry, started.is_ok() || is_project, &parts));
        checks
    }

    /// Those of some parts that are there, and not as installing would write them.
    fn outdated(&self, entry: &Entry, keeps_program: bool, parts: &[Part]) -> Vec<Check> {
        let mut checks = Vec::new();
        for &part in parts {
            let Ok(job) = self.job(entry, keeps_program, true) else {
                continue;
            };
            let mut ledger = Ledger::load(self.places.backups());
            let removal = Job {
                is_removal: true,
                choices: job.choices.clone(),
                ..job
            };
            if removal
                .run(self.agent, &[part], &mut ledger)
                .iter()
                .all(|it| it.would_change().is_none() && it.refusal(self.places).is_none())
            {
                continue;
            }
            for done in job.run(self.agent, &[part], &mut ledger) {
                checks.extend(
                    done.refusal(self.places)
                        .map(|it| Check::new(self.agent.name, Health::Fault, it)),
                );
                let why = format!(
                    "our {} there is out of date",
                    if part == Part::Hooks {
                        "hook".to_owned()
                    } else {
                        part.name()
                    }
                );
                checks.extend(
                    done.would_change()
                        .map(|file| self.mend(entry, file, &why, keeps_program, part)),
                );
            }
        }
        checks
    }

    fn entry(&self) -> Result<Option<Entry>, (PathBuf, String)> {
        for file in self.places.all(self.agent, &self.agent.server) {
            let (format, fail) = (Format::of(&file), |why: String| (file.clone(), why));
            let Some(text) = read(&file).map_err(fail)? else {
                continue;
            };
            let document = Document::parse(format, &plain(&text)).map_err(fail)?;
            let path = server_path(&document, self.agent.servers, format);
            let Some(fields) = path.and_then(|it| document.get(&it)) else {
                continue;
            };
            let unreadable = match self.agent.dialect {
                Dialect::Strict if !is_strict_json(&document.text) => {
                    Some("comments or trailing commas")
                }
                Dialect::Comments if has_trailing_comma(&document.text) => Some("trailing commas"),
                _ => None,
            };
            if let Some(what) = unreadable {
                return Err(fail(format!(
                    "{} cannot read a file with {what}",
                    self.agent.title
                )));
            }
            let words = |value: &Value| {
                value
                    .as_array()
                    .cloned()
                    .unwrap_or_else(|| vec![value.clone()])
            };
            let words = [words(&fields["command"]), words(&fields["args"])].concat();
            let words = words
                .iter()
                .filter_map(|it| Some(it.as_str()?.to_owned()))
                .collect();
            return Ok(Some(Entry {
                fields: fields.clone(),
                file,
                words,
            }));
        }
        Ok(None)
    }

    fn start(&self, entry: &Entry) -> Result<usize, String> {
        let (program, arguments) = entry
            .words
            .split_first()
            .ok_or("its server has no command")?;
        let is_outside = |it: &PathBuf| {
            self.places
                .root
                .as_ref()
                .is_none_or(|root| it.is_absolute() && !it.starts_with(root))
        };
        let found = which::which(program).ok().filter(is_outside);
        let mut command = Command::new(
            found.ok_or_else(|| format!("its server's program, `{program}`, is not there"))?,
        );
        let root = self
            .root
            .map_or(".".to_owned(), |it| it.display().to_string());
        command
            .args(
                arguments
                    .iter()
                    .map(|it| it.replace("${workspaceFolder}", &root)),
            )
            .current_dir(root);
        if self.places.root.is_none() {
            let variables = ["env", "environment"]
                .into_iter()
                .filter_map(|it| entry.fields[it].as_object())
                .flatten();
            command.envs(variables.filter_map(|(name, it)| Some((name, it.as_str()?))));
        }
        handshake::count_tools(&mut command).map_err(|it| format!("its server fails, as {it}"))
    }

    /// Installing again with the choices that the agent's files show.
    fn job(&self, entry: &Entry, keeps_program: bool, is_dry: bool) -> Result<Job<'_>, String> {
        let listed = entry
            .words
            .windows(2)
            .filter(|it| it[0] == "--toolsets")
            .flat_map(|it| it[1].split(','));
        let hooks = self.agent.hooks.iter().flat_map(|hooks| {
            // A file, or a folder with a script for each event.
            let places = self.places.all(self.agent, &hooks.files).into_iter();
            places.flat_map(|it| {
                Vec::from_iter(
                    hooks
                        .events
                        .iter()
                        .map(|event| it.join(event.0))
                        .chain([it.clone()]),
                )
            })
        });
        // A program that is run through another, such as `npx`, is no program for a hook.
        let own = entry
            .words
            .first()
            .filter(|_| keeps_program && entry.words.get(1).is_some_and(|it| it == "mcp"));
        let choices = Choices {
            program: own
                .cloned()
                .map_or_else(|| usual_program(self.places), Ok)?,
            toolsets: listed
                .filter(|it| Toolset::from_str(it, false).is_ok())
                .map(str::to_owned)
                .collect(),
            prompt_context: hooks
                .filter_map(|it| read(&it).ok()?)
                .any(|it| it.contains("--prompt-context")),
        };
        Ok(Job {
            places: self.places,
            choices,
            is_removal: false,
            is_dry,
            spared: &[],
        })
    }

    fn mend(
        &self,
        entry: &Entry,
        file: &Path,
        why: &str,
        keeps_program: bool,
        part: Part,
    ) -> Check {
        if !self.fix {
            return self.check(
                Health::Fault,
                file,
                format_args!("{why}; `callweave doctor --fix` mends it"),
            );
        }
        let mend = || {
            let mut ledger = Ledger::load(self.places.backups());
            let done = self
                .job(entry, keeps_program, false)?
                .run(self.agent, &[part], &mut ledger);
            ledger.save().map_err(|it| it.to_string())?;
            done.iter()
                .find_map(|it| it.refusal(self.places))
                .map_or(Ok(()), Err)?;
            match self
                .entry()
                .map_err(|it| it.1)?
                .filter(|_| part == Part::Server)
            {
                Some(entry) => self.start(&entry).map(drop),
                None => Ok(()),
            }
        };
        mend().map_or_else(
            |it| self.check(Health::Fault, file, it),
            |()| self.check(Health::Fixed, file, why),
        )
    }
}

/// Whether it is a command that `install` could have written for a project.
fn is_plain(entry: &Entry) -> bool {
    let is_known = |pair: &[String]| match pair {
        [option, _] if option == "--toolsets" => true,
        [option, value] => option == "-C" && value == "${workspaceFolder}",
        _ => false,
    };
    entry.words.get(..2).is_some_and(|it| it == [NAME, "mcp"])
        && entry.words[2..].chunks(2).all(is_known)
}

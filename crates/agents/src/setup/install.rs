//! `install` and `uninstall`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use callweave_operations::Toolset;
use clap::builder::{NonEmptyStringValueParser, PossibleValue, PossibleValuesParser};
use clap::{Args, ValueEnum};
use serde::Serialize;
use serde_json::json;

use super::Outcome;
use super::change::{Change, Claim, real_path};
use super::ledger::Ledger;
use super::pieces::{NAME, Piece, Sheet};
use super::places::{Places, Scope};
use super::wanted::{Choices, Part, Wanted};
use crate::documents::Format;
use crate::roster::{AGENTS, Agent};

const USUAL_PARTS: [Part; 3] = [Part::Server, Part::Hooks, Part::Skill];
/// Folders in which `npx` and `uvx` keep what they run.
const CACHES: [&str; 2] = ["_npx", "archive-v0"];

#[derive(Args)]
struct Selection {
    /// The agents [default: those found on this machine]
    #[arg(value_name = "AGENT", ignore_case = true, value_parser = PossibleValuesParser::new(AGENTS.iter().map(|it| PossibleValue::new(it.name).help(it.title))))]
    agents: Vec<String>,
    /// Whose settings to change
    #[arg(long, value_enum, default_value_t = Scope::User)]
    scope: Scope,
    /// Only these parts, separated by commas
    #[arg(long, value_name = "PARTS", value_delimiter = ',')]
    only: Vec<Part>,
    /// Print the changes as a diff, and make none
    #[arg(long)]
    dry_run: bool,
}

/// Register Callweave with coding agents: its server, hooks and a skill
///
/// Comments and other entries in their files stay as they are, and each file is backed up first. Run it again
/// with other options to change them.
#[derive(Args)]
pub struct Install {
    #[command(flatten)]
    selection: Selection,
    /// Toolsets to serve besides core, separated by commas
    #[arg(long, value_delimiter = ',')]
    toolsets: Vec<Toolset>,
    /// Also add a short block to AGENTS.md, CLAUDE.md or the like
    #[arg(long)]
    instructions: bool,
    /// Also add the number of broken places to Claude Code's status line
    #[arg(long)]
    status_line: bool,
    /// Have a hook add the code that best matches each prompt
    #[arg(long)]
    prompt_context: bool,
    /// The program that agents are to run [default: this one; for a project, `callweave`]
    #[arg(long, value_name = "PATH", value_parser = NonEmptyStringValueParser::new())]
    command: Option<String>,
    /// Print what to add to each file, and read and change none
    #[arg(long, conflicts_with = "dry_run")]
    print: bool,
}

/// Remove from coding agents just what `install` added
#[derive(Args)]
pub struct Uninstall {
    #[command(flatten)]
    selection: Selection,
}

#[derive(Serialize)]
pub(super) struct Done {
    agent: &'static str,
    file: PathBuf,
    parts: Vec<String>,
    /// `created`, `changed`, `removed`, `unchanged`, `printed` or `refused`.
    action: &'static str,
    backup: Option<PathBuf>,
    /// A diff, what was printed, or why it was refused.
    detail: Option<String>,
}

/// The program that agents run. A desktop program may lack the shell's `PATH`, so a user's agents get a whole
/// path: the one on the `PATH` if it leads here, as that outlasts upgrades.
pub(super) fn usual_program(places: &Places) -> Result<String, String> {
    if places.root.is_some() {
        return Ok(NAME.to_owned());
    }
    let own = std::env::current_exe()
        .map_err(|it| format!("cannot find this program: {it}; name it with --command"))?;
    let on_path = which::which(NAME)
        .ok()
        .filter(|it| it.is_absolute() && it.canonicalize().ok() == own.canonicalize().ok());
    let program = on_path.unwrap_or(own).into_os_string().into_string();
    program.map_err(|_| "this program's path is not UTF-8; name another with --command".to_owned())
}

/// One run's work on some agents.
pub(super) struct Job<'j> {
    pub places: &'j Places,
    pub choices: Choices,
    pub is_removal: bool,
    pub is_dry: bool,
    /// Files to leave as they are.
    pub spared: &'j [PathBuf],
}

impl Job<'_> {
    fn claims(
        &self,
        agent: &Agent,
        parts: &[Part],
        everywhere: bool,
    ) -> BTreeMap<PathBuf, Vec<Claim>> {
        let wanted = Wanted {
            agent,
            places: self.places,
            choices: &self.choices,
            everywhere,
        };
        let mut claims: BTreeMap<PathBuf, Vec<Claim>> = BTreeMap::new();
        for &part in parts {
            for (file, piece) in wanted.pieces(part) {
                claims
                    .entry(file)
                    .or_default()
                    .push((format!("{} {}", agent.name, part.name()), piece));
            }
        }
        claims
    }

    /// An agent is installed whole or not at all, except for a file of ours whose place the user has taken.
    pub fn run(&self, agent: &'static Agent, parts: &[Part], ledger: &mut Ledger) -> Vec<Done> {
        ledger.programs.insert(self.choices.program.clone());
        let (root, programs) = (
            self.places.root.as_deref(),
            Vec::from_iter(ledger.programs.clone()),
        );
        let all = self.claims(agent, Part::value_variants(), true);
        let planned: Vec<_> = self
            .claims(agent, parts, self.is_removal)
            .into_iter()
            .filter(|it| !self.spared.contains(&it.0))
            .map(|(file, claims)| {
                let all: Vec<Piece> = all[&file].iter().map(|it| it.1.clone()).collect();
                let plan = if self.is_removal {
                    Change::removing
                } else {
                    Change::adding
                };
                (
                    plan(&file, root, &claims, &all, &programs, ledger),
                    file,
                    claims,
                )
            })
            .collect();
        let is_own_file = |claims: &[Claim]| matches!(claims[0].1, Piece::File { .. });
        let is_stopped = !self.is_removal
            && planned
                .iter()
                .any(|it| it.0.is_err() && !is_own_file(&it.2));
        let mut done = Vec::new();
        for (change, file, claims) in planned
            .into_iter()
            .filter(|it| !is_stopped || it.0.is_err())
        {
            let applied =
                change.and_then(|it| Ok((if self.is_dry { None } else { it.apply(ledger)? }, it)));
            let (action, backup, detail) = match applied {
                Err(why) => ("refused", None, Some(why)),
                Ok((_, change)) if !change.is_needed() => ("unchanged", None, None),
                Ok((backup, change)) => {
                    let action = match (&change.before, &change.after) {
                        (None, _) => "created",
                        (_, None) => "removed",
                        _ => "changed",
                    };
                    (
                        action,
                        backup,
                        self.is_dry.then(|| change.diff(&self.places.spell(&file))),
                    )
                }
            };
            done.push(Done {
                agent: agent.name,
                parts: part_names(&claims),
                file,
                action,
                backup,
                detail,
            });
        }
        done
    }

    fn print(&self, agent: &'static Agent, parts: &[Part]) -> Vec<Done> {
        let printed = self
            .claims(agent, parts, false)
            .into_iter()
            .map(|(file, claims)| {
                let mut sheet = Sheet {
                    format: Format::of(&file),
                    text: None,
                    original: None,
                    programs: &[],
                };
                let detail = claims
                    .iter()
                    .try_for_each(|it| sheet.add(&it.1))
                    .err()
                    .or(sheet.text);
                Done {
                    agent: agent.name,
                    parts: part_names(&claims),
                    file,
                    action: "printed",
                    backup: None,
                    detail,
                }
            });
        printed.collect()
    }
}

impl Done {
    pub fn refusal(&self, places: &Places) -> Option<String> {
        let why = self.detail.as_ref().filter(|_| self.action == "refused")?;
        Some(format!(
            "{} was left alone: {why}",
            places.spell(&self.file)
        ))
    }

    pub fn would_change(&self) -> Option<&Path> {
        matches!(self.action, "created" | "changed" | "removed").then_some(&self.file)
    }
}

fn part_names(claims: &[Claim]) -> Vec<String> {
    let mut names: Vec<String> = claims
        .iter()
        .filter_map(|it| Some(it.0.split_once(' ')?.1.to_owned()))
        .collect();
    names.dedup();
    names
}

impl Selection {
    fn named(&self) -> Vec<&'static Agent> {
        AGENTS
            .iter()
            .filter(|agent| {
                self.agents
                    .iter()
                    .any(|it| it.eq_ignore_ascii_case(agent.name))
            })
            .collect()
    }
}

/// `notes` says what else there is to know of an agent, from what was done to it.
fn perform(
    job: &Job<'_>,
    agents: &[&'static Agent],
    work: impl Fn(&'static Agent, &mut Ledger) -> Vec<Done>,
    notes: impl Fn(&Agent, &[Done]) -> Vec<String>,
) -> Outcome {
    let (places, mut outcome) = (job.places, Outcome::default());
    let (mut ledger, mut all, mut all_notes) =
        (Ledger::load(places.backups()), Vec::new(), Vec::new());
    for &agent in agents {
        let mut done = work(agent, &mut ledger);
        done.retain(|it| !job.is_removal || it.action != "unchanged");
        outcome
            .errors
            .extend(done.iter().filter_map(|it| it.refusal(places)));
        if !job.is_dry {
            outcome.errors.extend(
                ledger
                    .save()
                    .err()
                    .map(|it| format!("cannot write in {}: {it}", places.backups().display())),
            );
        }
        let (text, notes) = (&mut outcome.text, notes(agent, &done));
        if done.len() + notes.len() > 0 {
            writeln!(text, "{}", agent.title).ok();
        }
        for it in &done {
            let tense = if job.is_dry && it.would_change().is_some() {
                "would be "
            } else {
                ""
            };
            let action = if it.action == "printed" {
                String::new()
            } else {
                format!(": {tense}{}", it.action)
            };
            writeln!(
                text,
                "  {} ({}){action}",
                places.spell(&it.file),
                it.parts.join(", ")
            )
            .ok();
            it.detail
                .iter()
                .filter(|_| it.action != "refused")
                .for_each(|it| _ = writeln!(text, "\n{}\n", it.trim_end()));
        }
        notes.iter().for_each(|it| _ = writeln!(text, "  {it}"));
        all_notes.extend(notes);
        all.extend(done);
    }
    if all.iter().any(|it| it.backup.is_some()) {
        writeln!(
            outcome.text,
            "The files as they were are in {}",
            places.spell(&places.backups())
        )
        .ok();
    }
    outcome.json = json!({ "files": all, "notes": all_notes, "errors": outcome.errors });
    outcome
}

impl Install {
    pub(super) fn run(&self, folder: Option<&Path>) -> Result<Outcome, String> {
        let Selection {
            scope,
            only,
            dry_run,
            ..
        } = &self.selection;
        let places = Places::new(*scope, folder)?;
        let mut agents = self.selection.named();
        if agents.is_empty() {
            agents.extend(AGENTS.iter().filter(|it| places.has(it)));
        }
        if agents.is_empty() {
            let names: Vec<&str> = AGENTS.iter().map(|it| it.name).collect();
            return Err(format!(
                "no coding agent was found; name one of {}",
                names.join(", ")
            ));
        }
        let program = match &self.command {
            // A user's agents start in any folder.
            Some(path) if places.root.is_none() && path.contains(std::path::is_separator) => {
                std::path::absolute(path)
                    .map_err(|it| it.to_string())?
                    .display()
                    .to_string()
            }
            Some(name) => name.clone(),
            None => usual_program(&places)?,
        };
        let is_cached = Path::new(&program)
            .iter()
            .any(|part| CACHES.iter().any(|it| part == *it));
        let toolsets = self
            .toolsets
            .iter()
            .filter(|&&it| it != Toolset::Core)
            .filter_map(|it| Some(it.to_possible_value()?.get_name().to_owned()));
        let choices = Choices {
            toolsets: toolsets.collect(),
            prompt_context: self.prompt_context,
            program,
        };
        let job = Job {
            places: &places,
            choices,
            is_removal: false,
            is_dry: *dry_run || self.print,
            spared: &[],
        };
        let mut parts = if only.is_empty() {
            USUAL_PARTS.to_vec()
        } else {
            only.clone()
        };
        let extras = [
            (self.instructions, Part::Instructions),
            (self.status_line, Part::StatusLine),
        ];
        parts.extend(
            extras
                .into_iter()
                .filter(|it| it.0 && !only.contains(&it.1))
                .map(|it| it.1),
        );

        let notes = |agent: &Agent, done: &[Done]| {
            let is_asked = |part: &&Part| {
                **part == Part::Server
                    || only.contains(part)
                    || !USUAL_PARTS.contains(part)
                        && (**part != Part::StatusLine || agent.name == "claude")
            };
            let lacking = parts
                .iter()
                .filter(is_asked)
                .filter(|&&it| job.claims(agent, &[it], false).is_empty());
            let other = places.other_scope();
            let lacking = lacking.map(|it| match it {
                Part::Hooks if agent.hooks.is_none() => "no hooks are offered for it".to_owned(),
                Part::StatusLine if agent.name != "claude" => {
                    "no status line is offered for it".to_owned()
                }
                _ => format!("no {} at this scope: use --scope {other}", it.name()),
            });
            let doubled = (parts.contains(&Part::Server) && places.has_plugin(agent))
                .then_some("Callweave's plugin is on, and has all this too: keep one of the two");
            let afterwards = agent
                .afterwards
                .filter(|_| done.iter().any(|it| it.would_change().is_some()));
            lacking
                .chain(afterwards.into_iter().chain(doubled).map(str::to_owned))
                .collect()
        };
        let mut outcome = perform(
            &job,
            &agents,
            |agent, ledger| {
                if self.print {
                    job.print(agent, &parts)
                } else {
                    job.run(agent, &parts, ledger)
                }
            },
            notes,
        );
        if is_cached {
            outcome.text += "This program is in a cache that may be cleared. Install it for good, and run `callweave install` again.\n";
        } else if which::which(&job.choices.program).is_err() {
            writeln!(
                outcome.text,
                "`{}` is not on the PATH, so agents cannot start it yet.",
                job.choices.program
            )
            .ok();
        }
        Ok(outcome)
    }
}

/// The files that agents which stay set up read, where the ledger cannot say whose our block is.
fn instructions_of_others(
    places: &Places,
    choices: &Choices,
    leaving: &[&'static Agent],
) -> Vec<PathBuf> {
    let trial = Job {
        places,
        choices: choices.clone(),
        is_removal: true,
        is_dry: true,
        spared: &[],
    };
    let (mut ledger, mut files) = (Ledger::load(places.backups()), Vec::new());
    for agent in AGENTS {
        let Some(file) = places.chosen(agent, &agent.instructions) else {
            continue;
        };
        let is_leaving = leaving.iter().any(|it| it.name == agent.name);
        if is_leaving || !file.exists() || !ledger.users(&real_path(&file)).is_empty() {
            continue;
        }
        let done = trial.run(agent, &USUAL_PARTS, &mut ledger);
        if done.iter().any(|it| it.would_change().is_some()) {
            files.push(file);
        }
    }
    files
}

impl Uninstall {
    pub(super) fn run(&self, folder: Option<&Path>) -> Result<Outcome, String> {
        let Selection {
            scope,
            only,
            dry_run,
            ..
        } = &self.selection;
        let places = Places::new(*scope, folder)?;
        let agents = Some(self.selection.named())
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| AGENTS.iter().collect());
        let choices = Choices {
            program: usual_program(&places)?,
            ..Choices::default()
        };
        let spared = match only.is_empty() {
            true => instructions_of_others(&places, &choices, &agents),
            false => Vec::new(),
        };
        let job = Job {
            places: &places,
            choices,
            is_removal: true,
            is_dry: *dry_run,
            spared: &spared,
        };
        let parts = if only.is_empty() {
            Part::value_variants()
        } else {
            only
        };
        let mut outcome = perform(
            &job,
            &agents,
            |agent, ledger| job.run(agent, parts, ledger),
            |_, _| Vec::new(),
        );
        if outcome.text.is_empty() {
            let other = places.other_scope();
            outcome.text =
                format!("Nothing is installed at this scope; there is also --scope {other}.\n");
        }
        Ok(outcome)
    }
}

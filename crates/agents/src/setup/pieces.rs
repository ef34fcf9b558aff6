//! What Callweave puts in one file, and how it is found again and taken out.

use std::path::Path;

use serde_json::Value;

use crate::documents::{Document, Format, Step, at, is_empty};

pub(super) const NAME: &str = "callweave";
const BLOCK_START: &str = "<!-- callweave:start -->";
const BLOCK_END: &str = "<!-- callweave:end -->";
/// In each file that is wholly ours. Without it, the file is the user's.
pub(super) const MARK: &str = "Written by `callweave install`";

/// The shell around a status line that was there before ours. It runs as it did, even without Callweave.
const STATUS_START: &str = r#"input=$(cat); printf '%s  ' "$(printf %s "$input" | eval "#;
const STATUS_MIDDLE: &str = r#")"; printf %s "$input" | "#;
pub(super) const STATUS_ARGUMENTS: &str = " hook claude --event StatusLine";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    /// Fields of our entry in a table of servers. Those that the user added stay.
    Server {
        table: &'static str,
        fields: Value,
    },
    /// Our hooks for an event, in place of any of ours that are there. `None` leaves none.
    Hook {
        event: &'static str,
        item: Option<Value>,
    },
    /// The `version` that a file of hooks must state.
    Version,
    StatusLine {
        command: String,
    },
    File {
        text: String,
        is_script: bool,
    },
    Block {
        text: String,
    },
}

fn is_program(word: &str, programs: &[String]) -> bool {
    programs.iter().any(|it| it == word) || Path::new(word).file_stem().is_some_and(|it| it == NAME)
}

/// `None` unless its command is `PROGRAM hook AGENT`. With more after that than we write, it is the user's.
fn is_our_hook(hook: &Value, programs: &[String]) -> Option<bool> {
    let words = shlex::split(hook["command"].as_str()?)?;
    let [program, verb, agent, rest @ ..] = &words[..] else {
        return None;
    };
    let is_plain = agent.chars().all(char::is_alphanumeric)
        && matches!(
            rest.join(" ").trim_start_matches("--prompt-context").trim(),
            "" | "|| exit 0" | "; exit 0"
        );
    (verb == "hook" && is_program(program, programs)).then_some(is_plain)
}

/// An item of an event's list is a hook, or a group of them.
fn hooks_of(item: &Value) -> &[Value] {
    item["hooks"]
        .as_array()
        .map_or(std::slice::from_ref(item), Vec::as_slice)
}

/// What follows `mcp` in a list of arguments, less the options that installing decides.
fn added_arguments(list: &Value) -> Vec<Value> {
    let mut rest = list
        .as_array()
        .into_iter()
        .flatten()
        .skip_while(|it| *it != "mcp")
        .skip(1)
        .peekable();
    let mut added = Vec::new();
    while let Some(word) = rest.next() {
        if word == "--toolsets"
            || word == "-C" && rest.peek().is_some_and(|it| *it == "${workspaceFolder}")
        {
            rest.next();
        } else if !word
            .as_str()
            .is_some_and(|it| it.starts_with("--toolsets="))
        {
            added.push(word.clone());
        }
    }
    added
}

/// Where our server's entry is. A YAML file whose other keys are in camel case has a list of named servers.
pub(super) fn server_path<'k>(
    document: &Document,
    table: &'k str,
    format: Format,
) -> Option<[Step<'k>; 2]> {
    if !is_listed(table, format) {
        return Some([Step::Key(table), Step::Key(NAME)]);
    }
    let place = document.value[table]
        .as_array()?
        .iter()
        .position(|it| it["name"] == NAME)?;
    Some([Step::Key(table), Step::Index(place)])
}

fn is_listed(table: &str, format: Format) -> bool {
    format == Format::Yaml && table == "mcpServers"
}

/// The status line that ours was added to; empty if ours stands alone. `None` if ours is not there.
fn status_line_before(command: &str) -> Option<String> {
    let rest = command.strip_suffix(STATUS_ARGUMENTS)?;
    let Some(wrapped) = rest.strip_prefix(STATUS_START) else {
        return (shlex::split(rest)?.len() == 1).then(String::new);
    };
    shlex::split(wrapped.rsplit_once(STATUS_MIDDLE)?.0)?.pop()
}

/// A file's text, with what its pieces need to know of it.
pub(super) struct Sheet<'s> {
    pub format: Format,
    /// `None` if there is no file.
    pub text: Option<String>,
    /// The file as it was before anything was installed, if that is known.
    pub original: Option<&'s str>,
    /// Those that our hooks run or have run, besides any named `callweave`.
    pub programs: &'s [String],
}

impl Sheet<'_> {
    fn edit(
        &mut self,
        change: impl FnOnce(&mut Document) -> Result<(), String>,
    ) -> Result<(), String> {
        let text = self.text.as_deref().unwrap_or_default();
        let mut document = Document::parse(self.format, text)?;
        change(&mut document)?;
        if document.text != text {
            self.text = Some(document.text);
        }
        Ok(())
    }

    /// Whether what is there for a piece can only have come from `install`, on this machine or a teammate's.
    pub fn is_ours(&self, piece: &Piece) -> bool {
        let Piece::Server { table, fields } = piece else {
            return *piece != Piece::Version;
        };
        let is_plain = || {
            let document = Document::parse(self.format, self.text.as_deref()?).ok()?;
            let entry = document.get(&server_path(&document, table, self.format)?)?;
            let program = entry["command"]
                .get(0)
                .unwrap_or(&entry["command"])
                .as_str()?;
            let is_usual = |(key, it): (&String, &Value)| {
                (key == "name" || fields.get(key).is_some()) && added_arguments(it).is_empty()
            };
            Some(is_program(program, self.programs) && entry.as_object()?.iter().all(is_usual))
        };
        is_plain() == Some(true)
    }

    pub fn add(&mut self, piece: &Piece) -> Result<(), String> {
        let (format, programs) = (self.format, self.programs);
        match piece {
            Piece::Server { table, fields } => self.edit(|document| {
                let wanted = fields.as_object().into_iter().flatten();
                let Some(path) =
                    server_path(document, table, format).filter(|it| document.get(it).is_some())
                else {
                    if !is_listed(table, format) {
                        return document.set(&[Step::Key(table), Step::Key(NAME)], fields);
                    }
                    let named = [("name".to_owned(), NAME.into())].into_iter();
                    let entry = named.chain(wanted.map(|(key, it)| (key.clone(), it.clone())));
                    return document.push(&[Step::Key(table)], &entry.collect());
                };
                for (key, value) in wanted {
                    let (path, mut value) = ([path[0], path[1], Step::Key(key)], value.clone());
                    if let (Some(list), Some(old)) = (value.as_array_mut(), document.get(&path)) {
                        list.extend(added_arguments(old));
                    }
                    document.set(&path, &value)?;
                }
                Ok(())
            }),
            Piece::Hook { item: None, .. } => self.remove(piece),
            Piece::Hook {
                event,
                item: Some(item),
            } => self.edit(|document| {
                let path = [Step::Key("hooks"), Step::Key(event)];
                // The user may have changed its timeout, or made the command their own.
                let is_there = |old: &Value| {
                    hooks_of(old).iter().any(|it| {
                        is_our_hook(it, programs) == Some(false)
                            || it["command"] == hooks_of(item)[0]["command"]
                                && old["matcher"] == item["matcher"]
                    })
                };
                if document
                    .get(&path)
                    .and_then(Value::as_array)
                    .is_some_and(|it| it.iter().any(is_there))
                {
                    return Ok(());
                }
                remove_hooks(document, event, programs)?;
                document.push(&path, item)
            }),
            Piece::Version => self.edit(|it| {
                if it.value.get("version").is_some() {
                    Ok(())
                } else {
                    it.set(&[Step::Key("version")], &1.into())
                }
            }),
            Piece::StatusLine { command } => self.edit(|document| {
                let now = document.value["statusLine"]["command"]
                    .as_str()
                    .unwrap_or_default();
                let command = match status_line_before(now)
                    .unwrap_or_else(|| now.to_owned())
                    .as_str()
                {
                    "" => command.clone(),
                    theirs => format!(
                        "{STATUS_START}{}{STATUS_MIDDLE}{command}",
                        shlex::try_quote(theirs).map_err(|it| it.to_string())?
                    ),
                };
                document.set(
                    &[Step::Key("statusLine"), Step::Key("type")],
                    &"command".into(),
                )?;
                document.set(
                    &[Step::Key("statusLine"), Step::Key("command")],
                    &command.into(),
                )
            }),
            Piece::File { is_script, .. }
                if self.text.as_ref().is_some_and(|it| !it.contains(MARK)) =>
            {
                // A file with our name on it is the user's own version. A script has only its event's name.
                match is_script {
                    true => Err("it is not Callweave's".to_owned()),
                    false => Ok(()),
                }
            }
            Piece::File { text, .. } => {
                self.text = Some(text.clone());
                Ok(())
            }
            Piece::Block { text: block } => {
                let mut text = self.text.take().unwrap_or_default();
                let block = format!("{BLOCK_START}\n{block}{BLOCK_END}");
                match block_in(&text)? {
                    Some(range) => text.replace_range(range, &block),
                    None if text.is_empty() => text = block + "\n",
                    None if text.ends_with('\n') => text += &format!("\n{block}\n"),
                    None => text += &format!("\n\n{block}"),
                }
                self.text = Some(text);
                Ok(())
            }
        }
    }

    /// For a file that the ledger does not know, where an entry with our name may be the user's.
    pub fn remove_unrecorded(&mut self, piece: &Piece) -> Result<(), String> {
        match piece {
            // A file that does not parse is still named.
            Piece::Server { .. } if !self.is_ours(piece) => self.edit(|_| Ok(())),
            _ => self.remove(piece),
        }
    }

    pub fn remove(&mut self, piece: &Piece) -> Result<(), String> {
        let Some(text) = &mut self.text else {
            return Ok(());
        };
        let (format, programs) = (self.format, self.programs);
        let original = self
            .original
            .and_then(|it| Document::parse(format, it).ok())
            .map(|it| it.value)
            .unwrap_or_default();
        let before = text.clone();
        match piece {
            Piece::File { .. } => drop(self.text.take_if(|it| it.contains(MARK))),
            Piece::Block { .. } => {
                if let Some(range) = block_in(text)? {
                    let (above, below) = (&text[..range.start], &text[range.end..]);
                    *text = match below.strip_prefix('\n') {
                        Some(below) => format!(
                            "{}{below}",
                            above
                                .strip_suffix("\n\n")
                                .map_or(above.to_owned(), |it| format!("{it}\n"))
                        ),
                        None => format!("{}{below}", above.strip_suffix("\n\n").unwrap_or(above)),
                    };
                }
            }
            Piece::Server { table, .. } => self.edit(|document| {
                let Some(path) =
                    server_path(document, table, format).filter(|it| document.get(it).is_some())
                else {
                    return Ok(());
                };
                match original[table].get(NAME) {
                    Some(theirs) => document.set(&path, theirs),
                    None => document
                        .remove(&path)
                        .and_then(|()| prune(document, &path[..1], &original)),
                }
            })?,
            Piece::Hook { event, .. } => {
                self.edit(|document| match remove_hooks(document, event, programs)? {
                    true => prune(document, &[Step::Key("hooks"), Step::Key(event)], &original),
                    false => Ok(()),
                })?
            }
            Piece::Version => self.edit(|document| {
                let is_alone = document.value.as_object().is_some_and(|it| it.len() == 1)
                    && original.get("version").is_none();
                if is_alone {
                    document.remove(&[Step::Key("version")])
                } else {
                    Ok(())
                }
            })?,
            Piece::StatusLine { .. } => self.edit(|document| {
                match document.value["statusLine"]["command"]
                    .as_str()
                    .and_then(status_line_before)
                {
                    None => Ok(()),
                    Some(theirs) if theirs.is_empty() => {
                        document.remove(&[Step::Key("statusLine")])
                    }
                    Some(theirs) => document.set(
                        &[Step::Key("statusLine"), Step::Key("command")],
                        &theirs.into(),
                    ),
                }
            })?,
        }
        let is_blank = |text: &String| {
            *text != before
                && text
                    .chars()
                    .all(|it| it.is_whitespace() || "{}".contains(it))
        };
        self.text
            .take_if(|it| self.original.is_none() && is_blank(it));
        Ok(())
    }
}

fn block_in(text: &str) -> Result<Option<std::ops::Range<usize>>, String> {
    match (text.find(BLOCK_START), text.find(BLOCK_END)) {
        (Some(start), Some(end)) if start < end => Ok(Some(start..end + BLOCK_END.len())),
        (None, None) => Ok(None),
        _ => Err(format!(
            "it has only one of `{BLOCK_START}` and `{BLOCK_END}`"
        )),
    }
}

/// Says whether there were any. A group that the user has added hooks to keeps those.
fn remove_hooks(document: &mut Document, event: &str, programs: &[String]) -> Result<bool, String> {
    let items = document.value["hooks"][event]
        .as_array()
        .cloned()
        .unwrap_or_default();
    let mut removed = false;
    for (place, item) in items.iter().enumerate().rev() {
        let path = [Step::Key("hooks"), Step::Key(event), Step::Index(place)];
        let inner = hooks_of(item);
        let ours: Vec<usize> = (0..inner.len())
            .rev()
            .filter(|&it| is_our_hook(&inner[it], programs) == Some(true))
            .collect();
        removed |= !ours.is_empty();
        match ours.len() {
            0 => {}
            all if all == inner.len() => document.remove(&path)?,
            _ => ours.into_iter().try_for_each(|it| {
                document.remove(&[&path[..], &[Step::Key("hooks"), Step::Index(it)]].concat())
            })?,
        }
    }
    Ok(removed)
}

/// Takes out the tables and lists on a path that are now empty, unless the user had them or wrote in them.
fn prune(document: &mut Document, path: &[Step<'_>], original: &Value) -> Result<(), String> {
    let comments = |it: &Document| ["//", "/*", "#"].map(|mark| it.text.matches(mark).count());
    for path in (1..=path.len()).rev().map(|it| &path[..it]) {
        match at(original, path) {
            _ if !document.get(path).is_some_and(is_empty) => {}
            Some(theirs) if is_empty(theirs) => document.set(path, theirs)?,
            Some(_) => {}
            None => {
                let mut without = document.clone();
                without.remove(path)?;
                if comments(&without) == comments(document) {
                    *document = without;
                }
            }
        }
    }
    Ok(())
}

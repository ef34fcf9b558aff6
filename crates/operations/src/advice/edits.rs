//! Advice around an edit: who calls what is edited, and what the edit broke.

use std::cell::LazyCell;
use std::io::ErrorKind;

use callweave_facts::{DefinitionFlags, FileId, FileRole, Source, decode};
use callweave_history::Repository;
use callweave_impact::calls::calls_of;
use callweave_impact::{LineMap, Node};
use callweave_index::{Graph, Patch, Symbol, WorkTree, is_source_path};

use super::notes::Called;
use super::{Edit, Memory, Note, digest};
use crate::answer::{Card, Fault, Mention};
use crate::noted::Attached;
use crate::session::Session;
use crate::sides::Sides;
use crate::{Failure, Project};

/// An edit of more symbols is a rewrite, and the agent has looked at their callers or will not.
const MOST_SYMBOLS: usize = 3;

fn sources<'e>(project: &Project, edits: &'e [Edit]) -> Vec<(String, &'e Edit)> {
    let paths = edits
        .iter()
        .filter_map(|it| Some((project.below_root(&it.path)?, it)));
    paths.filter(|it| is_source_path(&it.0)).collect()
}

/// The inner `None` is for a file that is not there.
fn on_disk(project: &Project, path: &str) -> Option<Option<String>> {
    match WorkTree::new(project.root.clone()).read(path) {
        Ok(bytes) => (bytes.len() as u64 <= project.settings.limits.max_file_bytes)
            .then(|| Some(decode(&bytes).into_owned())),
        Err(cause) => (cause.kind() == ErrorKind::NotFound).then_some(None),
    }
}

pub(super) fn keep_originals(project: &Project, edits: &[Edit], memory: &mut Memory) {
    for (path, _) in sources(project, edits) {
        if let Some(text) = on_disk(project, &path) {
            memory.editing.insert(path, text);
            memory.last_edit = 0;
        }
    }
}

pub(super) fn callers(
    session: &Session<'_>,
    edits: &[Edit],
    memory: &mut Memory,
) -> Result<Option<Note>, Failure> {
    let (project, mut all, mut nodes) = (session.project, Vec::new(), Vec::new());
    // A file that is not source has no callers, but may have notes.
    let has_notes = LazyCell::new(|| {
        project
            .read_book(|book| Ok(!book.newest(None, 1)?.is_empty()))
            .unwrap_or(false)
    });
    let paths = edits
        .iter()
        .filter_map(|it| Some((project.below_root(&it.path)?, it)));
    for (path, edit) in paths.filter(|it| is_source_path(&it.0) || *has_notes) {
        let graph: &Graph = session.graph()?;
        let Some(file) = graph.files().find(&path) else {
            continue;
        };
        let symbols = edited_symbols(graph, file, edit);
        nodes.extend(symbols.iter().copied().map(Node::of));
        nodes.extend(symbols.is_empty().then(|| Node::top(file)));
        for symbol in symbols
            .into_iter()
            .take(MOST_SYMBOLS)
            .filter(|it| memory.is_new(("callers", &path, it.qualified_name())))
        {
            let links = calls_of(symbol)
                .into_iter()
                .filter(|it| !it.is_doubtful())
                .map(|it| it.link);
            let (tests, callers): (Vec<_>, Vec<_>) = links
                .filter(|it| it.within() != Some(symbol))
                .partition(|it| it.role() == FileRole::Test);
            all.push(Called {
                name: symbol.qualified_name(),
                target: Card::of(symbol).as_target(),
                callers: Mention::places(callers),
                tests: Mention::places(tests).len(),
                overrides: Mention::all(symbol.overrides()),
            });
        }
    }
    all.retain(|it| it.callers.len() + it.tests + it.overrides.len() > 0);
    let mut attached = match nodes.is_empty() {
        true => Attached::default(),
        false => Attached::to_code(project, session.graph()?, &nodes),
    };
    attached.notes.retain(|it| memory.is_new(("note", it.id)));
    Ok((all.len() + attached.notes.len() > 0).then_some(Note::Callers(all, attached)))
}

fn edited_symbols<'g>(graph: &'g Graph, file: FileId, edit: &Edit) -> Vec<Symbol<'g>> {
    let now = graph
        .read_unmasked(file)
        .map_or(String::new(), |it| it.replace("\r\n", "\n"));
    let replaced = || {
        edit.replacements
            .iter()
            .fold(now.clone(), |text, (old, new)| {
                text.replacen(
                    &old.replace("\r\n", "\n"),
                    new,
                    usize::from(!old.is_empty()),
                )
            })
    };
    let later = edit.content.clone().unwrap_or_else(replaced);
    let map = LineMap::between(now.lines(), later.lines());
    let lines: Vec<&str> = now.lines().collect();
    let removed = map
        .removed()
        .filter(|&it| !lines[it as usize - 1].trim().is_empty());
    // Lines that are only added are in a symbol if the line after them is, and it starts above them.
    let resumed = map.added().filter_map(|it| map.earlier(it + 1));
    let around = resumed.filter_map(|line| {
        graph
            .standing_at(file, line)
            .filter(|it| it.definition().line < line)
    });
    let mut symbols: Vec<Symbol<'g>> = Vec::new();
    for symbol in removed
        .filter_map(|it| graph.standing_at(file, it))
        .chain(around)
    {
        let outer = symbol.outwards().find(|it| !it.has(DefinitionFlags::LOCAL));
        symbols.extend(outer.filter(|it| !it.has(DefinitionFlags::TEST) && !symbols.contains(it)));
        if symbols.len() > MOST_SYMBOLS {
            break;
        }
    }
    symbols
}

/// The text before an edit, if each new text is found just once.
fn undone(edit: &Edit, now: &str) -> Option<String> {
    let undo = |text: String, (old, new): &(String, String)| {
        (text.matches(new.as_str()).count() == 1).then(|| text.replacen(new, old, 1))
    };
    edit.replacements.first()?;
    edit.replacements
        .iter()
        .rev()
        .try_fold(now.replace("\r\n", "\n"), undo)
}

pub(super) fn just_broken(
    session: &Session<'_>,
    edits: &[Edit],
    memory: &mut Memory,
) -> Result<Option<Note>, Failure> {
    let project = session.project;
    let (mut undo, mut results) = (Patch::new(), Vec::new());
    for (path, edit) in sources(project, edits) {
        let now = on_disk(project, &path).flatten();
        let kept = memory.editing.remove(&path).filter(|it| *it != now);
        let committed = || {
            Repository::open(&project.root)
                .ok()?
                .map(|it| it.committed(&path).map(|it| decode(&it).into_owned()))
        };
        let told = || {
            edit.original
                .clone()
                .or_else(|| undone(edit, now.as_ref()?))
                .map(Some)
        };
        let Some(before) = kept.or_else(told).or_else(committed) else {
            continue;
        };
        if memory.commit.is_none() {
            memory
                .originals
                .entry(path.clone())
                .or_insert_with(|| before.clone());
        }
        results.push((path.clone(), now));
        undo.insert(path, before.map(String::into_bytes));
    }
    // Some agents run another's hooks as well as their own, and so report one edit twice.
    if undo.is_empty() || !memory.is_new_edit(results) {
        return Ok(None);
    }
    let (broken, retargeted) = faults(&Sides::of_edit(session, undo)?)?;
    broken
        .iter()
        .for_each(|it| _ = memory.is_new((&it.file, &it.text)));
    Ok(
        (broken.len() + retargeted.len() > 0).then_some(Note::Broken {
            when: "broken by this edit",
            broken,
            retargeted,
        }),
    )
}

pub(super) fn newly_broken(
    session: &Session<'_>,
    memory: &mut Memory,
) -> Result<Option<Note>, Failure> {
    let mut broken = broken_so_far(session, memory)?;
    broken.retain(|it| memory.is_new((&it.file, &it.text)));
    Ok((!broken.is_empty()).then_some(Note::Broken {
        when: "now broken",
        broken,
        retargeted: Vec::new(),
    }))
}

pub(super) fn still_broken(
    session: &Session<'_>,
    memory: &mut Memory,
) -> Result<Option<Note>, Failure> {
    let broken = broken_so_far(session, memory)?;
    let places = digest(
        broken
            .iter()
            .map(|it| (&it.file, &it.text, &it.reason))
            .collect::<Vec<_>>(),
    );
    let is_news = std::mem::replace(&mut memory.last_stop, places) != places && !broken.is_empty();
    Ok(is_news.then_some(Note::Broken {
        when: "still broken",
        broken,
        retargeted: Vec::new(),
    }))
}

/// Since the conversation began.
pub(super) fn broken_so_far(session: &Session<'_>, memory: &Memory) -> Result<Vec<Fault>, Failure> {
    let sides = match Repository::open(&session.project.root)?.zip(memory.commit.as_ref()) {
        // What the conversation has committed still counts.
        Some((repository, first)) => {
            let commit = repository
                .merge_base(first)
                .ok()
                .or_else(|| repository.head());
            Sides::since(session, &repository, commit.as_deref(), false, |_| true)?
        }
        None if memory.originals.is_empty() => return Ok(Vec::new()),
        None => {
            let undo = memory
                .originals
                .iter()
                .map(|(path, text)| (path.clone(), text.clone().map(String::into_bytes)));
            Sides::undoing(session, session.graph()?.clone(), undo.collect())?
        }
    };
    Ok(faults(&sides)?.0)
}

fn faults(sides: &Sides) -> Result<(Vec<Fault>, Vec<Fault>), Failure> {
    let comparison = sides.compare();
    let faults = comparison
        .findings()
        .iter()
        .map(|it| Fault::of(comparison.after, it))
        .partition(Fault::is_broken);
    sides.check().map(|()| faults)
}

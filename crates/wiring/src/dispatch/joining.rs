//! From one end of a wire to the others, parsing only the files whose text says that they may hold one.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use callweave_facts::{FileId, FileRole};
use callweave_index::words::identifiers;
use callweave_index::{Link, Symbol, on_workers};
use callweave_resolve::{EdgeKind, Evidence};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{COUNT, DISPATCHERS, Dispatcher, Signal};
use crate::machine::{HOLE, Machine};
use crate::survey::{Survey, has, holders};
use crate::{ByFile, Handler, Mechanism, Wire, Wires, Wiring};

/// How far above a listener's name the registering call may start.
const LINES_ABOVE: u32 = 4;
/// Of a call's arguments: enough for a name and a listener.
const ARGUMENT_BYTES: usize = 240;
/// With no more files than this, all are read, and so a name that a constant hides is found too.
const FEW_FILES: usize = 40;

#[derive(Default)]
pub(crate) struct Found {
    signals: ByFile<Signal>,
    is_used: [OnceLock<bool>; COUNT],
    /// For each dispatcher, those that send and those that listen.
    calls: [[OnceLock<Calls>; 2]; COUNT],
}

/// What looks like a mechanism's calls, in the text.
struct Calls {
    /// Each with the start of its arguments.
    all: Vec<(FileId, String)>,
    by_identifier: FxHashMap<String, Vec<FileId>>,
}

type Used = (usize, &'static Dispatcher);

impl<'g> Wiring<'g> {
    /// What dispatches to a symbol. `incoming` are the edges that point at it.
    pub fn dispatch_to(&self, symbol: Symbol<'g>, incoming: &[Link<'g>]) -> Wires {
        let (definition, mut files) = (symbol.definition(), Vec::new());
        for used @ (_, dispatcher) in self.dispatchers_of(symbol.file) {
            let registers = |file, lines| {
                self.mentions(file, lines, dispatcher.listening) && self.is_used(used)
            };
            if !definition.decorators.is_empty()
                && registers(
                    symbol.file,
                    definition.first_line.saturating_sub(LINES_ABOVE).max(1)..=definition.line,
                )
            {
                files.push(symbol.file);
            }
            let handed = incoming.iter().filter(|it| it.edge.kind == EdgeKind::Value);
            let handed = handed.filter(|it| {
                registers(
                    it.file,
                    it.line().saturating_sub(LINES_ABOVE).max(1)..=it.line(),
                )
            });
            files.extend(handed.map(|it| it.file));
            if dispatcher.mechanism == Mechanism::WordpressHook
                && definition.kind.is_function()
                && self.is_used(used)
            {
                files.extend(
                    self.calls(used, true)
                        .by_identifier
                        .get(symbol.name())
                        .into_iter()
                        .flatten(),
                );
            }
        }
        let mut own = self.signals_in(files);
        own.retain(|it| {
            it.handler
                .as_ref()
                .is_some_and(|it| it.symbol == Some(symbol.id()))
        });
        self.joined(&own)
    }

    /// The listeners with no name that stand in a file, each with what dispatches to it.
    pub fn dispatch_within(&self, file: FileId) -> Vec<Wire> {
        let takes_function = |line| {
            let text = self.graph.text(file).map_or("", |it| it.line(line));
            ["function", "=>", "lambda"]
                .iter()
                .any(|it| text.contains(it))
        };
        let has_one = self.dispatchers_of(file).any(|used| {
            used.1.is_by_text
                && self.is_used(used)
                && self
                    .lines_calling(file, used.1.listening)
                    .any(takes_function)
        });
        let mut own = self.signals_in(Vec::from_iter(has_one.then_some(file)));
        own.retain(|it| it.handler.as_ref().is_some_and(Handler::is_anonymous));
        self.joined(&own).wires
    }

    /// What some lines dispatch to. Only with `injections` do their fields and parameters count.
    pub fn dispatch_from(
        &self,
        file: FileId,
        lines: RangeInclusive<u32>,
        injections: bool,
    ) -> Wires {
        let is_concerned = |it: &Dispatcher| injections || !it.mechanism.is_injection();
        let sends = self
            .dispatchers_of(file)
            .filter(|it| is_concerned(it.1))
            .any(|used| {
                self.lines_calling(file, used.1.sending)
                    .any(|it| lines.contains(&it))
                    && self.is_used(used)
            });
        let mut own = self.signals_in(Vec::from_iter(sends.then_some(file)));
        own.retain(|it| {
            it.handler.is_none()
                && lines.contains(&it.line)
                && (injections || !it.mechanism.is_injection())
        });
        self.joined(&own)
    }

    fn joined(&self, own: &[Signal]) -> Wires {
        let mut all = Wires::default();
        for signal in own {
            if signal.channel.contains(HOLE) {
                all.unnamed.push(signal.end());
                continue;
            }
            all.ends.push(signal.end());
            let others = self.opposites(signal);
            for other in &others {
                let (sender, listener) = if signal.handler.is_some() {
                    (other, signal)
                } else {
                    (signal, other)
                };
                let evidence = match signal.mechanism.is_injection() {
                    _ if other.channel.contains(HOLE) => {
                        all.unnamed
                            .extend(Some(other.end()).filter(|it| !all.unnamed.contains(it)));
                        None
                    }
                    true => self.chosen(sender, listener),
                    false => agreement(sender, listener),
                };
                let wire = evidence.zip(listener.handler.clone());
                let wire = wire.map(|(evidence, to)| Wire {
                    from: sender.end(),
                    to,
                    evidence,
                });
                all.wires.extend(wire.filter(|it| !all.wires.contains(it)));
            }
        }
        all
    }

    /// Of several providers, one that is primary is injected.
    fn chosen(&self, sender: &Signal, listener: &Signal) -> Option<Evidence> {
        let mut rivals = self.opposites(sender);
        rivals.retain(|it| it.handler != listener.handler && agreement(sender, it).is_some());
        rivals.retain(|it| self.graph.files()[it.file].role != FileRole::Test);
        let evidence = agreement(sender, listener)?;
        match rivals.iter().any(|it| it.is_primary) {
            true if !listener.is_primary => None,
            false if listener.is_primary || rivals.is_empty() => Some(evidence),
            _ => Some(Evidence::Ambiguous),
        }
    }

    /// The ends of the other kind whose names are, or may be, the same.
    fn opposites(&self, signal: &Signal) -> Vec<Signal> {
        let (listens, channel) = (signal.handler.is_none(), signal.channel.as_str());
        let Some(used) = self
            .dispatchers_of(signal.file)
            .find(|it| it.1.mechanism == signal.mechanism)
        else {
            return Vec::new();
        };
        let mut files = Vec::new();
        if used.1.is_by_text {
            let calls = self.calls(used, listens).all.iter();
            files.extend(calls.filter(|it| may_name(&it.1, channel)).map(|it| it.0));
        } else {
            files = self.holding(used, listens);
            if let Some((_, word)) = identifiers(channel).last() {
                let naming = holders(self.graph, word).into_iter();
                let is_few = files.len() <= FEW_FILES;
                files.retain(|_| is_few);
                files.extend(
                    naming.filter(|&it| self.dispatchers_of(it).any(|one| one.0 == used.0)),
                );
            }
        }
        let mut all = self.signals_in(files);
        all.retain(|it| {
            it.mechanism == signal.mechanism
                && it.handler.is_some() == listens
                && may_be(&it.channel, channel)
        });
        all
    }

    fn signals_in(&self, mut files: Vec<FileId>) -> Vec<Signal> {
        files.sort_by(|&a, &b| self.graph.files().order(a, b));
        files.dedup();
        files.retain(|&it| {
            self.dispatchers_of(it)
                .filter(|&one| self.is_used(one))
                .count()
                > 0
        });
        self.found.dispatch.signals.of(&files, |file| {
            let used = self.dispatchers_of(file).filter(|&it| self.is_used(it));
            let survey = Survey::of_files(
                self.graph,
                used.map(|it| &it.1.framework).collect(),
                vec![file],
            );
            let (mut machine, mut own) = (Machine::new(&self.sketches, &survey, file), Vec::new());
            machine.run(&survey.files);
            for (run, signal) in &machine.signals {
                if signal.file == file && machine.stands(*run) && !own.contains(signal) {
                    own.push(signal.clone());
                }
            }
            own.sort_by_key(|it| it.line);
            own
        })
    }

    fn dispatchers_of(&self, file: FileId) -> impl Iterator<Item = Used> + use<> {
        let family = self.graph.files()[file].language.map(|it| it.family());
        let all = DISPATCHERS.into_iter().enumerate();
        all.filter(move |it| Some(it.1.framework.family) == family)
    }

    fn is_used(&self, (index, dispatcher): Used) -> bool {
        *self.found.dispatch.is_used[index]
            .get_or_init(|| dispatcher.framework.has_sign_in(self.graph))
    }

    fn mentions(&self, file: FileId, mut lines: RangeInclusive<u32>, words: &str) -> bool {
        let text = self.graph.text(file);
        text.is_some_and(|text| {
            lines.any(|it| identifiers(text.line(it)).any(|it| has(words, it.1)))
        })
    }

    fn lines_calling(
        &self,
        file: FileId,
        names: &'static str,
    ) -> impl Iterator<Item = u32> + use<'g> {
        let names: Vec<&str> = names.split(' ').collect();
        self.graph.facts(file).into_iter().flat_map(move |facts| {
            let named = facts
                .references
                .iter()
                .filter(|it| names.contains(&&facts[it.name]));
            named.map(|it| it.line).collect::<Vec<_>>()
        })
    }

    /// The files that hold one of the words of one side.
    fn holding(&self, used: Used, listens: bool) -> Vec<FileId> {
        let words = if listens {
            used.1.listening
        } else {
            used.1.sending
        }
        .split(' ');
        let mut files: Vec<FileId> = words.flat_map(|it| holders(self.graph, it)).collect();
        files.retain(|&it| self.dispatchers_of(it).any(|one| one.0 == used.0));
        files.sort_unstable();
        files.dedup();
        files
    }

    fn calls(&self, used: Used, listens: bool) -> &Calls {
        self.found.dispatch.calls[used.0][usize::from(listens)].get_or_init(|| {
            let names = if listens {
                used.1.listening
            } else {
                used.1.sending
            };
            let of_file = |&file: &FileId| {
                let text = self.graph.read(file).unwrap_or_default();
                arguments_of(&text, names)
                    .map(|it| (file, it.to_owned()))
                    .collect::<Vec<_>>()
            };
            let files = self.holding(used, listens);
            let all: Vec<(FileId, String)> =
                on_workers(|| files.par_iter().flat_map_iter(of_file).collect());
            let mut by_identifier = FxHashMap::<String, Vec<FileId>>::default();
            for (file, arguments) in all.iter().filter(|_| listens) {
                for (_, name) in identifiers(arguments.split(';').next().unwrap_or_default()) {
                    by_identifier
                        .entry(name.to_owned())
                        .or_default()
                        .push(*file);
                }
            }
            Calls { all, by_identifier }
        })
    }
}

fn arguments_of<'t>(text: &'t str, names: &'t str) -> impl Iterator<Item = &'t str> {
    let found = names.split(' ').flat_map(|it| text.match_indices(it));
    found.filter_map(|(at, name)| {
        let is_whole = !text[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_');
        let rest = text[at + name.len()..]
            .trim_start()
            .strip_prefix('(')?
            .trim_start();
        is_whole.then(|| &rest[..rest.floor_char_boundary(ARGUMENT_BYTES)])
    })
}

/// False only if the first argument plainly is, or starts with, some other name.
fn may_name(arguments: &str, channel: &str) -> bool {
    let Some(quoted) = arguments.strip_prefix(['"', '\'', '`']) else {
        return true;
    };
    let (start, rest) = quoted.split_at(
        quoted
            .find(['"', '\'', '`', '$', '{', '\\'])
            .unwrap_or(quoted.len()),
    );
    match rest.strip_prefix(['"', '\'', '`']) {
        Some(after) if after.trim_start().starts_with([',', ')']) => start == channel,
        _ => channel.starts_with(start),
    }
}

/// Whether a name with holes could turn out to be another.
fn may_be(pattern: &str, name: &str) -> bool {
    match pattern.split_once(HOLE) {
        None => pattern == name,
        Some((start, rest)) => name.strip_prefix(start).is_some_and(|name| {
            name.ends_with(rest.rsplit(HOLE).next().unwrap_or_default())
                && rest.split(HOLE).all(|it| name.contains(it))
        }),
    }
}

/// How sure it is that two ends of one name meet; `None` if they do not.
fn agreement(sender: &Signal, listener: &Signal) -> Option<Evidence> {
    if sender.qualifier.is_some() && sender.qualifier != listener.qualifier {
        return None;
    }
    match (sender.scope.first(), listener.scope.first()) {
        (Some(own), Some(other)) => (listener.scope.contains(own) || sender.scope.contains(other))
            .then_some(Evidence::Exact),
        _ if sender.mechanism == Mechanism::NodeEvent => Some(Evidence::Inferred),
        (None, Some(_)) if sender.mechanism == Mechanism::DjangoSignal => Some(Evidence::Inferred),
        (None, None) => Some(Evidence::Exact),
        _ => (sender.mechanism == Mechanism::DjangoSignal).then_some(Evidence::Exact),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_other_name_spares_a_file() {
        assert!(may_name("'init', 1)", "init") && !may_name("'init', 1)", "init_late"));
        assert!(
            may_name("'save_' . $type)", "save_post") && may_name("\"save_{$type}\")", "save_post")
        );
        assert!(!may_name("`load_${type}`)", "save_post") && may_name("NAME)", "save_post"));
    }

    #[test]
    fn a_hole_stands_for_any_text() {
        assert!(may_be("save_\u{1}_done", "save_post_done") && may_be("\u{1}", "x"));
        assert!(!may_be("save_\u{1}_done", "save_post") && !may_be("save", "save_post"));
    }
}

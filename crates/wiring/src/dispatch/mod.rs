//! Dispatch by name or by registration. A mechanism is a file here and a line in [`DISPATCHERS`].

mod celery;
mod django_signals;
mod emitters;
mod joining;
mod nest_providers;
mod spring_beans;
mod wordpress_hooks;

use callweave_facts::FileId;

pub(crate) use joining::Found;

use crate::frameworks::Framework;
use crate::machine::{Call, HOLE, Machine, RunId, Value};
use crate::paths::UNKNOWN;
use crate::{End, Handler, Mechanism};

const COUNT: usize = 6;
static DISPATCHERS: [&Dispatcher; COUNT] = [
    &wordpress_hooks::HOOKS,
    &django_signals::SIGNALS,
    &celery::TASKS,
    &emitters::EVENTS,
    &spring_beans::BEANS,
    &nest_providers::PROVIDERS,
];

/// Lists of names are words with spaces between them.
struct Dispatcher {
    mechanism: Mechanism,
    /// Its hooks make the signals.
    framework: Framework,
    /// One of these stands at each registration, and one of those in each file that sends. They only save parsing.
    listening: &'static str,
    sending: &'static str,
    /// Whether the name is the first argument, as a string.
    is_by_text: bool,
}

/// One end of a wire.
#[derive(Clone, PartialEq)]
pub(crate) struct Signal {
    mechanism: Mechanism,
    channel: String,
    /// Where the emitter, the sender or the type is defined, followed by its ancestors. Empty if that is not known.
    scope: Vec<(FileId, u32)>,
    /// A bean's own name, or the one that is asked for.
    qualifier: Option<String>,
    is_primary: bool,
    file: FileId,
    line: u32,
    /// `None` if it sends.
    handler: Option<Handler>,
}

impl Signal {
    fn new(mechanism: Mechanism, call: &Call<'_>, channel: String) -> Self {
        Self {
            mechanism,
            channel,
            scope: Vec::new(),
            qualifier: None,
            is_primary: false,
            file: call.file,
            line: call.line,
            handler: None,
        }
    }

    fn end(&self) -> End {
        End {
            mechanism: self.mechanism,
            name: self.channel.replace(HOLE, UNKNOWN),
            file: self.file,
            line: self.line,
        }
    }
}

pub(crate) type Signals = Vec<(RunId, Signal)>;

fn send(m: &mut Machine<'_>, signal: Signal) {
    m.signals.push((m.current_run(), signal));
}

fn listen<'w>(m: &mut Machine<'w>, signal: Signal, listener: Value<'w>) {
    let inner = m.unwrap(listener).inner;
    let handler = Some(m.handler(inner, signal.file, signal.line));
    send(m, Signal { handler, ..signal });
}

/// The places of a class, or of an object's class, and of its ancestors.
fn lineage_of<'w>(m: &mut Machine<'w>, value: Value<'w>) -> Vec<(FileId, u32)> {
    let classes = m
        .class_of(value)
        .map(|it| m.lineage(it))
        .unwrap_or_default();
    classes
        .into_iter()
        .map(|it| (m.file_of(it), m.declaration(it).name.line))
        .collect()
}

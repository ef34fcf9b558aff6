//! The `hook` command: one event in, at most one note out, and never a failure.

mod conversation;
mod patch;
mod payload;
pub(crate) mod protocols;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use callweave_facts::decode;
use callweave_index::{Progress, Stage};
use callweave_operations::{Moment, Project};
use clap::Args;
use clap::builder::PossibleValuesParser;

use self::conversation::Conversation;
use self::payload::Payload;
use self::protocols::{Event, PROTOCOLS, Protocol};

/// A tool's result may hold a whole file.
const MOST_INPUT_BYTES: u64 = 64 << 20;
/// Indexing stops at this share of the deadline, which leaves the time to save what it has done.
const INDEXING_SHARE: f32 = 0.6;

/// Answer one of an agent's hook events, read from standard input
///
/// Says who calls a symbol before it is edited, and what an edit broke after it. Never blocks the agent: with
/// nothing new to say, on any failure, or past its deadline, it is silent and exits with 0.
#[derive(Args, Clone)]
pub struct Hook {
    /// The agent whose protocol is spoken
    #[arg(default_value = "claude", value_parser = PossibleValuesParser::new(PROTOCOLS.iter().map(|it| it.agent)))]
    agent: String,
    /// The event, for an agent whose input does not name it
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Add the code that best matches each prompt
    #[arg(long)]
    prompt_context: bool,
    /// Give up after this many milliseconds
    #[arg(
        long,
        value_name = "MS",
        default_value_t = 5_000,
        env = "CALLWEAVE_HOOK_DEADLINE"
    )]
    deadline: u32,
}

struct Until(Instant);

impl Progress for Until {
    fn begin(&self, _: Stage, _: usize) {}
    fn step(&self) {}
    fn end(&self) {}

    fn is_out_of_time(&self) -> bool {
        Instant::now() > self.0
    }
}

impl Hook {
    /// What to print. The work may still be running, and ends with the process.
    pub fn run(self, folder: Option<PathBuf>) -> String {
        let protocol = Protocol::named(&self.agent);
        let deadline = Duration::from_millis(self.deadline.into());
        let until = Until(Instant::now() + deadline.mul_f32(INDEXING_SHARE));
        // Some agents take whatever is on standard error for a message.
        std::panic::set_hook(Box::new(|_| {}));
        let (sender, receiver) = mpsc::channel();
        let work = move || {
            sender
                .send(self.reply(protocol, folder.as_deref(), &until))
                .ok()
        };
        let started = std::thread::Builder::new().stack_size(8 << 20).spawn(work);
        let reply = started
            .ok()
            .and_then(|_| receiver.recv_timeout(deadline).ok())
            .flatten();
        reply.unwrap_or_else(|| protocol.silence.to_owned())
    }

    fn reply(&self, protocol: &Protocol, folder: Option<&Path>, until: &Until) -> Option<String> {
        let mut bytes = Vec::new();
        io::stdin()
            .take(MOST_INPUT_BYTES)
            .read_to_end(&mut bytes)
            .ok()?;
        let payload = Payload::parse(&decode(&bytes))?;
        // Cursor runs Claude Code's hooks too, and a note that it drops would count as said.
        let protocol = match payload.is_from_cursor() {
            true => Protocol::named("cursor"),
            false => protocol,
        };
        let name = self.event.as_deref().or(payload.event_name())?;
        let event = protocol.event(name)?;
        let folder = folder
            .map(Path::to_owned)
            .or_else(|| payload.folder())
            .or_else(|| std::env::current_dir().ok())?;
        let moments = self.moments(protocol, event, &payload, &folder);
        if moments.is_empty() {
            return None;
        }
        let project = Project::around(&folder).ok()?;
        let mut conversation = Conversation::open(project.root().path(), payload.conversation());
        if event == Event::Start && payload.is_fresh_start() {
            conversation.memory.forget_what_was_said();
        }
        for moment in &moments {
            let advice = project.advise(moment, &mut conversation.memory, until);
            conversation.unheard.extend(advice.ok().flatten());
        }
        let reply = protocol.writer(event).and_then(|write| {
            let notes = match event {
                // What waits is for the model, and this is for the user.
                Event::Stop | Event::Status => conversation.take_last(),
                _ => conversation.take_all(),
            };
            Some(write(name, &notes?))
        });
        conversation.save();
        reply
    }

    fn moments(
        &self,
        protocol: &Protocol,
        event: Event,
        payload: &Payload,
        folder: &Path,
    ) -> Vec<Moment> {
        let is_heard = |event| protocol.writer(event).is_some();
        let conversation = Some(payload.conversation().to_owned()).filter(|it| !it.is_empty());
        match event {
            Event::Start => [Moment::Start]
                .into_iter()
                .chain(conversation.map(Moment::Resume))
                .collect(),
            Event::Compact => Vec::from_iter(conversation.map(Moment::Compact)),
            Event::Stop => vec![Moment::Stop],
            Event::Status => vec![Moment::Status],
            // An agent that hears nothing at other times catches up at the next prompt.
            Event::Prompt => [
                conversation.and(payload.prompt()).map(Moment::Asked),
                (!is_heard(Event::Start)).then_some(Moment::Start),
                (!is_heard(Event::AfterTool)).then_some(Moment::Stop),
                payload
                    .prompt()
                    .filter(|_| self.prompt_context)
                    .map(Moment::Prompt),
            ]
            .into_iter()
            .flatten()
            .collect(),
            Event::BeforeTool | Event::AfterTool => payload
                .tool_moments(event == Event::AfterTool, folder)
                .unwrap_or_default(),
        }
    }
}

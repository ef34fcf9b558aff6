//! What an operation is, and the untyped form in which transports handle one.
//!
//! A request is a struct that derives `Args`, `Deserialize` and `JsonSchema`. Its doc comments are the
//! command's help and the tool's description, so flags, schema and behaviour cannot drift apart.

use std::time::Instant;

use callweave_index::Progress;
use clap::{ArgMatches, Args, Command, ValueEnum};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::answer::{Answer, Format, render};
use crate::session::Session;
use crate::usage::Event;
use crate::{Description, Failure, Project};

pub(crate) trait Operation: Args + DeserializeOwned + JsonSchema + Send + 'static {
    /// The command's words; an operation with two stands under one of [`GROUPS`](crate::GROUPS).
    const NAME: &str;
    /// `None` if it is no tool for agents.
    const TOOLSET: Option<Toolset>;
    /// Whether it is kept from HTTP, as whatever names a file outside the project or runs a program must be.
    const IS_LOCAL: bool = Self::TOOLSET.is_none();
    const ACCESS: Access = Access::Reads;
    /// False if it may be run from any folder, even one that is refused as a project.
    const NEEDS_PROJECT: bool = true;

    type Answer: Answer;

    fn run(&self, session: &Session<'_>) -> Result<Self::Answer, Failure>;

    /// What a team server asks of whoever makes this request.
    fn role(&self) -> Role {
        match (Self::ACCESS, Self::TOOLSET) {
            (Access::Writes, _) | (_, Some(Toolset::Ask)) => Role::Member,
            _ => Role::Viewer,
        }
    }
}

/// Tools that are offered together, as every tool in a list costs an agent tokens and attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Toolset {
    Core,
    Graph,
    Health,
    Security,
    Notes,
    Ask,
}

/// What an operation may change. Keeping the index fresh does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Reads,
    Writes,
}

/// What someone may do with a repository. Each may do what those before it may. The numbers are stored.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    ValueEnum,
    serde::Serialize,
    serde::Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    None = 0,
    Viewer = 1,
    Member = 2,
    Admin = 3,
}

impl Role {
    pub fn name(self) -> &'static str {
        ["none", "viewer", "member", "admin"][self as usize]
    }
}

/// An answer, rendered.
pub struct Reply {
    pub text: String,
    /// False when a target was not found, although others were.
    pub is_success: bool,
    /// Whether the text has a format of its own, whatever was asked for.
    pub is_data: bool,
}

/// An operation with its arguments.
pub trait Request: Send {
    fn needs_project(&self) -> bool;

    fn role(&self) -> Role;

    fn answer(
        &self,
        project: &Project,
        format: Format,
        progress: &dyn Progress,
    ) -> Result<Reply, Failure>;
}

impl<O: Operation> Request for O {
    fn needs_project(&self) -> bool {
        O::NEEDS_PROJECT
    }

    fn role(&self) -> Role {
        Operation::role(self)
    }

    fn answer(
        &self,
        project: &Project,
        format: Format,
        progress: &dyn Progress,
    ) -> Result<Reply, Failure> {
        let began = Instant::now();
        let reply = project
            .run(progress, |session| self.run(session))
            .map(|answer| Reply {
                text: render(&answer, format, project.settings.max_tokens),
                is_success: answer.is_success(),
                is_data: answer.is_data(),
            });
        if O::TOOLSET.is_some() && project.is_counted {
            project.log(|| {
                Event::call(
                    O::NAME,
                    began.elapsed(),
                    reply.as_ref().ok().map(|it| it.text.as_str()),
                )
            });
        }
        reply
    }
}

type Parsed<E> = Result<Box<dyn Request>, E>;

pub struct Entry {
    pub name: &'static str,
    pub toolset: Option<Toolset>,
    pub access: Access,
    pub is_local: bool,
    arguments: fn(Command) -> Command,
    schema: fn() -> Value,
    from_matches: fn(&ArgMatches) -> Parsed<clap::Error>,
    from_json: fn(Value) -> Parsed<serde_json::Error>,
}

impl Entry {
    pub(crate) const fn of<O: Operation>() -> Self {
        Self {
            name: O::NAME,
            toolset: O::TOOLSET,
            access: O::ACCESS,
            is_local: O::IS_LOCAL,
            arguments: O::augment_args,
            schema: Description::schema_of::<O>,
            from_matches: |matches| Ok(Box::new(O::from_arg_matches(matches)?)),
            from_json: |arguments| Ok(Box::new(serde_json::from_value::<O>(arguments)?)),
        }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        crate::CATALOGUE.iter().find(|it| it.name == name)
    }

    /// Named by the last of its words.
    pub fn command(&self) -> Command {
        let word = self.name.rsplit(' ').next().unwrap_or(self.name);
        (self.arguments)(Command::new(word))
    }

    /// The schema keeps to the few keywords that every model's tool calling accepts.
    pub fn describe(&self) -> Description {
        Description::of((self.schema)())
    }

    pub fn parse_matches(&self, matches: &ArgMatches) -> Parsed<clap::Error> {
        (self.from_matches)(matches)
    }

    /// A null counts as left out, and one value serves for a list of one: models send both.
    pub fn parse_json(&self, mut arguments: Map<String, Value>) -> Parsed<Failure> {
        let schema = self.describe().schema;
        arguments.retain(|_, value| !value.is_null());
        for (name, value) in &mut arguments {
            if !value.is_array() && schema["properties"][name]["type"] == "array" {
                *value = Value::Array(vec![value.take()]);
            }
        }
        (self.from_json)(arguments.into())
            .map_err(|cause| Failure::Usage(format!("bad arguments to {}: {cause}", self.name)))
    }
}

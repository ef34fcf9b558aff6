//! An edge that a name or a registration makes.

use callweave_facts::FileId;
use callweave_resolve::Evidence;
use serde::Serialize;

use crate::Handler;

/// A wire's two ends always use the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mechanism {
    Request,
    WordpressHook,
    DjangoSignal,
    CeleryTask,
    NodeEvent,
    SpringBean,
    NestProvider,
}

impl Mechanism {
    pub fn label(self) -> &'static str {
        match self {
            Self::Request => "request",
            Self::WordpressHook => "WordPress hook",
            Self::DjangoSignal => "Django signal",
            Self::CeleryTask => "Celery task",
            Self::NodeEvent => "event",
            Self::SpringBean => "Spring injection",
            Self::NestProvider => "NestJS injection",
        }
    }

    pub fn is_injection(self) -> bool {
        matches!(self, Self::SpringBean | Self::NestProvider)
    }
}

/// A place that sends or registers under a name.
#[derive(Clone, Debug, PartialEq)]
pub struct End {
    pub mechanism: Mechanism,
    /// With `{?}` for a part that is built at run time.
    pub name: String,
    pub file: FileId,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Wire {
    pub from: End,
    pub to: Handler,
    pub evidence: Evidence,
}

/// The wires into some code, or out of it.
#[derive(Default)]
pub struct Wires {
    pub wires: Vec<Wire>,
    /// Its own ends: where it is registered, or where it sends.
    pub ends: Vec<End>,
    /// The ends that may belong with those, but whose names are built at run time.
    pub unnamed: Vec<End>,
}

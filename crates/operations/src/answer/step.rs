//! One call in a tree or a path of calls.

use callweave_resolve::Evidence;
use callweave_wiring::Mechanism;
use serde::Serialize;

use super::{Mention, Page};
use callweave_impact::calls::Call;

/// The symbol that a call leads to, or comes from.
#[derive(Serialize)]
pub(crate) struct Step {
    pub file: String,
    /// A callee's own line; for a caller, the line of the call.
    line: u32,
    /// Empty for code at the top of a file.
    name: String,
    pub evidence: Evidence,
    /// The call, with the name of the symbol that makes it.
    call: Mention,
    /// The declaration that the call names, when it reaches the callee only by dispatch.
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<Mention>,
    /// Set if a name or a request leads to the callee, and no call.
    #[serde(skip_serializing_if = "Option::is_none")]
    mechanism: Option<Mechanism>,
}

impl Step {
    /// To the callee.
    pub fn down(call: Call<'_>) -> Self {
        Self::new(call, Mention::of(call.callee))
    }

    /// To the caller.
    pub fn up(call: Call<'_>) -> Self {
        Self::new(call, Mention::at(call.link))
    }

    fn new(call: Call<'_>, Mention { file, line, name }: Mention) -> Self {
        Self {
            file,
            line,
            name,
            evidence: call.evidence(),
            mechanism: call.wire.map(|it| it.0),
            call: Mention::at(call.link),
            via: call.via.map(Mention::of),
        }
    }

    /// The file is left out when it is that of the line above.
    pub fn line(&self, file_above: &str) -> String {
        let file = if self.file == file_above {
            ""
        } else {
            &self.file
        };
        let name = if self.name.is_empty() {
            "(top level)"
        } else {
            &self.name
        };
        format!("{name}  {file}:{}{}", self.line, self.marks())
    }

    fn marks(&self) -> String {
        let mut marks = String::new();
        if let Some(via) = &self.via {
            marks += &format!("  [dispatch through {}]", via.name);
        }
        if let Some(mechanism) = self.mechanism {
            marks += &format!("  [by {}]", mechanism.label());
        }
        if self.evidence != Evidence::Exact {
            marks += &format!("  [{}]", self.evidence.name());
        }
        marks
    }

    pub fn write_path(page: &mut Page, path: &[Self]) {
        for step in path {
            page.line(format_args!(
                "  {} calls {}{}",
                step.call,
                step.name,
                step.marks()
            ));
        }
    }
}

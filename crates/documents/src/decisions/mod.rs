//! Decision records: ADRs, RFCs, standards and runbooks in Markdown, and the code that they apply to.
//!
//! Paths and word postings give the `candidates`. Each is read by itself into a [`Record`] (`reading`), and the
//! records are then joined in a [`Register`], which settles what supersedes what and is kept with the graph. Code is
//! looked at only on demand: all of it for a report, and a few files for [`Register::binding_on`].

mod applying;
mod candidates;
mod citations;
mod comments;
mod declared;
mod flaws;
mod naming;
mod numbers;
mod reading;
mod record;
mod register;
mod succession;

pub use applying::{Application, Basis, Subject};
pub use flaws::{Flaw, Problem};
pub use record::{Record, RecordId, RecordKind, Status};
pub use register::{Register, Survey};

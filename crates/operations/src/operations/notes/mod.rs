//! The operations on what people and agents write down.

mod comments;
mod confirm;
mod draft;
mod forget;
mod listing;
mod recall;
mod relate;
mod remember;
mod transfer;

pub(super) use comments::Comments;
pub(super) use confirm::{Confirm, Promote};
pub(super) use draft::DraftRecord;
pub(super) use forget::Forget;
pub(super) use listing::Listing;
pub(super) use recall::Recall;
pub(super) use relate::Relate;
pub(super) use remember::Remember;
pub(super) use transfer::{Export, Import};

/// Models send an empty text for what they leave out.
fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|it| !it.is_empty())
}

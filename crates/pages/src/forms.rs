//! What the pages' forms store. Each is submitted to its own page, and becomes one operation of the catalogue.

use callweave_operations::views::{Handle, Views};
use callweave_operations::{Failure, Role};
use maud::{Markup, html};
use serde_json::json;

use crate::views::{Page, View};
use crate::visit::{Visit, call};
use crate::{Call, Host, Query, Repository, widgets};

const ACTION: &str = "action";
/// The fields that a person types in, and so must get back if they cannot be stored.
const TYPED: [&str; 4] = ["text", "reason", "on", "line"];

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Remember,
    Confirm,
    Forget,
    Triage,
    Comment,
    SetStatus,
}

impl Action {
    const ALL: [Self; 6] = [
        Self::Remember,
        Self::Confirm,
        Self::Forget,
        Self::Triage,
        Self::Comment,
        Self::SetStatus,
    ];

    fn role(self) -> Role {
        match self {
            Self::Triage => Role::Admin,
            _ => Role::Member,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Remember => "remember",
            Self::Confirm => "confirm",
            Self::Forget => "forget",
            Self::Triage => "triage",
            Self::Comment => "comment",
            Self::SetStatus => "set-status",
        }
    }
}

pub(crate) fn form(
    visit: &Visit<'_>,
    action: Action,
    hidden: &[(&str, &str)],
    content: Markup,
) -> Markup {
    html! {
        @if !visit.is_report && visit.repository.role >= action.role() {
            form.stack method="post" {
                input type="hidden" name=(ACTION) value=(action.name());
                @for (name, value) in hidden { input type="hidden" name=(name) value=(value); }
                (content)
            }
        }
    }
}

pub(crate) fn submit(host: &dyn Host, name: &str, form: &Query) -> Result<(), Failure> {
    let action = Action::ALL
        .into_iter()
        .find(|it| Some(it.name()) == form.get(ACTION));
    let action = action
        .ok_or_else(|| Failure::Usage("this form is not known; load the page again".to_owned()))?;
    let began = std::time::Instant::now();
    let stored = host
        .open(name, action.role())
        .and_then(|it| store(&it, action, form));
    let arguments = &serde_json::Value::from_iter(form.pairs().filter(|it| it.0 != ACTION));
    let outcome = stored.as_ref().map(|()| "");
    host.record(Call {
        operation: action.name(),
        repository: Some(name),
        arguments,
        role: action.role(),
        took: began.elapsed(),
        outcome,
    });
    stored
}

fn store(repository: &Repository, action: Action, form: &Query) -> Result<(), Failure> {
    let project = repository.project()?.uncounted();
    let views = Views {
        project: &project,
        progress: &*repository.tracker,
    };
    // Browsers end the lines of a field with CRLF.
    let field = |name| form.get(name).unwrap_or_default().replace("\r\n", "\n");
    let line = form.number::<u32>("line").unwrap_or_default();
    let (operation, arguments) = match action {
        Action::Remember => {
            let on = match form.get("name") {
                Some(name) => {
                    let handle = Handle {
                        file: field("file"),
                        name: name.to_owned(),
                        line,
                    };
                    let gone =
                        || Failure::Usage(format!("`{name}` is no longer in {}", handle.file));
                    Some(views.target_of(&handle)?.ok_or_else(gone)?)
                }
                None => form.get("on").map(str::to_owned),
            };
            ("remember", json!({ "text": field("text"), "on": on }))
        }
        Action::Confirm => ("notes confirm", json!({ "id": field("id") })),
        Action::Forget => ("forget", json!({ "ids": field("id") })),
        Action::Triage => (
            "triage",
            json!({ "finding": field("id"), "verdict": field("verdict"), "reason": field("reason") }),
        ),
        Action::SetStatus => (
            "comments",
            json!({ "which": field("id"), "set": field("status") }),
        ),
        Action::Comment => {
            let file = field("file");
            let now = views
                .listings(&[(&file, line..=line)])?
                .into_iter()
                .flat_map(|it| it.lines)
                .next();
            if now.is_none_or(|it| it.text().trim() != field("code").trim()) {
                return Err(Failure::Usage(format!(
                    "line {line} of {file} is not on disk as the page showed it; give the line on which `{}` now stands",
                    field("code").trim()
                )));
            }
            let comment = json!({ "file": file, "line": line, "text": field("text"), "severity": form.get("severity").unwrap_or("medium") });
            ("comments", json!({ "submit": [comment] }))
        }
    };
    call(views, operation, arguments).map(drop)
}

/// Where to go once it is stored.
pub(crate) fn after(view: &View, query: &Query, form: &Query) -> String {
    let is_plain = |it: &&str| {
        it.bytes()
            .all(|it| it.is_ascii_alphanumeric() || it == b'-')
    };
    let anchor = form
        .get("anchor")
        .filter(is_plain)
        .map(|it| format!("#{it}"));
    view.at(&query.without("comment")) + &anchor.unwrap_or_default()
}

/// The same form once more, with all that was typed.
pub(crate) fn again(form: &Query, failure: &Failure) -> Page {
    let body = html! {
        (widgets::failed(failure))
        form.stack.card method="post" {
            @for (name, value) in form.pairs() {
                @if name == "text" {
                    label { "Text" textarea name=(name) rows="5" { (value) } }
                } @else if TYPED.contains(&name) {
                    label { (widgets::capitalised(name)) input name=(name) value=(value); }
                } @else {
                    input type="hidden" name=(name) value=(value);
                }
            }
            div.row { button.primary { "Try again" } a href="" { "Go back, and drop it" } }
        }
    };
    Page::new("Nothing was stored", body)
}

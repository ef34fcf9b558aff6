//! The calls around a symbol, as a graph that grows with each click.

use callweave_operations::views::Handle;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::show;
use super::{Drawn, Group, Page, View};
use crate::Query;
use crate::drawing::layered::{self, Arrow, Node};
use crate::kept::Lane;
use crate::shapes::Mention;
use crate::visit::{Answer, Halt, Input, Visit};
use crate::widgets as w;
use callweave_operations::Failure;
use callweave_operations::views::Views;

pub(crate) static VIEW: View = View {
    slug: "calls",
    title: "Call graph",
    group: Some(Group::Structure),
    draw,
};

/// With their neighbours, about as many boxes as can be laid out at once and still be read.
const MOST_OPENED: usize = 12;

#[derive(Deserialize)]
struct Map {
    targets: Vec<Root>,
}

#[derive(Deserialize)]
struct Root {
    central: Vec<Mention>,
}

impl Answer for Map {
    const OPERATION: &str = "show";
    const INPUTS: &[Input] = &[];
    const LANE: Lane = Lane::Quick;
}

/// With the length of the path, as a path and a name may each hold any character.
fn code_of(handle: &Handle) -> String {
    format!(
        "{}:{}:{}:{}",
        handle.line,
        handle.file.len(),
        handle.file,
        handle.name
    )
}

fn handle_of(code: &str) -> Option<Handle> {
    let (line, rest) = code.split_once(':')?;
    let (length, rest) = rest.split_once(':')?;
    let (file, name) = rest.split_at_checked(length.parse().ok()?)?;
    Some(Handle {
        file: file.to_owned(),
        name: name.strip_prefix(':')?.to_owned(),
        line: line.parse().ok()?,
    })
}

fn picture(views: Views<'_>, target: &str, query: &Query) -> Result<(Handle, Markup), Failure> {
    let opened = Vec::from_iter(query.all("open").filter_map(handle_of).take(MOST_OPENED));
    let found = views.neighbourhood(target, &opened)?;
    let nodes = found.symbols.iter().enumerate().map(|(place, it)| {
        let Handle { file, name, .. } = &it.handle;
        let is_it =
            |code: &str| handle_of(code).is_some_and(|it| it.file == *file && it.name == *name);
        let action = match it.is_open {
            _ if place == 0 => None,
            true => Some((
                "Collapse",
                query.keeping(|key, code| key != "open" || !is_it(code)),
            )),
            false if opened.len() < MOST_OPENED => {
                Some(("Expand", query.clone().and("open", code_of(&it.handle))))
            }
            false => Some(("Start again from", w::query_of(&it.handle))),
        };
        let more = if it.left_out > 0 {
            format!(" · {} more", it.left_out)
        } else {
            String::new()
        };
        Node {
            label: name.clone(),
            detail: format!(
                "{}{}{more}",
                if it.is_test { "test · " } else { "" },
                file.rsplit('/').next().unwrap_or(file)
            ),
            class: match it.is_open {
                _ if place == 0 => "centre",
                true if query.all("open").last().is_some_and(is_it) => "open latest",
                true => "open",
                false => "",
            },
            action: action.map(|(verb, query)| (verb, VIEW.at(&query))),
            address: show::VIEW.at(&w::query_of(&it.handle)),
        }
    });
    let name = |place: usize| &found.symbols[place].handle.name;
    let arrows = found.arrows.iter().map(|it| Arrow {
        from: it.from,
        to: it.to,
        is_back: false,
        class: it.evidence.name().to_owned(),
        title: format!(
            "{} calls {} ({})",
            name(it.from),
            name(it.to),
            it.evidence.name()
        ),
    });
    let picture = html! {
        @if found.symbols.len() == 1 {
            (w::empty("No call leads to it or from it within the project", "Its page lists other uses, and says what could not be seen."))
        }
        (layered::draw("Calls, from left to right", &Vec::from_iter(nodes), &Vec::from_iter(arrows)))
        (layered::legend(&[("exact", "exact"), ("inferred", "inferred, or an override"), ("ambiguous", "ambiguous")]))
    };
    Ok((found.symbols[0].handle.clone(), picture))
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let ask = html! {
        form.filter action=(VIEW.slug) {
            input.wide name="target" aria-label="Symbol" placeholder="A symbol, such as Model.save, or a route" spellcheck="false" required;
            button { "Draw" }
        }
    };
    let Some(target) = show::target_of(visit)? else {
        let map = visit.ask::<Map>(json!({}))?;
        let central = map.targets.first().map_or(&[][..], |it| &it.central);
        let body = html! {
            (ask)
            @if central.is_empty() { (w::empty("No symbol is chosen", "Type the name of a function, or press Call graph on its page.")) }
            (w::listed(visit, "Or start from one of the most used", central, |it| html! {
                a.name href=(VIEW.at(&w::query_of(&it.handle()))) { (it.name) } " " span.where { (w::path(&it.file)) }
            }))
        };
        return Ok(Page::new(VIEW.title, body).led("Who calls a symbol, and what it calls."));
    };
    let query = visit.query.clone();
    let drawn = visit.keep(query.to_string(), (&[], Lane::Quick), move |it| {
        picture(it, &target, &query)
    });
    let drawn = match drawn {
        Err(Halt::Failed(failure)) => {
            return Ok(Page::new(VIEW.title, html! { (ask) (w::failed(&failure)) }));
        }
        drawn => drawn?,
    };
    let (centre, picture) = &*drawn;
    let lead = html! {
        "Around " a.name href=(show::VIEW.at(&w::query_of(centre))) { (centre.name) }
        ". Click a box to add its own callers and callees, or its arrow to read it."
    };
    Ok(Page::new(VIEW.title, html! { (ask) (picture) }).led(lead))
}

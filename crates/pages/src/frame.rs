//! What stands around every page, and the files that it loads.

use maud::{DOCTYPE, Markup, html};

use crate::views::{self, Group, Page, VIEWS, View};
use crate::{Query, Repository, Site};

pub struct Asset {
    /// Under `/assets/`.
    pub name: &'static str,
    pub media_type: &'static str,
    pub text: &'static str,
}

pub(crate) const STYLE: &str = concat!(
    include_str!("../assets/frame.css"),
    include_str!("../assets/widgets.css"),
    include_str!("../assets/code.css"),
    include_str!("../assets/drawings.css"),
);

macro_rules! asset {
    ($name:literal, $media_type:literal) => {
        Asset {
            name: $name,
            media_type: $media_type,
            text: include_str!(concat!("../assets/", $name)),
        }
    };
}

pub static ASSETS: &[Asset] = &[
    Asset {
        name: "style.css",
        media_type: "text/css",
        text: STYLE,
    },
    asset!("icon.svg", "image/svg+xml"),
    asset!("theme.js", "text/javascript"),
    asset!("live.js", "text/javascript"),
    asset!("keys.js", "text/javascript"),
    asset!("pan.js", "text/javascript"),
];

pub(crate) struct Frame<'f> {
    pub site: &'f Site,
    pub repository: Option<&'f Repository>,
    pub view: Option<&'static View>,
    /// Of a page that is no repository's.
    pub address: String,
    pub query: Query,
    /// The state that the page shows, if it is to follow changes.
    pub stamp: Option<String>,
    pub is_pending: bool,
    /// Whether it has nothing to show yet.
    pub is_bare: bool,
}

pub(crate) fn document(title: &str, head: Markup, body: Markup) -> String {
    let all = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                (head)
            }
            (body)
        }
    };
    all.into_string()
}

fn head() -> Markup {
    html! {
        link rel="icon" href="/assets/icon.svg";
        link rel="stylesheet" href="/assets/style.css";
        script src="/assets/theme.js" {}
    }
}

pub(crate) fn brand() -> Markup {
    html! {
        svg viewBox="0 0 24 24" width="22" height="22" aria-hidden="true" {
            path d="M5 6c8 0 6 12 14 12M5 18c8 0 6-12 14-12" {}
            @for (x, y) in [(4, 6), (4, 18), (20, 6), (20, 18)] { circle cx=(x) cy=(y) r="2.6" {} }
        }
        span { "Callweave" }
    }
}

impl<'f> Frame<'f> {
    pub fn around(site: &'f Site) -> Self {
        Self {
            site,
            repository: None,
            view: None,
            address: "/".to_owned(),
            query: Query::default(),
            stamp: None,
            is_pending: false,
            is_bare: false,
        }
    }

    pub fn draw(&self, page: Page) -> String {
        let name = self.repository.map_or("Callweave", |it| &it.name);
        let head = html! {
            (head())
            @for script in ["live", "keys", "pan"] { script type="module" src={ "/assets/" (script) ".js" } {} }
            @if self.is_pending { noscript { meta http-equiv="refresh" content="2"; } }
        };
        let body = html! {
            body.with-menu[self.has_menu()] {
                a.skip href="#main" { "Skip to the content" }
                (self.top())
                @if self.has_menu() { (self.menu()) }
                main #main tabindex="-1" data-state=[&self.stamp] data-pending[self.is_pending] data-bare[self.is_bare] {
                    header.heading {
                        @if let Some(above) = &page.above { (above) }
                        h1 { (page.title) }
                        @if let Some(lead) = &page.lead { div.lead { (lead) } }
                    }
                    (page.body)
                }
            }
        };
        document(&format!("{} · {name}", page.title), head, body)
    }

    fn has_menu(&self) -> bool {
        self.repository.is_some() || self.site.host.viewer().is_some()
    }

    fn top(&self) -> Markup {
        let is_search = self
            .view
            .is_some_and(|it| it.slug == views::search::VIEW.slug);
        html! {
            header.top {
                @if self.has_menu() {
                    button.plain.menu-button type="button" popovertarget="menu" aria-label="Menu" { "☰" }
                }
                a.brand href="/" aria-label="Callweave" { (brand()) }
                @if let Some(repository) = self.repository {
                    a.repository href="overview" { (repository.name) }
                    form #search role="search" action="search" {
                        input type="search" name="q" aria-label="Search the code" placeholder="Search the code"
                            autocomplete="off" spellcheck="false" value=[self.query.get("q").filter(|_| is_search)];
                        @for (name, value) in self.query.pairs().filter(|it| is_search && !["q", "page"].contains(&it.0)) {
                            input type="hidden" name=(name) value=(value);
                        }
                        kbd aria-hidden="true" { "/" }
                    }
                }
                span #status role="status" {}
                button #theme .plain type="button" aria-label="Switch between light and dark" hidden { "◐" }
            }
        }
    }

    fn menu(&self) -> Markup {
        html! {
            nav #menu popover aria-label="Pages" {
                @let viewer = self.site.host.viewer();
                @if self.repository.is_some() && (viewer.is_some() || self.site.host.listed().is_ok_and(|it| it.len() > 1)) {
                    a href="/" { "← All repositories" }
                }
                @if let Some(viewer) = viewer.filter(|_| self.repository.is_none()) {
                    p { (viewer.name) }
                    @for (address, title) in &viewer.links {
                        a href=(address) aria-current=[(*address == self.address).then_some("page")] { (title) }
                    }
                    form method="post" action="/sign-out" { button.small { "Sign out" } }
                }
                @for group in Group::ALL.into_iter().filter(|_| self.repository.is_some()) {
                    p { (group.title()) }
                    @for view in VIEWS.iter().filter(|it| it.group == Some(group)) {
                        @let is_current = self.view.is_some_and(|it| it.slug == view.slug);
                        a href=(view.slug) aria-current=[is_current.then_some("page")] { (view.title) }
                    }
                }
            }
        }
    }
}

fn alone(title: &str, content: Markup) -> String {
    let body = html! {
        body { main.alone { p.brand { (brand()) } h1 { (title) } (content) } }
    };
    document(&format!("{title} · Callweave"), head(), body)
}

/// It is submitted to the address that it stands at.
pub fn sign_in(problem: Option<&str>) -> String {
    alone(
        "Sign in",
        html! {
            @if let Some(problem) = problem { p.callout.bad role="alert" { (problem) } }
            form.stack method="post" {
                label { "Token" input type="password" name="token" required autofocus autocomplete="current-password"; }
                p.quiet { "It is the value of " code { "CALLWEAVE_TOKEN" } " where this server was started." }
                button.primary { "Sign in" }
            }
        },
    )
}

/// `typed` is the last attempt. With `has_provider`, a second button leads to the identity provider.
pub fn sign_in_to_team(problem: Option<&str>, typed: &Query, has_provider: bool) -> String {
    // It stays at the page that was asked for, unless it comes from the provider's.
    let action = problem
        .filter(|_| typed.get("password").is_none())
        .map(|_| "/");
    alone(
        "Sign in",
        html! {
            @if let Some(problem) = problem { p.callout.bad role="alert" { (crate::widgets::capitalised(problem)) } }
            form.stack method="post" action=[action] {
            label { "Organisation" input name="org" required autofocus value=[typed.get("org")] autocomplete="organization"; }
                label { "Name" input name="user" value=[typed.get("user")] autocomplete="username"; }
                label { "Password" input type="password" name="password" autocomplete="current-password"; }
                div.row {
                    button.primary { "Sign in" }
                    @if has_provider { button formaction="/oidc/start" { "Use single sign-on" } }
                }
            }
        },
    )
}

/// Leads to the identity provider at once.
pub fn onwards(address: &str) -> String {
    let body = html! { body { main.alone { h1 { "Signing in" } p { a href=(address) { "Go on to your identity provider" } } } } };
    document(
        "Signing in · Callweave",
        html! { (head()) meta http-equiv="refresh" content={ "0;url=" (address) }; },
        body,
    )
}

/// For a request that never reached a page.
pub fn refusal(title: &str, message: &str) -> String {
    alone(title, html! { p { (message) } })
}

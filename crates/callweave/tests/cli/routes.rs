//! Routes, requests and dispatch by name, as the commands show them.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_has, places};

const VIEWS: &str = r#"import sqlite3
from flask import Flask, abort

app = Flask(__name__)

def known(token):
    return token

def owners_only(view):
    def wrapper(id):
        return view(id) if known(id) else abort(403)
    return wrapper

def load(id):
    return sqlite3.connect("db").execute("SELECT name FROM users")

@app.get("/users/<int:id>")
@owners_only
def user(id):
    return load(id)

@app.route("/ping", methods=["GET", "POST"])
def ping():
    return "pong"
"#;

const TESTS: &str = r#"def test_page(client):
    client.get("/users/42")

def test_ping(client):
    client.post("/ping")
"#;

const INLINE: &str = r#"const express = require("express");
const app = express();

function price() {}
function log() {}
app.use(log);

app.get("/price", (request, response) => {
  response.json(price());
});
app.get("/health", (request, response) => {
  response.end("ok");
});
"#;

fn shop() -> Scratch {
    Scratch::new(&[("views.py", VIEWS), ("tests/test_views.py", TESTS)])
}

fn titles(answer: &Value) -> Vec<String> {
    let routes = answer["routes"].as_array().unwrap().iter();
    routes
        .map(|it| format!("{} {}", it["method"], it["path"]).replace('"', ""))
        .collect()
}

#[test]
fn routes_are_listed_with_handlers_and_guards() {
    let project = shop();
    assert_eq!(
        project.text(&["routes"]),
        "routes: 3, 2 with no check of who is calling\n  GET,POST /ping  views.py:23 ping\n  \
         GET /users/{id}  views.py:19 user  guards: owners_only\n"
    );
    let route = &project.json(&["routes", "GET /users/42"])["routes"][0];
    assert_eq!(
        route["handler"],
        json!({"file": "views.py", "line": 19, "name": "user"})
    );
    assert_eq!(route["guards"], json!(["owners_only"]));
    assert_eq!(
        titles(&project.json(&["routes", "--unguarded"])),
        ["GET /ping", "POST /ping"]
    );
    assert_eq!(
        titles(&project.json(&["routes", "users"])),
        ["GET /users/{id}"]
    );

    project.replace("views.py", "/ping", "/pong");
    assert_eq!(
        titles(&project.json(&["routes", "POST /pong"])),
        ["POST /pong"]
    );
}

#[test]
fn answers_name_the_routes_that_reach_their_code() {
    let project = shop().committed();
    assert_eq!(
        titles(&project.json(&["routes", "--reaching", "load"])),
        ["GET /users/{id}"]
    );
    assert_has(
        &project.text(&["routes", "--reaching", "known"]),
        "GET /users/{id}",
    );
    project.replace("views.py", "SELECT name", "SELECT mail");
    for command in [&["show", "load"][..], &["impact", "load"], &["review"]] {
        assert_has(&project.text(command), "routes: GET /users/{id}\n");
    }
    assert_has(
        &project.text(&["review", "--markdown"]),
        "- `GET /users/{id}`",
    );
}

#[test]
fn a_test_reaches_a_handler_through_its_url() {
    let project = shop();
    let tests = &project.json(&["impact", "load"])["tests"];
    assert_eq!(
        places(tests, &["name", "basis"]),
        ["tests/test_views.py:1 test_page calls"]
    );
    let channel = &project.json(&["callers", "POST /ping"])["dispatch"]["channels"][1];
    assert_eq!(
        places(&channel["sites"], &["kind"]),
        ["tests/test_views.py:5 dispatch"]
    );
    assert_has(
        &project.text(&["trace", "test_page", "--to", "load"]),
        "calls user  [by request]",
    );
}

#[test]
fn a_request_is_traced_through_its_guards_to_the_database() {
    let project = shop();
    let text = project.text(&["trace", "GET /users/42?full=1"]);
    assert_has(
        &text,
        "guard owners_only  views.py:9  [checks access]\n  known  :6\nhandler views.py:19 user\n",
    );
    assert_has(&text, "database calls: 1\n  views.py\n    15 load");
    project
        .run(&["trace", "PUT /users/42"])
        .assert_fails(1, "nearest: GET /users/{id}");
}

#[test]
fn handlers_with_no_name_are_told_apart_by_their_lines() {
    let project = Scratch::new(&[("app.js", INLINE)]).committed();
    assert_eq!(titles(&project.json(&["impact", "price"])), ["GET /price"]);
    assert_has(
        &project.text(&["trace", "GET /price"]),
        "callees within 3 steps: 1\n  price  :4",
    );
    assert_has(
        &project.text(&["impact", "log"]),
        "routes: GET /health [by a guard], GET /price [by a guard]",
    );
    project.replace("app.js", "\"ok\"", "\"fine\"");
    assert_eq!(titles(&project.json(&["review"])), ["GET /health"]);
}

#[test]
fn a_view_is_not_reached_through_the_base_that_it_shares() {
    let views = r#"from django.urls import path

def audit(): pass

class Base:
    def get(self): return self.extra()
    def extra(self): pass

class Plain(Base): pass

class Audited(Base):
    def extra(self): audit()

urlpatterns = [path("plain", Plain.as_view()), path("audited", Audited.as_view())]
"#;
    let project = Scratch::new(&[("urls.py", views)]);
    let reaching = |target| titles(&project.json(&["routes", "--reaching", target]));
    assert_eq!(reaching("audit"), ["ANY /audited"]);
    assert_eq!(reaching("Base.get"), ["ANY /audited", "ANY /plain"]);
}

#[test]
fn dispatch_by_name_is_no_call_and_lists_its_blind_spots() {
    let plugin = "<?php\nfunction thank() {}\nadd_action('shop_paid', 'thank');\n\
        function pay() { do_action('shop_paid'); }\nfunction turn($to) { do_action(\"shop_{$to}\"); }\n\
        function load($it) { do_action('load_' . $it); }\n";
    let other =
        "const { EventEmitter } = require('events');\nnew EventEmitter().emit('shop_paid');\n";
    let project = Scratch::new(&[("plugin.php", plugin), ("other.js", other)]);
    let callers = project.json(&["callers", "thank"]);
    assert_eq!(callers["sites"], json!([]));
    let dispatch = &callers["dispatch"];
    assert_eq!(dispatch["channels"][0]["mechanism"], "wordpress_hook");
    assert_eq!(
        places(&dispatch["channels"][0]["sites"], &["within"]),
        ["plugin.php:4 pay"]
    );
    assert_eq!(
        places(&dispatch["named_at_run_time"], &["name"]),
        ["plugin.php:5 shop_{?}"]
    );
    assert_has(
        &project.text(&["callees", "pay"]),
        "4 WordPress hook `shop_paid`: plugin.php:2 thank",
    );
    assert_eq!(
        places(&project.json(&["impact", "thank"])["dependents"], &["name"]),
        ["plugin.php:4 pay", "plugin.php:1 "]
    );
}

#[test]
fn routers_that_multiply_stop_at_a_limit() {
    let mounts = (1..25).map(|it| {
        format!(
            "const r{it} = express.Router().use(['/a', '/b'], r{});\n",
            it - 1
        )
    });
    let start =
        "const express = require('express');\nconst r0 = express.Router().get('/x', () => {});\n";
    let project = Scratch::new(&[("app.js", &(start.to_owned() + &String::from_iter(mounts)))]);
    assert_has(&project.text(&["routes"]), "some routes may be missing");
}

#[test]
fn a_project_with_no_routes_says_so() {
    let project = Scratch::new(&[("a.py", "cache = {}\ncache.get('/users')\n")]);
    assert_has(&project.text(&["routes"]), "routes: 0\nno framework");
    project
        .run(&["show", "GET /users"])
        .assert_fails(1, "no routes were found");
}

#[test]
fn a_command_with_a_computed_name_is_known_by_its_handler() {
    let main = "package main\n\nimport \"github.com/spf13/cobra\"\n\nfunc load() {}\n\nfunc run(*cobra.Command, []string) { load() }\n\nfunc main() {\n\troot := &cobra.Command{Run: run}\n\troot.Execute()\n}\n";
    let project = Scratch::new(&[("go.mod", "module shop\n"), ("main.go", main)]);
    assert_has(&project.text(&["impact", "load"]), "routes: COMMAND (run)");
}

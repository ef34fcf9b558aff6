//! Where `audit` follows request input, and where it does not. Each line that must be found says so in a comment.

use crate::audit::found;
use crate::scratch::Scratch;

/// A line that ends in `!high` or the like must have a finding of that severity, and no other line may have one.
#[track_caller]
fn check(files: &[(&str, &str)]) {
    let mut expected = Vec::new();
    for (path, text) in files {
        for (line, number) in text.lines().zip(1..) {
            let severity = ["high", "medium", "low"]
                .into_iter()
                .find(|it| line.ends_with(&format!("!{it}")));
            expected.extend(severity.map(|it| format!("{path}:{number} {it}")));
        }
    }
    let scratch = Scratch::new(files);
    let without_rule = |it: &String| it.rsplit_once(' ').unwrap().0.to_owned();
    let mut actual: Vec<String> = found(&scratch)
        .iter()
        .filter(|it| !it.contains("update"))
        .map(without_rule)
        .collect();
    actual.sort();
    expected.sort();
    assert_eq!(
        actual,
        expected,
        "{}",
        scratch.text(&["audit", "--max-tokens", "0"])
    );
}

#[test]
fn names_are_resolved() {
    let code = "
from subprocess import run as r
from flask import request

def run(command, shell): pass

def view(system):
    r(request.args['a'], shell=True)  # !high
    run(request.args['a'], shell=True)
    system(request.args['a'])

def shadowed(eval):
    eval(request.args['a'])
";
    check(&[("app.py", code)]);
}

#[test]
fn assignments_branches_and_sanitisers() {
    let code = "
import html, os, shlex
from flask import request

ALLOWED = ['a']

def clean_name(text):
    return text.replace(';', '')

def view(flag):
    name = request.args['name']
    os.system('ls ' + shlex.quote(name))
    os.system('ls ' + shlex.quote(name) + name)  # !high
    os.system('ls ' + html.escape(name))  # !high
    os.system('sleep %d' % int(name))
    open(shlex.quote(name))  # !high
    open(clean_name(name))
    other = 'a'
    if flag:
        other = name
    open(other)  # !high
    if flag:
        other = 'b'
    else:
        other = 'c'
    open(other)
    parts = []
    for key, value in request.form.items():
        parts.append(value)
    os.system(' '.join(parts))  # !high
    if name not in ALLOWED:
        return
    open(name)  # !low
";
    check(&[("app.py", code)]);
}

#[test]
fn calls_across_files_with_keywords_results_and_recursion() {
    let views = "
from flask import request
from store import Store, fetch, again, constant

def wanted():
    return request.args['name']

def view():
    Store().find(limit=3, name=wanted())
    open(again(wanted(), 3))  # !high
    open(again('fixed', 3))
    open(constant(wanted()))
    fetch('https://example.com/' + wanted())
";
    let store = "
import requests

class Store:
    def find(self, name, limit):
        self.cursor.execute('SELECT * FROM a WHERE name = {}'.format(name))  # !high
        self.cursor.execute('SELECT * FROM a LIMIT {}'.format(limit))  # !low
        self.cursor.execute('SELECT * FROM a WHERE name = ?', [name])

def again(text, times):
    return again(text, times - 1) if times else text.strip()

def constant(text):
    return 'a'

def fetch(url):
    return requests.get(url)
";
    check(&[("views.py", views), ("store.py", store)]);
}

#[test]
fn a_handler_s_parameters_are_input_unless_they_cannot_hold_text() {
    let python = "
from fastapi import Depends, FastAPI
app = FastAPI()

@app.get('/{name}')
def read(name: str, page: int, folder = Depends(home)):
    open(name)  # !high
    open(page)
    open(folder)

def other(name: str):
    open(name)
";
    let java = r#"
import org.springframework.web.bind.annotation.*;
@RestController
class Pages {
    Store store;
    @GetMapping("/") void read(@RequestParam String name, @RequestParam long id) {
        store.find(name);
        store.count(id);
    }
}
interface Store { void find(String name); void count(long id); }
class Sql implements Store {
    public void find(String name) {
        StringBuilder text = new StringBuilder("SELECT * FROM a WHERE name = ");
        text.append(name);
        statement.executeQuery(text.toString()); // !high
    }
    public void count(long id) {
        statement.executeQuery("SELECT 1 FROM a WHERE id = " + id); // !low
    }
}
"#;
    check(&[("app.py", python), ("Pages.java", java)]);
}

#[test]
fn closures_destructuring_and_filled_arguments() {
    let javascript = "
const express = require('express');
const { exec } = require('child_process');
const run = (command) => exec(command); // !high
const app = express();
app.post('/', async (req, res) => {
  const { name, files } = req.body;
  setTimeout(() => run(`ls ${name}`));
  files.forEach((file) => exec(file)); // !high
  exec(`sleep ${parseInt(name)}`); // !low
  await sql`SELECT * FROM a WHERE name = ${name}`;
  /a/.exec(name);
});
";
    let go = r#"
package app

import ("encoding/json"; "net/http"; "os"; "strconv")

func handle(w http.ResponseWriter, r *http.Request) {
	var order struct{ Path string }
	json.NewDecoder(r.Body).Decode(&order)
	os.Remove(order.Path) // !high
	id, _ := strconv.Atoi(r.FormValue("id"))
	os.Remove(strconv.Itoa(id))
}
"#;
    check(&[("app.js", javascript), ("app.go", go)]);
}

#[test]
fn a_client_s_own_request_is_no_input() {
    check(&[(
        "client.py",
        "import requests\n\ndef send(request):\n    return requests.get(request.url, data=open(request.body))\n",
    )]);
}

#[test]
fn deep_and_doubling_code_ends() {
    let chain: String = (0..200)
        .map(|it| {
            format!(
                "def f{it}(a):\n    return f{}(a + a) + f{}(a + 'x')\n",
                it + 1,
                it + 1
            )
        })
        .collect();
    let branches = format!(
        "def g(a):\n{}",
        "    if a:\n        a = a + a\n".repeat(2_000)
    );
    check(&[(
        "app.py",
        &format!(
            "from flask import request\n{chain}{branches}def view():\n    f0(request.args['a'])\n    eval(request.args['a'])  # !high\n"
        ),
    )]);
}

#[test]
fn an_encoded_query_is_harmless_and_a_tested_address_is_low() {
    let code = "
from django.http import HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.safestring import mark_safe
def view(request):
    mark_safe(request.GET['sort'])  # !high
    mark_safe('?' + request.GET.copy().urlencode())
    target = request.GET['next']
    HttpResponseRedirect(target)  # !medium
    fine = url_has_allowed_host_and_scheme(url=target, allowed_hosts=None)
    return HttpResponseRedirect(target if fine else '/')  # !low
";
    check(&[("views.py", code)]);
}

//! `dead-code` finds what is dead in each language, and nothing that the language keeps alive.

use crate::dead_code::listed;
use crate::scratch::Scratch;

/// The symbols and files of high or medium confidence.
#[track_caller]
fn assert_dead(files: &[(&str, &str)], expected: &[&str]) {
    let scratch = Scratch::new(files);
    let found = scratch.json(&["dead-code", "--confidence", "medium"]);
    let all = [listed(&found["symbols"]), listed(&found["files"])].concat();
    assert_eq!(listed(&found["dependencies"]), [""; 0]);
    assert_eq!(
        all,
        expected,
        "{}",
        scratch.text(&["dead-code", "--confidence", "low"])
    );
}

#[test]
fn modules_of_javascript_and_typescript() {
    let index = "
import { used, Shape } from './tools';
import * as plugins from './plugins';
import * as named from './named';
import Card from './Card';
export * from './api';
export const run = (name: string): Shape => used(plugins[name], named.first, <Card />);
";
    let tools = "
export interface Shape { sides: number }
export function used(...all: unknown[]) { return new Box().open(); }
export function unimported() { helper(); }
function helper() {}
function listed() {}
export { listed };
type Unused = string;
class Box {
  open() { return this.#inner(); }
  #inner() { return { sides: 1 }; }
  #never() {}
  private stale() {}
  toString() { return ''; }
}
";
    assert_dead(
        &[
            (
                "package.json",
                r#"{"name": "a", "exports": "./dist/index.js"}"#,
            ),
            ("src/index.tsx", index),
            ("src/tools.ts", tools),
            ("src/plugins.ts", "export function byName() {}\n"),
            (
                "src/named.ts",
                "export const first = 1;\nexport const second = 2;\n",
            ),
            (
                "src/Card.tsx",
                "export default function Card() { return <p />; }\n",
            ),
            ("src/api.ts", "export class Client { send() {} }\n"),
            ("src/orphan.ts", "export function lost() {}\n"),
        ],
        &[
            "high Box.#never",
            "high Box.stale",
            "high Unused",
            "high helper",
            "high listed",
            "high second",
            "high unimported",
            "medium src/orphan.ts",
        ],
    );
}

#[test]
fn commonjs() {
    assert_dead(
        &[
            (
                "package.json",
                r#"{"name": "a", "exports": "./lib/api.js"}"#,
            ),
            (
                "lib/api.js",
                "const { one } = require('./tools');\nconst more = require('./more');\nconst rules = { a: () => require('./rule') };\nfunction offered() { return [one(), more.three(), rules]; }\nmodule.exports = { offered, Whole: require('./whole') };\n",
            ),
            (
                "lib/tools.js",
                "function one() {}\nfunction two() {}\nfunction idle() {}\nmodule.exports = {\n  one,\n  two,\n};\n",
            ),
            (
                "lib/more.js",
                "exports.three = function () {};\nexports.four = function () {};\n",
            ),
            (
                "lib/rule.js",
                "const alias = require('./tools').one, again = alias;\n/** @typedef {Object} Shape */\nfunction check() { again(); }\nmodule.exports = { create() { return { Program: check }; } };\n",
            ),
            (
                "lib/whole.js",
                "function Whole() {}\nWhole.prototype.method = function () {};\nmodule.exports = Whole;\n",
            ),
        ],
        &["high four", "high idle", "high two"],
    );
}

#[test]
fn go() {
    let code = "package shop

type sorter []int

func (s sorter) Less(a, b int) bool { return true }
func (s sorter) spare()             {}

type pricer interface{ price() int }
type book struct{}

func (book) price() int { return 1 }

type ghost struct{}

func (ghost) price() int { return 2 }

func init()            { set(sorter{}, book{}) }
func set(any, p pricer) { p.price(); system() }
func unused()          {}
func inAssembly()

//go:linkname linked other.linked
func linked() {}
func pulled() {}
func Offered()         {}

const (
	zero = iota
	skipped
)
";
    assert_dead(
        &[
            ("go.mod", "module example.com/shop\n"),
            ("shop.go", code),
            ("asm.s", "TEXT ·inAssembly(SB),0,$0\n"),
            ("system_linux.go", "package shop\n\nfunc system() {}\n"),
            (
                "system_windows.go",
                "package shop\n\nfunc system() { onWindows() }\nfunc onWindows() {}\n",
            ),
            (
                "internal/tools/tools.go",
                "package tools\n\nfunc Hidden() {}\n",
            ),
            (
                "cmd/main.go",
                "package main\n\n//go:linkname main example.com/shop.pulled\nfunc main() {}\nfunc Idle() {}\n",
            ),
        ],
        &[
            "high Hidden",
            "high Idle",
            "high ghost",
            "high sorter.spare",
            "high unused",
            "medium skipped",
            "medium zero",
        ],
    );
}

#[test]
fn rust() {
    let inner = r#"
pub struct Offered;
impl Offered {
    pub fn method(&self) { crate::system::open(); by_macro!(); }
    fn private(&self) {}
}
impl std::fmt::Write for Offered {
    fn write_str(&mut self, _: &str) -> std::fmt::Result { in_trait() }
}
fn in_trait() -> std::fmt::Result { Ok(()) }
pub fn never_offered() {}
pub trait Reads { methods! { fn read_byte(&self) -> u8; } }
struct Ghost;
impl Ghost { fn new() -> Self { Ghost } }
impl Drop for Ghost { fn drop(&mut self) {} }
#[allow(dead_code)]
fn allowed() {}
#[unsafe(no_mangle)]
fn linked() {}
#[inline]
fn inlined() {}
fn for_checks() {}
#[derive(serde::Deserialize)]
pub struct Settings { #[serde(default = "usual")] size: u8 }
fn usual() -> u8 { 1 }

#[cfg(test)]
mod tests {
    #[test]
    fn runs() { super::for_checks(); }
}
"#;
    let root = "macro_rules! by_macro { () => { crate::expanded() } }\nfn expanded() {}\nmod inner;\npub use inner::{Offered, Reads, Settings};\npub mod open { pub fn offered() {} pub(crate) fn narrow() {} }\n#[cfg(unix)]\nmod unix;\n#[cfg(unix)]\nuse unix as system;\n#[cfg(windows)]\nmod windows;\n#[cfg(windows)]\nuse windows as system;\n";
    assert_dead(
        &[
            ("Cargo.toml", "[package]\nname = 'shop'\nedition = '2024'\n"),
            ("src/lib.rs", root),
            ("src/inner.rs", inner),
            ("src/unix.rs", "pub(crate) fn open() {}\n"),
            ("src/windows.rs", "pub(crate) fn open() {}\n"),
            ("src/undeclared.rs", "pub fn lost() {}\n"),
        ],
        &[
            "high Ghost",
            "high Offered::private",
            "high inlined",
            "high never_offered",
            "high open::narrow",
            "medium for_checks",
            "medium src/undeclared.rs",
        ],
    );
}

#[test]
fn compiled_languages_with_reflection_report_only_what_is_private() {
    let java = "public class Shop implements java.io.Serializable {\n public static void main(String[] all) { run(Shop::byReference); }\n private static void run(Runnable it) {}\n private static void byReference() {}\n private void unused() {}\n @PostConstruct private void start() {}\n private void readObject(java.io.ObjectInputStream in) {}\n private void inXml() {}\n public int getSize() { return 1; }\n}\n";
    assert_dead(
        &[
            ("Shop.java", java),
            ("beans.xml", "<bean init-method=\"inXml\"/>"),
        ],
        &["high Shop.unused"],
    );
    assert_dead(
        &[(
            "shop.kt",
            "fun main() { used() }\nprivate fun used() {}\nprivate fun unused() {}\nfun offered() {}\n",
        )],
        &["high unused"],
    );
    assert_dead(
        &[
            (
                "A.cs",
                "public partial class Shop {\n public void Open() { InOtherPart(); }\n private void Unused() {}\n void OnEnable() {}\n}\n",
            ),
            (
                "B.cs",
                "public partial class Shop {\n private void InOtherPart() {}\n}\n",
            ),
        ],
        &["high Shop.Unused"],
    );
    assert_dead(
        &[(
            "Shop.swift",
            "public struct Shop {\n public func open() { used() }\n private func used() {}\n private func unused() {}\n @objc private func tapped() {}\n}\n",
        )],
        &["high Shop.unused"],
    );
    assert_dead(
        &[(
            "lib/shop.dart",
            "void main() { _used(); }\nvoid _used() {}\nvoid _unused() {}\nvoid offered() {}\n",
        )],
        &["high _unused"],
    );
}

#[test]
fn c_and_cpp() {
    let code = "#define GNU_SOURCE\n#include \"shop.h\"\n#define HANDLER(name) handle_##name\nstatic void later(void);\nstatic void in_table(void) {}\nstatic void handle_open(void) {}\nstatic void unused(void) {}\nstatic void (*table[])(void) = { in_table };\nvoid offered(void) { later(); table[0](); HANDLER(open)(); }\nstatic void later(void) {}\n";
    assert_dead(
        &[
            ("shop.h", "void offered(void);\n#define SPARE 1\n"),
            ("shop.c", code),
        ],
        &["high unused"],
    );
    let class = "class Shop {\n public:\n  Shop();\n  ~Shop();\n private:\n  void used();\n};\n";
    let bodies = "#include \"shop.h\"\nnamespace {\nint unused() { return 1; }\n}\nShop::Shop() { used(); }\nShop::~Shop() {}\nvoid Shop::used() {}\n";
    assert_dead(&[("shop.h", class), ("shop.cc", bodies)], &["high unused"]);
}

#[test]
fn php_ruby_and_bash() {
    let php = "<?php\nclass Shop {\n public function open() { $this->used(); usort($a, [$this, 'byName']); }\n private function used() {}\n private function byName() {}\n private function unused() {}\n private function __clone() {}\n}\n";
    assert_dead(&[("Shop.php", php)], &["high Shop::unused"]);
    let ruby = "class Shop\n  before_action :check\n  def open\n    used?\n  end\n\n  private\n\n  def used?; end\n  def check; end\n  def unused!; end\n  def method_missing(*); end\nend\n";
    assert_dead(&[("shop.rb", ruby)], &["medium Shop.unused!"]);
    assert_dead(
        &[(
            "run.sh",
            "#!/bin/sh\nclean() { :; }\nused() { :; }\ntrap clean EXIT\nused\n",
        )],
        &[],
    );
}

#[test]
fn rust_that_a_build_a_derive_or_an_attribute_uses() {
    let main = r#"
include!("included.rs");
include!(concat!(env!("OUT_DIR"), "/made.rs"));
fn for_generated() {}
fn for_included() {}
#[cfg_attr(unix, global_allocator)]
static ALLOCATOR: Fast = Fast;
#[cfg_attr(any(unix, windows), inline)]
fn only_inlined() {}
#[derive(Debug, Builder)]
struct Options;
#[derive(Debug, Clone)]
struct Plain;
#[derive(serde::Deserialize)]
struct Order { #[serde(with = "date")] day: u8 }
mod date {
    pub fn deserialize() {}
}
#[allow(dead_code)]
impl Order {
    fn spare(&self) {}
}
mod allowed;
mod gated;
fn main() { gated::used(); from_included(); OptionsBuilder::default(); my_routes_v3::all::<Order>(); }
"#;
    assert_dead(
        &[
            (
                "Cargo.toml",
                "[package]\nname = 'shop'\nedition = '2024'\n[dependencies]\nmy_routes_v3 = '1'\n",
            ),
            (
                "build.rs",
                "fn main() { write(); }\nfn write() { quote! { for_generated() }; }\n",
            ),
            ("src/main.rs", main),
            ("src/included.rs", "fn from_included() { for_included() }\n"),
            (
                "src/allowed.rs",
                "#![allow(dead_code)]\nfn spare_too() {}\n",
            ),
            (
                "src/gated.rs",
                "#![cfg_attr(not(unix), allow(dead_code))]\n#![allow(unused_macros)]\nmacro_rules! spare { () => {} }\npub fn used() {}\nfn in_no_build() {}\n",
            ),
        ],
        &["high Plain", "high in_no_build", "high only_inlined"],
    );
}

#[test]
fn another_case_an_outside_base_or_a_page_may_reach_what_is_private() {
    let php = "<?php\nclass Shop {\n public function open() { $this->wordWrap(); }\n private function wordwrap() {}\n}\n";
    let ruby = "class Chart < Graph::Base\n  private\n\n  def start_svg\n    super\n  end\nend\n";
    assert_dead(&[("Shop.php", php), ("chart.rb", ruby)], &[]);
    let script = ("player.js", "function onPlayerReady() {}\nload();\n");
    assert_dead(
        &[("callweave.toml", "library = false"), script],
        &["medium onPlayerReady"],
    );
}

#[test]
fn a_rust_module_that_is_built_only_for_tests_is_meant_for_them() {
    let project = Scratch::new(&[
        ("Cargo.toml", "[package]\nname = \"tool\"\n"),
        (
            "src/main.rs",
            "#[cfg(test)]\nmod checks;\nfn main() {}\nfn stray() {}\n",
        ),
        (
            "src/checks.rs",
            "fn aid() {\n    crate::stray();\n}\n#[test]\nfn holds() {\n    aid();\n}\n",
        ),
    ]);
    let found = project.text(&["dead-code"]);
    assert!(
        found.contains("stray") && !found.contains("checks.rs"),
        "{found}"
    );
}

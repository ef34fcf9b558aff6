// A project in a temporary folder, served by the real binary.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const BINARY = resolve(process.env.CALLWEAVE_TEST_BINARY ?? join(CHECKOUT, "target/debug/callweave"));

export const MARKUP = `"'><img src=x onerror=alert(1)><script>alert(2)`;

/** @param {string} name */
const copy = (name) => `def ${name}(rows):
    """${MARKUP}</script>"""
    totals = {}
    for row in rows:
        if row.amount > 0 and row.currency == "EUR":
            totals[row.customer] = totals.get(row.customer, 0) + row.amount
        elif row.refunded:
            totals.pop(row.customer, None)
    return sorted(totals.items(), key=lambda item: item[1])
`;

/** Gives every page something to show, whatever the corpus lacks. */
const SAMPLE = {
  "sample/app.py": `from flask import Flask, request
from sample.prices import price_with_tax

app = Flask(__name__)


@app.route("/orders")
def list_orders():
    name = request.args["name"]
    price_with_tax(1)
    return cursor.execute(f"SELECT * FROM orders WHERE name = '{name}'")
`,
  "sample/prices.py": "def tax_rate():\n    return 2\n\n\ndef price_with_tax(net):\n    return net * tax_rate()\n",
  [`sample/${MARKUP}.py`]: `${copy("_daily")}\n\n${copy("_weekly")}`,
  "docs/adr/0001-cents.md": `# 1. Prices in cents\n\n## Status\n\nAccepted\n\n## Decision\n\n\`price_with_tax\` takes cents. ${MARKUP}\n`,
  "sample/compose.yaml": "services:\n  web:\n    image: web:1\n",
};

export class Served {
  folder = mkdtempSync(join(tmpdir(), "callweave-"));
  root = join(this.folder, "project");
  env = { PATH: process.env.PATH, HOME: join(this.folder, "home"), USER: "tester" };
  url = "";
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #server;

  /**
   * @param {string} path
   * @param {string} text
   */
  write(path, text) {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), text);
  }

  /** @param {string[]} words */
  git(...words) {
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...words], {
      cwd: this.root,
      env: this.env,
    });
  }

  /** @param {string[]} words */
  run(...words) {
    return execFileSync(BINARY, words, { cwd: this.root, env: this.env, encoding: "utf8", maxBuffer: Infinity });
  }

  /**
   * The sample, alone or within real code: a clone of CALLWEAVE_TEST_CORPUS, or else some of this project's own.
   *
   * @param {{ corpus?: boolean }} options
   */
  fill({ corpus = false } = {}) {
    [this.root, this.env.HOME].forEach((it) => mkdirSync(it));
    const given = corpus && process.env.CALLWEAVE_TEST_CORPUS;
    if (given) this.git("clone", "--quiet", resolve(given), ".");
    else this.git("init", "--quiet");
    const own = corpus && !given ? ["crates/server", "crates/pages", "docs", "Cargo.toml", "Cargo.lock"] : [];
    own.forEach((it) => cpSync(join(CHECKOUT, it), join(this.root, it), { recursive: true }));
    for (const files of [{}, SAMPLE]) {
      Object.entries(files).forEach(([path, text]) => this.write(path, text));
      this.git("add", "--all");
      this.git("commit", "--quiet", "--allow-empty", "--message", MARKUP);
    }
    this.write("sample/prices.py", SAMPLE["sample/prices.py"].replace("(net)", "(net, country)"));
    this.run("remember", `Rounds down. ${MARKUP}`, "--on", "price_with_tax");
    this.run("comments", "--on", "sample/prices.py:5", "--text", `Give it a default. ${MARKUP}`);
    return this;
  }

  /**
   * @param {string[]} words
   * @param {Record<string, string>} env
   */
  async start(words = [], env = {}) {
    const all = ["--json", "serve", "--bind", "127.0.0.1:0", ...words];
    const server = spawn(BINARY, all, {
      cwd: this.root,
      env: { ...this.env, ...env },
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.#server = server;
    const [line] = await once(createInterface(server.stdout), "line");
    this.url = JSON.parse(line).url;
    return this;
  }

  async end() {
    if (this.#server?.kill()) await once(this.#server, "exit");
    rmSync(this.folder, { recursive: true });
  }
}

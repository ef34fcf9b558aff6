// The team server's own pages. They are skipped without PostgreSQL.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, readFile, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { flawsOf, launch, open, tab } from "./browser.mjs";
import { MARKUP, Served } from "./served.mjs";

const NOBODY = 65534;
const PASSWORD = "a long enough password";
const version = spawnSync("initdb", ["--version"], { encoding: "utf8" }).stdout?.match(/\d+/)?.[0];
const skip = !(Number(version) >= 16) && "PostgreSQL 16 or later is not on PATH";

/** It listens on a socket in its own folder, and refuses to run as root. */
function postgres(context) {
  const folder = mkdtempSync(join(tmpdir(), "callweave-"));
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const env = { PATH: process.env.PATH, HOME: folder, PGDATA: "data" };
  const run = (program, ...words) => execFileSync(program, words, { cwd: folder, env, ...user });
  const settings = ["listen_addresses=", `unix_socket_directories=${folder}`].flatMap((it) => ["--set", it]);
  run("initdb", "--username=callweave", "--auth=trust", "--encoding=UTF8", "--no-sync", ...settings);
  run("pg_ctl", "start", "--log=log");
  context.after(() => {
    run("pg_ctl", "stop", "--mode=immediate");
    rmSync(folder, { recursive: true });
  });
  return `postgres://callweave@localhost/postgres?host=${folder}`;
}

/** Git's plain protocol, which needs only files. Every name leads to the same repository. */
async function gitHost(context, served) {
  served.git("update-server-info");
  const server = createServer((request, response) => {
    const path = new URL(request.url, "http://host").pathname.split("/").slice(2);
    readFile(join(served.root, ".git", ...path), (error, bytes) => response.writeHead(error ? 404 : 200).end(bytes));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test("an admin signs in and manages a team, on pages that are sound", { skip }, async (context) => {
  const [served, browser] = [new Served().fill(), await launch()];
  context.after(() => Promise.all([browser.close(), served.end()]));
  served.write(".callweaveignore", `# ${MARKUP}\nbuild\n`);
  served.git("add", "--all");
  served.git("commit", "--quiet", "--message", "Leave out the build");
  const host = await gitHost(context, served);
  Object.assign(served.env, { CALLWEAVE_DATABASE: postgres(context), CALLWEAVE_PRIVATE_HOSTS: "127.0.0.1" });
  served.write("../password", PASSWORD);
  served.run("admin", "org", "add", "acme");
  served.run("admin", "user", "add", "ada", "--role", "admin", "--password-file", "../password");
  served.run("admin", "repo", "add", `${host}/fork`);
  const { url } = await served.start();

  const { page, faults } = await tab(browser, { colorScheme: "light" });
  await page.goto(`${url}/team/manage`);
  assert.deepEqual(await flawsOf(page), []);
  await page.getByLabel("Organisation").fill("acme");
  await page.getByLabel("Name").fill("ada");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  // The page that asks for them has the status 401, which the console reports.
  faults.length = 0;

  const submit = async (title, fields) => {
    const card = page.locator("details", { has: page.getByText(title, { exact: true }) });
    await card.locator("summary").click();
    for (const [name, value] of Object.entries(fields)) await card.locator(`[name=${name}]`).fill(value);
    await card.getByRole("button").click();
    await page.getByRole("main").getByRole("status").waitFor();
  };
  await submit("Add a repository by its address", { url: `${host}/shop` });
  await open(page, `${url}/team/account`);
  await submit("Make an API key, which is shown once", { label: MARKUP });
  const key = await page.getByText(/^cwk_/).innerText();
  const headers = { Authorization: `Bearer ${key}`, "Callweave-Conversation": "c1" };
  const ask = () => fetch(`${url}/api/v1/repos/shop/search?query=${encodeURIComponent(MARKUP)}`, { headers });
  while ((await ask()).status === 422) {
    assert.doesNotMatch(served.run("admin", "repo", "list"), /failed/);
    await page.waitForTimeout(300);
  }

  const pages = {
    "": "shop",
    "team/across?question=duplicates": "_weekly",
    "team/across?question=search&query=price": "price_with_tax",
    "team/manage": `${host}/shop`,
    "team/syncs?repo=shop": "shop",
    "team/exclusions": MARKUP,
    "team/people": "ada",
    "team/audit": "repo add",
    "team/account": MARKUP,
    "team/conversations": "c1",
    "team/timeline?conversation=c1": "onerror",
    "r/shop/overview": "shop",
    "r/shop/review": "",
    "r/shop/show?target=price_with_tax": "tax_rate",
  };
  for (const [width, colorScheme] of [
    [1440, "light"],
    [375, "dark"],
  ]) {
    await page.setViewportSize({ width, height: 900 });
    await page.emulateMedia({ colorScheme });
    for (const [index, [address, text]] of Object.entries(pages).entries()) {
      await open(page, `${url}/${address}`);
      if (!(await page.locator("main").innerText()).includes(text)) faults.push(`${address} lacks ${text}`);
      faults.push(...(await flawsOf(page)));
      const folder = process.env.CALLWEAVE_TEST_SHOTS;
      if (folder) await page.screenshot({ path: join(folder, `team-${width}-${index}.png`) });
    }
  }
  assert.deepEqual(faults, []);
});

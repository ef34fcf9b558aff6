// What the dashboard's scripts and forms do.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";

import { flawsOf, launch, open, tab } from "./browser.mjs";
import { MARKUP, Served } from "./served.mjs";

const served = await new Served().fill().start();
const browser = await launch();
after(() => Promise.all([browser.close(), served.end()]));

/** Runs a test in a tab of its own, which must end with no fault. */
function at(title, address, use, options) {
  test(title, async () => {
    const { page, faults } = await tab(browser, options);
    await open(page, `${served.url}/r/project/${address}`);
    await use(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

const heading = (page, name) => page.getByRole("heading", { name, level: 1, exact: true }).waitFor();

at("the keyboard searches, opens a hit and follows a call", "overview", async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("price_with");
  await page.waitForURL(/search\?q=price_with$/);
  await page.keyboard.press("ArrowDown");
  await page.locator(".hit:focus").waitFor();
  await page.keyboard.press("Enter");
  await heading(page, "price_with_tax");
  await page.locator(".source").getByRole("link", { name: "tax_rate" }).press("Enter");
  await heading(page, "tax_rate");
  for (const name of ["price_with_tax", "Search", "Overview"]) {
    await page.goBack();
    await heading(page, name);
  }
});

at("a page follows an edit, but not while one is typing", "show?target=tax_rate", async (page) => {
  await page.getByLabel("A new note").fill(`Half written ${MARKUP}`);
  served.write("sample/more.py", "from sample.prices import tax_rate\n\n\ndef newcomer():\n    tax_rate()\n");
  await page.getByText("Changed on disk").waitFor();
  await page.getByRole("button", { name: "Add the note" }).click();
  await page.locator(".note").getByText(`Half written ${MARKUP}`).waitFor();
  served.write("sample/more.py", "from sample.prices import tax_rate\n\n\ndef latecomer():\n    tax_rate()\n");
  await page.getByRole("link", { name: "latecomer" }).waitFor();
  assert.equal(await page.getByRole("link", { name: "newcomer" }).count(), 0);
});

at("a graph pans, zooms and expands", "calls?target=tax_rate", async (page) => {
  const node = page.getByRole("link", { name: "Expand price_with_tax" });
  const first = await node.boundingBox();
  await page.mouse.move(first.x + 20, first.y + 20);
  await page.mouse.down();
  await page.mouse.move(first.x + 120, first.y + 70, { steps: 5 });
  await page.mouse.up();
  const dragged = await node.boundingBox();
  assert.deepEqual([dragged.x - first.x, dragged.y - first.y].map(Math.round), [100, 50]);
  await page.getByRole("button", { name: "Zoom in" }).click();
  assert.ok((await node.boundingBox()).width > 1.2 * first.width);
  await page.locator("svg.graph").press("0");
  assert.deepEqual(await node.boundingBox(), first);
  assert.equal(await page.getByRole("link", { name: "Expand list_orders" }).count(), 0);
  await node.click();
  await page.getByRole("link", { name: "The page of list_orders" }).click();
  await heading(page, "list_orders");
});

at("a comment is written beside its line, and resolved", "review", async (page) => {
  await page.locator(".line", { hasText: "net * tax_rate" }).getByTitle("Comment on this line").click();
  await page.getByLabel("A comment on line 6").fill("Use the country here");
  assert.deepEqual(await flawsOf(page), []);
  await page.getByRole("button", { name: "Comment", exact: true }).click();
  const comment = page.locator(".line:has-text('net * tax_rate') + .remark", { hasText: "Use the country here" });
  await comment.getByRole("button", { name: "Resolve" }).click();
  await comment.waitFor({ state: "detached" });
  assert.match(served.run("comments", "--status", "resolved"), /Use the country here/);
});

at(
  "a finding is triaged without any script",
  "security",
  async (page) => {
    await page.getByRole("link", { name: /Request input reaches/ }).click();
    await page.getByLabel("Why").fill("Only staff can call it");
    await page.getByLabel("we accept the risk").check();
    await page.getByLabel("Why").press("Enter");
    await page.getByRole("button", { name: "Open it again" }).waitFor();
    assert.match(served.run("audit", "--suppressed"), /accepted.*Only staff can call it/);
  },
  { javaScriptEnabled: false },
);

at("the chosen theme lasts", "notes", async (page) => {
  const ground = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await ground();
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await page.reload();
  assert.notEqual(await ground(), light);
});

test("a page of another origin stores nothing", async () => {
  const form = `<form method=post action="${served.url}/r/project/notes"><input name=action value=remember><input name=text value=planted><button>Go`;
  const other = createServer((_, response) => response.setHeader("content-type", "text/html").end(form)).listen(
    0,
    "127.0.0.1",
  );
  await once(other, "listening");
  const { page } = await tab(browser);
  await page.goto(`http://127.0.0.1:${other.address().port}`);
  const send = (url) => fetch(url, { method: "POST", mode: "no-cors", body: '{"text": "planted"}' }).catch(() => {});
  await page.evaluate(send, `${served.url}/api/v1/repos/project/remember`);
  await page.getByRole("button").click();
  await heading(page, "Forbidden");
  await page.close();
  other.close();
  assert.doesNotMatch(served.run("recall"), /planted/);
});

test("a token is asked for once", async (context) => {
  const guarded = await new Served().fill().start([], { CALLWEAVE_TOKEN: "a-token-for-this-test-alone" });
  context.after(() => guarded.end());
  const { page } = await tab(browser);
  await open(page, `${guarded.url}/r/project/routes`);
  assert.deepEqual(await flawsOf(page), []);
  await page.getByLabel("Token").fill("a-token-for-this-test-alone");
  await page.keyboard.press("Enter");
  await heading(page, "Entry points");
  await page.getByRole("link", { name: "Notes" }).click();
  await heading(page, "Notes");
  await page.close();
});

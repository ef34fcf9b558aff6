// Every page of the dashboard, on real code. CALLWEAVE_TEST_SHOTS names a folder for screenshots.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { flawsOf, launch, open, tab } from "./browser.mjs";
import { Served } from "./served.mjs";

const served = await new Served().fill({ corpus: true }).start([".", "../home"]);
const browser = await launch();
after(() => Promise.all([browser.close(), served.end()]));

const base = `${served.url}/r/project/`;
/** One address of each shape: the page, and the names in its query. */
const addresses = new Map();

function add(address) {
  const url = new URL(address, base);
  const names = [...url.searchParams.keys()];
  const shape = [url.pathname.split("/").pop() || "home", ...names].join("-");
  const isWanted = url.href.startsWith(base) ? names.filter((it) => !["file", "line"].includes(it)).length <= 1 : true;
  if (isWanted && !addresses.has(shape)) addresses.set(shape, url.href.split("#")[0]);
}

async function shoot(page, name) {
  const folder = process.env.CALLWEAVE_TEST_SHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}

test("every page is sound in light on a wide screen", async () => {
  const { page, faults } = await tab(browser, { colorScheme: "light" });
  ["/", "overview", "search?q=price", "show?target=price_with_tax", "matrix?from=a&to=b"].forEach(add);
  for (const [shape, address] of addresses) {
    await open(page, address);
    faults.push(...(await flawsOf(page)));
    await shoot(page, shape);
    (await page.locator("a[href]").evaluateAll((all) => all.map((it) => it.getAttribute("href")))).forEach((it) => {
      if (!it.startsWith("#") && !it.startsWith("/r/home")) add(new URL(it, address).href);
    });
  }
  assert.deepEqual(faults, []);
  const pages = new Set([...addresses.values()].map((it) => new URL(it).pathname));
  assert.equal(pages.size, 25, [...pages].join(" "));
});

test("every page is sound in dark on a phone", async () => {
  const { page, faults } = await tab(browser, { colorScheme: "dark", viewport: { width: 375, height: 740 } });
  for (const [shape, address] of addresses) {
    await open(page, address);
    faults.push(...(await flawsOf(page)));
    await shoot(page, `phone-${shape}`);
  }
  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByRole("link", { name: "Dead code" }).click();
  await page.getByRole("heading", { name: "Dead code" }).waitFor();
  assert.deepEqual(faults, []);
});

test("the report is sound, and loads nothing", async () => {
  const { page, faults } = await tab(browser);
  const file = join(served.folder, "report.html");
  served.run("export", "report", file, "--base", "HEAD~1");
  const requests = [];
  page.on("request", (it) => requests.push(it.url()));
  await open(page, pathToFileURL(file).href);
  faults.push(...(await flawsOf(page)));
  await shoot(page, "report");
  assert.deepEqual([faults, requests.length], [[], 1]);
});

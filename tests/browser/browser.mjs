// Chromium, and the checks that every page must pass in it.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import { chromium } from "playwright-core";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
/** A debug build on a busy machine is slow. */
const PATIENCE_MS = 300_000;

export function launch() {
  const found = () =>
    execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"], { encoding: "utf8" });
  return chromium.launch({
    executablePath: process.env.CALLWEAVE_TEST_CHROMIUM ?? found().trim(),
    args: ["--disable-quic"],
  });
}

/**
 * A tab, with a list of whatever went wrong in it.
 *
 * @param {import("playwright-core").Browser} browser
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function tab(browser, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  /** @type {string[]} */
  const faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("console", (it) => ["error", "warning"].includes(it.type()) && faults.push(`${page.url()}: ${it.text()}`));
  page.on("pageerror", (it) => faults.push(`${page.url()}: ${it.message}`));
  page.on("dialog", (it) => faults.push(`${page.url()}: a dialog`) && it.dismiss());
  page.on(
    "request",
    (it) => /^(http:\/\/127\.0\.0\.1|file):/.test(it.url()) || faults.push(`a request to ${it.url()}`),
  );
  return { page, faults };
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} url
 */
export async function open(page, url) {
  await page.goto(url);
  await page.locator("main:not([data-pending])").waitFor();
}

/**
 * Axe's serious findings, a page that is too wide, and markup that a repository's text has become.
 *
 * @param {import("playwright-core").Page} page
 */
export async function flawsOf(page) {
  await page.evaluate(AXE);
  /** @type {import("axe-core").AxeResults} */
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
  const serious = violations.filter((it) => it.impact === "serious" || it.impact === "critical");
  const flaws = serious.map((it) => `${it.id}: ${it.nodes[0].html} ${it.nodes[0].failureSummary}`);
  const overflow = Number(await page.evaluate("document.documentElement.scrollWidth - innerWidth"));
  if (overflow > 0) flaws.push(`${overflow} pixels wider than the window`);
  if ((await page.locator("body img, body script").count()) > 0) flaws.push("an image or a script");
  return flaws.map((it) => `${page.url()}: ${it}`);
}

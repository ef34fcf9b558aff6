// Keeps the page as the disk is: it asks for the project's state, and fetches the page again when that has changed.

const PAUSE_MS = 1000;
/** The server itself waits a while for what is being worked out. */
const PAUSE_WHILE_PENDING_MS = 200;
const FOCUSABLE = "a[href], button, summary, [tabindex]";

export const main = () => /** @type {HTMLElement} */ (document.querySelector("main"));

/** @param {string} text */
export function say(text) {
  const status = document.getElementById("status");
  if (status && status.textContent !== text) status.textContent = text;
}

/**
 * @param {string} address
 * @param {AbortSignal} [signal]
 */
export async function load(address, signal) {
  const response = await fetch(address, { signal, headers: { accept: "text/html" } });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // A refusal, or the form to sign in, is no state of this page.
  if (!page.getElementById("main")) throw new Error(response.statusText);
  return page;
}

/** @param {Document} page */
export function show(page) {
  const [old, next] = [main(), /** @type {HTMLElement} */ (page.getElementById("main"))];
  const focused = [...old.querySelectorAll(FOCUSABLE)].findIndex((it) => it === document.activeElement);
  const views = [old, next].map((it) => it.querySelector("svg.graph"));
  if (views[0]?.getAttribute("data-whole") === views[1]?.getAttribute("data-whole")) {
    views[1]?.setAttribute("viewBox", views[0]?.getAttribute("viewBox") ?? "");
  }
  const wasBare = "bare" in old.dataset;
  old.replaceWith(next);
  document.title = page.title;
  /** @type {HTMLElement | undefined} */ (next.querySelectorAll(FOCUSABLE)[focused])?.focus({ preventScroll: true });
  if (wasBare && location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  dispatchEvent(new Event("shown"));
}

export function hasDraft() {
  /** @type {NodeListOf<HTMLInputElement | HTMLTextAreaElement>} */
  const fields = main().querySelectorAll("form[method=post] :is(input, textarea)");
  return [...fields].some((it) => it.value !== it.defaultValue);
}

/** Whether replacing the page would lose what someone is typing, selecting or about to confirm. */
function isInUse() {
  const isTyped = hasDraft() || main().querySelector(":is(input, textarea):focus") !== null;
  return isTyped || main().querySelector("details[open]") !== null || getSelection()?.type === "Range";
}

async function follow() {
  const [shown, address] = [main(), location.href];
  const { state, pending, bare } = shown.dataset;
  if (document.hidden || (state === undefined && pending === undefined)) return;
  if (pending === undefined) {
    const response = await fetch("state");
    if (!response.ok) throw new Error(response.statusText);
    if ((await response.text()) === state) return say("");
  }
  if (isInUse()) return say("Changed on disk");
  const page = await load(address);
  const next = /** @type {HTMLElement} */ (page.getElementById("main")).dataset;
  if (main() !== shown || location.href !== address || isInUse()) return;
  // A whole page that is a little old reads better than a new one with holes.
  const isWorse = "pending" in next && (pending === undefined || ("bare" in next && bare === undefined));
  if (!isWorse) show(page);
  say(isWorse ? "Updating…" : "");
}

async function watch() {
  const didFail = await follow().then(
    () => false,
    () => true,
  );
  if (didFail) say("Not connected");
  setTimeout(watch, "pending" in main().dataset && !didFail ? PAUSE_WHILE_PENDING_MS : PAUSE_MS);
}

setTimeout(watch, PAUSE_WHILE_PENDING_MS);

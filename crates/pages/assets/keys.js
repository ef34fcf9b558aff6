// Search as one types, and the keys that lead to and through its hits.

import { hasDraft, load, main, say, show } from "./live.js";

/** Shorter than the gap between words, and longer than that between keys. */
const PAUSE_MS = 90;

/** @type {HTMLInputElement | null} */
const box = document.querySelector("#search [name=q]");
let request = new AbortController();
let hasSwapped = false;
/** Settles when the hits of what is typed are shown. */
let searched = Promise.resolve();

/** @returns {HTMLElement[]} */
const hits = () => [...main().querySelectorAll(/** @type {"a"} */ (".hit"))];

/**
 * @param {string} text
 * @param {AbortSignal} signal
 */
async function search(text, signal) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  const address = new URL("search", location.href);
  const isThere = location.pathname === address.pathname;
  if (isThere) address.search = location.search;
  address.searchParams.delete("page");
  address.searchParams.set("q", text);
  const page = await load(address.href, signal);
  if (signal.aborted) return;
  history[isThere ? "replaceState" : "pushState"](null, "", address);
  hasSwapped = true;
  document.getElementById("menu")?.replaceWith(page.getElementById("menu") ?? "");
  show(page);
  scrollTo(0, 0);
  say("");
  box?.setAttribute("aria-description", document.getElementById("tally")?.textContent ?? "No hits");
}

box?.addEventListener("input", () => {
  // Enter then loads the hits as a page of their own, and the browser keeps the draft for the way back.
  if (hasDraft()) return;
  request.abort();
  const { signal } = (request = new AbortController());
  searched = search(box.value, signal).catch(() => (signal.aborted ? undefined : say("Not connected")));
});

box?.form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  await searched;
  if (hits().length > 0) hits()[0].click();
  else if (!hasSwapped) box.form?.submit();
});

addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const place = hits().indexOf(target);
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "/" && !target.matches("input, textarea, select")) {
    box?.focus();
    box?.select();
  } else if (event.key === "ArrowDown" && (target === box || place >= 0)) {
    searched.then(() => hits()[place + 1]?.focus());
  } else if ((event.key === "ArrowUp" || event.key === "Escape") && place >= 0) {
    ((event.key === "ArrowUp" && hits()[place - 1]) || box)?.focus();
  } else {
    return;
  }
  event.preventDefault();
});

// The page that was searched from is not in the document any more.
const [path, query] = [location.pathname, location.search];
addEventListener("popstate", () => {
  const isAsLoaded = location.pathname === path && location.search === query;
  if (hasSwapped || !isAsLoaded) location.reload();
});

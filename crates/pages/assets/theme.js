// Runs before the first paint, so that a chosen theme does not flash.
{
  const root = document.documentElement;
  const chosen = localStorage.getItem("theme");
  if (chosen) root.dataset.theme = chosen;

  addEventListener("DOMContentLoaded", () => {
    const button = document.getElementById("theme");
    if (!button) return;
    button.hidden = false;
    button.addEventListener("click", () => {
      const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      const next = (root.dataset.theme ?? usual) === "dark" ? "light" : "dark";
      root.dataset.theme = next;
      // Going back to the system's choice follows the system again.
      if (next === usual) localStorage.removeItem("theme");
      else localStorage.setItem("theme", next);
    });
  });
}

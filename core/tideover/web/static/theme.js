// Runs before the first paint, so that a chosen theme does not flash.
"use strict";

// A browser may be set to refuse storage. A choice then lasts for one page.
const preferences = {
  get(name) {
    try { return localStorage.getItem(name); } catch { return null; }
  },
  set(name, value) {
    try { localStorage.setItem(name, value); } catch {}
  },
};

document.documentElement.dataset.theme = preferences.get("theme") ?? "";

document.addEventListener("click", ({ target }) => {
  if (!target.closest("#theme")) return;
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = next === system ? "" : next;
  preferences.set("theme", dataset.theme);
});

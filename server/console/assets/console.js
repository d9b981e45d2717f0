// What every page has: live updates, confirmations and keys.
import { keepLive } from "./live.js";

const live = document.querySelector("main[data-live]");
if (live) keepLive(live);

for (const link of document.querySelectorAll(".top nav > a")) {
  if (location.pathname.startsWith(link.pathname)) link.setAttribute("aria-current", "page");
}

document.addEventListener("click", ({ target }) => {
  target.closest("[data-asks]")?.nextElementSibling.showModal();
  if (target.closest("[data-back]")) history.back();
  if (!target.closest(".menu")) document.querySelector(".menu[open]")?.removeAttribute("open");
});

function focusRow(step) {
  const rows = [...document.querySelectorAll("a.row")];
  rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
}

const keys = { "/": () => document.getElementById("q")?.focus(), j: () => focusRow(1), k: () => focusRow(-1) };

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, textarea, dialog")) return;
  if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
});

// What every page has: live updates, confirmations and keys.
import { renewOldKey, sendFormsInPlace } from "./forms.js";
import { keepLive } from "./live.js";

sendFormsInPlace();

const live = document.querySelector("main[data-live]");
if (live) keepLive(live);

for (const link of document.querySelectorAll(".top nav > a")) {
  if (location.pathname.startsWith(link.pathname)) link.setAttribute("aria-current", "page");
}

function openDialog(dialog) {
  const outcome = dialog.querySelector(".outcome");
  outcome.replaceChildren();
  renewOldKey(outcome.closest("form"));
  dialog.showModal();
}

document.addEventListener("click", ({ target }) => {
  const dialog = target.closest("[data-asks]")?.nextElementSibling;
  if (dialog) openDialog(dialog);
  if (target.closest("[data-back]")) history.back();
  if (!target.closest(".menu")) document.querySelector(".menu[open]")?.removeAttribute("open");
});

// The second click of a double-click sends nothing. By then the first may have had its reply, or have put
// another button under the pointer: Resume in place of Suspend, or a dialog's confirmation.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form button")) event.preventDefault();
});

// The same goes for an Enter key that is held down.
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) event.preventDefault();
});

// A page that the browser has kept for Back is out of date, and its forms' keys may be spent.
addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});

function focusRow(step) {
  const rows = [...document.querySelectorAll("a.row")];
  const current = rows.indexOf(document.activeElement);
  rows[Math.max(0, current + step)]?.focus();
}

const keys = {
  "/": () => document.getElementById("q")?.focus(),
  j: () => focusRow(1),
  k: () => focusRow(-1),
};

document.addEventListener("keydown", (event) => {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (hasModifier || event.target.closest("input, select, textarea, dialog")) return;
  if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
});

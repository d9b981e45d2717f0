// Keeps the page current by asking for it again. Events would not do: why a job waits changes without one,
// and a browser allows a server only six open streams over all its tabs.
import { followLogs, reopenLogs } from "./log.js";
import { ask, isSignedOut, onSignOut, problemOf, readPage, signInLink } from "./server.js";
import { update } from "./update.js";

const interval = 2000; // the least time between updates, in milliseconds
const slowAfter = 5000; // when the page says that an update is slow
const timeout = 30000; // when an update is given up

const button = document.getElementById("live");
const staleNotice = document.getElementById("stale");
let paused = false;
let updated = new Date();
let staleCause = "";

function showState(text, tone) {
  if (button.textContent !== text) button.textContent = text;
  button.className = tone;
}

// Another tab may sign out, or in as somebody else.
function showCaller(text) {
  const caller = document.querySelector(".who");
  if (caller && caller.textContent !== text) caller.textContent = text;
}

// showStale says why the page is out of date, and since when. It reports whether the cause is a new one.
function showStale(state, cause, ...remedy) {
  if (!paused) showState(state, "Failed");
  if (cause === staleCause) return false;
  staleCause = cause;
  staleNotice.replaceChildren(`This page is as it was at ${updated.toLocaleTimeString()}. ${cause} `, ...remedy);
  staleNotice.hidden = false;
  return true;
}

function showFresh(main, page) {
  const state = main.dataset.state;
  update(main, page.querySelector("main"));
  if (main.dataset.state !== state) dropConfirmation();
  document.title = page.title;
  showCaller(page.querySelector(".who")?.textContent ?? "");
  updated = new Date();
  staleCause = "";
  staleNotice.hidden = true;
  showState("Live", "Succeeded");
  followLogs();
}

// The first notice confirms an action, and is out of date once the state moves on. Any others are warnings, and stay.
function dropConfirmation() {
  document.getElementById("confirmation")?.remove();
  document.querySelector("#notices:not(:has(p))")?.remove();
}

async function refresh(main) {
  // The version lets the server leave out a costly section that has not changed. See section.go.
  const version = main.querySelector("[data-version]")?.dataset.version ?? "";
  const headers = { "X-Console-Refresh": "1", "X-Console-Version": version };
  const reply = await ask(location.href, { headers, signal: AbortSignal.timeout(timeout) });
  if (isSignedOut(reply)) {
    showCaller("");
    const isNews = showStale("Signed out", "You are signed out.", signInLink());
    if (isNews) reopenLogs();
    return;
  }
  const page = await readPage(reply);
  if (paused) return;
  if (page.querySelector("main[data-live], main[data-deleted]")) {
    showFresh(main, page);
    return;
  }
  const foreignReply = `The server cannot be reached: the reply, with status ${reply.status}, is not from Batchyard.`;
  const problem = problemOf(page) ?? foreignReply;
  const isNews = showStale("Not updating", problem);
  if (isNews && reply.status === 403) reopenLogs();
}

async function tryRefresh(main) {
  const timer = setTimeout(showSlow, slowAfter);
  try {
    await refresh(main);
  } catch {
    showStale("Reconnecting", "The server cannot be reached.");
  }
  clearTimeout(timer);
}

// A cause that is already shown says more than this one.
function showSlow() {
  if (staleCause === "") showStale("Updating", "The server is slow to answer.");
}

// sleep ends early when the tab comes back into view, since the page was not updated while it was hidden.
function sleep(milliseconds) {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, milliseconds);
    document.addEventListener("visibilitychange", wake);
    function wake() {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", wake);
      resolve();
    }
  });
}

function togglePause() {
  paused = !paused;
  if (paused) showState("Paused", "Stopped");
  else showState("Resuming", "Waiting");
}

// keepLive updates the page for as long as the server marks it data-live.
export async function keepLive(main) {
  button.hidden = false;
  button.addEventListener("click", togglePause);
  onSignOut(reopenLogs);
  showState("Live", "Succeeded");
  followLogs();

  let took = 0;
  while (main.hasAttribute("data-live")) {
    // A server that is slow to answer is asked less often.
    await sleep(Math.min(timeout, Math.max(interval, 4 * took)));
    const began = performance.now();
    if (!paused && !document.hidden) await tryRefresh(main);
    took = performance.now() - began;
  }
  button.hidden = true;
}

// Follows the log on a job's page, and says why whenever it is not following.
import { ask, isSignedOut, problemOf, readPage } from "./server.js";
import { readText, Terminal } from "./terminal.js";

const retryAfter = 3000;

// The stream of each log on the page: open, waiting for another try, or finished.
const streams = new Map();

export function followLogs() {
  for (const [view, stream] of streams) {
    // A hidden tab gives its connection back.
    if (!view.isConnected || (document.hidden && !stream.finished)) close(view);
  }
  if (document.hidden) return;
  for (const view of document.querySelectorAll("[data-log]")) {
    if (!streams.has(view)) follow(view);
  }
}

// reopenLogs makes the server check again that the visitor may read what is streaming.
export function reopenLogs() {
  for (const [view, stream] of streams) {
    if (!stream.finished) close(view);
  }
  followLogs();
}

function close(view) {
  streams.get(view).control.abort();
  streams.delete(view);
}

async function follow(view) {
  const stream = { control: new AbortController(), finished: false };
  const signal = stream.control.signal;
  streams.set(view, stream);

  let outcome;
  try {
    outcome = await read(view, signal);
  } catch {
    outcome = { status: "The log broke off. Trying again…", retry: true };
  }
  if (signal.aborted) return;
  showStatus(view, outcome.status);
  stream.finished = !outcome.retry;
  if (stream.finished) return;

  setTimeout(() => {
    if (signal.aborted) return;
    close(view);
    followLogs();
  }, retryAfter);
}

// read shows the log afresh, so one that is opened again has no gap and no repeats.
// The server ends a reply cleanly only when the attempt has ended.
async function read(view, signal) {
  const reply = await ask(view.dataset.log, { signal });
  if (isSignedOut(reply)) {
    return { status: "The log has stopped, because you are signed out or your token is no longer valid.", retry: true };
  }
  if (!reply.ok) {
    const problem = problemOf(await readPage(reply)) ?? `${reply.status} ${reply.statusText}`;
    return { status: `The log has stopped. ${problem}`, retry: reply.status !== 404 };
  }

  const text = view.querySelector(".log");
  const cutNotice = view.querySelector(".log-cut");
  cutNotice.hidden = true;
  const terminal = new Terminal(text, () => (cutNotice.hidden = false));
  showStatus(view, "No output yet.");
  await readText(reply, (part) => {
    terminal.write(part);
    showStatus(view, "");
  });
  return { status: text.textContent === "" ? "No output." : "", retry: false };
}

function showStatus(view, text) {
  const status = view.querySelector(".log-status");
  if (status.textContent !== text) status.textContent = text;
}

document.addEventListener("visibilitychange", followLogs);

// Keeps the page current by asking for it again. Events would not do: why a job waits changes without one,
// and a browser allows a server only six open streams over all its tabs.
import { followLogs } from "./log.js";
import { morph } from "./morph.js";

const interval = 2000;
const timeout = 30000;
const button = document.getElementById("live");
let paused = false;

function show(text, state) {
  if (button.textContent !== text) button.textContent = text;
  button.className = state;
}

async function refresh(main) {
  const reply = await fetch(location.href, { headers: { "X-Console-Refresh": "1" }, signal: AbortSignal.timeout(timeout) });
  if (reply.redirected) return show("Signed out: reload", "Failed");
  if (reply.status === 404) return show("Deleted", "Failed");
  if (!reply.ok) throw new Error(reply.statusText);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (paused) return;
  morph(main, page.querySelector("main"));
  document.title = page.title;
  followLogs();
  show("Live", "Succeeded");
}

export async function keepLive(main) {
  button.hidden = false;
  button.addEventListener("click", () => {
    paused = !paused;
    show(paused ? "Paused" : "Live", paused ? "Stopped" : "Succeeded");
  });
  show("Live", "Succeeded");
  followLogs();
  for (let took = 0; ; ) {
    // A server that is slow to answer is asked less often.
    await new Promise((resolve) => setTimeout(resolve, Math.min(timeout, Math.max(interval, 4 * took))));
    const began = performance.now();
    if (!paused && !document.hidden) await refresh(main).catch(() => show("Reconnecting", "Waiting"));
    took = performance.now() - began;
  }
}

// Streams text into an element, always as text.
import { selected } from "./morph.js";

const maxCharacters = 1_000_000;
const retryAfter = 5000;
const terminalCodes = /\x1b\[[0-?]*[ -/]*[@-~]/g;

export async function streamInto(element, reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let length = 0;
  element.replaceChildren();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 24;
    const text = chunk.value.replace(terminalCodes, "");
    element.append(text);
    for (length += text.length; length > maxCharacters && element.childNodes.length > 1; element.firstChild.remove()) {
      length -= element.firstChild.length;
    }
    if (atEnd && !selected(element)) element.scrollTop = element.scrollHeight;
  }
}

// Each log element's stream: open, or finished for good.
const streams = new Map();

export function followLogs() {
  for (const [element, stream] of streams) {
    // A hidden tab gives its connection back.
    if (!element.isConnected || (document.hidden && !stream.finished)) {
      stream.control.abort();
      streams.delete(element);
    }
  }
  for (const element of document.querySelectorAll("[data-log]")) {
    if (!streams.has(element) && !document.hidden) follow(element);
  }
}

async function follow(element) {
  const stream = { control: new AbortController(), finished: false };
  streams.set(element, stream);
  try {
    const reply = await fetch(element.dataset.log, { redirect: "error", signal: stream.control.signal });
    if (reply.ok) {
      await streamInto(element, reply);
    } else {
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      element.textContent = page.getElementById("problem")?.textContent.trim() ?? reply.statusText;
    }
    stream.finished = reply.ok || reply.status === 404;
  } catch {
    // Cut off: it is opened again below.
  }
  setTimeout(() => {
    const over = stream.finished && !element.hasAttribute("data-running");
    if (!over && streams.get(element) === stream) streams.delete(element);
  }, retryAfter);
}

document.addEventListener("visibilitychange", followLogs);

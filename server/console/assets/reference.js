// Sends the reference's forms to the API, and finds its entries.
import { indentJSON } from "./json.js";
import { ask, onSignOut } from "./server.js";
import { readText, Terminal } from "./terminal.js";

// Whether the server knew the visitor when it made this page. Only the console takes a session's cookie.
const hasSession = document.getElementById("main").hasAttribute("data-session");

const setting = (id) => document.getElementById(id).value.trim();
const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

function requestOf(form) {
  const component = setting("component");
  const query = new URLSearchParams();
  const headers = {};
  let path = form.dataset.path;
  for (const { name, value, dataset } of form.querySelectorAll("[data-in]")) {
    if (dataset.in === "path") path = path.replace(`{${name}}`, pathSegment(name, value));
    else if (value && dataset.in === "query") query.set(name, value);
    else if (value) headers[name] = value;
  }
  const file = form.querySelector("[type=file]")?.files[0];
  const body = file ?? form.querySelector("textarea")?.value;
  if (body) headers["Content-Type"] = file ? "application/octet-stream" : "application/json";
  const prefix = component ? `/components/${encodeURIComponent(component)}` : "";
  const url = new URL(`${prefix}/api/v1${path}`, location.origin);
  url.search = query;
  return { url, method: form.dataset.method, headers, body };
}

// A blank or a dot would drop out of the path: /jobs/./stop is /jobs/stop, which stops every job.
function pathSegment(name, value) {
  const segment = value.trim();
  if (["", ".", ".."].includes(segment)) throw new Error(`${name} is not a name, so nothing was sent`);
  return encodeURIComponent(segment);
}

// The command names the token's variable, so that it is safe to share.
function commandOf({ url, method, headers, body }) {
  const words = [`curl -X ${method} ${quoted(url.href)}`];
  if (setting("token") || hasSession) words.push(`-H "Authorization: Bearer $BATCHYARD_TOKEN"`);
  for (const [name, value] of Object.entries(headers)) words.push(`-H ${quoted(`${name}: ${value}`)}`);
  if (body instanceof File) words.push(`--data-binary ${quoted(`@${body.name}`)}`);
  else if (body) words.push(`--data-raw ${quoted(body)}`);
  return words.join(" \\\n  ");
}

// The requests that are open under the visitor's session.
const sessionRequests = new Set();

onSignOut(() => {
  for (const control of sessionRequests) control.abort(new Error("Stopped, because you signed out"));
});

// A token that is typed in goes straight to the API. Otherwise the console passes the request on as the visitor.
function fetchReply({ url, method, headers, body }, control) {
  const options = { method, headers, body, signal: control.signal };
  const token = setting("token");
  if (token) return fetch(url, { ...options, headers: { ...headers, Authorization: `Bearer ${token}` } });
  if (!hasSession) return fetch(url, options);
  sessionRequests.add(control);
  return ask(`/docs${url.pathname}${url.search}`, options);
}

// A zero byte, or bytes that are not UTF-8.
const notText = /[\0\uFFFD]/;

async function showBody(form, reply, control) {
  const text = form.querySelector(".log");
  const cutNotice = form.querySelector(".log-cut");
  const terminal = new Terminal(text, () => (cutNotice.hidden = false));
  const isFile = reply.headers.get("Content-Type") === "application/octet-stream";
  await readText(reply, (part) => {
    if (isFile && notText.test(part)) {
      control.abort(new Error("The reply is not text. To save it, add --output FILE to the command below"));
      control.signal.throwIfAborted();
    }
    terminal.write(part);
  });
  // The end of a long reply is not JSON, and is shown as it came.
  if (cutNotice.hidden && reply.headers.get("Content-Type")?.startsWith("application/json")) {
    text.textContent = indentJSON(text.textContent);
    text.scrollTop = 0;
  }
}

async function send(form) {
  const cancel = form.querySelector("[data-cancel]");
  const status = form.querySelector("output");
  const command = form.querySelector(".command");
  const text = form.querySelector(".log");
  const control = new AbortController();
  form.setAttribute("aria-busy", "true");
  form.querySelector(".log-cut").hidden = true;
  cancel.onclick = () => control.abort(new Error("Stopped reading"));
  status.value = "";
  text.textContent = "";
  command.textContent = "";
  try {
    const request = requestOf(form);
    command.textContent = commandOf(request);
    for (const part of [cancel, command, text]) part.hidden = false;
    const reply = await fetchReply(request, control);
    const next = reply.headers.get("X-Next-Cursor");
    status.value = `${reply.status} ${reply.statusText}${next ? ` · next cursor ${next}` : ""}`;
    status.className = reply.ok ? "Succeeded" : "Failed";
    await showBody(form, reply, control);
  } catch (error) {
    const begun = status.value !== "";
    const cause = control.signal.reason?.message ?? (begun ? "The reply broke off" : error.message);
    status.value = begun ? `${status.value} · ${cause}` : cause;
    status.className = "Failed";
  }
  sessionRequests.delete(control);
  form.removeAttribute("aria-busy");
  cancel.hidden = true;
}

for (const form of document.querySelectorAll("form[data-method]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (form.hasAttribute("aria-busy")) return;
    const { method, path } = form.dataset;
    const losesWork = method === "DELETE" || ["/stop", "/restart", "/delete"].some((end) => path.endsWith(end));
    if (losesWork) {
      const confirmed = confirm(`${method} ${path} acts on real jobs. Send it?`);
      if (!confirmed) return;
    }
    send(form);
  });
}

function find() {
  const wanted = setting("q").toLowerCase();
  for (const entry of document.querySelectorAll(".entry")) {
    entry.hidden = !entry.firstElementChild.textContent.toLowerCase().includes(wanted);
  }
}

function openLinkedEntry() {
  const entry = document.getElementById(location.hash.slice(1));
  if (!entry?.matches(".entry")) return;
  entry.hidden = false;
  entry.open = true;
  entry.scrollIntoView();
}

document.getElementById("q").addEventListener("input", find);
addEventListener("hashchange", openLinkedEntry);
openLinkedEntry();

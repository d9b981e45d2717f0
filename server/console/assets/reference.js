// Sends the reference's forms to the API, and finds its entries.
import { streamInto } from "./log.js";

const setting = (id) => document.getElementById(id).value.trim();
const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

function requestOf(form) {
  const component = setting("component");
  const query = new URLSearchParams();
  const headers = {};
  let path = form.dataset.path;
  for (const { name, value, dataset } of form.querySelectorAll("[data-in]")) {
    if (dataset.in === "path") path = path.replace(`{${name}}`, encodeURIComponent(value.trim()));
    else if (value && dataset.in === "query") query.set(name, value);
    else if (value) headers[name] = value;
  }
  const body = form.querySelector("textarea")?.value;
  if (body) headers["Content-Type"] = "application/json";
  const url = new URL(`${component && `/components/${encodeURIComponent(component)}`}/api/v1${path}`, location.origin);
  url.search = query;
  return { url, method: form.dataset.method, headers, body };
}

// The command names the token's variable, so that it is safe to share.
function commandOf({ url, method, headers, body }) {
  const words = [`curl -X ${method} ${quoted(url.href)}`];
  if (setting("token")) words.push(`-H "Authorization: Bearer $BATCHYARD_TOKEN"`);
  for (const [name, value] of Object.entries(headers)) words.push(`-H ${quoted(`${name}: ${value}`)}`);
  if (body) words.push(`--data-raw ${quoted(body)}`);
  return words.join(" \\\n  ");
}

async function send(form) {
  const [button, cancel, status, command, text] = [".primary", "[data-cancel]", "output", ".command", ".log"].map((part) => form.querySelector(part));
  const request = requestOf(form);
  const control = new AbortController();
  command.textContent = commandOf(request);
  if (setting("token")) request.headers.Authorization = `Bearer ${setting("token")}`;
  cancel.onclick = () => control.abort();
  button.disabled = true;
  cancel.hidden = command.hidden = text.hidden = false;
  status.value = text.textContent = "";
  try {
    const reply = await fetch(request.url, { ...request, signal: control.signal });
    const next = reply.headers.get("X-Next-Cursor");
    status.value = `${reply.status} ${reply.statusText}${next ? ` · next cursor ${next}` : ""}`;
    status.className = reply.ok ? "Succeeded" : "Failed";
    await streamInto(text, reply);
    if (reply.headers.get("Content-Type")?.startsWith("application/json")) indent(text);
  } catch (error) {
    if (!control.signal.aborted) Object.assign(status, { value: error.message, className: "Failed" });
  }
  button.disabled = false;
  cancel.hidden = true;
}

function indent(element) {
  try {
    element.textContent = JSON.stringify(JSON.parse(element.textContent), null, 2);
    element.scrollTop = 0;
  } catch {
    // Only the end of a long reply is kept, and that is shown as it came.
  }
}

for (const form of document.querySelectorAll("form[data-method]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { method, path } = form.dataset;
    const losesWork = method === "DELETE" || path.endsWith("/stop") || path.endsWith("/restart");
    if (!losesWork || confirm(`${method} ${path} acts on real jobs. Send it?`)) send(form);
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

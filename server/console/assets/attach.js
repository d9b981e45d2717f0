// Uploads the files that are chosen in the request's editor, and names them in the request's text.
// So the text stays all that is sent, and Check and Back need to know nothing of files.
import { ask, isSignedOut } from "./server.js";

const picker = document.getElementById("attach");
const status = document.getElementById("attached");
const { kind, request } = picker.form.elements;

// The line that an earlier choice wrote, and the line above a batch's settings with the indent of the next.
const ownLine = /^( *files: )(\[\{"path":.*\])$/m;
const batchSettings = /^defaultRadixJobComponentConfig: *\n( +)(?=\w)/m;

async function callAPI(path, options) {
  const reply = await ask(`/docs/components/${picker.dataset.component}/api/v1${path}`, options);
  if (isSignedOut(reply)) throw new Error("your session has ended");
  const body = await reply.json().catch(() => ({}));
  if (!reply.ok) throw new Error(body.message ?? `the reply had status ${reply.status}`);
  return body;
}

// A browser shows no reply that comes while it is still sending, so the limit is checked here first.
async function checkSizes(files) {
  const components = await callAPI("/components");
  const limit = components.find(({ name }) => name === picker.dataset.component)?.files?.maxFileBytes;
  const large = files.find(({ size }) => size > limit);
  if (large) throw new Error(`${large.name} is over the limit of ${limit.toLocaleString("en")} bytes`);
}

async function upload(file) {
  status.textContent = `Uploading ${file.name}…`;
  const options = { method: "POST", body: file, headers: { "Content-Type": "application/octet-stream" } };
  const { id } = await callAPI(`/files?${new URLSearchParams({ path: file.name })}`, options);
  return { path: file.name, id };
}

// withFiles gives the text with the entries in it, or null if it has no plain place for them.
function withFiles(text, entries) {
  const earlier = earlierEntries(text);
  if (earlier) {
    const kept = earlier.filter((old) => !entries.some(({ path }) => path === old.path));
    return text.replace(ownLine, (_, key) => key + JSON.stringify([...kept, ...entries]));
  }
  const isBlockYAML = /^(\s*#.*\n)*\w+:/.test(text);
  if (!isBlockYAML || /\bfiles["']?\s*:/i.test(text)) return null;
  const line = `files: ${JSON.stringify(entries)}\n`;
  if (kind.value === "job") return line + text;
  if (batchSettings.test(text)) return text.replace(batchSettings, (start, indent) => start + line + indent);
  if (/defaultRadixJobComponentConfig/i.test(text)) return null;
  return `defaultRadixJobComponentConfig:\n  ${line}${text}`;
}

function earlierEntries(text) {
  try {
    return JSON.parse(ownLine.exec(text)[2]);
  } catch {
    return null; // there is no such line, or it has been edited
  }
}

async function attach(files) {
  await checkSizes(files);
  const entries = [];
  for (const file of files) entries.push(await upload(file));
  const text = withFiles(request.value, entries);
  if (text === null) {
    status.textContent = `Uploaded. Add this to the settings in the request: "files": ${JSON.stringify(entries)}`;
    return;
  }
  request.value = text;
  for (const type of ["input", "change"]) request.dispatchEvent(new Event(type, { bubbles: true }));
  status.textContent = "Uploaded, and named under files in the request. Jobs find them in their working directory.";
}

picker.addEventListener("change", async () => {
  // A request that was sent meanwhile would run without its files.
  const controls = picker.form.querySelectorAll("#attach, #check, #send");
  for (const control of controls) control.disabled = true;
  status.className = "";
  try {
    await attach([...picker.files]);
  } catch (error) {
    status.className = "Failed";
    status.textContent = `Nothing was attached: ${error.message}`;
  }
  picker.value = "";
  for (const control of controls) control.disabled = false;
});

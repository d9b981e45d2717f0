// Sends the forms that are marked data-sends without leaving the page. A form that is refused then keeps
// what was typed, a second click sends nothing, and the browser's history holds no POST to go back to.
import { announceSignOut, ask, readPage, signInLink } from "./server.js";

// For each form that has been sent, the state of the job or batch that the page showed then.
const sentInState = new WeakMap();

export function sendFormsInPlace() {
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!form.hasAttribute("data-sends") || event.submitter?.formMethod === "dialog") return;
    event.preventDefault();
    if (!form.hasAttribute("aria-busy")) send(form, event.submitter);
  });
}

// renewOldKey is for a dialog that is opened anew. Its key may be spent on a request whose reply was lost.
// If the page has moved on since then, the person means another request, which that key would swallow.
export function renewOldKey(form) {
  const movedOn = sentInState.has(form) && sentInState.get(form) !== shownState();
  if (!movedOn || !form.elements.key) return;
  form.elements.key.value = newKey();
  sentInState.delete(form);
}

function shownState() {
  return document.querySelector("main").dataset.state;
}

function fieldsOf(form) {
  return new URLSearchParams(new FormData(form)).toString();
}

async function send(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const sentFields = fieldsOf(form);
  sentInState.set(form, shownState());
  form.setAttribute("aria-busy", "true");
  showOutcome(form);
  try {
    const reply = await ask(form.action, { method: "POST", body });
    const next = reply.headers.get("X-Console-Location");
    if (next) {
      leave(form, next); // the form stays busy until the next page comes
      return;
    }
    await showReply(form, reply);
    // A check vouches only for the text that was sent.
    if (fieldsOf(form) !== sentFields) document.getElementById("checked")?.remove();
  } catch {
    showUnknownOutcome(form);
  }
  form.removeAttribute("aria-busy");
}

function leave(form, address) {
  if (form.dataset.sends === "sign-out") announceSignOut();
  if (form.dataset.sends === "action") location.replace(address);
  else location.assign(address);
}

async function showReply(form, reply) {
  // This comes from a proxy that wants a sign-in, or from a replica of 1.0.0 that has carried the form out.
  if (reply.type === "opaqueredirect") {
    showProblem(form, "The reply was a redirect, so this may or may not have been done. ", signInLink(), " to see.");
    return;
  }
  if (reply.status === 401) {
    showProblem(form, "Your session has ended, so nothing was done. ", signInLink(), ", then try again here.");
    return;
  }
  const page = await readPage(reply);
  const messages = page.querySelectorAll("#problem, #checked, #warnings");
  if (messages.length === 0) {
    showUnknownOutcome(form);
    return;
  }
  // The key is spent on what was sent before. Having been told so, a person who sends again means another request.
  if (reply.status === 409 && form.elements.key) form.elements.key.value = newKey();
  showOutcome(form, ...messages);
}

function showUnknownOutcome(form) {
  const advice = form.elements.key ? "Send it again unchanged: it will not happen twice." : "Try again.";
  showProblem(form, `No answer came from the server, so this may or may not have been done. ${advice}`);
}

function showProblem(form, ...parts) {
  const problem = document.createElement("p");
  problem.className = "callout Failed";
  problem.setAttribute("role", "alert");
  problem.append(...parts);
  showOutcome(form, problem);
}

// A form that is only a button, or whose dialog has gone meanwhile, has its outcome at the top of the page.
function showOutcome(form, ...messages) {
  const top = document.getElementById("outcome");
  const own = form.querySelector(".outcome");
  top.replaceChildren();
  own?.replaceChildren();
  const inSight = own?.isConnected && !own.closest("dialog:not([open])");
  const place = inSight ? own : top;
  place.append(...messages);
  messages[0]?.scrollIntoView({ block: "nearest" });
}

// crypto.randomUUID is missing on pages that come over plain HTTP.
function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

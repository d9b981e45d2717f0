// How scripts ask the console's server, and learn that a session has ended.

// ask marks a request as a script's, so the server answers with a status where it would otherwise redirect.
// A redirect then comes only from a proxy that signs people in.
export function ask(address, options = {}) {
  return fetch(address, { ...options, redirect: "manual", headers: { ...options.headers, "X-Console-Script": "1" } });
}

export function isSignedOut(reply) {
  return reply.status === 401 || reply.type === "opaqueredirect";
}

export async function readPage(reply) {
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

// problemOf gives an error page's message. A page that is not the console's, such as a proxy's, has none.
export function problemOf(page) {
  return page.getElementById("problem")?.textContent.trim();
}

// signInLink opens another tab, so that this one keeps what was typed.
export function signInLink() {
  const link = document.createElement("a");
  link.href = `/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`;
  link.target = "_blank";
  link.textContent = "Sign in";
  return link;
}

// Signing out only drops a cookie, so the server cannot end the streams that other tabs have open. They must be told.
const signOuts = new BroadcastChannel("sign-out");

export function announceSignOut() {
  signOuts.postMessage(null);
}

export function onSignOut(listener) {
  signOuts.addEventListener("message", listener);
}

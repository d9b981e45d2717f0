// Switches the request's editor between a batch and a job, and keeps its request in the browser's history for Back.
const form = document.getElementById("submit");
const { kind, request } = form.elements;
const tabs = [...form.querySelectorAll("[name=switch]")];

function showKind(value) {
  kind.value = value;
  for (const tab of tabs) {
    const chosen = tab.value === value;
    tab.setAttribute("aria-current", chosen);
    if (chosen) document.getElementById("fields").href = tab.dataset.fields;
  }
}

function remember() {
  history.replaceState({ kind: kind.value, request: request.value }, "");
}

// A check was of the form as it stood. A problem stays, to be read while it is corrected.
function dropCheck() {
  document.getElementById("checked")?.remove();
}

for (const tab of tabs) {
  tab.addEventListener("click", () => {
    const untouched = request.value === "" || tabs.some((other) => other.dataset.example === request.value);
    if (untouched) request.value = tab.dataset.example;
    showKind(tab.value);
    dropCheck();
    remember();
  });
}
form.addEventListener("input", dropCheck);
request.addEventListener("change", remember);
form.addEventListener("submit", remember);

if (history.state) {
  showKind(history.state.kind);
  request.value = history.state.request;
}

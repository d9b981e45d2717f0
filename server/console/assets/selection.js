// A preview is of the form as it stood. Left beside a changed form, its button would do something other than what the form says.
document.getElementById("selection").addEventListener("input", () => document.getElementById("dry-run")?.remove());

// Brings part of a page in line with the server's latest, in place. Idiomorph matches elements by id, so those that
// stay keep their focus and scroll position. Those that the server has dropped go, whether or not they are in use.
//
// idiomorph-0.8.0.js is dist/idiomorph.esm.js of the npm package, unchanged. Its licence is beside it.
import { Idiomorph } from "./idiomorph-0.8.0.js";

export function update(element, fresh) {
  const dialog = element.querySelector("dialog[open]");
  const focused = document.activeElement;
  Idiomorph.morph(element, fresh, { callbacks: { beforeNodeMorphed: mayChange, beforeAttributeUpdated: mayChangeAttribute } });

  // In a browser without moveBefore, an element that is moved loses its focus, and a dialog stops being modal.
  if (dialog?.isConnected && !dialog.matches(":modal")) {
    dialog.close();
    dialog.showModal();
  }
  if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

// Fields hold what a person has typed, and a script fills what is marked data-keep.
// For a section that it has not read again, the server sends a placeholder that is marked data-unchanged.
function mayChange(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) return true;
  if (fresh.hasAttribute("data-unchanged")) return false;
  if (node.matches("select") && node.textContent !== fresh.textContent) return true; // it has other choices now
  if (node.matches("input, select, textarea")) return node.name !== fresh.name;
  if (node.hasAttribute("data-keep")) return !fresh.hasAttribute("data-keep");
  // "5s ago" changes with each update, which would undo a selection. The moment that it stands for does not.
  if (node.matches("time") && isSelected(node)) return node.dateTime !== fresh.dateTime;
  return true;
}

// The server does not know that a dialog is open or that a form is on its way.
function mayChangeAttribute(name) {
  return name !== "open" && name !== "aria-busy";
}

export function isSelected(node) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.getRangeAt(0).intersectsNode(node);
}

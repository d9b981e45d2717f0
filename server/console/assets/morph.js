// Updates a page in place. What a person has focused, selected, typed or opened stays as it is.

export function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue && !selected(node)) node.nodeValue = fresh.nodeValue;
    return;
  }
  if (node.matches("dialog[open], input:not([type=hidden]), select, textarea")) return;
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  if (!node.hasAttribute("data-keep")) morphChildren(node, fresh);
}

function morphChildren(parent, freshParent) {
  const present = byKey(parent);
  const wanted = byKey(freshParent);
  for (const [key, child] of present) {
    if (!wanted.has(key) && !inUse(child)) child.remove();
  }
  // Nothing is moved, since moving an element drops its focus. The server's lists keep their order.
  let previous = null;
  for (const [key, fresh] of wanted) {
    const child = present.get(key);
    if (child) morph(child, fresh);
    else if (previous) previous.after(fresh);
    else parent.prepend(fresh);
    previous = child ?? fresh;
  }
}

// An element is known by its id, or else by its place among its kind. Text is known by the element before it.
function byKey(parent) {
  const children = new Map();
  const seen = new Map();
  let key = "";
  for (const child of parent.childNodes) {
    if (child.nodeType !== Node.ELEMENT_NODE) {
      key += " text";
    } else if (child.hasAttribute("id")) {
      key = child.getAttribute("id");
    } else {
      seen.set(child.nodeName, (seen.get(child.nodeName) ?? 0) + 1);
      key = `${child.nodeName} ${seen.get(child.nodeName)}`;
    }
    children.set(key, child);
  }
  return children;
}

function inUse(node) {
  return node.contains(document.activeElement) || selected(node);
}

export function selected(node) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.getRangeAt(0).intersectsNode(node);
}

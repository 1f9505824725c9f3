/**
 * Showing a template's markup, in which the kernel has escaped all data. Only what differs is
 * changed, so that the focus, the scroll position and a drag in progress all survive an update.
 */

/** What a person is typing or dragging is newer than the kernel's word on it. */
function isInUse(control: Element): boolean {
  return control === document.activeElement && control.matches("input:not([type=checkbox])");
}

function patchValue(old: Element, fresh: Element, chosen: string) {
  if (!old.hasAttribute("data-ask")) return;
  if (old instanceof HTMLSelectElement) old.value = chosen;
  if (old instanceof HTMLInputElement && fresh instanceof HTMLInputElement) {
    if (old.type === "radio" || old.type === "checkbox") old.checked = fresh.defaultChecked;
    else if (!isInUse(old)) old.value = fresh.value;
  }
}

function patchElement(old: Element, fresh: Element) {
  const chosen = fresh instanceof HTMLSelectElement ? fresh.value : "";
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
  patchValue(old, fresh, chosen);
}

function patchChildren(old: Node, fresh: Node) {
  const [before, after] = [[...old.childNodes], [...fresh.childNodes]];
  after.forEach((node, index) => {
    const present = before[index];
    if (!present) old.appendChild(node);
    else if (present.nodeName !== node.nodeName) present.replaceWith(node);
    else if (present instanceof Element) patchElement(present, node as Element);
    else if (present.nodeValue !== node.nodeValue) present.nodeValue = node.nodeValue;
  });
  for (const node of before.slice(after.length)) node.remove();
}

export function patch(element: HTMLElement, markup = "") {
  const focused = document.activeElement;
  const around = element.contains(focused) ? focused?.parentElement?.closest(".wb-task") : null;
  const template = document.createElement("template");
  template.innerHTML = markup;
  patchChildren(element, template.content);
  // A button and its Cancel take each other's place.
  if (!focused?.isConnected) around?.querySelector("button")?.focus({ preventScroll: true });
}

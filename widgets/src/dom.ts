/** Building elements. Strings become text nodes, so data can never become markup. */

type Child = Node | string | null | false | undefined;
type Attributes = Record<string, string | number | undefined>;

function fill<T extends Element>(element: T, attributes: Attributes, children: Child[]): T {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children.filter((child) => typeof child === "string" || child instanceof Node));
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

/** Paths in a box of 100 by 100 that stretches over its parent. */
export function overlay(...paths: Attributes[]): SVGElement {
  const make = (tag: string, attributes: Attributes, children: Child[]) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
  const children = paths.map((path) => make("path", path, []));
  return make("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, children);
}

/** A user's text, kept from reordering its neighbours if it runs right to left. */
export function isolated(text: string): HTMLElement {
  return html("bdi", {}, text);
}

export function button(attributes: Attributes, onClick: () => void, ...children: Child[]) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onClick);
  return element;
}

/** A view's outermost element, inside which JupyterLab leaves keys and dollar signs alone. */
export function frame(name: string, label: string, ...children: Child[]): HTMLElement {
  const attributes = {
    class: `wb wb-view ${name} mathjax_ignore tex2jax_ignore`,
    "aria-label": label,
    "data-lm-suppress-shortcuts": "true",
  };
  return html("section", attributes, ...children);
}

export function note(text: string): HTMLElement {
  return html("p", { class: "wb-note" }, text);
}

export function sentence(text: string): HTMLElement {
  return html("p", { class: "wb-sentence" }, text);
}

export function failure(error: unknown): HTMLElement {
  const message = error instanceof Error ? error.message : String(error);
  return html("p", { class: "wb-error", role: "alert" }, message);
}

export function noteList(notes: string[]): HTMLElement {
  return html("ul", { class: "wb-notes" }, ...notes.map((text) => html("li", {}, text)));
}

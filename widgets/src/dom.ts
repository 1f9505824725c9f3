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

const RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200f\u202b\u202e\u2067]";
const HAS_RIGHT_TO_LEFT = new RegExp(RIGHT_TO_LEFT);
const NAMES = new RegExp(`("(?:[^"\\\\\n]|\\\\.)*"|${RIGHT_TO_LEFT}+(?: +${RIGHT_TO_LEFT}+)*)`);

/** A sentence or code, in which names that run right to left keep their order. Templates have it too. */
export function prose(text: string): HTMLElement | string {
  if (!HAS_RIGHT_TO_LEFT.test(text)) return text;
  const parts = text.split(NAMES).flatMap((part): Child[] => {
    if (!HAS_RIGHT_TO_LEFT.test(part)) return [part];
    const mark = part.startsWith('"') ? '"' : "";
    return [mark, html("bdi", { dir: "auto" }, mark ? part.slice(1, -1) : part), mark];
  });
  return html("bdi", { dir: "ltr" }, ...parts);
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
  const view = html("section", attributes, ...children);
  // The notebook's own keys match whatever has the focus, and never get as far as that attribute.
  view.addEventListener("keydown", (event) => event.stopPropagation());
  return view;
}

export function note(text: string): HTMLElement {
  return html("p", { class: "wb-note" }, prose(text));
}

export function sentence(text: string): HTMLElement {
  return html("p", { class: "wb-sentence" }, prose(text));
}

export function failure(error: unknown): HTMLElement {
  const message = error instanceof Error ? error.message : String(error);
  return html("p", { class: "wb-error", role: "alert" }, prose(message));
}

export function noteList(notes: string[]): HTMLElement {
  return html("ul", { class: "wb-notes" }, ...notes.map((text) => html("li", {}, prose(text))));
}

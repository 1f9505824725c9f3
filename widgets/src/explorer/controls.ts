/** Small parts that several panels use. */
import { button, html } from "../dom";

export const range = (start: number, end: number) =>
  Array.from({ length: Math.max(0, end - start) }, (_, index) => start + index);

export const grouped = (count: number) => count.toLocaleString("en-US");

export function scroller(label: string, ...children: (Node | false)[]): HTMLElement {
  const attributes = { class: "wb-scroll", tabindex: 0, role: "group", "aria-label": label };
  return html("div", attributes, ...children);
}

export function toolbar(...children: Node[]): HTMLElement {
  return html("div", { class: "wb-toolbar" }, ...children);
}

export function pane(kind: string, ...children: Node[]): HTMLElement {
  return html("div", { class: `wb-pane ${kind}` }, ...children);
}

/** Replaces the children, and hands the focus to the one with the same `data-key`. */
export function refill(parent: HTMLElement, ...children: (Node | false | null)[]): void {
  const focused = parent.querySelector<HTMLElement>(":focus");
  parent.replaceChildren(...children.filter((child) => child instanceof Node));
  if (!focused) return;
  const keyed = [...parent.querySelectorAll<HTMLElement>("[data-key]")];
  const heir = keyed.find((element) => element.dataset.key === focused.dataset.key);
  (heir ?? parent.closest<HTMLElement>("[tabindex]"))?.focus({ preventScroll: true });
}

/** Makes `wanted` the children, without moving any that stays: that would end its drag. */
export function arrange(parent: HTMLElement, wanted: HTMLElement[]): void {
  const kept = new Set<Element>(wanted);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  wanted.forEach((child, index) => {
    const present = parent.children[index] ?? null;
    if (present !== child) parent.insertBefore(child, present);
  });
}

/** Buttons of which one is pressed, at first the first. */
export function choice<Value extends string>(
  label: string,
  names: Record<Value, string>,
  onChange: () => void,
) {
  const values = Object.keys(names) as Value[];
  const buttons = values.map((value) => button({}, () => control.set(value), names[value]));
  const element = html(
    "div",
    { class: "wb-switch", role: "group", "aria-label": label },
    ...buttons,
  );
  const press = (value: Value) => {
    for (const [index, option] of buttons.entries()) {
      option.ariaPressed = String(values[index] === value);
    }
    return value;
  };
  const control = {
    element,
    value: press(values[0] as Value),
    set(value: Value) {
      control.value = press(value);
      onChange();
    },
  };
  return control;
}

/** Fields and the button that sends them, as Enter does too. */
export function form(action: string, onSubmit: () => void, ...fields: (Node | string)[]) {
  const submit = html("button", { class: "wb-button" }, action);
  const element = html("form", {}, ...fields, submit);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit();
  });
  return element;
}

export function field(label: string, type = "text"): HTMLInputElement {
  const attributes = { type, placeholder: label, "aria-label": label, spellcheck: "false" };
  return html("input", { class: "wb-entry", ...attributes });
}

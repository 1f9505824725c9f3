/** Turning the use of a control into the request that its `data-ask` and `data-with` name. */
import type { Kernel } from "./kernel";

function argumentsOf(control: Element | null): Record<string, unknown> {
  return JSON.parse(control?.getAttribute("data-with") ?? "{}");
}

function valueIn(control: Element): object {
  if (control instanceof HTMLSelectElement) return { value: JSON.parse(control.value) };
  if (control instanceof HTMLFormElement) return Object.fromEntries(new FormData(control));
  if (!(control instanceof HTMLInputElement) || control.type === "radio") return {};
  if (control.type === "checkbox") return { value: control.checked };
  return { value: control.type === "range" ? control.valueAsNumber : control.value };
}

/** Dragging across the children of a `.wb-span` asks for the range that they cover together. */
function attachSpans(root: HTMLElement, send: (bar: Element, range: object) => void) {
  root.addEventListener("pointerdown", (down) => {
    const first = (down.target as Element).closest(".wb-span > *");
    const span = first?.parentElement;
    if (!first || !span || down.button !== 0) return;
    down.preventDefault();
    const bars = [...span.children];
    const drag = new AbortController();
    let covered = [first];

    function cover({ clientX }: PointerEvent) {
      const reached = bars.filter((bar) => bar.getBoundingClientRect().left <= clientX).length;
      const ends = [bars.indexOf(first as Element), Math.max(0, reached - 1)];
      covered = bars.slice(Math.min(...ends), Math.max(...ends) + 1);
      for (const bar of bars) bar.classList.toggle("wb-covered", covered.includes(bar));
    }

    function end({ type }: PointerEvent) {
      drag.abort();
      for (const bar of bars) bar.classList.remove("wb-covered");
      const { low } = argumentsOf(covered[0] ?? null);
      const { high } = argumentsOf(covered.at(-1) ?? null);
      if (type === "pointerup") send(first as Element, { low, high });
    }

    cover(down);
    addEventListener("pointermove", cover, drag);
    addEventListener("pointerup", end, drag);
    addEventListener("pointercancel", end, drag);
  });
}

/** `answered` is told of each refusal, and of each success as null. */
export function attachControls(
  root: HTMLElement,
  kernel: Kernel,
  answered: (error: Error | null) => void,
) {
  function send(control: Element, values: object, how: "ask" | "latest" = "ask") {
    const kind = control.getAttribute("data-ask") ?? "";
    kernel[how](kind, { ...argumentsOf(control), ...values }).then(() => answered(null), answered);
  }

  function on(type: string, selector: string, how?: "latest") {
    root.addEventListener(type, (event) => {
      const control = (event.target as Element).closest("[data-ask]");
      if (type === "submit") event.preventDefault();
      if (control?.matches(selector)) send(control, valueIn(control), how);
    });
  }

  const continuous = "[type=range], [type=search]";
  on("click", "button, .wb-patch");
  on("submit", "form");
  on("input", continuous, "latest");
  on("change", `select, input:not(${continuous})`);
  attachSpans(root, send);
}

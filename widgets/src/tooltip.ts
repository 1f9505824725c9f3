/** One tooltip for a view, showing the `data-tip` of whatever is pointed at or focused. */
import { html, prose } from "./dom";

const GAP = 12;

export function attachTooltip(view: HTMLElement): void {
  const tooltip = html("div", { class: "wb-tooltip", role: "tooltip", hidden: "" });
  view.append(tooltip);

  function show(target: EventTarget | null, x: number, y: number) {
    const source = target instanceof Element ? target.closest("[data-tip]") : null;
    tooltip.hidden = !source;
    if (!source) return;
    tooltip.replaceChildren(prose(source.getAttribute("data-tip") ?? ""));
    const box = view.getBoundingClientRect();
    const place = (at: number, size: number, room: number) =>
      `${Math.max(0, at + GAP + size > room ? at - GAP - size : at + GAP)}px`;
    tooltip.style.left = place(x - box.left, tooltip.offsetWidth, box.width);
    tooltip.style.top = place(y - box.top, tooltip.offsetHeight, box.height);
  }

  view.addEventListener("pointermove", (event) => show(event.target, event.clientX, event.clientY));
  view.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof Element && target.matches(":focus-visible"))) return;
    const box = target.getBoundingClientRect();
    show(target, box.right - GAP, box.bottom - GAP);
  });
  for (const name of ["pointerleave", "focusout", "input", "wheel"]) {
    view.addEventListener(name, () => show(null, 0, 0), { passive: true });
  }
}

/** The rows of two columns in each pair of their bars. Dragging across it filters both. */
import { run } from "../charts/brush";
import { html, isolated, note } from "../dom";
import { grouped } from "./controls";
import type { Axis, DensityScene } from "./scenes";
import type { Session } from "./session";

/** Even one row has to be told from none. */
const FAINTEST = 10;

function shading(counts: number[][]): (count: number) => number {
  const deepest = Math.log(Math.max(2, ...counts.flat()));
  return (count) => count && Math.round(FAINTEST + ((100 - FAINTEST) * Math.log(count)) / deepest);
}

/** Every category is named, but only some of an axis's bars: each by its lower edge. */
function ticks({ labels, kinds, ends }: Axis, side: string, most: number): HTMLElement {
  const step = ends ? Math.ceil(labels.length / most) : 1;
  const last = labels.length - 1;
  const marks = labels.map((label, bar) => {
    const isCrowded = kinds[last] === "missing" && last - bar < step;
    const isNamed = kinds[bar] === "missing" || (bar % step === 0 && !isCrowded);
    const text = kinds[bar] === "range" ? label.slice(0, label.indexOf(" to ")) : label;
    return html("span", { "data-kind": kinds[bar] }, isNamed && isolated(text));
  });
  return html(
    "div",
    { class: `wb-ticks wb-${side}`, "data-dense": step > 1 ? "" : undefined },
    ...marks,
  );
}

function cells({ x, y, rows, selected }: DensityScene): HTMLElement[] {
  const [whole, part] = [shading(rows), shading(selected ?? [])];
  const lines = rows.map((line, down) =>
    line.map((count, across) => {
      const chosen = selected?.[down]?.[across];
      const amount = `${grouped(count)} ${count === 1 ? "row" : "rows"}`;
      const where = `${x.name}: ${x.labels[across]}\n${y.name}: ${y.labels[down]}`;
      const isMissing = [x.kinds[across], y.kinds[down]].includes("missing");
      const isLeftOut = chosen === 0;
      return html("i", {
        style: `--depth:${isLeftOut ? whole(count) / 3 : chosen ? part(chosen) : whole(count)}%`,
        "data-tone": isLeftOut
          ? undefined
          : isMissing
            ? "missing"
            : chosen
              ? "selected"
              : undefined,
        "data-tip": `${where}\n${selected ? `${grouped(chosen ?? 0)} of ${amount} selected` : amount}`,
      });
    }),
  );
  return lines.reverse().flat();
}

function attachDrag(plot: HTMLElement, { x, y }: DensityScene, session: Session): void {
  const outline = html("u", { hidden: "" });
  const [width, height] = [x.labels.length, y.labels.length];
  let start: [number, number] | null = null;

  function cellAt({ clientX, clientY }: PointerEvent): [number, number] {
    const box = plot.getBoundingClientRect();
    const bar = (share: number, count: number) =>
      Math.min(count - 1, Math.max(0, Math.floor(share * count)));
    const across = bar((clientX - box.left) / box.width, width);
    return [across, bar((box.bottom - clientY) / box.height, height)];
  }

  function span(event: PointerEvent): [number[], number[]] {
    const end = cellAt(event);
    const from = start ?? end;
    return [run(from[0], end[0]), run(from[1], end[1])];
  }

  function outlineSpan(event: PointerEvent) {
    const [across, down] = span(event);
    const percent = (bars: number, count: number) => `${(100 * bars) / count}%`;
    outline.hidden = !start;
    Object.assign(outline.style, {
      left: percent(across[0] ?? 0, width),
      width: percent(across.length, width),
      bottom: percent(down[0] ?? 0, height),
      height: percent(down.length, height),
    });
  }

  plot.append(outline);
  plot.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    start = cellAt(event);
    plot.setPointerCapture(event.pointerId);
    outlineSpan(event);
  });
  plot.addEventListener("pointermove", outlineSpan);
  plot.addEventListener("pointerup", (event) => {
    if (!start) return;
    const [across, down] = span(event);
    session.brush([
      [x.name, across],
      [y.name, down],
    ]);
  });
  plot.addEventListener("lostpointercapture", () => {
    start = null;
    outline.hidden = true;
  });
}

export function density(scene: DensityScene, session: Session): HTMLElement[] {
  const { x, y } = scene;
  const attributes = {
    class: "wb-cells",
    role: "img",
    "aria-label": `Density of ${y.name} against ${x.name}`,
    style: `grid-template-columns:repeat(${x.labels.length},1fr)`,
  };
  const plot = html("div", attributes, ...cells(scene));
  attachDrag(plot, scene, session);
  const title = (axis: Axis, side: string) =>
    html("h4", { class: `wb-${side}` }, isolated(axis.name));
  const isWordy = x.labels.some((label) => label.length > 24);
  const parts = [title(y, "up"), ticks(y, "up", 8), plot, ticks(x, "along", isWordy ? 3 : 5)];
  return [html("div", { class: "wb-density" }, ...parts, title(x, "along")), note(scene.note)];
}

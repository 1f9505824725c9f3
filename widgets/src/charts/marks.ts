/** A column's bars, with the selection and the target drawn over them. */
import { html, isolated, overlay } from "../dom";
import type { Bar, Chart, ColumnScene, TargetScene } from "../scenes";

export function track(size: number, ...inside: (Node | false)[]): HTMLElement {
  return html("div", { class: "wb-track" }, html("i", { style: `width:${size}%` }), ...inside);
}

export function typeLabel({ type, isTarget }: { type: string; isTarget?: boolean }): HTMLElement {
  return html("span", { class: "wb-type" }, type, isTarget && " · target");
}

export function ends(labels: string[]): HTMLElement {
  return html("div", { class: "wb-ends" }, ...labels.map(isolated));
}

const selected = (bar: Bar) => Boolean(bar.selected) && html("s", { style: `--part:${bar.part}%` });

function targetOverlay(column: Chart, target: TargetScene): Element[] {
  const overall = { class: "wb-overall", d: `M0 ${100 - target.overall}H100` };
  // Categories have no order, so a line from one to the next would mean nothing.
  const width = 100 / column.bars.length;
  const across = (index: number) => (index + 0.15) * width;
  const dashes = column.bars.map(({ target: mark }, index) =>
    mark ? `M${across(index)} ${100 - mark.at}h${0.7 * width}` : "",
  );
  const boxes = column.bars.map(({ target: mark }, index) =>
    mark
      ? `M${across(index)} ${100 - mark.low}h${0.7 * width}V${100 - mark.high}H${across(index)}Z`
      : "",
  );
  const band = { class: "wb-band", d: column.hasAxis ? target.band : boxes.join("") };
  const trend = { class: "wb-trend", d: column.hasAxis ? target.line : dashes.join("") };
  const limits = [target.high, target.low].map((text) => html("span", {}, text));
  const axis = html("div", { class: "wb-target-axis", "aria-hidden": "true" }, ...limits);
  return [overlay(overall, band, trend), axis];
}

/** Bars side by side, and the labels of their ends. */
export function upright(column: Chart): HTMLElement[] {
  const bars = column.bars.map((bar) =>
    html(
      "div",
      { class: "wb-bar", "data-kind": bar.kind, "data-tip": bar.tip },
      bar.rows > 0 && html("i", { style: `height:${bar.size}%` }),
      selected(bar),
    ),
  );
  const target = column.target ? targetOverlay(column, column.target) : [];
  return [html("div", { class: "wb-bars" }, ...bars, ...target), ends(column.ends)];
}

function estimate({ target: mark }: Bar, target: TargetScene): HTMLElement[] {
  const interval = html(
    "div",
    { class: "wb-estimate" },
    html("u", { style: `left:${target.overall}%` }),
    mark && html("i", { style: `left:${mark.low}%;right:${100 - mark.high}%` }),
    mark && html("b", { style: `left:${mark.at}%` }),
  );
  return [interval, html("span", { class: "wb-target-text" }, mark?.text)];
}

/** A line for each category. */
export function listed({ bars, target }: Pick<Chart, "bars" | "target">): HTMLElement[] {
  return bars.map((bar) =>
    html(
      "div",
      { class: "wb-category", "data-kind": bar.kind, "data-tip": bar.tip },
      isolated(bar.label),
      track(bar.size, selected(bar)),
      html("span", {}, bar.selected?.toLocaleString("en-US") ?? bar.share),
      ...(target ? estimate(bar, target) : []),
    ),
  );
}

/** By how much the selection's bars can be stretched before the tallest fills the chart. */
export function headroom({ bars }: ColumnScene): number {
  return 100 / (Math.max(...bars.map((bar) => bar.part ?? 0)) || 100);
}

/** A column's histogram and its card. */
import { html, isolated, overlay, sentence } from "../dom";
import type { Bar, ColumnScene, TargetScene } from "../scenes";

export function track(size: number): HTMLElement {
  return html("div", { class: "wb-track" }, html("i", { style: `width:${size}%` }));
}

export function typeLabel(column: ColumnScene): HTMLElement {
  return html("span", { class: "wb-type" }, column.type, column.isTarget && " · target");
}

function targetOverlay(column: ColumnScene, target: TargetScene): Element[] {
  const overall = { class: "wb-overall", d: `M0 ${100 - target.overall}H100` };
  // Categories have no order, so a line from one to the next would mean nothing.
  const width = 100 / column.bars.length;
  const dashes = column.bars.map(({ target: mark }, index) =>
    mark ? `M${(index + 0.15) * width} ${100 - mark.at}h${0.7 * width}` : "",
  );
  const marks = column.hasAxis
    ? [
        { class: "wb-band", d: target.band },
        { class: "wb-trend", d: target.line },
      ]
    : [{ class: "wb-trend", d: dashes.join("") }];
  const ends = [target.high, target.low].map((text) => html("span", {}, text));
  return [overlay(overall, ...marks), html("div", { class: "wb-target-axis" }, ...ends)];
}

export function histogram(column: ColumnScene): HTMLElement {
  if (column.sentence) return sentence(column.sentence);
  const bars = column.bars.map((bar) =>
    html(
      "div",
      { class: "wb-bar", "data-kind": bar.kind, "data-tip": bar.tip },
      bar.rows > 0 && html("i", { style: `height:${bar.size}%` }),
    ),
  );
  const target = column.target ? targetOverlay(column, column.target) : [];
  const label = `Histogram of ${column.name}, from ${column.ends[0]} to ${column.ends[1]}`;
  return html(
    "div",
    { class: "wb-histogram", role: "img", "aria-label": label },
    html("div", { class: "wb-bars" }, ...bars, ...target),
    html("div", { class: "wb-ends" }, ...column.ends.map(isolated)),
  );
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

function categories({ bars, target }: ColumnScene): HTMLElement {
  const rows = bars.map((bar) =>
    html(
      "div",
      { class: "wb-category", "data-kind": bar.kind, "data-tip": bar.tip },
      isolated(bar.label),
      track(bar.size),
      html("span", {}, bar.share),
      ...(target ? estimate(bar, target) : []),
    ),
  );
  return html("div", { class: "wb-categories" }, ...rows);
}

export function card(column: ColumnScene): HTMLElement {
  const facts = column.facts.map(([label, value]) =>
    html("div", {}, html("dt", {}, label), html("dd", {}, value)),
  );
  return html(
    "article",
    { class: "wb-card", "aria-label": column.name },
    html(
      "header",
      {},
      html("h3", { "data-tip": column.name }, isolated(column.name)),
      typeLabel(column),
      column.target && html("span", { class: "wb-legend" }, column.target.label),
    ),
    column.hasAxis || column.sentence ? histogram(column) : categories(column),
    html("dl", { "data-type": column.type }, ...facts),
  );
}

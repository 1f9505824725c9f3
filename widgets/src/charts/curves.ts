/** A run's curves, stacked on one axis of rounds, and its results. */
import { html, isolated, overlay, sentence } from "../dom";
import type { ChartScene, ResultsScene, Series, Tick } from "../scenes";

function series({ name, tone, line, dots, label, labelAt }: Series): HTMLElement {
  return html(
    "div",
    { class: "wb-series", "data-tone": tone, "data-name": name },
    overlay({ d: line }),
    ...dots.map(([x, y]) => html("i", { style: `left:${x}%;top:${y}%` })),
    html("span", { style: `top:${labelAt}%` }, label),
  );
}

function rule(kind: string, side: string, { at, text }: Tick): HTMLElement {
  return html("div", { class: kind, style: `${side}:${at}%` }, html("span", {}, text));
}

/** Each round's figures show when the pointer is nearer to it than to any other. */
function hoverZones(tips: Tick[]): HTMLElement {
  const zones = tips.map(({ at, text }, index) => {
    const width = at - (tips[index - 1]?.at ?? 0);
    return html("div", { style: `left:${at - width / 2}%;width:${width}%`, "data-tip": text });
  });
  return html("div", { class: "wb-zones" }, ...zones);
}

export function curves({ panels, axis, key, ticks, tips }: ChartScene): HTMLElement {
  const drawn = panels.map((panel) => {
    const plot = html(
      "div",
      { class: "wb-plot" },
      ...panel.ticks.map((tick) => rule("wb-level", "top", tick)),
      ...panel.marks.map((mark) => rule(`wb-mark wb-${mark.kind}`, "left", mark)),
      html("div", { class: "wb-earlier" }, overlay(...panel.earlier.map((d) => ({ d })))),
      ...panel.series.map(series),
    );
    const kind = panel.isStrip ? "wb-panel wb-strip" : "wb-panel";
    return html("div", { class: kind }, html("h4", {}, panel.title), plot);
  });
  const numbers = ticks.map(({ at, text }) => html("span", { style: `left:${at}%` }, text));
  const latest = panels.flatMap((panel) => panel.series.map(({ label }) => label)).join(", ");
  return html(
    "div",
    { class: "wb-curves", role: "img", "aria-label": `Training curves. ${latest}` },
    ...drawn,
    html("div", { class: "wb-axis" }, ...numbers, html("em", {}, axis)),
    html("span", { class: "wb-chart-key" }, key),
    hoverZones(tips),
  );
}

function cell(text: string, trend?: string): HTMLElement {
  const spark = trend ? html("span", { class: "wb-spark" }, overlay({ d: trend })) : null;
  return html("td", {}, spark, isolated(text));
}

export function results({ tables, message }: ResultsScene): HTMLElement[] {
  const drawn = tables.map(({ title, header, rows, trends }) =>
    html(
      "table",
      {},
      html("caption", {}, title),
      html("tr", {}, ...header.map((name) => html("th", { scope: "col" }, name))),
      ...rows.map((row, down) =>
        html("tr", {}, ...row.map((text, across) => cell(text, trends?.[down]?.[across]))),
      ),
    ),
  );
  return message === "" ? drawn : [...drawn, sentence(message)];
}

import { html, isolated } from "../dom";
import type { CorrelationScene } from "../scenes";

/** Past this strength a cell is dark enough to need white text. */
const STRONG = 60;

export function heatmap({ names, cells }: CorrelationScene): HTMLElement {
  const heading = (scope: string, name: string) =>
    html("th", { scope, "data-tip": name }, isolated(name));
  const rows = names.map((name, index) => {
    const row = (cells[index] ?? []).map((cell, other) => {
      const attributes = {
        class: cell.strength > STRONG ? "wb-strong" : undefined,
        style: `--strength:${cell.strength}%`,
        "data-tone": cell.tone,
        "data-tip": `${name} and ${names[other]}: ${cell.exact}`,
      };
      return html("td", attributes, cell.text);
    });
    return html("tr", {}, heading("row", name), ...row);
  });
  const top = html("tr", {}, html("td"), ...names.map((name) => heading("col", name)));
  return html("table", { class: "wb-heatmap", "aria-label": "Correlations" }, top, ...rows);
}

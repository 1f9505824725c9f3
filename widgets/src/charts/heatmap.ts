/** A matrix over columns, whose cells can be chosen with the pointer or the keyboard. */
import { html, isolated } from "../dom";
import type { CorrelationScene } from "../scenes";

/** Past this strength a cell is dark enough to need white text. */
const STRONG = 60;
/** Past this many columns the cells have no room for figures. */
const MOST_LABELLED = 22;

const STEPS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export type Pair = [x: string, y: string];

export function heatmap(
  { names, cells }: CorrelationScene,
  label: string,
  pair: Pair,
  onChoose: (pair: Pair) => void,
): HTMLElement {
  const grid = cells.map((row, y) =>
    row.map((cell, x) => {
      const tip = `${names[y]} and ${names[x]}: ${cell.exact}`;
      const attributes = {
        role: "gridcell",
        class: cell.strength > STRONG ? "wb-strong" : undefined,
        style: `--strength:${cell.strength}%`,
        "aria-label": tip,
        "data-tone": cell.tone,
        "data-tip": tip,
        "data-key": `${x} ${y}`,
      };
      const element = html("td", attributes, names.length <= MOST_LABELLED && cell.text);
      element.addEventListener("click", () => choose(x, y));
      return element;
    }),
  );
  const heading = (scope: string) => (name: string) =>
    html("th", { scope, "data-tip": name }, isolated(name));
  const [tops, sides] = [names.map(heading("col")), names.map(heading("row"))];
  let at: [number, number] = [names.indexOf(pair[0]), names.indexOf(pair[1])];

  function mark(isOn: boolean) {
    const cell = grid[at[1]]?.[at[0]];
    for (const part of [cell, tops[at[0]], sides[at[1]]]) part?.toggleAttribute("data-at", isOn);
    if (cell) Object.assign(cell, { ariaSelected: String(isOn), tabIndex: isOn ? 0 : -1 });
    return cell;
  }

  function choose(x: number, y: number) {
    const [across, down] = [names[x], names[y]];
    if (across === undefined || down === undefined) return;
    mark(false);
    at = [x, y];
    mark(true)?.focus();
    onChoose([across, down]);
  }

  const table = html(
    "table",
    { class: "wb-heatmap", role: "grid", "aria-label": label, style: `--count:${names.length}` },
    html("tr", {}, html("td"), ...tops),
    ...grid.map((row, y) => html("tr", {}, sides[y], ...row)),
  );
  table.addEventListener("keydown", (event) => {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    choose(at[0] + step[0], at[1] + step[1]);
  });
  mark(true);
  return table;
}

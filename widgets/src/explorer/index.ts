/** The explorer: tabs over one table. A tab's panel is made when it is first opened. */
import type { RenderProps } from "@anywidget/types";
import { button, frame, html, isolated, noteList } from "../dom";
import { Kernel } from "../kernel";
import { attachTooltip } from "../tooltip";
import { downloadButton } from "./download";
import { columnsPanel, correlationsPanel, findingsPanel, targetPanel } from "./panels";
import { rowsPanel } from "./rows";
import { type Overview, Table } from "./table";

type Tab = [name: string, make: () => HTMLElement];

function tabs(items: Tab[]): { list: HTMLElement; panels: HTMLElement[] } {
  const panels = items.map(([name]) => html("div", { role: "tabpanel", "aria-label": name }));
  const buttons = items.map(([name], index) => button({ role: "tab" }, () => open(index), name));
  const list = html("div", { role: "tablist", "aria-label": "Views of the table" }, ...buttons);
  let current = 0;

  function open(chosen: number) {
    current = chosen;
    items.forEach(([, make], index) => {
      const [tab, panel] = [buttons[index], panels[index]];
      if (!tab || !panel) return;
      tab.ariaSelected = String(index === chosen);
      tab.tabIndex = index === chosen ? 0 : -1;
      panel.hidden = index !== chosen;
      if (index === chosen && !panel.firstChild) panel.append(make());
    });
  }

  list.addEventListener("keydown", (event) => {
    const moves = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: -1 };
    const next = moves[event.key as keyof typeof moves];
    if (next === undefined) return;
    event.preventDefault();
    open((next + items.length) % items.length);
    buttons[current]?.focus();
  });
  open(0);
  return { list, panels };
}

function footer(table: Table): HTMLElement {
  const { size, notes } = table.overview;
  const summary = html("summary", {}, notes.length === 1 ? "1 note" : `${notes.length} notes`);
  const details = notes.length > 0 && html("details", {}, summary, noteList(notes));
  return html("footer", {}, html("span", {}, size), details, downloadButton(table));
}

function render({ model, el }: RenderProps<{ _overview: Overview }>) {
  const lifetime = new AbortController();
  const overview = model.get("_overview");
  const table = new Table(overview, new Kernel(model, lifetime.signal));
  const { list, panels } = tabs([
    ["Rows", () => rowsPanel(table, lifetime.signal)],
    ["Columns", () => columnsPanel(table)],
    ["Correlations", () => correlationsPanel(table)],
    ["Target", () => targetPanel(table)],
    [`Findings (${overview.findings.count})`, () => findingsPanel(table)],
  ]);
  const target = overview.columns.find((column) => column.target)?.target;
  const legend = target && html("span", { class: "wb-legend" }, isolated(target.label));
  const header = html("header", {}, list, legend);
  const view = frame("wb-explorer", "Table explorer", header, ...panels, footer(table));
  attachTooltip(view);
  el.append(view);
  return () => lifetime.abort();
}

export default { render };

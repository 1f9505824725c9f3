/** The rows, as a grid that only ever holds the cells on screen. */
import { histogram, typeLabel } from "../charts/column";
import { failure, html, isolated } from "../dom";
import type { Table } from "./table";

const ROW_HEIGHT = 26;
const HEADER_HEIGHT = 104;
const LEAST_COLUMN_WIDTH = 144;
const MOST_COLUMN_WIDTH = 260;
/** Browsers cap an element's height, so past this one pixel of scrolling covers more rows. */
const MOST_HEIGHT = 12_000_000;

const range = (start: number, end: number) =>
  Array.from({ length: Math.max(0, end - start) }, (_, index) => start + index);

function header(table: Table, index: number): HTMLElement {
  const name = table.overview.names[index] ?? "";
  const column = table.column(index);
  const facts = column?.facts.map(([label, value]) => `${label}: ${value}`) ?? [];
  return html(
    "div",
    { class: "wb-heading", role: "columnheader", "aria-colindex": index + 2 },
    html("strong", { "data-tip": [name, ...facts].join("\n") }, isolated(name)),
    column && typeLabel(column),
    column && histogram(column),
  );
}

function cell(table: Table, row: number, column: number): HTMLElement {
  const text = table.cell(row, column);
  const attributes = {
    role: "cell",
    "data-type": text === null ? "missing" : table.column(column)?.type,
    "data-tip": text && text.length > 14 ? text : undefined,
  };
  return html("div", attributes, isolated(text === null ? "missing" : (text ?? "")));
}

export function rowsPanel(table: Table, signal: AbortSignal): HTMLElement {
  const { rows, names } = table.overview;
  const indexWidth = 24 + 7 * rows.toLocaleString("en-US").length;
  const head = html("div", { class: "wb-line wb-head", role: "row", "aria-rowindex": 1 });
  const body = html("div", { role: "rowgroup" });
  const shown = html("div", { class: "wb-window" }, head, body);
  const extent = html("div", {}, shown);
  const grid = html(
    "div",
    {
      class: "wb-grid",
      role: "table",
      tabindex: 0,
      "aria-label": "Rows",
      "aria-rowcount": rows + 1,
      "aria-colcount": names.length + 1,
    },
    extent,
  );
  grid.style.setProperty("--index-width", `${indexWidth}px`);
  extent.style.height = `${HEADER_HEIGHT + Math.min(MOST_HEIGHT, rows * ROW_HEIGHT)}px`;
  let fetching = false;
  let headed = "";

  /** One request at a time, so that dragging the scrollbar leaves no queue behind. */
  function fetchAbsent(visibleRows: number[], columns: number[]) {
    if (fetching) return;
    for (const column of columns) {
      const row = visibleRows.find((index) => table.cell(index, column) === undefined);
      if (row === undefined && table.column(column)) continue;
      fetching = true;
      const request = row === undefined ? table.fetchColumns(column) : table.fetchCell(row, column);
      request.then(
        () => {
          fetching = false;
          draw();
        },
        (error) => grid.replaceChildren(failure(error)),
      );
      return;
    }
  }

  function draw() {
    const { clientWidth, clientHeight, scrollLeft, scrollTop, scrollHeight } = grid;
    if (clientWidth === 0) return;
    const fitted = Math.floor((clientWidth - indexWidth) / names.length);
    const width = Math.min(MOST_COLUMN_WIDTH, Math.max(LEAST_COLUMN_WIDTH, fitted));
    extent.style.width = `${indexWidth + width * names.length}px`;
    shown.style.width = `${clientWidth}px`;
    shown.style.height = `${Math.min(clientHeight, extent.offsetHeight)}px`;

    const room = clientHeight - HEADER_HEIGHT;
    const travelled = scrollTop / Math.max(1, scrollHeight - clientHeight);
    const top = Math.round(
      Math.min(1, Math.max(0, travelled)) * Math.max(0, rows * ROW_HEIGHT - room),
    );
    const left = Math.max(0, scrollLeft);
    const visible = (from: number, span: number, size: number, count: number) =>
      range(Math.floor(from / size), Math.min(count, Math.ceil((from + span) / size)));
    const visibleRows = visible(top, room, ROW_HEIGHT, rows);
    const columns = visible(left, clientWidth - indexWidth, width, names.length);
    grid.style.setProperty("--column-width", `${width}px`);
    grid.style.setProperty("--shift", `${-(left % width)}px`);
    body.style.marginTop = `${-(top % ROW_HEIGHT)}px`;

    const headings = columns.map((column) => `${column} ${Boolean(table.column(column))}`).join();
    if (headings !== headed) {
      headed = headings;
      const corner = html("div", { class: "wb-index", role: "columnheader", "aria-label": "Row" });
      head.replaceChildren(corner, ...columns.map((column) => header(table, column)));
    }
    const lines = visibleRows.map((row) =>
      html(
        "div",
        { class: "wb-line", role: "row", "aria-rowindex": row + 2 },
        html("div", { class: "wb-index", role: "rowheader" }, row.toLocaleString("en-US")),
        ...columns.map((column) => cell(table, row, column)),
      ),
    );
    body.replaceChildren(...lines);
    fetchAbsent(visibleRows, columns);
  }

  const sizes = new ResizeObserver(() => requestAnimationFrame(draw));
  sizes.observe(grid);
  grid.addEventListener("scroll", draw, { passive: true });
  signal.addEventListener("abort", () => sizes.disconnect());
  return grid;
}

/** The rows, as a grid that only ever holds the cells on screen. */
import { html, isolated, sentence } from "../dom";
import { arrange, pane, range } from "./controls";
import { Heading } from "./heading";
import { FREE_TEXT, Layout } from "./layout";
import type { Screen } from "./scenes";
import { Scrolling } from "./scrolling";
import type { Session } from "./session";
import { Work } from "./work";

const ROW_HEIGHT = 26;
const HEADER_HEIGHT = 112;
/** Fetched beyond each edge, so that a short scroll finds them there. */
const SPARE_ROWS = 48;
const SPARE_COLUMNS = 2;
/** The digits that fit the narrowest column. */
const LONG_CELL = 13;

/** A float rounded to fit, since an ellipsis would hide its exponent or its point. */
function fitted(text: string): string {
  let shown = text;
  for (let digits = LONG_CELL; shown.length > LONG_CELL; digits--) {
    shown = Number(text).toPrecision(digits);
  }
  return shown;
}

export class Rows {
  readonly element: HTMLElement;
  readonly #session: Session;
  readonly #corner = html("div", { class: "wb-index", role: "columnheader", "aria-label": "Row" });
  readonly #head = html("div", { class: "wb-line wb-head", role: "row", "aria-rowindex": 1 });
  readonly #body = html("div", { role: "rowgroup" });
  readonly #window = html("div", { class: "wb-window" }, this.#head, this.#body);
  readonly #extent = html("div", {}, this.#window);
  readonly #grid = html(
    "div",
    { class: "wb-grid", role: "table", tabindex: 0, "aria-label": "Rows" },
    this.#extent,
  );
  readonly #empty = sentence("");
  readonly #scrolling = new Scrolling(this.#grid, ROW_HEIGHT, () => this.#draw());
  readonly #work: Work<Screen>;
  #headings = new Map<string, Heading>();
  #types = new Map<string, string>();
  #layout = new Layout([], this.#types, 0);
  #indexWidth = 0;
  #screen: Screen;
  #version = "0.0";
  #revision = 0;

  constructor(session: Session, opening: Screen) {
    this.#session = session;
    this.#screen = opening;
    const receive = (screen: Screen, version: string) => {
      [this.#screen, this.#version] = [screen, version];
      this.#draw();
    };
    this.#work = new Work(session, "Reading the rows", receive, { isPatient: true });
    this.element = pane("wb-rows", this.#grid, this.#empty, this.#work.element);
    const sizes = new ResizeObserver(() => requestAnimationFrame(() => this.#layOut()));
    sizes.observe(this.#grid);
    session.signal.addEventListener("abort", () => sizes.disconnect());
    session.watch(() => this.#layOut());
    this.#head.addEventListener("focusin", ({ target }) => this.#reveal(target as HTMLElement));
  }

  scrollToRow(row: number): void {
    this.#layOut();
    this.#scrolling.place(row * ROW_HEIGHT);
    this.#draw();
  }

  /** Tabbing through the headers scrolls along them. */
  #reveal(target: HTMLElement): void {
    const heading = target.closest(".wb-heading")?.getBoundingClientRect();
    if (!heading || !target.matches(":focus-visible")) return;
    const { left, right } = this.#window.getBoundingClientRect();
    const under = Math.min(0, heading.left - left - this.#indexWidth);
    this.#grid.scrollLeft += under || Math.max(0, heading.right - right);
  }

  #layOut(): void {
    const { table, status, names } = this.#session;
    const { clientWidth, clientHeight } = this.#grid;
    if (clientWidth === 0) return;
    this.#indexWidth = 22 + 7 * table.lastNumber.length;
    this.#types = new Map(table.names.map((name, index) => [name, table.types[index] ?? ""]));
    for (const name of table.texts) this.#types.set(name, FREE_TEXT);
    this.#layout = new Layout(names, this.#types, clientWidth - this.#indexWidth);
    const content = this.#scrolling.fit(status.rows * ROW_HEIGHT, clientHeight - HEADER_HEIGHT);
    this.#extent.style.width = `${this.#indexWidth + this.#layout.width}px`;
    this.#extent.style.height = `${HEADER_HEIGHT + content}px`;
    this.#window.style.width = `${clientWidth}px`;
    this.#window.style.height = `${Math.min(clientHeight, HEADER_HEIGHT + content)}px`;
    this.#scrolling.place(status.revision === this.#revision ? this.#scrolling.top : 0);
    this.#revision = status.revision;
    this.#grid.style.setProperty("--index-width", `${this.#indexWidth}px`);
    this.#grid.ariaRowCount = String(status.rows + 1);
    this.#grid.ariaColCount = String(names.length + 1);
    this.#empty.textContent = this.#emptiness();
    this.#draw();
  }

  #emptiness(): string {
    const { table, status, names } = this.#session;
    if (names.length === 0) return "No column's name contains that. Clear the search to see all.";
    if (table.rows === 0) return "The table has no rows.";
    if (status.rows) return "";
    if (status.sweep) return "No selected row is in the sample. view.selection.head() reads some.";
    return "No row passes all the filters. Remove one below, or press Undo.";
  }

  #draw(): void {
    const { clientWidth, clientHeight } = this.#grid;
    if (clientWidth === 0) return;
    const [layout, { top }] = [this.#layout, this.#scrolling];
    const left = Math.max(0, this.#grid.scrollLeft);
    const end = Math.ceil((top + clientHeight - HEADER_HEIGHT) / ROW_HEIGHT);
    const rows = range(Math.floor(top / ROW_HEIGHT), Math.min(this.#session.status.rows, end));
    const columns = layout.visible(left, clientWidth - this.#indexWidth, 1);
    const widths = columns.map((column) => `${layout.left(column + 1) - layout.left(column)}px`);
    this.#grid.style.setProperty("--widths", widths.join(" "));
    this.#grid.style.setProperty("--shift", `${layout.left(columns[0] ?? 0) - left}px`);
    this.#body.style.marginTop = `${-(top % ROW_HEIGHT)}px`;
    const names = this.#named(columns);
    this.#drawHeadings(names, columns[0] ?? 0);
    this.#body.replaceChildren(...rows.map((row) => this.#line(row, names)));
    if (this.#lacks(rows, names)) {
      this.#fetch(rows, this.#named(layout.visible(left, clientWidth, SPARE_COLUMNS)));
    }
  }

  #named(columns: number[]): string[] {
    return columns.map((column) => this.#layout.names[column] ?? "");
  }

  #drawHeadings(names: string[], first: number): void {
    const headings = names.map((name, index) => {
      const heading = this.#headings.get(name) ?? new Heading(name, this.#session);
      heading.label(this.#types.get(name) ?? "", first + index);
      const chart = this.#screen.charts.find((column) => column.name === name);
      if (chart && heading.version !== this.#version) heading.draw(chart, this.#version);
      return [name, heading] as const;
    });
    this.#headings = new Map(headings);
    arrange(this.#head, [this.#corner, ...headings.map(([, { element }]) => element)]);
  }

  #line(row: number, names: string[]): HTMLElement {
    const { start, rows, numbers, cells, names: fetched } = this.#screen;
    const parts = names.map((name) => {
      const text = cells[fetched.indexOf(name)]?.[row - start];
      const type = this.#types.get(name);
      const shown = text && type === "float" ? fitted(text) : text;
      const attributes = {
        role: "cell",
        "data-type": type,
        "data-missing": text === null ? "" : undefined,
        "data-tip": text && text.length > LONG_CELL ? text : undefined,
      };
      const cell = html("div", attributes, isolated(shown === null ? "missing" : (shown ?? "")));
      if (type === FREE_TEXT && text) {
        cell.dataset.tip = `${text}\n\nDouble-click to find similar rows.`;
        cell.addEventListener("dblclick", () => this.#session.showText(name, rows[row - start]));
      }
      return cell;
    });
    const number = html("div", { class: "wb-index", role: "rowheader" }, numbers[row - start]);
    return html(
      "div",
      { class: "wb-line", role: "row", "aria-rowindex": row + 2 },
      number,
      ...parts,
    );
  }

  #lacks(rows: number[], names: string[]): boolean {
    const { start, numbers, names: fetched } = this.#screen;
    const { version } = this.#session;
    return (
      this.#version !== version ||
      rows.some((row) => row < start || row >= start + numbers.length) ||
      names.some((name) => !fetched.includes(name) || this.#headings.get(name)?.version !== version)
    );
  }

  #fetch(rows: number[], names: string[]): void {
    const { version } = this.#session;
    // Scrolling down needs no new charts, which are the costly part.
    const isCharted = [...this.#headings.values()].every((heading) => heading.version === version);
    const start = Math.max(0, (rows[0] ?? 0) - SPARE_ROWS);
    const count = (rows.at(-1) ?? 0) + 1 + SPARE_ROWS - start;
    this.#work.want("screen", { start, count, names, charts: isCharted ? [] : names });
  }
}

/** A column's header in the grid: its name, its sort button and its histogram. */
import { Histogram } from "../charts/histogram";
import { button, html, isolated } from "../dom";
import type { ColumnScene } from "../scenes";
import type { Session } from "./session";

const ARROWS = { none: "↕", ascending: "↑", descending: "↓" };

export class Heading {
  readonly element: HTMLElement;
  /** That of the chart last drawn. */
  version: string | undefined;
  readonly #name: string;
  readonly #session: Session;
  readonly #histogram: Histogram;
  readonly #title: HTMLElement;
  readonly #sorter: HTMLElement;
  readonly #type = html("span", { class: "wb-type" });
  readonly #gaps = html("span", { class: "wb-gap-share" });

  constructor(name: string, session: Session) {
    this.#name = name;
    this.#session = session;
    this.#histogram = new Histogram(session);
    const open = () => session.inspect(session.inspected === name ? null : name);
    this.#title = button(
      { class: "wb-name", "aria-label": `Card of ${name}` },
      open,
      isolated(name),
    );
    const sorting = { class: "wb-sorter", "aria-label": `Sort by ${name}`, "data-tip": "Sort" };
    this.#sorter = button(sorting, () => this.#sortNext());
    const top = html("strong", {}, this.#title, this.#sorter);
    const attributes = { class: "wb-heading", role: "columnheader", "aria-label": name };
    const about = html("div", { class: "wb-subtitle" }, this.#type, this.#gaps);
    this.element = html("div", attributes, top, about, this.#histogram.element);
  }

  get #order(): keyof typeof ARROWS {
    const { sort } = this.#session.status;
    return sort?.column !== this.#name ? "none" : sort.descending ? "descending" : "ascending";
  }

  #sortNext(): void {
    const column = this.#order === "descending" ? null : this.#name;
    this.#session.act("sort", { column, descending: this.#order === "ascending" });
  }

  /** What is known without asking the kernel. */
  label(type: string, index: number): void {
    const { status, inspected } = this.#session;
    Object.assign(this.element, { ariaSort: this.#order, ariaColIndex: String(index + 2) });
    this.#title.ariaExpanded = String(inspected === this.#name);
    // Replacing a button's text between a press and its release would swallow the click.
    const arrow = ARROWS[this.#order];
    if (this.#sorter.textContent !== arrow) this.#sorter.textContent = arrow;
    this.#type.textContent = status.target === this.#name ? `${type} · target` : type;
  }

  draw(column: ColumnScene, version: string): void {
    this.version = version;
    const facts = column.facts.map(([label, value]) => `${label}: ${value}`);
    this.#title.dataset.tip = [column.name, ...facts].join("\n");
    const gaps = column.bars.find((bar) => bar.kind === "missing");
    this.#gaps.textContent = gaps ? `${gaps.share} missing` : "";
    this.#histogram.draw(column, version);
  }
}

/** A histogram that can be brushed. Its element outlives each drawing, as a drag needs it to. */
import { html, sentence } from "../dom";
import type { ColumnScene } from "../scenes";
import { attachBrush, type Brushing, newGesture, run } from "./brush";
import { headroom, listed, upright } from "./marks";

export class Histogram {
  readonly element = html("div");
  readonly #brushing: Brushing;
  readonly #hasRoom: boolean;
  readonly #id = `wb-${newGesture()}`;
  readonly #markCursor: () => void;
  #column: ColumnScene | undefined;
  #options: HTMLElement[] = [];
  #chosen: number[] = [];

  /** With room, categories are listed by name. */
  constructor(brushing: Brushing, { hasRoom = false } = {}) {
    this.#brushing = brushing;
    this.#hasRoom = hasRoom;
    this.#markCursor = attachBrush(this.element, {
      options: () => this.#options,
      axis: () => this.#axis,
      chosen: () => this.#chosen,
      choose: (bars, gesture) => {
        if (!this.#column) return;
        this.#mark(bars);
        brushing.brush([[this.#column.name, bars]], gesture);
      },
    });
  }

  get #axis(): number {
    const { hasAxis, bars = [] } = this.#column ?? {};
    return hasAxis ? bars.filter((bar) => bar.kind !== "missing").length : 0;
  }

  draw(column: ColumnScene, version: string): void {
    this.#column = column;
    const isList = this.#hasRoom && !column.hasAxis && !column.sentence;
    const parts = column.sentence
      ? [sentence(column.sentence)]
      : (isList ? listed : upright)(column);
    const { element } = this;
    element.className = isList ? "wb-categories" : "wb-histogram";
    element.style.setProperty("--headroom", String(headroom(column)));
    element.replaceChildren(...parts);
    this.#options = [...element.querySelectorAll<HTMLElement>("[data-kind]")];
    for (const [bar, option] of this.#options.entries()) {
      Object.assign(option, { id: `${this.#id}-${bar}`, role: "option" });
      option.ariaLabel = option.dataset.tip ?? "";
    }
    this.#describe(column, isList);
    const isBehind = this.#brushing.isActing || version !== this.#brushing.version;
    this.#mark(isBehind && element.matches(":focus") ? this.#chosen : this.#reach(column));
    this.#markCursor();
  }

  #describe({ name, ends, hasAxis, sentence }: ColumnScene, isList: boolean): void {
    const span = hasAxis ? `, from ${ends[0]} to ${ends[1]}` : "";
    const attributes = {
      role: "listbox",
      tabindex: "0",
      "aria-label": `Histogram of ${name}${span}`,
      "aria-multiselectable": "true",
      "aria-orientation": isList ? "vertical" : "horizontal",
    };
    for (const [attribute, value] of Object.entries(attributes)) {
      if (sentence) this.element.removeAttribute(attribute);
      else this.element.setAttribute(attribute, value);
    }
  }

  /** The bars under the column's own filter. A range takes in the empty ones that it spans. */
  #reach({ brush }: ColumnScene): number[] {
    const within = brush?.bars.filter((bar) => bar < this.#axis) ?? [];
    if (!brush?.isRange || within.length === 0) return brush?.bars ?? [];
    return [...run(Math.min(...within), Math.max(...within)), ...brush.bars.slice(within.length)];
  }

  #mark(bars: number[]): void {
    this.#chosen = bars;
    for (const [bar, option] of this.#options.entries()) {
      option.ariaSelected = String(bars.includes(bar));
    }
  }
}

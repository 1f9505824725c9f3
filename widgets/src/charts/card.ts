/** A column's card: its chart and its figures. */
import { button, html, isolated } from "../dom";
import type { ColumnScene, Facts } from "../scenes";
import type { Brushing } from "./brush";
import { Histogram } from "./histogram";
import { typeLabel } from "./marks";

export function factList(type: string, facts: Facts): HTMLElement {
  const items = facts.map(([label, value]) =>
    html("div", {}, html("dt", {}, label), html("dd", {}, value)),
  );
  return html("dl", { "data-type": type }, ...items);
}

/** The figures of the selected rows beside those of all. */
function factTable(all: Facts, selected: Facts): HTMLElement {
  const [ofAll, ofSelected] = [new Map(all), new Map(selected)];
  const titles = ["Selected", "All rows"].map((text) => html("th", { scope: "col" }, text));
  const rows = [...ofAll].map(([label, value]) => {
    const cells = [ofSelected.get(label) ?? "–", value].map((text) => html("td", {}, text));
    return html("tr", {}, html("th", { scope: "row" }, label), ...cells);
  });
  return html("table", { class: "wb-facts" }, html("tr", {}, html("td"), ...titles), ...rows);
}

export class Card {
  readonly element: HTMLElement;
  readonly #histogram: Histogram;
  readonly #labels = html("span", { class: "wb-labels" });
  readonly #facts = html("div");
  readonly #isFull: boolean;

  /** A card that can be opened is a brief one. A full one shows all rows' figures too. */
  constructor(name: string, brushing: Brushing, onOpen?: () => void) {
    this.#isFull = !onOpen;
    this.#histogram = new Histogram(brushing, { hasRoom: true });
    const title = onOpen ? button({ class: "wb-name" }, onOpen, isolated(name)) : isolated(name);
    const header = html("header", {}, html("h3", { "data-tip": name }, title), this.#labels);
    const parts = [header, this.#histogram.element, this.#facts];
    this.element = html("article", { class: "wb-card", "aria-label": name }, ...parts);
  }

  draw(column: ColumnScene, version: string): void {
    const { type, facts, selectedFacts, target } = column;
    const legend = target ? [html("span", { class: "wb-legend" }, isolated(target.label))] : [];
    this.#labels.replaceChildren(typeLabel(column), ...legend);
    this.#histogram.draw(column, version);
    this.#facts.className = selectedFacts ? "wb-of-selection" : "";
    this.#facts.replaceChildren(
      selectedFacts && this.#isFull
        ? factTable(facts, selectedFacts)
        : factList(type, selectedFacts ?? facts),
    );
  }
}

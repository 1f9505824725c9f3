/** The explorer's other tabs. */
import { card, track } from "../charts/column";
import { findings } from "../charts/findings";
import { heatmap } from "../charts/heatmap";
import { button, failure, html, isolated, note, sentence } from "../dom";
import type { CorrelationScene, RankingScene } from "../scenes";
import type { Table } from "./table";

/** A place whose content comes from the kernel. Only the latest request's answer is shown. */
class Slot {
  readonly element: HTMLElement;
  #latest: unknown;

  constructor(kind: string) {
    this.element = html("div", { class: kind });
  }

  async show(content: Promise<Node[]>): Promise<void> {
    this.#latest = content;
    this.element.ariaBusy = "true";
    if (!this.element.firstChild) this.element.append(sentence("Waiting for the kernel…"));
    const nodes = await content.catch((error) => [failure(error)]);
    if (this.#latest !== content) return;
    this.element.ariaBusy = "false";
    this.element.replaceChildren(...nodes);
  }
}

/** Marks `chosen` as the one pressed button among `all`. */
function press(all: HTMLElement[], chosen: number) {
  all.forEach((element, index) => {
    element.ariaPressed = String(index === chosen);
  });
}

const scroller = (label: string, ...children: Node[]) =>
  html("div", { class: "wb-scroll", tabindex: 0, role: "group", "aria-label": label }, ...children);

export function findingsPanel(table: Table): HTMLElement {
  return scroller("Findings", ...findings(table.overview.findings));
}

export function columnsPanel(table: Table): HTMLElement {
  const total = table.overview.names.length;
  const cards = html("div", { class: "wb-cards" });
  const more = button({ class: "wb-button wb-more" }, addCards);

  async function addCards() {
    more.disabled = true;
    try {
      cards.append(...(await table.fetchColumns(cards.childElementCount)).map(card));
    } catch (error) {
      more.replaceWith(failure(error));
    }
    const left = total - cards.childElementCount;
    more.textContent = `Show more (${left.toLocaleString("en-US")} left)`;
    [more.disabled, more.hidden] = [false, left === 0];
  }

  addCards();
  return scroller("Columns", cards, more);
}

export function correlationsPanel(table: Table): HTMLElement {
  const methods = ["Pearson", "Spearman"];
  const matrix = new Slot("wb-matrix");
  const choices = methods.map((name, index) => button({}, () => choose(index), name));

  async function draw(method: string | undefined) {
    const scene = await table.kernel.ask<CorrelationScene>("correlation", { method });
    return scene.names.length ? [heatmap(scene), note(scene.note)] : [sentence(scene.note)];
  }

  function choose(index: number) {
    press(choices, index);
    matrix.show(draw(methods[index]?.toLowerCase()));
  }

  choose(0);
  const control = html("div", { class: "wb-choice", role: "group", "aria-label": "Method" });
  control.append(...choices);
  return scroller("Correlations", control, matrix.element);
}

export function targetPanel(table: Table): HTMLElement {
  const panel = new Slot("wb-target");
  const detail = new Slot("wb-detail");

  async function cardOf(name: string | undefined) {
    const index = table.overview.names.indexOf(name ?? "");
    const columns = await table.fetchColumns(index);
    return columns.filter((column) => column.name === name).map(card);
  }

  async function draw() {
    const scene = await table.kernel.ask<RankingScene>("ranking");
    if (scene.items.length === 0) return [sentence(scene.note)];
    const choose = (index: number) => {
      press(ranks, index);
      detail.show(cardOf(scene.items[index]?.name));
    };
    const ranks = scene.items.map(({ name, size, text }, index) => {
      const parts = [isolated(name), track(size), html("span", {}, text)];
      return button({ class: "wb-rank" }, () => choose(index), ...parts);
    });
    choose(0);
    const list = html("ol", { class: "wb-ranking" }, ...ranks.map((rank) => html("li", {}, rank)));
    return [scroller("Ranking", list, note(scene.note)), detail.element];
  }

  panel.show(draw());
  return panel.element;
}

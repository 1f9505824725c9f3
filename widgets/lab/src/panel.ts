/** The side panel: the tables and runs of the current notebook's or console's kernel. */
import { Widget } from "@lumino/widgets";
import { button, html } from "../../src/dom";
import { icon } from "./icon";
import { type Inventory, labelOf, type Row } from "./inventory";
import { isRestarting, kernelOf } from "./kernel";
import { notice, type Remedy } from "./tab";

interface Actions {
  open: (inventory: Inventory, row: Row) => void;
  chooseKernel: (inventory: Inventory) => void;
  newNotebook: () => void;
}

/** A row's elements last as long as it does, so that an update takes neither focus nor a click. */
function entry(open: (row: Row) => void) {
  let current: Row;
  const [name, state] = [html("b"), html("em")];
  const [title, status, scores] = [html("span"), html("span"), html("span")];
  const bar = html("progress", { max: 100 });
  const parts = [html("div", {}, name, state), title, bar, status, scores];
  const element = html(
    "li",
    {},
    button({}, () => open(current), ...parts),
  );

  function update(row: Row) {
    current = row;
    const texts = new Map([
      [name, labelOf(row)],
      [state, row.state],
      [title, row.name ? row.title : ""],
      [status, row.status],
      [scores, row.scores],
    ]);
    for (const [part, text = ""] of texts) if (part.textContent !== text) part.textContent = text;
    element.dataset.state = row.state ?? "";
    bar.hidden = row.state !== "running" && row.state !== "paused";
    bar.value = row.progress ?? 0;
    bar.ariaLabel = `Progress of ${labelOf(row)}`;
  }

  return { element, update };
}

function section(heading: string, ifEmpty: string, open: (row: Row) => void) {
  const list = html("ul", { "aria-label": heading });
  const empty = html("p", {}, ifEmpty);
  let entries = new Map<string, ReturnType<typeof entry>>();

  function update(rows: Row[]) {
    const before = entries;
    entries = new Map(rows.map(({ key }) => [key, before.get(key) ?? entry(open)]));
    for (const [key, { element }] of before) if (!entries.has(key)) element.remove();
    [...entries.values()].forEach(({ element, update }, index) => {
      update(rows[index] as Row);
      if (list.children[index] !== element)
        list.insertBefore(element, list.children[index] ?? null);
    });
    empty.hidden = rows.length > 0;
  }

  return { element: html("section", {}, html("h3", {}, heading), list, empty), update };
}

function waitingFor({ session }: Inventory): string {
  const status = kernelOf(session)?.status;
  if (status === "busy") return "The kernel is busy. Its tables and runs appear when it is free.";
  if (status && isRestarting(status)) return "The kernel is restarting.";
  if (status === "dead" || (!status && session.isReady)) return "No kernel is running.";
  return "Waiting for the kernel…";
}

export class SidePanel extends Widget {
  readonly #actions: Actions;
  readonly #heading = html("h2");
  readonly #message = html("div");
  readonly #open = (row: Row) => this.#inventory && this.#actions.open(this.#inventory, row);
  readonly #tables = section("Tables", "No variable holds a table yet.", this.#open);
  readonly #runs = section("Runs", "Nothing has been trained yet. Try wb.train.", this.#open);
  #inventory: Inventory | null = null;

  constructor(actions: Actions) {
    super();
    this.#actions = actions;
    this.id = "jp-Workbench-panel";
    this.title.icon = icon;
    this.title.caption = "Workbench";
    this.addClass("jp-Workbench-panel");
    this.node.role = "region";
    this.node.ariaLabel = "Workbench";
    this.node.append(this.#heading, this.#message, this.#tables.element, this.#runs.element);
    this.#draw();
  }

  get inventory(): Inventory | null {
    return this.#inventory;
  }

  set inventory(next: Inventory | null) {
    const before = this.#inventory;
    if (before === next) return;
    if (before) before.isWanted = false;
    before?.changed.disconnect(this.#draw, this);
    before?.owner.title.changed.disconnect(this.#draw, this);
    this.#inventory = next;
    next?.changed.connect(this.#draw, this);
    next?.owner.title.changed.connect(this.#draw, this);
    this.#look(this.isVisible);
  }

  protected onAfterShow(): void {
    this.#look(true);
  }

  protected onAfterHide(): void {
    this.#look(false);
  }

  #look(isVisible: boolean): void {
    if (this.#inventory) this.#inventory.isWanted = isVisible;
    this.#draw();
  }

  #notice(): HTMLElement | null {
    const inventory = this.#inventory;
    if (!inventory) {
      const start: Remedy = ["New workbench notebook", this.#actions.newNotebook];
      return notice("status", "Open a notebook or a console to see its tables and runs.", start);
    }
    const choose: Remedy = ["Choose a kernel", () => this.#actions.chooseKernel(inventory)];
    if (inventory.problem) return notice("alert", inventory.problem.message, choose);
    return inventory.listing ? null : notice("status", waitingFor(inventory));
  }

  #draw(): void {
    const listing = this.#inventory?.listing;
    const message = this.#notice() ?? html("div");
    this.#heading.textContent = this.#inventory?.owner.title.label ?? "Workbench";
    if (message.textContent !== this.#message.textContent) this.#message.replaceChildren(message);
    this.#tables.element.hidden = this.#runs.element.hidden = !listing;
    this.#tables.update(listing?.tables ?? []);
    this.#runs.update(listing?.runs ?? []);
  }
}

/** What the parts of one explorer share: the kernel's state, the search, and a way to act. */
import type { AnyModel } from "@anywidget/types";
import type { Brushing } from "../charts/brush";
import { Kernel } from "../kernel";
import { FREE_TEXT } from "./layout";
import type { Screen, Status, TableScene } from "./scenes";

export type Traits = {
  _table: TableScene;
  _status: Status;
  _opening: Screen;
  _studio: string | null;
};

interface Action {
  kind: string;
  parameters: object;
  gesture?: string;
}

export class Session implements Brushing {
  readonly kernel: Kernel;
  readonly signal: AbortSignal;
  /** Why the last action failed, if it did. */
  problem = "";
  /** The column whose card is open. */
  inspected: string | null = null;
  /** Opens the Text tab on a column, and perhaps on the texts that are like one of its rows. */
  showText: (column: string, row?: number) => void = () => {};
  readonly #model: AnyModel<Traits>;
  readonly #listeners: (() => void)[] = [];
  /** The first is in flight. */
  readonly #actions: Action[] = [];
  #failures = 0;
  #search = "";

  constructor(model: AnyModel<Traits>, signal: AbortSignal) {
    this.#model = model;
    this.signal = signal;
    this.kernel = new Kernel(model, signal);
    const changed = () => this.notify();
    model.on("change:_status", changed);
    signal.addEventListener("abort", () => model.off("change:_status", changed));
  }

  get table(): TableScene {
    return this.#model.get("_table");
  }

  get status(): Status {
    return this.#model.get("_status");
  }

  /** Differs whenever what is drawn may be wrong: a failed brush has to be drawn back, too. */
  get version(): string {
    return `${this.status.revision}.${this.#failures}`;
  }

  get isActing(): boolean {
    return this.#actions.length > 0;
  }

  /** The columns that the search finds, or null if there is no search. */
  get matches(): string[] | null {
    const search = this.#search;
    return search ? this.table.names.filter((name) => name.toLowerCase().includes(search)) : null;
  }

  get names(): string[] {
    return this.matches ?? this.table.names;
  }

  /** A column's type, as it is labelled. */
  typeOf({ name, type }: { name: string; type: string }): string {
    return this.table.texts.includes(name) ? FREE_TEXT : type;
  }

  search(text: string): void {
    this.#search = text.trim().toLowerCase();
    this.notify();
  }

  inspect(name: string | null): void {
    this.inspected = name;
    this.notify();
  }

  /** Calls `listener` now, and whenever anything here or the open tab changes. */
  watch(listener: () => void): void {
    this.#listeners.push(listener);
    listener();
  }

  notify(): void {
    for (const listener of this.#listeners) listener();
  }

  /** Actions go one at a time and in order. Of a gesture's waiting steps, only the last is sent. */
  act(kind: string, parameters: object = {}, gesture?: string): void {
    const actions = this.#actions;
    if (gesture && actions.length > 1 && actions.at(-1)?.gesture === gesture) actions.pop();
    if (actions.push({ kind, parameters, gesture }) === 1) this.#send();
  }

  brush(bars: [name: string, bars: number[]][], gesture?: string): void {
    const { edition } = this.table;
    this.act("brush", { edition, bars: Object.fromEntries(bars), gesture }, gesture);
  }

  async #send(): Promise<void> {
    this.problem = "";
    this.notify();
    for (let [next] = this.#actions; next; [next] = this.#actions) {
      await this.kernel.ask(next.kind, next.parameters).catch((error: Error) => {
        this.problem = error.message;
        this.#failures++;
      });
      this.#actions.shift();
    }
    this.notify();
  }
}

/** One of the side panel's tables or runs, shown by the kernel that holds it. */
import { type Inventory, labelOf, type Row } from "./inventory";
import { ask, kernelOf, STOPPED } from "./kernel";
import { Tab } from "./tab";

const GONE = "The kernel has restarted or stopped. Run the cell that made this, then press Reload.";

export class ListedTab extends Tab {
  #row: Row;
  #isShown = false;

  constructor(
    readonly inventory: Inventory,
    row: Row,
  ) {
    super(labelOf(row));
    this.#row = row;
    this.title.caption = `${labelOf(row)}, in ${inventory.owner.title.label}`;
    inventory.emptied.connect(this.#onEmptied, this);
    inventory.changed.connect(this.#onChanged, this);
    inventory.owner.disposed.connect(this.dispose, this);
    this.reload();
  }

  get key(): string {
    return this.#row.key;
  }

  /** Keeps the view, with its brushes, unless the name now means something else. */
  revisit(row: Row): void {
    if (!this.#isShown || row.identity !== this.#row.identity) this.reload();
  }

  async reload(): Promise<void> {
    const isWanted = this.begin();
    const { session, rendermime } = this.inventory;
    const kernel = kernelOf(session);
    this.#row = this.#listed() ?? { ...this.#row, board: null };
    this.#isShown = true;
    try {
      if (!kernel) throw new Error(STOPPED);
      // A busy kernel can make no view, but the board in its cell can be shown here too.
      const board = kernel.status === "busy" ? this.#row.board : null;
      if (board) await this.present(rendermime, board);
      else this.wait(kernel.status === "busy" ? "Waiting for the busy kernel…" : "Opening…");
      const { model } = await ask<{ model: string }>(kernel, "open", { key: this.key });
      if (isWanted() && model !== board) await this.present(rendermime, model);
    } catch (error) {
      if (!isWanted()) return;
      this.#isShown = false;
      this.fail(error);
    }
  }

  dispose(): void {
    if (this.isDisposed) return;
    const kernel = kernelOf(this.inventory.session);
    super.dispose();
    if (kernel && this.#isShown) ask(kernel, "close", { key: this.key }).catch(() => {});
  }

  /** A run that is made again has a new key, and is known by its name. */
  #listed(): Row | undefined {
    const { tables = [], runs = [] } = this.inventory.listing ?? {};
    const rows = [...tables, ...runs];
    const namesake = rows.find(({ name }) => name !== null && name === this.#row.name);
    return rows.find(({ key }) => key === this.key) ?? (this.#isShown ? undefined : namesake);
  }

  #onChanged(): void {
    const row = this.#listed();
    if (row?.name) this.title.label = this.#row.name = row.name;
  }

  #onEmptied(): void {
    this.#isShown = false;
    this.fail(GONE);
  }
}

/** The open tabs: one for each file, and one for each of a kernel's tables and runs. */
import type { ILabShell } from "@jupyterlab/application";
import { WidgetTracker } from "@jupyterlab/apputils";
import { FileTab, type Services } from "./file-tab";
import type { Inventory, Row } from "./inventory";
import { ListedTab } from "./listed-tab";
import type { Tab } from "./tab";

export class Tabs {
  readonly files = new WidgetTracker<FileTab>({ namespace: "workbench-files" });
  readonly #listed = new WidgetTracker<ListedTab>({ namespace: "workbench-listed" });
  readonly #shell: ILabShell;
  readonly #services: Services;

  constructor(shell: ILabShell, services: Services) {
    this.#shell = shell;
    this.#services = services;
  }

  async openFile(path: string): Promise<Tab> {
    await this.#services.manager.ready;
    let tab = this.files.find((each) => each.path === path);
    if (!tab) {
      tab = new FileTab(path, this.#services);
      tab.moved.connect((moved) => this.files.save(moved));
      this.files.add(tab);
      this.#shell.add(tab, "main");
    }
    this.#shell.activateById(tab.id);
    return tab;
  }

  openListed(inventory: Inventory, row: Row): void {
    let tab = this.#listed.find((each) => each.inventory === inventory && each.key === row.key);
    tab?.revisit(row);
    if (!tab) {
      tab = new ListedTab(inventory, row);
      this.#listed.add(tab);
      this.#shell.add(tab, "main", { ref: inventory.owner.id });
    }
    this.#shell.activateById(tab.id);
  }
}

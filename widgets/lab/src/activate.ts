/** Joining the parts to each other and to JupyterLab. */
import { type ILabShell, ILayoutRestorer, type JupyterFrontEnd } from "@jupyterlab/application";
import { ICommandPalette, ISessionContextDialogs } from "@jupyterlab/apputils";
import { ConsolePanel } from "@jupyterlab/console";
import { PageConfig } from "@jupyterlab/coreutils";
import { IFileBrowserFactory } from "@jupyterlab/filebrowser";
import { ILauncher } from "@jupyterlab/launcher";
import { NotebookPanel } from "@jupyterlab/notebook";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import type { Widget } from "@lumino/widgets";
import { html } from "../../src/dom";
import { addCommands, COMMANDS, continueInNotebook } from "./commands";
import { Inventory } from "./inventory";
import { ListedTab } from "./listed-tab";
import { SidePanel } from "./panel";
import style from "./style.raw.css";
import { Tabs } from "./tabs";

/** The panel stays with the last notebook or console while anything else has the focus. */
function followFocus(shell: ILabShell, panel: SidePanel): void {
  const inventories = new WeakMap<Widget, Inventory>();

  function inventoryOf(owner: NotebookPanel | ConsolePanel): Inventory {
    const { rendermime } = owner instanceof NotebookPanel ? owner.content : owner.console;
    const inventory = new Inventory(owner, owner.sessionContext, rendermime);
    inventories.set(owner, inventory);
    owner.disposed.connect(() => {
      if (panel.inventory === inventory) panel.inventory = null;
    });
    return inventory;
  }

  function follow() {
    const widget = shell.currentWidget;
    if (widget instanceof ListedTab) panel.inventory = widget.inventory;
    if (widget instanceof NotebookPanel || widget instanceof ConsolePanel) {
      panel.inventory = inventories.get(widget) ?? inventoryOf(widget);
    }
  }

  shell.currentChanged.connect(follow);
  follow();
}

/** `workbench lab FILE` asks for its table once, so a tab that was closed stays closed on reload. */
function openWished(tabs: Tabs): void {
  const path = PageConfig.getOption("workbenchTable");
  const id = PageConfig.getOption("workbenchId");
  if (!path || sessionStorage.getItem("workbenchId") === id) return;
  sessionStorage.setItem("workbenchId", id);
  tabs.openFile(path);
}

export async function activate(app: JupyterFrontEnd, shell: ILabShell): Promise<void> {
  const [rendermime, dialogs, browsers, launcher, palette, restorer] = await Promise.all([
    app.resolveRequiredService(IRenderMimeRegistry),
    app.resolveRequiredService(ISessionContextDialogs),
    app.resolveOptionalService(IFileBrowserFactory),
    app.resolveOptionalService(ILauncher),
    app.resolveOptionalService(ICommandPalette),
    app.resolveOptionalService(ILayoutRestorer),
  ]);
  document.head.append(html("style", {}, style));

  const tabs = new Tabs(shell, {
    manager: app.serviceManager,
    rendermime,
    dialogs,
    toNotebook: (tab) => continueInNotebook(app, tab),
  });
  const panel = new SidePanel({
    open: (inventory, row) => tabs.openListed(inventory, row),
    chooseKernel: ({ session }) => dialogs.selectKernel(session),
    newNotebook: () => app.commands.execute(COMMANDS.newNotebook),
  });
  shell.add(panel, "left", { rank: 250, type: "Workbench" });
  followFocus(shell, panel);

  addCommands(app, tabs, panel, browsers);
  for (const command of Object.values(COMMANDS))
    palette?.addItem({ command, category: "Workbench" });
  launcher?.add({
    command: COMMANDS.newNotebook,
    args: { isLauncher: true },
    category: "Notebook",
  });
  app.contextMenu.addItem({
    command: COMMANDS.openFile,
    args: { selected: true },
    selector: '.jp-DirListing-item[data-isdir="false"]',
    rank: 1.5,
  });

  restorer?.add(panel, panel.id);
  restorer?.restore(tabs.files, {
    command: COMMANDS.openFile,
    args: ({ path }) => ({ path }),
    name: ({ path }) => path,
  });
  app.restored.then(() => openWished(tabs));
}

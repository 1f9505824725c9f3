/** The commands, which the palette, the launcher and the file browser's menu all offer. */
import type { JupyterFrontEnd } from "@jupyterlab/application";
import { InputDialog, showErrorMessage } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import { type FileBrowser, FileDialog, type IFileBrowserFactory } from "@jupyterlab/filebrowser";
import { FileTab } from "./file-tab";
import { icon } from "./icon";
import { labelOf } from "./inventory";
import { kernelOf, pythonKernel } from "./kernel";
import { cellsReading, STUDIO_CELLS, startNotebook } from "./notebook";
import type { SidePanel } from "./panel";
import { Tab } from "./tab";
import type { Tabs } from "./tabs";

export const COMMANDS = {
  openFile: "workbench:open-file",
  newNotebook: "workbench:new-notebook",
  showPanel: "workbench:show-panel",
  openListed: "workbench:open-listed",
  reload: "workbench:reload",
  toNotebook: "workbench:to-notebook",
};

/** The reader goes by a file's content. Its name only decides whether the menu offers it. */
const TABLE_NAME =
  /\.(csv|tsv|tab|psv|txt|dat|data|parquet|pq|arrow|feather|ipc|xls[xm]?|json|jsonl|ndjson|gz|tgz|bz2|xz|zst|lz4|zip|tar)$/i;

function selectedTables(browser: FileBrowser | null | undefined): string[] {
  const items = [...(browser?.selectedItems() ?? [])];
  return items.filter((i) => i.type !== "directory" && TABLE_NAME.test(i.name)).map((i) => i.path);
}

export function continueInNotebook(app: JupyterFrontEnd, { path, sheet, session }: FileTab) {
  const kernelName = kernelOf(session)?.name ?? pythonKernel(app.serviceManager);
  return startNotebook(app, { cwd: PathExt.dirname(path), kernelName }, cellsReading(path, sheet));
}

export function addCommands(
  app: JupyterFrontEnd,
  tabs: Tabs,
  panel: SidePanel,
  browsers: IFileBrowserFactory | null,
): void {
  const { commands, shell } = app;
  const browser = () => browsers?.tracker.currentWidget;

  async function chooseFiles(): Promise<string[]> {
    const model = browser()?.model;
    if (!model) return [];
    const options = { manager: model.manager, title: "Open in Workbench", defaultPath: model.path };
    const chosen = (await FileDialog.getOpenFiles(options)).value ?? [];
    return chosen.filter(({ type }) => type !== "directory").map(({ path }) => path);
  }

  commands.addCommand(COMMANDS.openFile, {
    label: ({ selected }) => (selected ? "Open in Workbench" : "Open a File in Workbench…"),
    icon: ({ selected }) => (selected ? icon : undefined),
    isVisible: ({ selected }) => !selected || selectedTables(browser()).length > 0,
    async execute({ path, selected }) {
      if (typeof path === "string") return tabs.openFile(path);
      const paths = selected ? selectedTables(browser()) : await chooseFiles();
      for (const each of paths) await tabs.openFile(each);
    },
  });

  commands.addCommand(COMMANDS.newNotebook, {
    label: ({ isLauncher }) => (isLauncher ? "Workbench" : "New Workbench Notebook"),
    caption: "Start a notebook that explores a table and trains a model",
    icon: ({ isLauncher }) => (isLauncher ? icon : undefined),
    execute({ cwd }) {
      const folder = typeof cwd === "string" ? cwd : (browser()?.model.path ?? "");
      const kernelName = pythonKernel(app.serviceManager);
      return startNotebook(app, { cwd: folder, kernelName }, STUDIO_CELLS);
    },
  });

  commands.addCommand(COMMANDS.showPanel, {
    label: "Show Workbench Tables and Runs",
    execute: () => shell.activateById(panel.id),
  });

  commands.addCommand(COMMANDS.openListed, {
    label: "Open a Table or Run in Workbench…",
    isEnabled: () => Boolean(panel.inventory && kernelOf(panel.inventory.session)),
    async execute() {
      const { inventory } = panel;
      if (!inventory) return;
      const title = "Open a Table or Run";
      if (!inventory.listing || kernelOf(inventory.session)?.status !== "busy") {
        await inventory.refresh();
      }
      const rows = [...(inventory.listing?.tables ?? []), ...(inventory.listing?.runs ?? [])];
      if (rows.length === 0) {
        return showErrorMessage(title, inventory.problem ?? "This kernel has no table or run yet.");
      }
      const items = rows.map((row, index) => `${index + 1}. ${labelOf(row)}: ${row.status}`);
      const { value } = await InputDialog.getItem({ title, items, okLabel: "Open" });
      const row = rows[items.indexOf(value ?? "")];
      if (row) tabs.openListed(inventory, row);
    },
  });

  commands.addCommand(COMMANDS.reload, {
    label: "Reload Workbench Tab",
    isEnabled: () => shell.currentWidget instanceof Tab,
    execute: () => shell.currentWidget instanceof Tab && shell.currentWidget.reload(),
  });

  commands.addCommand(COMMANDS.toNotebook, {
    label: "Open Workbench Tab in a Notebook",
    isEnabled: () => shell.currentWidget instanceof FileTab,
    execute: () =>
      shell.currentWidget instanceof FileTab && continueInNotebook(app, shell.currentWidget),
  });
}

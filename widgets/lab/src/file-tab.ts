/**
 * A file in the explorer, on a kernel of its own. It is no JupyterLab document, since those are
 * sent whole to the browser and copied to a checkpoint.
 */
import { type ISessionContextDialogs, SessionContext, Toolbar } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { INotebookModel } from "@jupyterlab/notebook";
import type { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import type { Contents, ServiceManager } from "@jupyterlab/services";
import { notebookIcon, ToolbarButton, Toolbar as Tools } from "@jupyterlab/ui-components";
import { Signal } from "@lumino/signaling";
import { Widget } from "@lumino/widgets";
import { html } from "../../src/dom";
import { ask, isRestarting, kernelOf, pythonKernel, STOPPED, UnfitKernel } from "./kernel";
import { type Remedy, Tab } from "./tab";

const DIED = "The kernel died, perhaps because the table does not fit in memory.";

interface Opened {
  model: string;
  warnings: string[];
  sheets: string[];
  sheet: string | null;
}

export interface Services {
  manager: ServiceManager.IManager;
  rendermime: IRenderMimeRegistry;
  dialogs: ISessionContextDialogs;
  toNotebook: (tab: FileTab) => void;
}

export class FileTab extends Tab {
  /** Emitted when the file has been renamed or moved. */
  readonly moved = new Signal<this, void>(this);
  readonly session: SessionContext;
  readonly #services: Services;
  readonly #rendermime: IRenderMimeRegistry;
  readonly #sheets = html("select", { "aria-label": "Sheet", hidden: "" });
  #starting: Promise<void> | undefined;
  #hasStarted = false;
  #loss: string | undefined;
  #hasWidgets: Promise<void> | undefined;

  constructor(path: string, services: Services) {
    super(PathExt.basename(path));
    const { manager, rendermime, dialogs, toNotebook } = services;
    this.#services = services;
    this.#rendermime = rendermime.clone();
    this.title.caption = path;
    // The server starts a kernel in the folder of its session's path, and finds it again by that.
    this.session = new SessionContext({
      kernelManager: manager.kernels,
      sessionManager: manager.sessions,
      specsManager: manager.kernelspecs,
      path: manager.contents.localPath(path),
      name: path,
      type: "workbench",
      kernelPreference: { name: pythonKernel(manager) },
    });
    const label = "Open in a notebook";
    const onClick = () => toNotebook(this);
    this.toolbar.addItem("notebook", new ToolbarButton({ icon: notebookIcon, label, onClick }));
    const sheets = html("div", { class: "jp-Workbench-sheets" }, this.#sheets);
    this.toolbar.addItem("sheets", new Widget({ node: sheets }));
    this.toolbar.addItem("spacer", Tools.createSpacerItem());
    this.toolbar.addItem("kernel", Toolbar.createKernelNameItem(this.session, dialogs));
    this.#sheets.addEventListener("change", () => this.reload());
    manager.contents.fileChanged.connect(this.#onFileChanged, this);
    this.#open(false);
  }

  get path(): string {
    return this.title.caption;
  }

  /** The sheet that the person chose, if any. */
  get sheet(): string | null {
    return this.#sheets.value || null;
  }

  reload(): void {
    this.#open(true);
  }

  dispose(): void {
    if (this.isDisposed) return;
    super.dispose();
    // A kernel that is still starting can be shut down only once it is there.
    Promise.resolve(this.#starting)
      .then(() => this.session.shutdown())
      .catch(() => {})
      .finally(() => this.session.dispose());
  }

  async #start(): Promise<void> {
    const { session } = this;
    if (!this.#hasStarted) {
      this.#hasStarted = true;
      await session.initialize();
      session.statusChanged.connect(this.#onStatus, this);
      session.kernelChanged.connect(this.#onKernel, this);
      return;
    }
    // Until the next poll, a session that has ended would still offer its dead kernel.
    await this.#services.manager.sessions.refreshRunning();
    // The session's name is the path that the file had when the kernel started beside it.
    const isLeftBehind = PathExt.dirname(session.name) !== PathExt.dirname(this.path);
    const kernel = kernelOf(session);
    if (kernel && !isLeftBehind) return;
    await session.changeKernel({ name: kernel?.name ?? session.kernelPreference.name });
    await session.session?.setName(this.path);
  }

  /** ipywidgets offers its manager to notebooks only, so the tab plays the part of an empty one. */
  async #addWidgets(): Promise<void> {
    const { registerWidgetManager } = await import("@jupyter-widgets/jupyterlab-manager");
    const notebook = {
      sessionContext: this.session,
      saveState: new Signal(this),
      model: { getMetadata: () => undefined },
    } as unknown as DocumentRegistry.IContext<INotebookModel>;
    registerWidgetManager(notebook, this.#rendermime, [].values());
  }

  async #open(again: boolean): Promise<void> {
    const isWanted = this.begin();
    this.#loss = undefined;
    try {
      this.wait("Starting a kernel…");
      this.#starting ??= this.#start().finally(() => {
        this.#starting = undefined;
      });
      await this.#starting;
      if (!isWanted()) return;
      const kernel = kernelOf(this.session);
      if (!kernel) throw new UnfitKernel("No Python kernel could be started.");
      this.#hasWidgets ??= this.#addWidgets();
      await this.#hasWidgets;
      if (!isWanted()) return;
      const name = this.title.label;
      this.wait(`Reading ${name}…`);
      const opened = await ask<Opened>(kernel, "file", { name, sheet: this.sheet, again });
      if (!isWanted()) return;
      this.#offer(opened);
      await this.present(this.#rendermime, opened.model, opened.warnings);
    } catch (error) {
      if (isWanted()) this.fail(error, ...this.#remedies(error));
    }
  }

  #offer({ sheets, sheet }: Opened): void {
    const options = sheets.map((name) => new Option(name, name));
    this.#sheets.replaceChildren(new Option("Choose a sheet…", ""), ...options);
    this.#sheets.value = sheet ?? "";
    this.#sheets.hidden = sheets.length < 2;
  }

  #remedies(error: unknown): Remedy[] {
    const retry: Remedy = ["Try again", () => this.reload()];
    const choose = () => this.#services.dialogs.selectKernel(this.session);
    return error instanceof UnfitKernel ? [["Choose a kernel", choose], retry] : [retry];
  }

  /** The news comes more than once, and a second notice would take the button from under a click. */
  #lose(reason: string): void {
    if (this.#loss === reason) return;
    this.#loss = reason;
    this.fail(reason, ["Open the file again", () => this.reload()]);
  }

  #onStatus(): void {
    if (this.#starting) return;
    const status = kernelOf(this.session)?.status ?? "unknown";
    if (status === "dead") this.#lose(STOPPED);
    else if (isRestarting(status)) this.#lose(DIED);
  }

  #onKernel(): void {
    if (this.#starting) return;
    if (kernelOf(this.session)) this.reload();
    else this.#lose(STOPPED);
  }

  #onFileChanged(_: unknown, { type, oldValue, newValue }: Contents.IChangedArgs): void {
    const [before, after] = [oldValue?.path, newValue?.path];
    if (type !== "rename" || !before || !after) return;
    if (!`${this.path}/`.startsWith(`${before}/`)) return;
    this.title.caption = after + this.path.slice(before.length);
    this.title.label = PathExt.basename(this.path);
    const local = this.#services.manager.contents.localPath(this.path);
    this.session.session?.setPath(local).catch(() => {});
    this.moved.emit();
  }
}

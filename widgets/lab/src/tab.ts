/** A tab in the main area that shows one of a kernel's views, or says why it cannot. */
import { MainAreaWidget } from "@jupyterlab/apputils";
import { type IRenderMimeRegistry, MimeModel } from "@jupyterlab/rendermime";
import { refreshIcon, ToolbarButton } from "@jupyterlab/ui-components";
import { Panel, Widget } from "@lumino/widgets";
import { button, html } from "../../src/dom";
import { icon } from "./icon";

const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";

export type Remedy = [label: string, action: () => void];

export function notice(role: "status" | "alert", text: string, ...remedies: Remedy[]) {
  const styled = { class: "jp-Button jp-mod-styled jp-mod-accept" };
  const buttons = remedies.map(([label, action]) => button(styled, action, label));
  const row = buttons.length > 0 && html("div", {}, ...buttons);
  return html("div", { class: "jp-Workbench-notice" }, html("p", { role }, text), row);
}

export abstract class Tab extends MainAreaWidget<Panel> {
  #turn = 0;

  constructor(label: string) {
    super({ content: new Panel() });
    this.title.label = label;
    this.title.icon = icon;
    this.content.addClass("jp-Workbench-tab");
    const onClick = () => this.reload();
    this.toolbar.addItem(
      "reload",
      new ToolbarButton({ icon: refreshIcon, label: "Reload", onClick }),
    );
  }

  /** Show the subject as it is now. */
  abstract reload(): void;

  /** Starts an attempt to fill the tab, and gives a test of whether it is still the latest. */
  protected begin(): () => boolean {
    const turn = ++this.#turn;
    return () => turn === this.#turn && !this.isDisposed;
  }

  #replace(...widgets: Widget[]): void {
    for (const widget of [...this.content.widgets]) widget.dispose();
    for (const widget of widgets) this.content.addWidget(widget);
  }

  protected wait(text: string): void {
    this.#replace(new Widget({ node: notice("status", text) }));
  }

  /** Ends any attempt that is under way. */
  protected fail(error: unknown, ...remedies: Remedy[]): void {
    if (!this.begin()()) return;
    const text = error instanceof Error ? error.message : String(error);
    this.#replace(new Widget({ node: notice("alert", text, ...remedies) }));
  }

  protected present(rendermime: IRenderMimeRegistry, model: string, warnings: string[] = []) {
    const renderer = rendermime.createRenderer(WIDGET_VIEW);
    const lines = warnings.map((text) => html("p", { class: "jp-Workbench-warning" }, text));
    this.#replace(...lines.map((node) => new Widget({ node })), renderer);
    const data = { [WIDGET_VIEW]: { model_id: model, version_major: 2, version_minor: 0 } };
    return renderer.renderModel(new MimeModel({ data, trusted: true }));
  }
}

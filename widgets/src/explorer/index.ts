/** The explorer: tabs over one selection, a column's card beside them, and the footer. */
import type { RenderProps } from "@anywidget/types";
import { button, failure, frame, html, isolated } from "../dom";
import { type Tab, tabs } from "../tabs";
import { attachTooltip } from "../tooltip";
import { columnsPanel } from "./columns";
import { comparisonPanel } from "./comparison";
import { field } from "./controls";
import { findingsPanel } from "./findings";
import { footer } from "./footer";
import { gapsPanel } from "./gaps";
import { inspector } from "./inspector";
import { provenance } from "./provenance";
import { relationsPanel } from "./relations";
import { Rows } from "./rows";
import { Session, type Traits } from "./session";
import { targetPanel } from "./target";
import { textsPanel } from "./texts";

function tabsOf(session: Session, rows: Rows) {
  const show = (name: string) => {
    views.open(name, { focus: true });
    session.notify();
  };
  const showRow = (row: number) => {
    show("Rows");
    rows.scrollToRow(row);
  };
  const findings = findingsPanel(session, {
    count: (number) => views.count("Findings", number),
    showGaps: () => show("Missing"),
  });
  let texts: ReturnType<typeof textsPanel> | undefined;
  const makeTexts = () => {
    texts = textsPanel(session);
    return texts.element;
  };
  const textTabs: Tab[] = session.table.texts.length ? [["Text", makeTexts]] : [];
  session.showText = (column, row) => {
    session.inspect(null);
    show("Text");
    texts?.turnTo(column, row);
  };
  const views = tabs("Views of the table", [
    ["Rows", () => rows.element],
    ["Columns", () => columnsPanel(session)],
    ...textTabs,
    ["Correlations", () => relationsPanel(session)],
    ["Missing", () => gapsPanel(session, showRow)],
    ["Target", () => targetPanel(session)],
    ["Findings", () => findings],
    ["Compare", () => comparisonPanel(session)],
  ]);
  // A panel rests while it is hidden, and catches up when it is opened.
  for (const name of ["click", "keydown"])
    views.list.addEventListener(name, () => session.notify());
  return views;
}

function tools(session: Session, view: HTMLElement, onTrain: () => void): HTMLElement {
  const search = field("Search columns", "search");
  search.addEventListener("input", () => session.search(search.value));
  const tip = "Stretch the selection's bars to show their shape";
  const magnify = button({ class: "wb-button", "aria-pressed": "false", "data-tip": tip }, () => {
    magnify.ariaPressed = String(view.toggleAttribute("data-magnified"));
  });
  magnify.append("Magnify");
  const legend = html("span", { class: "wb-legend" });
  session.watch(() => {
    const { isFiltered, target } = session.status;
    view.toggleAttribute("data-filtered", isFiltered);
    magnify.disabled = !isFiltered;
    legend.hidden = target === null;
    legend.replaceChildren(isolated(target ?? ""));
  });
  const train = button({ class: "wb-button wb-primary" }, onTrain);
  train.append(session.status.sweep ? "Train on the sample…" : "Train…");
  return html("div", { class: "wb-tools" }, legend, magnify, search, train);
}

function attachUndo(view: HTMLElement, session: Session): void {
  view.addEventListener("keydown", (event) => {
    const isUndo = event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey);
    if (!isUndo || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    session.act(event.shiftKey ? "redo" : "undo");
  });
}

/** The place under the explorer where the studio appears, once the kernel has made one. */
function studioPlace({ model, host, signal }: RenderProps<Traits>) {
  const element = html("div");
  let isAskedFor = false;
  const scroll = () => element.scrollIntoView({ block: "nearest", behavior: "smooth" });

  async function embed() {
    const reference = model.get("_studio");
    const el = html("div");
    element.replaceChildren(el);
    try {
      if (reference) await (await host.getWidget(reference)).render({ el, signal });
      if (isAskedFor) scroll();
    } catch (error) {
      el.append(failure(error));
    }
  }

  model.on("change:_studio", embed);
  signal.addEventListener("abort", () => model.off("change:_studio", embed));
  embed();
  const reveal = () => {
    isAskedFor = true;
    scroll();
  };
  return { element, reveal };
}

function render(props: RenderProps<Traits>) {
  const { model, el, signal } = props;
  const session = new Session(model, signal);
  const views = tabsOf(session, new Rows(session, model.get("_opening")));
  const view = frame("wb-explorer", "Table explorer");
  const studio = studioPlace(props);
  const train = () => {
    session.act("train");
    studio.reveal();
  };
  view.append(
    html("header", {}, views.list, tools(session, view, train)),
    html("div", { class: "wb-body" }, ...views.panels, inspector(session)),
    provenance(session),
    ...footer(session),
  );
  let { picks } = session.status;
  session.watch(() => {
    if (picks === session.status.picks) return;
    picks = session.status.picks;
    views.open("Rows");
    view.scrollIntoView({ block: "nearest" });
    session.notify();
  });
  attachTooltip(view);
  attachUndo(view, session);
  el.append(view, studio.element);
  session.notify();
  // Changes made before this view existed may not have reached it.
  session.kernel.ask("resend").catch(() => {});
}

export default { render };

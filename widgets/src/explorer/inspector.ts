/** One column's card beside the table, with what can be done to the column. */
import { Card } from "../charts/card";
import { proseSections } from "../charts/prose";
import { button, html, isolated, note } from "../dom";
import type { ColumnScene, TextScene } from "../scenes";
import { field, form, refill } from "./controls";
import type { ValuesScene } from "./scenes";
import type { Session } from "./session";
import { Work } from "./work";

const CASTS: Record<string, string[]> = {
  bool: ["int", "float", "text"],
  int: ["text", "float", "bool"],
  float: ["int", "text", "bool"],
  text: ["float", "int", "datetime", "bool"],
};

interface Part {
  element: HTMLElement;
  refresh?(): void;
}

const section = (title: string, ...children: Node[]) =>
  html("section", {}, html("h4", {}, title), ...children);

function rangeFilter(session: Session, column: string): Part {
  const [low, high] = [field("From"), field("To")];
  const send = () => session.act("bound", { column, low: low.value, high: high.value });
  return { element: section("Keep a range, ends included", form("Filter", send, low, high)) };
}

function valueFilter(session: Session, column: string): Part {
  const search = field("Find a value", "search");
  const list = html("div", { class: "wb-values" });
  const work = new Work<ValuesScene>(session, "Searching", (scene) => {
    const options = scene.items.map(({ value, rows, isOn }) => {
      const attributes = { "aria-pressed": String(Boolean(isOn)), "data-key": value };
      const toggle = () => session.act("toggle", { column, value });
      return button(attributes, toggle, isolated(value || '""'), html("span", {}, rows));
    });
    refill(list, ...options, note(scene.note));
  });
  const refresh = () => work.want("values", { column, search: search.value });
  search.addEventListener("input", refresh);
  return { element: section("Keep values", search, list, work.element), refresh };
}

function words(session: Session, column: string): Part {
  const sections = html("div", { class: "wb-prose" });
  const work = new Work<TextScene>(session, "Counting the words", (scene) =>
    sections.replaceChildren(...proseSections(scene)),
  );
  const open = button({ class: "wb-button" }, () => session.showText(column), "Map the texts");
  return {
    element: html("div", {}, sections, html("section", {}, open), work.element),
    refresh: () => work.want("text.words", { column }),
  };
}

function changes(session: Session, column: string, type: string): Part {
  const isTarget = () => session.status.target === column;
  const aim = button({ class: "wb-button" }, () =>
    session.act("set_target", { column: isTarget() ? null : column }),
  );
  const exclude = button(
    { class: "wb-button" },
    () => session.act("exclude", { column }),
    "Exclude",
  );
  const kinds = (CASTS[type] ?? ["text"]).map((kind) => html("option", {}, kind));
  const kind = html("select", { class: "wb-entry", "aria-label": "New type" }, ...kinds);
  const value = field("Value");
  const element = section(
    "Change the column",
    html("div", { class: "wb-buttons" }, aim, exclude),
    form("Cast", () => session.act("cast", { column, kind: kind.value }), kind),
    form("Treat as missing", () => session.act("blank", { column, text: value.value }), value),
  );
  const refresh = () => {
    const label = isTarget() ? "Stop using as target" : "Use as target";
    if (aim.textContent !== label) aim.textContent = label;
  };
  return { element, refresh };
}

function parts(session: Session, name: string, type: string): Part[] {
  const card = new Card(name, session);
  const work = new Work<ColumnScene[]>(session, "Describing", ([column], version) => {
    if (column) card.draw({ ...column, type: session.typeOf(column) }, version);
  });
  const figures = {
    element: html("div", {}, card.element, work.element),
    refresh: () => work.want("cards", { names: [name] }),
  };
  const filters =
    type === "bool" ? [] : [(type === "text" ? valueFilter : rangeFilter)(session, name)];
  const prose = session.table.texts.includes(name) ? [words(session, name)] : [];
  return [figures, ...prose, ...filters, changes(session, name, type)];
}

export function inspector(session: Session): HTMLElement {
  const element = html("aside", {
    class: "wb-inspector",
    tabindex: -1,
    "aria-label": "Column card",
  });
  const close = () => session.inspect(null);
  const closer = button({ class: "wb-close", "aria-label": "Close the card" }, close, "×");
  let opener: Element | null = null;
  let subject = "";
  let shown: Part[] = [];

  element.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  session.watch(() => {
    const { inspected, table } = session;
    const type = inspected === null ? undefined : table.types[table.names.indexOf(inspected)];
    const wanted = type ? `${type} ${inspected}` : "";
    if (!type) session.inspected = null;
    if (!type && element.matches(":focus-within") && opener instanceof HTMLElement) opener.focus();
    element.hidden = !type;
    if (wanted !== subject) {
      subject = wanted;
      shown = type && inspected !== null ? parts(session, inspected, type) : [];
      if (!element.matches(":focus-within")) opener = document.activeElement;
      element.replaceChildren(closer, ...shown.map((part) => part.element));
      if (type) element.focus({ preventScroll: true });
    }
    for (const part of shown) part.refresh?.();
  });
  return element;
}

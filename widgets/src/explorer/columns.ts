/** The Columns tab: a card for each column, a page at a time. */
import { Card } from "../charts/card";
import { button, html, note } from "../dom";
import type { ColumnScene } from "../scenes";
import { arrange, grouped, pane, scroller, toolbar } from "./controls";
import type { Session } from "./session";
import { Work } from "./work";

const PAGE = 24;

export function columnsPanel(session: Session): HTMLElement {
  const list = html("div", { class: "wb-cards" });
  const caption = note("");
  const turn = (text: string, pages: number) =>
    button({ class: "wb-button" }, () => show(first + pages * PAGE), text);
  const [previous, next] = [turn("Previous", -1), turn("Next", 1)];
  let cards = new Map<string, Card>();
  let first = 0;

  const work = new Work<ColumnScene[]>(session, "Describing the columns", (columns, version) => {
    const drawn = columns.map((column) => {
      const { name } = column;
      const card = cards.get(name) ?? new Card(name, session, () => session.inspect(name));
      card.draw({ ...column, type: session.typeOf(column) }, version);
      return [name, card] as const;
    });
    cards = new Map(drawn);
    arrange(
      list,
      drawn.map(([, card]) => card.element),
    );
  });

  function show(from: number) {
    const { names, status } = session;
    first = from < names.length ? from : 0;
    const end = Math.min(names.length, first + PAGE);
    const isPaged = names.length > PAGE;
    const page = isPaged ? `Columns ${first + 1} to ${end} of ${grouped(names.length)}. ` : "";
    const rows = status.isFiltered ? "the selected rows" : "all rows";
    caption.textContent = names.length
      ? `${page}The figures are of ${rows}. Click a name for more.`
      : "No column's name contains that.";
    Object.assign(previous, { hidden: !isPaged, disabled: first === 0 });
    Object.assign(next, { hidden: !isPaged, disabled: end === names.length });
    work.want("cards", { names: names.slice(first, end) });
  }

  const tools = toolbar(caption, previous, next);
  const element = pane("wb-columns", tools, scroller("Columns", list), work.element);
  session.watch(() => show(first));
  return element;
}

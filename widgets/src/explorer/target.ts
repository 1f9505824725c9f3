/** The Target tab: the columns ranked against the target, each with its curve. */
import { Card } from "../charts/card";
import { headroom, track, upright } from "../charts/marks";
import { button, html, isolated, note, sentence } from "../dom";
import type { ColumnScene } from "../scenes";
import { pane, refill, scroller, toolbar } from "./controls";
import type { RankingScene } from "./scenes";
import type { Session } from "./session";
import { Work } from "./work";

function chooser(session: Session): HTMLElement {
  const select = html("select", { class: "wb-entry" });
  let names: string[] = [];
  select.addEventListener("change", () =>
    session.act("set_target", { column: names[select.selectedIndex - 1] ?? null }),
  );
  session.watch(() => {
    if (names !== session.table.names) {
      names = session.table.names;
      select.replaceChildren(...["(none)", ...names].map((name) => html("option", {}, name)));
    }
    const { target } = session.status;
    if (!session.isActing) select.selectedIndex = target === null ? 0 : names.indexOf(target) + 1;
  });
  select.ariaLabel = "Target column";
  return html("label", {}, "Target ", select);
}

function thumbnail(column: ColumnScene | undefined): HTMLElement {
  const element = html("div", { class: "wb-thumbnail", "aria-hidden": "true" });
  if (!column || column.sentence) return element;
  element.style.setProperty("--headroom", String(headroom(column)));
  element.append(...upright(column).slice(0, 1));
  return element;
}

export function targetPanel(session: Session): HTMLElement {
  const list = scroller("Ranking");
  const detail = html("div", { class: "wb-detail" });
  let card: { name: string; view: Card } | undefined;

  const cardWork = new Work<ColumnScene[]>(session, "Describing", ([column], version) => {
    if (column && column.name === card?.name) card.view.draw(column, version);
  });
  const rankWork = new Work<RankingScene>(session, "Ranking", ({ items, charts, note: text }) => {
    const ranks = items.map(({ name, size, text: score }, index) => {
      const parts = [
        isolated(name),
        track(size),
        html("span", {}, score),
        thumbnail(charts[index]),
      ];
      return html(
        "li",
        {},
        button({ class: "wb-rank", "data-key": name }, () => open(name), ...parts),
      );
    });
    if (ranks.length) refill(list, html("ol", { class: "wb-ranking" }, ...ranks), note(text));
    else refill(list, sentence(text));
    open(items.some(({ name }) => name === card?.name) ? card?.name : items[0]?.name);
  });

  function open(name: string | undefined) {
    if (name !== card?.name) {
      card = name === undefined ? undefined : { name, view: new Card(name, session) };
      detail.replaceChildren(...(card ? [card.view.element] : []));
    }
    for (const rank of list.querySelectorAll("button")) {
      rank.ariaPressed = String(rank.dataset.key === name);
    }
    if (card) cardWork.want("cards", { names: [card.name] });
    else cardWork.forget();
  }

  const left = pane("wb-ranks", toolbar(chooser(session)), list, rankWork.element);
  const element = html(
    "div",
    { class: "wb-split" },
    left,
    pane("wb-curve", detail, cardWork.element),
  );
  session.watch(() => {
    open(card && session.table.names.includes(card.name) ? card.name : undefined);
    rankWork.want("ranking", { names: session.matches });
  });
  return element;
}

/** The Compare tab: the selection beside the other rows, or beside a second table. */
import { factList } from "../charts/card";
import { findings } from "../charts/findings";
import { ends, track, typeLabel } from "../charts/marks";
import { html, isolated, note, sentence } from "../dom";
import { uploadButton } from "../transfers";
import { choice, pane, refill, scroller, toolbar } from "./controls";
import type { ComparisonScene, OverlayScene } from "./scenes";
import type { Session } from "./session";
import { Work } from "./work";

const NO_OTHER = "Choose a file above, or call view.compare(table), to compare with another table.";

function upright({ name, bars }: OverlayScene, labels: string[]): HTMLElement {
  const pairs = bars.map(({ kind, tip, a, b }) =>
    html(
      "div",
      { class: "wb-bar", "data-kind": kind, "data-tip": tip },
      a > 0 && html("i", { style: `height:${a}%` }),
      b > 0 && html("b", { style: `height:${b}%` }),
    ),
  );
  const attributes = { class: "wb-histogram", role: "img", "aria-label": `Histograms of ${name}` };
  return html("div", attributes, html("div", { class: "wb-bars" }, ...pairs), ends(labels));
}

function listed({ bars }: OverlayScene): HTMLElement {
  const lines = bars.map(({ kind, tip, label, shares, a, b }) =>
    html(
      "div",
      { class: "wb-category", "data-kind": kind, "data-tip": tip },
      isolated(label),
      track(a, b > 0 && html("b", { style: `width:${b}%` })),
      html("span", {}, shares),
    ),
  );
  return html("div", { class: "wb-categories" }, ...lines);
}

function card(column: OverlayScene): HTMLElement {
  return html(
    "article",
    { class: "wb-card wb-overlay", "aria-label": column.name },
    html("header", {}, html("h3", {}, isolated(column.name)), typeLabel(column)),
    column.ends ? upright(column, column.ends) : listed(column),
    factList("", column.facts),
  );
}

export function comparisonPanel(session: Session): HTMLElement {
  const side = choice("Compare with", { rest: "Unselected rows", other: "Another table" }, refresh);
  const keys = html("span", { class: "wb-keys" });
  const body = scroller("Comparison");
  let others = -1;

  function draw(scene: ComparisonScene) {
    keys.replaceChildren(...scene.keys.map((text) => html("span", {}, text)));
    if (scene.cards.length + (scene.findings?.count ?? 0) === 0) {
      return refill(body, sentence(scene.note));
    }
    const cards = html("div", { class: "wb-cards" }, ...scene.cards.map(card));
    const found = scene.findings?.count ? findings(scene.findings) : [];
    refill(body, ...found, cards, note(scene.note));
  }

  const lacksOther = () => side.value === "other" && !session.status.hasOther;
  const work = new Work<ComparisonScene>(
    session,
    "Comparing",
    (scene) => lacksOther() || draw(scene),
  );

  function refresh() {
    if (!lacksOther()) return work.want("comparison", { side: side.value, names: session.matches });
    work.forget();
    draw({ keys: [], cards: [], findings: null, note: NO_OTHER });
  }

  const file = uploadButton(session.kernel, "Choose a file…", "upload");
  const element = pane("wb-compare", toolbar(side.element, keys, file), body, work.element);
  session.watch(() => {
    const { status } = session;
    const isNew = status.others !== others;
    others = status.others;
    side.set(isNew ? (status.hasOther ? "other" : "rest") : side.value);
  });
  return element;
}

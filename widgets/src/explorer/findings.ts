/** The Findings tab, whose buttons mend the table. */
import { findings } from "../charts/findings";
import { button, isolated, note, noteList } from "../dom";
import { choice, pane, refill, scroller, toolbar } from "./controls";
import type { Mendable, MendableScene } from "./scenes";
import type { Session } from "./session";
import { Work } from "./work";

/** A table of up to this many cells is checked unasked, so that the tab can show a count. */
const MOST_EAGER_CELLS = 10_000_000;
const MOST_EAGER_COLUMNS = 200;
/** The first screen and the first brush come before that. */
const EAGER_DELAY_MS = 500;

interface Links {
  count(findings: number): void;
  showGaps(): void;
}

export function findingsPanel(session: Session, links: Links): HTMLElement {
  const scope = choice("Rows to check", { all: "All rows", selected: "Selected rows" }, refresh);
  const body = scroller("Findings");

  function buttons({ remedies, column, isAboutGaps }: Mendable): Node[] {
    const mends = remedies.map(({ token, label }) => {
      const attributes = { class: "wb-button", "data-key": token };
      return button(attributes, () => session.act("mend", { token }), isolated(label));
    });
    const look = isAboutGaps ? links.showGaps : () => session.inspect(column);
    const label = isAboutGaps ? "See the gaps" : "See the column";
    return column === null ? mends : [...mends, button({ class: "wb-link" }, look, label)];
  }

  function draw(scene: MendableScene) {
    const wasUnfolded = body.querySelector("details")?.open ?? false;
    refill(body, ...findings(scene, buttons), noteList(scene.notes));
    body.querySelector("details")?.toggleAttribute("open", wasUnfolded);
    links.count(scene.count);
  }

  const { rows, names } = session.table;
  const isEager =
    !session.status.sweep &&
    names.length <= MOST_EAGER_COLUMNS &&
    rows * names.length <= MOST_EAGER_CELLS;
  const work = new Work(session, "Checking the table", draw, { isEager });
  let isDue = false;

  function refresh() {
    const { table, status, version } = session;
    const isInSight = element.isConnected && !element.closest("[hidden]");
    if (!isInSight && !(isDue && isEager && scope.value === "all")) return;
    // A brush changes nothing about the findings of all rows.
    const subject = scope.value === "all" ? `${table.edition} ${status.target}` : version;
    work.want("findings", { scope: scope.value }, subject);
  }

  const tools = toolbar(scope.element, note("A button changes all rows, and can be undone."));
  const element = pane("wb-checks", tools, body, work.element);
  session.watch(refresh);
  const timer = setTimeout(() => {
    isDue = true;
    refresh();
  }, EAGER_DELAY_MS);
  session.signal.addEventListener("abort", () => clearTimeout(timer));
  return element;
}

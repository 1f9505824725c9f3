/** The Missing tab: where along the rows each column has its gaps. */
import { button, html, isolated, note, sentence } from "../dom";
import { grouped, pane, refill, scroller } from "./controls";
import type { GapsScene } from "./scenes";
import type { Session } from "./session";
import { Work } from "./work";

function strips(name: string, gaps: number[], bounds: number[], showRow: (row: number) => void) {
  const spans = gaps.map((missing, strip) => {
    const [start = 0, end = 0] = bounds.slice(strip, strip + 2);
    return { start, end, missing, share: missing / (end - start) };
  });
  const most = Math.max(...spans.map(({ share }) => share));
  const bars = spans.map(({ start, end, missing, share }) => {
    const where = `rows ${grouped(start + 1)} to ${grouped(end)}`;
    const tip = `${grouped(missing)} missing in ${where}\nClick to go there`;
    const fill = missing > 0 && html("i", { style: `height:${(100 * share) / most}%` });
    const bar = html("div", { class: "wb-bar", "data-kind": "missing", "data-tip": tip }, fill);
    bar.addEventListener("click", () => showRow(start));
    return bar;
  });
  const worst = spans.find(({ share }) => share === most);
  const label = `Gaps of ${name}, thickest from row ${grouped((worst?.start ?? 0) + 1)}`;
  return html("div", { class: "wb-bars", role: "img", "aria-label": label }, ...bars);
}

export function gapsPanel(session: Session, showRow: (row: number) => void): HTMLElement {
  const body = scroller("Missing values");
  const work = new Work<GapsScene>(session, "Finding the gaps", (scene) => {
    if (scene.lines.length === 0) return refill(body, sentence(scene.note));
    const lines = scene.lines.map(({ name, text, gaps, isOn, sharesGaps }) => {
      const attributes = {
        "aria-pressed": String(isOn),
        "data-tip": `Keep the rows that lack ${name}`,
        "data-key": name,
      };
      const toggle = () => session.act("gaps", { column: name });
      return html(
        "div",
        { "data-shared": sharesGaps ? "" : undefined },
        button(attributes, toggle, isolated(name), html("span", {}, text)),
        strips(name, gaps, scene.bounds, showRow),
      );
    });
    const { sort } = session.status;
    const order = sort
      ? ["rows, sorted by ", isolated(sort.column)]
      : ["rows, in the table's order"];
    const ends = [["1"], order, [grouped(scene.bounds.at(-1) ?? 0)]];
    const axis = html("div", { class: "wb-ends" }, ...ends.map((end) => html("span", {}, ...end)));
    refill(body, html("div", { class: "wb-gaps" }, ...lines, axis), note(scene.note));
  });
  const element = pane("wb-missing", body, work.element);
  session.watch(() => work.want("missing", { names: session.matches }));
  return element;
}

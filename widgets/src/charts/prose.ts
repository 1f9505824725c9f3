/** What a column of free text is like: its lengths, its frequent words and its duplicates. */
import { html, note } from "../dom";
import type { TextScene } from "../scenes";
import { factList } from "./card";
import { listed, upright } from "./marks";

export function proseSections({ lengths, facts, lists, scope, type }: TextScene): HTMLElement[] {
  const section = (title: string, ...children: Node[]) =>
    html("section", {}, html("h4", {}, title), ...children);
  if (facts.length === 0) return [section("Words in a row", note("No selected row has a text."))];
  const attributes = {
    class: "wb-histogram",
    role: "img",
    "aria-label": `Histogram of ${lengths.name}`,
  };
  const histogram = html("div", attributes, ...upright(lengths));
  return [
    section(`Words in a row, of ${scope}`, histogram, factList(type, facts)),
    ...lists.map((list) =>
      section(
        list.title,
        list.bars.length
          ? html("div", { class: "wb-categories" }, ...listed(list))
          : note(list.sentence),
      ),
    ),
  ];
}

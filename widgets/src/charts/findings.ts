import { html, sentence } from "../dom";
import type { Finding, FindingsScene } from "../scenes";

/** The gravest findings, and the rest folded away. `buttons` gives each one's. */
export function findings<Item extends Finding>(
  { first, rest, restLabel }: FindingsScene<Item>,
  buttons: (item: Item) => Node[] = () => [],
): HTMLElement[] {
  const line = (item: Item) =>
    html(
      "li",
      {},
      html("span", { class: item.isGrave ? "wb-kind wb-grave" : "wb-kind" }, item.kind),
      html("div", {}, html("p", {}, item.message), html("p", { class: "wb-action" }, item.action)),
      html("div", { class: "wb-remedies" }, ...buttons(item)),
    );
  const list = (items: Item[]) => html("ol", { class: "wb-findings" }, ...items.map(line));
  if (first.length === 0) return [sentence("Nothing stands out.")];
  const folded = html(
    "details",
    { class: "wb-folded" },
    html("summary", {}, restLabel),
    list(rest),
  );
  return rest.length ? [list(first), folded] : [list(first)];
}

import { html, sentence } from "../dom";
import type { Finding, FindingsScene } from "../scenes";

function list(items: Finding[]): HTMLElement {
  const rows = items.map(({ kind, isGrave, message, action }) =>
    html(
      "li",
      {},
      html("span", { class: isGrave ? "wb-kind wb-grave" : "wb-kind" }, kind),
      html("div", {}, html("p", {}, message), html("p", { class: "wb-action" }, action)),
    ),
  );
  return html("ol", { class: "wb-findings" }, ...rows);
}

export function findings({ first, rest, restLabel }: FindingsScene): HTMLElement[] {
  if (first.length === 0) return [sentence("Nothing stands out.")];
  const folded = html(
    "details",
    { class: "wb-folded" },
    html("summary", {}, restLabel),
    list(rest),
  );
  return rest.length ? [list(first), folded] : [list(first)];
}

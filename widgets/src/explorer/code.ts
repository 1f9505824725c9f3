/** The code of the selection, to read and to copy. */
import { copyButton } from "../copying";
import { button, html } from "../dom";
import type { Session } from "./session";
import { Work } from "./work";

/** A long list of picked rows would only slow the page. Copying takes all of it. */
const MOST_SHOWN = 20_000;

/** The pane, which starts hidden, and the button that shows it. */
export function codePane(session: Session): { element: HTMLElement; toggle: HTMLElement } {
  const listing = html("pre", {
    tabindex: 0,
    role: "group",
    "aria-label": "Code of the selection",
  });
  let code = "";
  const work = new Work<string>(session, "Writing the code", (text) => {
    code = text;
    const rest = "\n# … Copy takes the rest too.";
    listing.textContent = text.length > MOST_SHOWN ? text.slice(0, MOST_SHOWN) + rest : text;
  });

  function flip() {
    element.hidden = !element.hidden;
    toggle.ariaExpanded = String(!element.hidden);
    work.want("code", {});
  }

  const copier = copyButton(() => code);
  const element = html("div", { class: "wb-listing", hidden: "" }, listing, copier, work.element);
  const toggle = button({ class: "wb-link", "aria-expanded": "false" }, flip, "Code");
  session.watch(() => work.want("code", {}));
  return { element, toggle };
}

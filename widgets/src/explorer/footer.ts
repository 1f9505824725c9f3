/** The footer, which always says what is shown, and can take any of it back. */
import { button, html, isolated, noteList } from "../dom";
import { downloadButton } from "../transfers";
import { codePane } from "./code";
import { grouped, refill } from "./controls";
import type { Chip } from "./scenes";
import type { Session } from "./session";

function chip(session: Session, { kind, key, subject, words }: Chip): HTMLElement {
  const label = `${subject} ${words}`.trim();
  const { edition } = session.table;
  const remove = () => session.act("remove", { edition, kind, key });
  return html(
    "span",
    { class: "wb-chip", "data-step": kind, "data-tip": label },
    subject ? html("b", {}, isolated(subject)) : null,
    subject ? " " : null,
    isolated(words),
    button({ "aria-label": `Remove ${label}`, "data-key": `${kind} ${key}` }, remove, "×"),
  );
}

function notes(sentences: string[]): HTMLElement | false {
  const title = sentences.length === 1 ? "1 note" : `${sentences.length} notes`;
  return (
    sentences.length > 0 && html("details", {}, html("summary", {}, title), noteList(sentences))
  );
}

/** The footer, after the place for a failure and before the code. */
export function footer(session: Session): HTMLElement[] {
  const problem = html("div", { class: "wb-problem" });
  const count = html("span", { class: "wb-count", role: "status" });
  const width = html("span");
  const about = html("span", { class: "wb-about" });
  const chips = html("div", {
    class: "wb-chips",
    tabindex: -1,
    role: "group",
    "aria-label": "Steps",
  });
  const step = (text: string, kind: string) =>
    button({ class: "wb-link" }, () => session.act(kind), text);
  const [undo, redo, reset] = [step("Undo", "undo"), step("Redo", "redo"), step("Reset", "reset")];
  const code = codePane(session);
  const csv = downloadButton(
    session.kernel,
    `Download ${session.status.sweep ? "sample" : "CSV"}`,
    "csv",
  );
  const actions = html("div", { class: "wb-steps" }, undo, redo, reset, code.toggle, csv);
  const element = html("footer", {}, count, width, about, chips, actions);
  let [revision, edition, told] = [-1, -1, ""];

  session.watch(() => {
    const { status, table, matches } = session;
    const columns = `${grouped(table.names.length)} column${table.names.length === 1 ? "" : "s"}`;
    width.textContent = matches ? `${grouped(matches.length)} of ${columns}` : columns;
    element.ariaBusy = String(session.isActing);
    if (told !== session.problem) {
      told = session.problem;
      refill(problem, told !== "" && html("p", { class: "wb-error", role: "alert" }, told));
    }
    if (edition !== table.edition) refill(about, notes(table.notes));
    if (revision !== status.revision) {
      count.textContent = status.count;
      refill(chips, ...status.chips.map((item) => chip(session, item)));
    }
    [revision, edition] = [status.revision, table.edition];
    // A disabled button would drop the focus, which would then be outside the view.
    undo.ariaDisabled = String(!status.canUndo);
    redo.ariaDisabled = String(!status.canRedo);
    reset.ariaDisabled = String(status.chips.length === 0);
  });
  return [problem, element, code.element];
}

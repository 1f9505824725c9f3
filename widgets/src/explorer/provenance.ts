/** The strip that says which rows of a scan are shown, and how far the reading has got. */
import { button, html } from "../dom";
import type { Session } from "./session";

const ACTIONS = { working: "Stop", paused: "Read on", failed: "Try again", done: "" };

export function provenance(session: Session): HTMLElement {
  const words = html("p");
  const problem = html("p", { class: "wb-error", role: "alert" });
  const progress = html("progress", { "aria-label": "Reading the table" });
  const action = button({ class: "wb-link" }, () => {
    const isWorking = session.status.sweep?.state === "working";
    session.act("sweep", { action: isWorking ? "pause" : "resume" });
  });
  const element = html("div", { class: "wb-provenance" }, words, progress, action, problem);

  session.watch(() => {
    const { sweep, provenance } = session.status;
    element.hidden = !sweep;
    if (!sweep) return;
    element.dataset.state = sweep.state;
    words.textContent = provenance;
    progress.hidden = sweep.state !== "working";
    if (sweep.share === null) progress.removeAttribute("value");
    else progress.value = sweep.share;
    action.hidden = sweep.state === "done";
    if (action.textContent !== ACTIONS[sweep.state]) action.textContent = ACTIONS[sweep.state];
    if (problem.textContent !== (sweep.error ?? "")) problem.textContent = sweep.error;
    problem.hidden = !sweep.error;
  });
  return element;
}

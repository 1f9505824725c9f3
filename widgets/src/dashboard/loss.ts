/** Saying so when the kernel is out of reach, since the page would otherwise just stop answering. */
import { button, html } from "../dom";

interface Connection {
  connectionStatus: string;
  statusChanged: { connect(slot: (sender: unknown, status: string) => void): void };
}

/** Voila gives views the kernel; other hosts may not. */
type Manager = { kernel?: Connection } | undefined;

const GLANCE_MS = 1000;
const GLANCES_OF_PATIENCE = 3;

export function lossNotice(manager: unknown, signal: AbortSignal): HTMLElement {
  const kernel = (manager as Manager)?.kernel;
  const dialog = html(
    "dialog",
    { role: "alertdialog", "aria-label": "Connection lost" },
    html("h2", {}, "This page has lost touch with the workbench"),
    html("p", {}, "If this notice does not go away within a few seconds, start again."),
    button({ class: "wb-button wb-primary" }, () => location.reload(), "Start again"),
  );
  let misses = 0;
  // A kernel that dies, as for lack of memory, is replaced by one that knows nothing of this page.
  let hasDied = false;
  kernel?.statusChanged.connect((_, status) => {
    hasDied ||= /dead|restarting/.test(status);
  });
  const timer = setInterval(() => {
    const isLost = hasDied || (kernel && kernel.connectionStatus !== "connected");
    misses = isLost ? misses + 1 : 0;
    if (misses === GLANCES_OF_PATIENCE) dialog.showModal();
    if (misses === 0) dialog.close();
  }, GLANCE_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  return dialog;
}

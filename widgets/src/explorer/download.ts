/** Saving the table as CSV, which comes from the kernel in pieces. */
import { button, failure, html } from "../dom";
import type { Table } from "./table";

const LABEL = "Download CSV";
/** Without it, Excel takes UTF-8 for a legacy code page. */
const BYTE_ORDER_MARK = "\ufeff";

export function downloadButton({ kernel, overview }: Table): HTMLElement {
  let current: string[] | null = null;

  async function download() {
    const pieces = [BYTE_ORDER_MARK];
    current = pieces;
    for (let start = 0; start < overview.rows; ) {
      control.textContent = `Cancel (${Math.floor((100 * start) / overview.rows)}%)`;
      const piece = await kernel.ask<{ text: string; next: number }>("csv", { start });
      if (current !== pieces) return;
      pieces.push(piece.text);
      start = piece.next;
    }
    const href = URL.createObjectURL(new Blob(pieces, { type: "text/csv" }));
    html("a", { href, download: "table.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    reset();
  }

  function reset() {
    current = null;
    control.textContent = LABEL;
  }

  function toggle() {
    if (current) reset();
    else download().catch((error) => control.replaceWith(failure(error)));
  }

  const control = button({ class: "wb-link" }, toggle, LABEL);
  return control;
}

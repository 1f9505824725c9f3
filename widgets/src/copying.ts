/** A button that puts text on the clipboard. */
import { button, html } from "./dom";

const THANKS_MS = 1500;

async function copy(text: string, beside: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page served over plain HTTP has no clipboard API.
    const area = html("textarea", {}, text);
    beside.after(area);
    area.select();
    const isCopied = document.execCommand("copy");
    area.remove();
    beside.focus();
    return isCopied;
  }
}

export function copyButton(text: () => string): HTMLElement {
  async function copyText() {
    copier.textContent = (await copy(text(), copier)) ? "Copied" : "Select it to copy";
    setTimeout(() => copier.replaceChildren("Copy"), THANKS_MS);
  }

  const copier = button({ class: "wb-button", "aria-live": "polite" }, copyText, "Copy");
  return copier;
}

/** Uploads, by choosing or by dropping, and downloads, with their progress in a dialog. */
import { button, html, isolated } from "../dom";
import type { Kernel } from "../kernel";
import { download, type Progress, upload } from "../transfers";

function progressDialog(answered: (error: Error | null) => void) {
  const title = html("h2");
  const bar = html("progress", { max: 1, "aria-label": "Progress" });
  const done = html("p");
  const cancel = button({ class: "wb-button" }, () => dialog.close(), "Cancel");
  const dialog: HTMLDialogElement = html("dialog", {}, title, bar, done, cancel);
  let current: object | null = null;

  async function run(words: (string | Node)[], work: (goesOn: Progress) => Promise<unknown>) {
    const own = {};
    const goesOn = (share: number | null) => {
      if (current !== own || !dialog.open) return false;
      if (share === null) bar.removeAttribute("value");
      else bar.value = share;
      done.textContent = share === null ? "" : `${Math.floor(100 * share)}%`;
      return true;
    };
    current = own;
    title.replaceChildren(...words);
    answered(null);
    dialog.showModal();
    goesOn(null);
    await work(goesOn).catch(answered);
    if (current === own) dialog.close();
  }

  return { dialog, run };
}

/** Obeys `data-upload` and `data-download` in `body`. A file may be dropped anywhere on `view`. */
export function attachFiles(
  view: HTMLElement,
  body: HTMLElement,
  kernel: Kernel,
  answered: (error: Error | null) => void,
): HTMLElement {
  const { dialog, run } = progressDialog(answered);
  const picker = () => body.querySelector<HTMLInputElement>("[data-upload]");

  function send(file: File | undefined) {
    const kind = picker()?.dataset.upload;
    if (!file || !kind) return;
    run(["Uploading ", isolated(file.name)], (goesOn) => upload(kernel, kind, file, goesOn));
  }

  body.addEventListener("change", ({ target }) => {
    const input = picker();
    if (!input || target !== input) return;
    send(input.files?.[0]);
    input.value = "";
  });
  body.addEventListener("click", ({ target }) => {
    const what = (target as Element).closest("[data-download]")?.getAttribute("data-download");
    if (!what) return;
    run([`Preparing the ${what}`], (goesOn) => download(kernel, "download", { what }, goesOn));
  });
  // Left to the browser, a dropped file would replace the page, and the visitor's work with it.
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    view.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      view.toggleAttribute("data-dropping", type === "dragover");
      if (type === "drop") send(event.dataTransfer.files[0]);
    });
  }
  return dialog;
}

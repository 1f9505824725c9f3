/** Files to and from the kernel, in pieces, behind buttons that show progress and can cancel. */
import { button, html } from "./dom";
import type { Kernel } from "./kernel";

const PIECE_BYTES = 1 << 20;

/** Told the share that is done, if that is known. Gives whether to go on. */
export type Progress = (share: number | null) => boolean;

export async function download(kernel: Kernel, kind: string, parameters: object, goesOn: Progress) {
  type Offer = { token: number; name: string; mediaType: string };
  const { token, name, mediaType } = await kernel.ask<Offer>(kind, parameters);
  const pieces: DataView[] = [];
  for (let share: number | null = null; goesOn(share); ) {
    const reply = await kernel.exchange<{ share: number | null }>("transfer.pull", { token });
    if (reply.buffers.length === 0) {
      const href = URL.createObjectURL(new Blob(pieces as BlobPart[], { type: mediaType }));
      html("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      return;
    }
    pieces.push(...reply.buffers);
    share = reply.result.share;
  }
  await kernel.ask("transfer.drop", { token });
}

export async function upload(kernel: Kernel, kind: string, file: File, goesOn: Progress) {
  const token = await kernel.ask<number>("transfer.expect", { name: file.name, size: file.size });
  for (let start = 0; goesOn(Math.min(1, start / (file.size || 1))); start += PIECE_BYTES) {
    if (start >= file.size) return kernel.ask(kind, { file: token });
    const piece = await file.slice(start, start + PIECE_BYTES).arrayBuffer();
    await kernel.exchange("transfer.push", { token }, [piece]);
  }
  return kernel.ask("transfer.drop", { token });
}

/** A button that turns into Cancel while its work runs, with room for a failure beside it. */
function transferButton(label: string, onPress: () => void) {
  let current: object | null = null;
  const control = button({ class: "wb-link" }, () => (current ? rest() : onPress()), label);
  const problem = html("span", { class: "wb-transfer-error", "aria-live": "assertive" });

  function rest() {
    current = null;
    control.textContent = label;
  }

  async function run(work: (goesOn: Progress) => Promise<unknown>) {
    const own = {};
    const goesOn = (share: number | null) => {
      if (current !== own) return false;
      control.textContent = share === null ? "Cancel" : `Cancel (${Math.floor(100 * share)}%)`;
      return true;
    };
    current = own;
    problem.textContent = "";
    goesOn(null);
    await work(goesOn).catch((error: Error) => {
      if (current === own) problem.textContent = error.message;
    });
    if (current === own) rest();
  }

  return { element: html("span", { class: "wb-transfer" }, problem, control), run };
}

/** Saves the `Download` that a request's handler returns. */
export function downloadButton(
  kernel: Kernel,
  label: string,
  kind: string,
  parameters: object | (() => object) = {},
): HTMLElement {
  const given = () => (typeof parameters === "function" ? parameters() : parameters);
  const { element, run } = transferButton(label, () =>
    run((goesOn) => download(kernel, kind, given(), goesOn)),
  );
  return element;
}

/** Gives a chosen file to a request's handler, as its parameter `file: Upload`. */
export function uploadButton(kernel: Kernel, label: string, kind: string, accept?: string) {
  const picker = html("input", { type: "file", accept, hidden: "", "aria-label": label });
  const { element, run } = transferButton(label, () => picker.click());
  picker.addEventListener("change", () => {
    const [file] = picker.files ?? [];
    if (file) run((goesOn) => upload(kernel, kind, file, goesOn));
    picker.value = "";
  });
  element.append(picker);
  return element;
}

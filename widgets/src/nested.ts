/** A place where another widget is shown, for as long as the kernel names it. */
import type { Host } from "@anywidget/types";
import { failure, html, sentence } from "./dom";

export function nested(host: Host, signal: AbortSignal) {
  const element = html("div", { class: "wb-nested" });
  let shown: string | undefined;
  let lifetime = new AbortController();
  signal.addEventListener("abort", () => lifetime.abort());

  async function render(id: string, el: HTMLElement, own: AbortSignal) {
    const widget = await host.getWidget(`anywidget:${id}`);
    if (!own.aborted) await widget.render({ el, signal: own });
  }

  /** Shows the widget with that model id, or else the sentence. */
  function show(id: string | null | undefined, otherwise = "") {
    if (shown === (id ?? otherwise)) return;
    shown = id ?? otherwise;
    lifetime.abort();
    lifetime = new AbortController();
    const place = id ? html("div") : otherwise && sentence(otherwise);
    element.replaceChildren(place);
    if (id && place) render(id, place, lifetime.signal).catch((e) => place.append(failure(e)));
  }

  return { element, show };
}

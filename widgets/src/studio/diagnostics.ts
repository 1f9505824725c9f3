/** The diagnostics board. */
import type { RenderProps } from "@anywidget/types";
import { follow } from "../board/live";
import { attachControls } from "../controls";
import { failure, frame, html } from "../dom";
import { Kernel } from "../kernel";
import { nested } from "../nested";
import { patch } from "../patch";
import { attachTooltip } from "../tooltip";

interface Scene {
  markup: string;
  explorer: string | null;
  error?: string;
}

function render({ model, el, host }: RenderProps<{ _scene: Scene }>) {
  const lifetime = new AbortController();
  const kernel = new Kernel(model, lifetime.signal);
  const body = html("div");
  const refusal = html("div", { class: "wb-refused" });
  const rows = nested(host, lifetime.signal);
  const view = frame("wb-diagnostics", "Diagnostics", body, refusal);
  const answered = (error: unknown) => refusal.replaceChildren(error ? failure(error) : "");

  function draw() {
    const scene = model.get("_scene");
    patch(body, scene.markup);
    rows.show(scene.explorer);
    if (scene.error) answered(scene.error);
  }

  attachControls(body, kernel, answered);
  attachTooltip(view);
  el.append(view, rows.element);
  for (const kind of ["refresh", "appear"]) kernel.ask(kind).catch(answered);
  return follow(model, draw, lifetime);
}

export default { render };

/** Runs side by side. The kernel draws it, and its controls name their own requests. */
import type { RenderProps } from "@anywidget/types";
import { follow } from "../board/live";
import { attachControls } from "../controls";
import { failure, frame, html } from "../dom";
import { Kernel } from "../kernel";
import { patch } from "../patch";
import { attachTooltip } from "../tooltip";
import { downloadButton } from "../transfers";
import { confirmRemoval, rename } from "./editing";

interface Scene {
  /** Markup, as is `body`. */
  heading: string;
  body: string;
  isKept: boolean;
  error?: string;
}

function render({ model, el }: RenderProps<{ _scene: Scene }>) {
  const lifetime = new AbortController();
  const kernel = new Kernel(model, lifetime.signal);
  const heading = html("div", { class: "wb-runs-heading" });
  const header = html("header", {}, heading, downloadButton(kernel, "Download CSV", "csv"));
  const problem = html("div", { class: "wb-runs-problem" });
  const body = html("div");
  const view = frame("wb-board wb-runs", "Runs side by side", header, problem, body);
  const answered = (error: unknown) => problem.replaceChildren(error ? failure(error) : "");
  const request = (kind: string, parameters?: object) =>
    kernel.ask(kind, parameters).then(() => answered(null), answered);
  let editing = 0;

  function draw() {
    const scene = model.get("_scene");
    patch(heading, scene.heading);
    if (editing === 0) patch(body, scene.body);
    if (scene.error) answered(scene.error);
  }

  body.addEventListener("click", async ({ target }) => {
    const control = (target as Element).closest<HTMLElement>("[data-act]");
    if (!control) return;
    const { act, name = "" } = control.dataset;
    editing++;
    if (act === "rename") {
      const to = await rename(control, name);
      if (to !== null) request("rename", { name, to });
    } else if (await confirmRemoval(control, model.get("_scene").isKept)) {
      request("remove", { name });
    }
    editing--;
    draw();
  });

  attachControls(view, kernel, answered);
  attachTooltip(view);
  el.append(view);
  request("refresh");
  return follow(model, draw, lifetime);
}

export default { render };

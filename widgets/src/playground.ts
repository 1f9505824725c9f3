/** The playground: a decision boundary that forms as you watch. */
import type { RenderProps } from "@anywidget/types";
import { follow, heading } from "./board/live";
import { attachControls } from "./controls";
import { copyButton } from "./copying";
import { button, failure, frame, html, prose } from "./dom";
import { Kernel } from "./kernel";
import { patch } from "./patch";
import { attachTooltip } from "./tooltip";

interface Scene {
  title: string;
  state: "ready" | "running" | "paused" | "finished" | "failed";
  status: string;
  progress: number;
  form: string;
  stage: string;
  code: string;
  error?: string;
}

function render({ model, el }: RenderProps<{ _scene: Scene }>) {
  const lifetime = new AbortController();
  const kernel = new Kernel(model, lifetime.signal);
  const now = () => model.get("_scene");
  const request = (kind: string) => kernel.ask(kind).then(() => answered(null), answered);

  const toggle = () => request(now().state === "running" ? "pause" : "play");
  const play = button({ class: "wb-button wb-primary" }, toggle, "Play");
  const step = button({ class: "wb-button" }, () => request("step"), "Step");
  const reset = button({ class: "wb-button" }, () => request("reset"), "Reset");
  const top = heading("Progress", play, step, reset);
  const form = html("div", { class: "wb-dials" });
  const refusal = html("div");
  const stage = html("div");
  const script = html("pre", { class: "wb-script" });
  const copier = copyButton(() => now().code);
  const panel = html("div", { class: "wb-script-panel" }, script, copier);
  const code = html("details", {}, html("summary", {}, "Code"), panel);
  const parts = [...top.elements, form, refusal, stage, code];
  const view = frame("wb-board wb-playground", "Playground", ...parts);
  let drawn: Scene | undefined;

  /** A choice that was refused goes back to what it was. */
  function answered(error: unknown) {
    refusal.replaceChildren(error ? failure(error) : "");
    if (error) patch(form, now().form);
  }

  function draw() {
    const scene = now();
    view.dataset.state = scene.state;
    top.update(scene, scene.state);
    if (scene.state !== drawn?.state)
      play.textContent = scene.state === "running" ? "Pause" : "Play";
    const isOver = scene.state === "finished" || scene.state === "failed";
    if (isOver && (play.matches(":focus") || step.matches(":focus")))
      reset.focus({ preventScroll: true });
    play.disabled = step.disabled = isOver;
    // Patching would disturb a list that is open, or code that is being selected.
    if (scene.form !== drawn?.form) patch(form, scene.form);
    if (scene.code !== drawn?.code) script.replaceChildren(prose(scene.code));
    patch(stage, scene.stage);
    if (scene.error) answered(scene.error);
    drawn = scene;
  }

  attachControls(form, kernel, answered);
  attachTooltip(view);
  el.append(view);
  request("refresh");
  return follow(model, draw, lifetime);
}

export default { render };

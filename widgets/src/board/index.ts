/** The live training board. Its controls are made once, so that updates never take the focus. */
import type { RenderProps } from "@anywidget/types";
import { curves, results } from "../charts/curves";
import { button, failure, frame, html, noteList, prose } from "../dom";
import { halt, Kernel } from "../kernel";
import type { RunScene } from "../scenes";
import { attachTooltip } from "../tooltip";
import { follow, heading } from "./live";
import { steering } from "./steering";

const BUSY = "The cell is busy, so only Stop works. A background run can be steered.";

const isLive = ({ state }: RunScene) => state === "running" || state === "paused";

function render({ model, el }: RenderProps<{ _scene: RunScene }>) {
  const lifetime = new AbortController();
  const kernel = new Kernel(model, lifetime.signal);
  const first = model.get("_scene");
  let stopping = false;

  async function request(kind: string, parameters: object = {}) {
    refusal.textContent = refusal.title = "";
    try {
      return await kernel.ask(kind, parameters);
    } catch (error) {
      refusal.textContent = refusal.title = (error as Error).message;
      stopping = false;
      draw();
      return null;
    }
  }

  function onStop() {
    stopping = true;
    draw();
    halt(model, request);
  }

  const pause = button({ class: "wb-button" }, () =>
    request(model.get("_scene").state === "paused" ? "resume" : "pause"),
  );
  const stop = button({ class: "wb-button wb-primary" }, onStop, "Stop");
  const controls = steering(request);
  const hint = html("span", { class: "wb-status" });
  const refusal = html("span", { class: "wb-refusal", "aria-live": "assertive" });
  const tools = html("div", { class: "wb-run-tools" }, controls.element, refusal, hint);
  const cautions = first.findings.map((text) => html("p", { class: "wb-caution" }, prose(text)));
  const side = html("div", { class: "wb-results", tabindex: 0, "aria-label": "Results" });
  const body = html("div", { class: "wb-board-body" }, html("div"), side);
  const notes = html("footer", { tabindex: 0, "aria-label": "Notes on the run" });
  const top = heading("Training", pause, stop);
  const parts = [...top.elements, tools, ...cautions, body, notes];
  const view = frame("wb-board", "Training board", ...parts);

  // What takes up room is decided once, so that the page never moves.
  tools.hidden = pause.hidden = !first.steering || !isLive(first);
  stop.hidden = !isLive(first);
  notes.hidden = !isLive(first) && first.notes.length + first.chart.pins.length === 0;
  notes.classList.toggle("wb-brief", first.notes.length < 3);

  function draw() {
    const scene = model.get("_scene");
    const live = isLive(scene);
    const word = live && stopping ? "stopping" : scene.state;
    const steerable = live && !stopping && !scene.holdsKernel;
    view.dataset.state = scene.state;
    top.update(scene, word);
    pause.textContent = scene.state === "paused" ? "Resume" : "Pause";
    pause.disabled = !steerable;
    stop.disabled = !live || stopping;
    if (scene.steering) controls.update(scene.steering, steerable);
    hint.textContent = hint.title = live && scene.holdsKernel ? BUSY : "";
    // The side stays the same element, so that it keeps its place when scrolled.
    side.replaceChildren(...(scene.error ? [failure(scene.error)] : results(scene.results)));
    body.firstChild?.replaceWith(curves(scene.chart));
    const { pins } = scene.chart;
    if (notes.textContent !== [...pins, ...scene.notes].join("")) {
      const key = html("ol", { class: "wb-pins" }, ...pins.map((text) => html("li", {}, text)));
      notes.replaceChildren(key, noteList(scene.notes));
    }
  }

  attachTooltip(view);
  el.append(view);
  request("refresh");
  return follow(model, draw, lifetime);
}

export default { render };

/** The live training board. Its controls are made once, so that updates never take the focus. */
import type { RenderProps } from "@anywidget/types";
import { curves, results } from "./charts/curves";
import { button, failure, frame, html, noteList } from "./dom";
import { Kernel } from "./kernel";
import type { RunScene } from "./scenes";
import { attachTooltip } from "./tooltip";

function render({ model, el }: RenderProps<{ _scene: RunScene }>) {
  const lifetime = new AbortController();
  const kernel = new Kernel(model, lifetime.signal);
  let stopping = false;
  let problem: unknown = null;

  function request(kind: string) {
    stopping ||= kind === "stop";
    kernel.ask(kind).catch((error) => {
      [problem, stopping] = [error, false];
      draw();
    });
    draw();
  }

  const title = html("h3");
  const state = html("span", { class: "wb-state", role: "status" });
  const status = html("span", { class: "wb-status" });
  const pause = button({ class: "wb-button" }, () =>
    request(model.get("_scene").state === "paused" ? "resume" : "pause"),
  );
  const stop = button({ class: "wb-button wb-primary" }, () => request("stop"), "Stop");
  const done = html("i");
  const bar = { class: "wb-progress", role: "progressbar", "aria-label": "Training" };
  const progress = html("div", bar, done);
  const body = html("div", { class: "wb-board-body" });
  const notes = html("footer", { tabindex: 0, "aria-label": "Notes on the run" });
  const header = html("header", {}, title, state, status, pause, stop);
  const view = frame("wb-board", "Training board", header, progress, body, notes);

  function draw() {
    const scene = model.get("_scene");
    const live = scene.state === "running" || scene.state === "paused";
    const word = live && stopping ? "stopping" : scene.state;
    view.dataset.state = scene.state;
    title.textContent = scene.title;
    if (state.textContent !== word) state.textContent = word;
    status.textContent = scene.status;
    pause.textContent = scene.state === "paused" ? "Resume" : "Pause";
    pause.disabled = stop.disabled = !live || stopping;
    done.style.width = `${scene.progress}%`;
    progress.ariaValueNow = String(scene.progress);
    const error = scene.error ?? problem;
    const side = error
      ? html("div", { class: "wb-results" }, failure(error))
      : results(scene.results);
    body.replaceChildren(curves(scene.chart), side);
    if (notes.querySelectorAll("li").length !== scene.notes.length) {
      notes.replaceChildren(noteList(scene.notes));
    }
  }

  attachTooltip(view);
  el.append(view);
  model.on("change:_scene", draw);
  request("refresh");
  return () => {
    lifetime.abort();
    model.off("change:_scene", draw);
  };
}

export default { render };

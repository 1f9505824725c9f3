/** The live board of a cross-validation, a search or split advice. */
import type { RenderProps } from "@anywidget/types";
import { follow, heading } from "./board/live";
import { button, failure, frame, html } from "./dom";
import { halt, Kernel } from "./kernel";
import { patch } from "./patch";
import type { StudyScene } from "./scenes";

/** Keep the row in progress in sight, unless someone is reading the others. */
function keepInSight(chart: HTMLElement) {
  const row = chart.querySelector<HTMLElement>('[data-tone="running"]');
  if (row && !chart.matches(":hover, :focus")) {
    chart.scrollTop = row.offsetTop + 2 * row.offsetHeight - chart.clientHeight;
  }
}

function render({ model, el }: RenderProps<{ _scene: StudyScene }>) {
  const lifetime = new AbortController();
  const kernel = new Kernel(model, lifetime.signal);
  const request = (kind: string) =>
    kernel.ask(kind).catch((error) => problem.replaceChildren(failure(error)));

  const stop = button({ class: "wb-button wb-primary" }, () => halt(model, request), "Stop");
  const chart = html("div", { class: "wb-study-chart", tabindex: 0, "aria-label": "Scores" });
  const summary = html("div", { class: "wb-study-summary" });
  const problem = html("div");
  const top = heading("Progress", stop);
  const parts = [...top.elements, chart, problem, summary];
  const view = frame("wb-board wb-study", "Scores so far", ...parts);

  function draw() {
    const scene = model.get("_scene");
    view.dataset.state = scene.state;
    top.update(scene, scene.state);
    stop.disabled = scene.state !== "running";
    patch(chart, scene.chart);
    keepInSight(chart);
    patch(summary, scene.summary);
    if (scene.error) problem.replaceChildren(failure(scene.error));
  }

  el.append(view);
  request("refresh");
  return follow(model, draw, lifetime);
}

export default { render };

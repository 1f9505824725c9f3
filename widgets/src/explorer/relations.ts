/** The Correlations tab: a clustered heat map, and the density of the chosen pair. */
import { heatmap, type Pair } from "../charts/heatmap";
import { html, note, sentence } from "../dom";
import { choice, pane, refill, scroller, toolbar } from "./controls";
import { density } from "./density";
import type { DensityScene, MatrixScene } from "./scenes";
import type { Session } from "./session";
import { Work } from "./work";

const METHODS = {
  pearson: "Pearson",
  spearman: "Spearman",
  kendall: "Kendall",
  association: "Association",
};

export function relationsPanel(session: Session): HTMLElement {
  const method = choice("Method", METHODS, refresh);
  const matrix = scroller("Heat map");
  const detail = html("div", { class: "wb-detail" });
  const key = html("span", { class: "wb-scale", "aria-hidden": "true" });
  let pair: Pair | undefined;

  const pairWork = new Work<DensityScene>(session, "Counting", (scene) =>
    detail.replaceChildren(...density(scene, session)),
  );
  const matrixWork = new Work<MatrixScene>(session, "Correlating", (scene) => {
    const isKept = pair?.every((name) => scene.names.includes(name));
    pair = isKept ? pair : (scene.pair ?? pair);
    key.dataset.from = method.value === "association" ? "0" : "−1";
    if (!pair || scene.names.length === 0) refill(matrix, sentence(scene.note));
    else refill(matrix, heatmap(scene, METHODS[method.value], pair, open), note(scene.note));
    open(pair);
  });

  function open(chosen: Pair | undefined) {
    pair = chosen?.every((name) => session.table.names.includes(name)) ? chosen : undefined;
    if (pair) pairWork.want("density", { x: pair[0], y: pair[1] });
    else detail.replaceChildren();
  }

  function refresh() {
    open(pair);
    matrixWork.want("matrix", { method: method.value, names: session.matches });
  }

  const left = pane("wb-matrix", toolbar(method.element, key), matrix, matrixWork.element);
  const element = html(
    "div",
    { class: "wb-split" },
    left,
    pane("wb-pair", detail, pairWork.element),
  );
  session.watch(refresh);
  return element;
}

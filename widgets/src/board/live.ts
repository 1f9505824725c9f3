/** What every live board has: a heading over a progress bar, and a scene to follow. */
import type { AnyModel } from "@anywidget/types";
import { html } from "../dom";

interface Standing {
  title: string;
  status: string;
  progress: number;
}

export function heading(label: string, ...buttons: HTMLElement[]) {
  const title = html("h3");
  const state = html("span", { class: "wb-state", role: "status" });
  const status = html("span", { class: "wb-status" });
  const done = html("i");
  const bar = html("div", { class: "wb-progress", role: "progressbar", "aria-label": label }, done);

  function update(scene: Standing, word: string) {
    title.textContent = scene.title;
    // A screen reader announces each write.
    if (state.textContent !== word) state.textContent = word;
    status.textContent = scene.status;
    done.style.width = `${scene.progress}%`;
    bar.ariaValueNow = String(scene.progress);
  }

  return { elements: [html("header", {}, title, state, status, ...buttons), bar], update };
}

/** Draws now and at each change, until the function that it gives is called. */
export function follow(
  model: Pick<AnyModel, "on" | "off">,
  draw: () => void,
  lifetime: AbortController,
) {
  model.on("change:_scene", draw);
  draw();
  return () => {
    lifetime.abort();
    model.off("change:_scene", draw);
  };
}

/** Both dashboards: the kernel draws each step, and names the views that go under it. */
import type { RenderProps } from "@anywidget/types";
import { follow } from "../board/live";
import { attachControls } from "../controls";
import { failure, frame, html } from "../dom";
import { Kernel } from "../kernel";
import { nested } from "../nested";
import { patch } from "../patch";
import { attachFiles } from "./files";
import { lossNotice } from "./loss";

interface Scene {
  step: string;
  header: string;
  body: string;
  footer: string;
  views: Record<string, string>;
  error?: string;
}

function asSentence({ message }: Error): string {
  return message.charAt(0).toUpperCase() + message.slice(1) + (/[.?]$/.test(message) ? "" : ".");
}

function render({ model, el, host }: RenderProps<{ _scene: Scene }>) {
  const lifetime = new AbortController();
  const kernel = new Kernel(model, lifetime.signal);
  const [header, footer] = [html("header"), html("div", { class: "wb-moves" })];
  const [body, refusal] = [html("div", { class: "wb-step" }), html("div")];
  const main = html("main", {}, body);
  const loss = lossNotice(model.widget_manager, lifetime.signal);
  const view = frame(
    "wb-dashboard",
    "Workbench",
    header,
    main,
    html("footer", {}, refusal, footer),
  );
  // A view that is out of sight stays, and so keeps its tab and its scroll position.
  const places = new Map<string, ReturnType<typeof nested>>();
  let step = model.get("_scene").step;

  function answered(error: Error | null) {
    refusal.replaceChildren(error ? failure(asSentence(error)) : "");
  }

  function showViews(views: Scene["views"]) {
    for (const [name, place] of places) place.element.hidden = !(name in views);
    for (const [name, id] of Object.entries(views)) {
      const place = places.get(name) ?? nested(host, lifetime.signal);
      if (!places.has(name)) main.append(place.element);
      places.set(name, place);
      place.show(id);
    }
  }

  function draw() {
    const scene = model.get("_scene");
    const hasMoved = scene.step !== step;
    step = scene.step;
    if (hasMoved) body.replaceChildren();
    patch(header, scene.header);
    patch(body, scene.body);
    patch(footer, scene.footer.trim());
    showViews(scene.views);
    if (scene.error) answered(new Error(scene.error));
    if (hasMoved) {
      view.scrollIntoView();
      body.querySelector("h1")?.focus({ preventScroll: true });
    }
  }

  for (const part of [header, body, footer]) attachControls(part, kernel, answered);
  view.append(attachFiles(view, body, kernel, answered), loss);
  el.append(view);
  kernel.ask("refresh").catch(answered);
  return follow(model, draw, lifetime);
}

export default { render };

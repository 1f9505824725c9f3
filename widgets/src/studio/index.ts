/** The training studio: a form, and tabs that hold the views of a run. */
import type { RenderProps } from "@anywidget/types";
import { follow } from "../board/live";
import { attachControls } from "../controls";
import { button, failure, frame, html, prose, sentence } from "../dom";
import { Kernel } from "../kernel";
import { nested } from "../nested";
import { patch } from "../patch";
import { type Tab, tabs } from "../tabs";
import { attachTooltip } from "../tooltip";
import { downloadButton, uploadButton } from "../transfers";

interface ShownRun {
  name: string;
  board: string;
  diagnostics: string | null;
  excuse: string;
  code: string;
  hasFiles: boolean;
}

interface Scene {
  samples: string;
  setup?: string;
  footer?: string;
  refusal: string;
  canOpen: boolean;
  explorer: string | null;
  runs: string;
  run: ShownRun | null;
  turn: [tab: string, number: number];
  error?: string;
}

const NO_TABLE = "Open a table first.";
const NO_RUN = "Nothing has been trained yet. Set up a run, and press Train.";
const NO_CODE = "The code that repeats the selection and the run appears when the run ends.";

/** A form of its own keeps one studio's radio buttons apart from another's. */
function form(name: string) {
  const element = html("form", { class: name });
  element.addEventListener("submit", (event) => event.preventDefault());
  return element;
}

function codePanel() {
  const text = html("pre", { class: "wb-script", tabindex: 0, "aria-label": "Code of the run" });
  const copy = button({ class: "wb-button" }, onCopy, "Copy");
  const empty = sentence(NO_CODE);

  async function onCopy() {
    getSelection()?.selectAllChildren(text);
    // A page that is not served securely has no clipboard, but the code is selected all the same.
    await navigator.clipboard?.writeText(text.textContent ?? "").catch(() => {});
  }

  function show(code: string) {
    if (text.textContent !== code) text.replaceChildren(prose(code));
    text.hidden = copy.hidden = !code;
    empty.hidden = Boolean(code);
  }

  return { element: html("div", { class: "wb-script-panel" }, copy, text, empty), show };
}

function render({ model, el, host }: RenderProps<{ _scene: Scene }>) {
  const lifetime = new AbortController();
  const kernel = new Kernel(model, lifetime.signal);
  const first = model.get("_scene");

  const [samples, setup] = [html("div"), form("wb-form")];
  const welcome = html(
    "div",
    { class: "wb-welcome" },
    html("h3", {}, "Open a table"),
    uploadButton(kernel, "Upload a file", "open_file"),
    html("p", {}, "CSV, Excel, Parquet or JSON. Or start from a sample:"),
    samples,
  );
  const place = () => nested(host, lifetime.signal);
  const views = { Rows: place(), Training: place(), Diagnostics: place(), Runs: place() };
  const code = codePanel();

  // A view is drawn only once its tab has been opened.
  const opened = new Set<string>();
  const holding = (name: keyof typeof views): Tab => [
    name,
    () => {
      opened.add(name);
      queueMicrotask(draw);
      return views[name].element;
    },
  ];
  const items: Tab[] = [
    ...(first.canOpen ? [["Open", () => welcome] satisfies Tab] : []),
    ...(first.canOpen || first.explorer ? [holding("Rows")] : []),
    ["Set up", () => setup],
    ...(["Training", "Diagnostics", "Runs"] as const).map(holding),
    ["Code", () => code.element],
  ];
  const { list, panels, open } = tabs("Parts of the studio", items, first.turn[0]);

  const files = html(
    "div",
    { class: "wb-files", role: "group", "aria-label": "Downloads" },
    html("span", {}, "Download"),
    ...["Model", "Predictions", "Code", "Report"].map((label) =>
      downloadButton(kernel, label, "download", () => ({
        name: model.get("_scene").run?.name,
        what: label.toLowerCase(),
      })),
    ),
  );
  const [refusal, footer] = [html("div", { class: "wb-refused" }), html("footer")];
  const name = html("bdi", { class: "wb-shown-run", title: "The run that is shown" });
  const header = html("header", {}, list, name, files);
  const view = frame("wb-studio", "Training studio", header, ...panels, refusal, footer);
  let turn = first.turn[1];
  let refused = "";

  function draw() {
    const scene = model.get("_scene");
    const { run } = scene;
    patch(samples, scene.samples);
    patch(setup, scene.setup ?? sentence(NO_TABLE).outerHTML);
    patch(footer, scene.footer);
    code.show(run?.code ?? "");
    name.textContent = run?.name ?? "";
    files.hidden = !run?.hasFiles;
    const problem = scene.error || refused || scene.refusal;
    if (problem !== refusal.textContent) refusal.replaceChildren(problem && failure(problem));
    if (scene.turn[1] !== turn) {
      turn = scene.turn[1];
      // The focus follows only if the panel that has it is about to be hidden.
      open(scene.turn[0], { focus: panels.some((panel) => panel.matches(":focus-within")) });
    }
    if (opened.has("Rows")) views.Rows.show(scene.explorer, NO_TABLE);
    if (opened.has("Training")) views.Training.show(run?.board, NO_RUN);
    if (opened.has("Diagnostics")) views.Diagnostics.show(run?.diagnostics, run?.excuse ?? NO_RUN);
    if (opened.has("Runs")) views.Runs.show(scene.runs);
  }

  function answered(error: Error | null) {
    const text = error?.message ?? "";
    refused = text.charAt(0).toUpperCase() + text.slice(1);
    draw();
  }

  for (const part of [samples, setup, footer]) attachControls(part, kernel, answered);
  attachTooltip(view);
  el.append(view);
  kernel.ask("refresh").catch(answered);
  return follow(model, draw, lifetime);
}

export default { render };

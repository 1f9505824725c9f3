/** The texts beside the map: the selected ones, those like a given one, or the most surprising. */
import { button, html, note, sentence } from "../dom";
import { choice, field, form, pane, refill, scroller, toolbar } from "./controls";
import type { ListedText, TextsScene } from "./scenes";
import type { Session } from "./session";
import { Work } from "./work";

const LISTS = { texts: "Selected", similar: "Similar", surprising: "Surprising" };
const LABELS = { texts: "Listing", similar: "Comparing", surprising: "Scoring" };
const SCORES = { texts: "", similar: "Cosine", surprising: "Perplexity" };

const ASK_FOR_TEXT = "Type some words, or press Find similar beside a text.";
const ASK_FOR_MODEL =
  "Name a language model to rank the selected texts by how little it expects them. " +
  "It is a folder, or a Hugging Face name such as HuggingFaceTB/SmolLM2-135M-Instruct, " +
  "which is downloaded.";

/** What the map beside it shows. */
export interface Subject {
  column: string;
  model: string;
  /** Whether the texts have their vectors, so that comparing them is quick. */
  isPlaced: boolean;
}

export function textList(session: Session, subject: () => Subject) {
  const { surprising: _, ...withoutModels } = LISTS;
  const lists = session.table.takesModels ? LISTS : withoutModels;
  const list = choice("Texts to list", lists as typeof LISTS, refresh);
  const [query, scorer] = [field("Words to look for", "search"), field("Language model")];
  /** A text that was typed in, or a row of the edition in which it was chosen. */
  let like: { to: string | number; edition: number } | null = null;
  let languageModel = "";
  let shown: TextsScene | null = null;

  function compareWith(to: string | number) {
    like = to === "" ? null : { to, edition: session.table.edition };
    if (typeof to === "number") query.value = "";
    list.set("similar");
  }

  function score() {
    languageModel = scorer.value.trim();
    refresh();
  }

  function pick() {
    const rows = shown?.items.map(({ row }) => row);
    const [{ edition }, { column }] = [session.table, subject()];
    session.act("text.pick", { edition, column, rows, label: shown?.label });
  }

  function item({ row, number, text, copies, score }: ListedText): HTMLElement {
    const attributes = { class: "wb-link", "aria-label": `Find similar to row ${number}` };
    const find = button({ ...attributes, "data-key": row }, () => compareWith(row), "Find similar");
    const figure = score && html("span", {}, `${SCORES[list.value]} `, html("b", {}, score));
    const others = copies ? html("span", {}, copies) : null;
    const about = html(
      "div",
      {},
      html("span", {}, `Row ${number}`),
      " ",
      figure,
      " ",
      others,
      " ",
      find,
    );
    return html("li", {}, about, html("p", { dir: "auto", "data-tip": text }, text));
  }

  function show(scene: TextsScene | null, instead = "") {
    shown = scene;
    const items = scene?.items.map(item) ?? [];
    const content = items.length ? html("ol", { class: "wb-texts" }, ...items) : null;
    refill(body, content ?? sentence(scene?.note ?? instead));
    body.scrollTop = 0;
    caption.replaceChildren(content && scene ? note(scene.note) : "");
    picker.hidden = !(content && scene?.label) || Boolean(session.status.sweep);
  }

  const forms = {
    similar: form("Find", () => compareWith(query.value.trim()), query),
    surprising: form("Score", score, scorer),
  };
  const body = scroller("Texts");
  const caption = html("div");
  const picker = button({ class: "wb-button" }, pick, "Show these rows");
  const works = Object.entries(LABELS).map(([kind, label]) => {
    const draw = (scene: TextsScene) => kind === list.value && show(scene);
    return { kind, work: new Work(session, label, draw) };
  });
  const holders = works.map(({ work }) => html("div", {}, work.element));
  let asked = "";

  /** The request's parameters, or else what is lacking. */
  function wish(): object | string {
    const { column, model, isPlaced } = subject();
    if (list.value === "texts") return { column };
    if (list.value === "surprising")
      return languageModel ? { column, model: languageModel } : ASK_FOR_MODEL;
    if (typeof like?.to === "number" && like.edition !== session.table.edition) like = null;
    if (!like) return ASK_FOR_TEXT;
    return isPlaced
      ? { column, model, to: like.to }
      : "The texts are compared once the map is drawn.";
  }

  function refresh() {
    const parameters = wish();
    const key = JSON.stringify([list.value, parameters]);
    if (key !== asked) show(null, typeof parameters === "string" ? parameters : "");
    for (const [kind, element] of Object.entries(forms)) element.hidden = kind !== list.value;
    works.forEach(({ kind, work }, index) => {
      const isWanted = kind === list.value && typeof parameters !== "string";
      holders[index]?.toggleAttribute("hidden", !isWanted);
      if (key !== asked) work.forget();
      if (isWanted) work.want(`text.${kind}`, parameters);
    });
    asked = key;
  }

  const tools = toolbar(list.element, ...Object.values(forms));
  const foot = html("div", { class: "wb-caption" }, caption, picker);
  const element = pane("wb-text-list", tools, body, foot, ...holders);
  return { element, refresh, compareWith };
}

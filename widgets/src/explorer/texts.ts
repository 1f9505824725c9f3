/** The Text tab: a map of a column of free text, and a list of its texts. */
import { html, note, sentence } from "../dom";
import { field, form, pane, toolbar } from "./controls";
import type { GroundScene, LitScene } from "./scenes";
import type { Session } from "./session";
import { textList } from "./text-list";
import { TextMap } from "./text-map";
import { Work } from "./work";

const ENCODER_TIP =
  "A folder, or a Hugging Face name such as sentence-transformers/all-MiniLM-L6-v2, which is " +
  "downloaded. Leave it empty to place the texts by their words.";

export function textsPanel(session: Session) {
  const chooser = html("select", { class: "wb-entry", "aria-label": "Column of text" });
  const encoder = field("Encoder (optional)");
  const caption = html("div", { class: "wb-caption" });
  let [model, offered, wanted, placed] = ["", "", "", ""];
  let lit: { scene: LitScene; version: string } | null = null;

  const map = new TextMap((box, gesture) => {
    const { edition } = session.table;
    session.act("text.brush", { edition, column: chooser.value, model, box, gesture }, gesture);
  });
  const list = textList(session, () => ({
    column: chooser.value,
    model,
    isPlaced: placed === wanted,
  }));

  function drawGround(ground: GroundScene, subject: string) {
    if (subject !== wanted) return;
    placed = subject;
    map.drawGround(ground, chooser.value);
    caption.replaceChildren(note(ground.note));
    refresh();
  }

  // No brush changes the map, and embedding is too slow to give up for a look at another tab.
  const grounding = new Work(session, "Placing the texts", drawGround, { isEager: true });
  const lighting = new Work<LitScene>(session, "Counting", (scene, version) => {
    lit = { scene, version };
    drawLit();
  });

  function drawLit() {
    if (lit) map.drawLit(lit.scene, session.isActing || lit.version !== session.version);
  }

  function useEncoder() {
    model = encoder.value.trim();
    refresh();
  }

  function offerColumns({ texts } = session.table) {
    if (offered === JSON.stringify(texts)) return;
    const chosen = texts.includes(chooser.value) ? chooser.value : texts[0];
    offered = JSON.stringify(texts);
    chooser.replaceChildren(...texts.map((name) => html("option", { value: name }, name)));
    chooser.value = chosen ?? "";
  }

  function refresh() {
    offerColumns();
    const [column, { edition, texts }] = [chooser.value, session.table];
    [split.hidden, nothing.hidden] = [texts.length === 0, texts.length > 0];
    if (split.hidden) return;
    const subject = JSON.stringify([edition, column, model]);
    if (subject !== wanted) {
      [wanted, placed, lit] = [subject, "", null];
      map.drawGround(null, column);
      caption.replaceChildren();
      lighting.forget();
    }
    grounding.want("text.ground", { column, model }, subject);
    if (placed === wanted) lighting.want("text.lit", { column, model });
    drawLit();
    list.refresh();
  }

  encoder.dataset.tip = ENCODER_TIP;
  chooser.addEventListener("change", refresh);
  const tools = toolbar(
    chooser,
    ...(session.table.takesModels ? [form("Use", useEncoder, encoder)] : []),
  );
  const left = pane(
    "wb-text-plane",
    tools,
    map.element,
    caption,
    grounding.element,
    lighting.element,
  );
  const split = html("div", { class: "wb-split" }, left, list.element);
  const nothing = sentence("No column of free text is left. Press Undo to bring one back.");
  const element = pane("wb-text", split, nothing);

  /** Turns to a column, and perhaps to the texts that are like one of its rows. */
  function turnTo(column: string, row?: number) {
    chooser.value = column;
    refresh();
    if (row !== undefined) list.compareWith(row);
  }

  session.watch(refresh);
  return { element, turnTo };
}

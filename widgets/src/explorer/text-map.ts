/** A column's texts as dots. Dragging across them, or the arrow keys, keep a box of them. */
import { newGesture } from "../charts/brush";
import { html, isolated, overlay } from "../dom";
import type { Box, GroundScene, LitScene, Points } from "./scenes";

type Cell = [across: number, up: number];
type Choose = (box: Box | null, gesture?: string) => void;

/** The widths of the dots, from a cell with one row to the fullest. */
const DOTS = [4.5, 6, 7.5, 9];
const KEY_STEP = 4;
const ARROWS: Record<string, Cell> = {
  ArrowLeft: [-KEY_STEP, 0],
  ArrowRight: [KEY_STEP, 0],
  ArrowDown: [0, -KEY_STEP],
  ArrowUp: [0, KEY_STEP],
};
const KEYS = "Arrows move the box, Shift and arrows resize it, and Escape removes it.";

const clamp = (value: number, low: number, high: number) => Math.min(high, Math.max(low, value));

/** A fixed place inside each cell, so that the dots do not line up in a lattice. */
const scatter = (seed: number) => 0.15 + 0.7 * Math.abs((Math.sin(seed) * 43758.5453) % 1);

function dots({ across, up, points: all }: GroundScene, points: Points, tone: string) {
  const fullest = Math.log(Math.max(DOTS.length ** 2, ...all.rows));
  const paths = DOTS.map((width) => ({ class: tone, "stroke-width": width, d: "" }));
  points.cells.forEach((cell, index) => {
    const depth = Math.log(points.rows[index] ?? 1) / fullest;
    const path = paths[Math.ceil(depth * (DOTS.length - 1))];
    const x = (100 * ((cell % across) + scatter(cell))) / across;
    const y = (100 * (Math.floor(cell / across) + scatter(cell + 0.5))) / up;
    if (path) path.d += `M${x.toFixed(2)} ${(100 - y).toFixed(2)}h0`;
  });
  return overlay(...paths);
}

export class TextMap {
  readonly element = html("div", {
    class: "wb-text-map",
    role: "application",
    tabindex: 0,
    "aria-description": KEYS,
  });
  readonly #lit = html("div");
  readonly #outline = html("u", { hidden: "" });
  readonly #choose: Choose;
  #ground: GroundScene | null = null;
  #box: Box | null = null;
  #isDragging = false;

  constructor(choose: Choose) {
    this.#choose = choose;
    this.element.addEventListener("pointerdown", (event) => this.#drag(event));
    this.element.addEventListener("keydown", (event) => this.#press(event));
  }

  /** All the rows, or nothing while they are being placed. */
  drawGround(ground: GroundScene | null, column: string): void {
    this.#ground = ground;
    this.element.ariaLabel = `Map of ${column}`;
    this.#lit.replaceChildren();
    this.#mark(null);
    const words = (ground?.landmarks ?? []).map(({ word, x, y }) =>
      html("span", { style: `--x:${x}%;--y:${y}%` }, isolated(word)),
    );
    const layers = ground ? [dots(ground, ground.points, "wb-all"), this.#lit] : [];
    this.element.replaceChildren(...layers, ...words, this.#outline);
  }

  /** The selected rows. While the kernel `isBehind`, the box stays where it was last put. */
  drawLit({ points, box }: LitScene, isBehind: boolean): void {
    this.#lit.replaceChildren(
      ...(this.#ground && points ? [dots(this.#ground, points, "wb-lit")] : []),
    );
    if (!isBehind && !this.#isDragging) this.#mark(box);
  }

  #mark(box: Box | null): void {
    this.#box = box;
    this.#outline.hidden = !box;
    if (!box || !this.#ground) return;
    const [left, bottom, right, top] = box;
    const { across, up } = this.#ground;
    Object.assign(this.#outline.style, {
      left: `${(100 * left) / across}%`,
      width: `${(100 * (right + 1 - left)) / across}%`,
      bottom: `${(100 * bottom) / up}%`,
      height: `${(100 * (top + 1 - bottom)) / up}%`,
    });
  }

  #set(box: Box | null, gesture?: string): void {
    if (String(box) === String(this.#box)) return;
    this.#mark(box);
    this.#choose(box, gesture);
  }

  #drag(down: PointerEvent): void {
    const [ground, before] = [this.#ground, this.#box];
    if (!ground || down.button !== 0) return;
    const cellAt = ({ clientX, clientY }: PointerEvent): Cell => {
      const { left, bottom, width, height } = this.element.getBoundingClientRect();
      const cell = (share: number, cells: number) => clamp(Math.floor(share * cells), 0, cells - 1);
      return [
        cell((clientX - left) / width, ground.across),
        cell((bottom - clientY) / height, ground.up),
      ];
    };
    const [x, y] = cellAt(down);
    const isInside = before && before[0] <= x && x <= before[2] && before[1] <= y && y <= before[3];
    const [gesture, drag] = [newGesture(), new AbortController()];
    let hasMoved = false;

    const follow = (event: PointerEvent) => {
      const [toX, toY] = cellAt(event);
      hasMoved ||= toX !== x || toY !== y;
      const spanned: Box = [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)];
      if (hasMoved)
        this.#set(isInside ? moved(before, [toX - x, toY - y], ground) : spanned, gesture);
    };
    const end = () => {
      drag.abort();
      this.#isDragging = false;
      if (!hasMoved && !isInside) this.#set(null);
    };
    this.#isDragging = true;
    this.element.setPointerCapture(down.pointerId);
    this.element.addEventListener("pointermove", follow, drag);
    this.element.addEventListener("lostpointercapture", end, drag);
  }

  #press(event: KeyboardEvent): void {
    const [ground, box, step] = [this.#ground, this.#box, ARROWS[event.key]];
    if (!ground || !(step || event.key === "Escape")) return;
    event.preventDefault();
    if (!step) this.#set(null);
    else if (!box) this.#set(middle(ground));
    else this.#set((event.shiftKey ? resized : moved)(box, step, ground));
  }
}

function middle({ across, up }: GroundScene): Box {
  const [x, y] = [Math.floor(across / 3), Math.floor(up / 3)];
  return [x, y, across - x - 1, up - y - 1];
}

function moved([left, bottom, right, top]: Box, step: Cell, { across, up }: GroundScene): Box {
  const x = clamp(step[0], -left, across - 1 - right);
  const y = clamp(step[1], -bottom, up - 1 - top);
  return [left + x, bottom + y, right + x, top + y];
}

function resized([left, bottom, right, top]: Box, [x, y]: Cell, { across, up }: GroundScene): Box {
  return [left, bottom, clamp(right + x, left, across - 1), clamp(top + y, bottom, up - 1)];
}

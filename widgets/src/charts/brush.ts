/** Choosing a chart's bars with the pointer or the keyboard. */

/** Where a chart's choices go. */
export interface Brushing {
  /** Whether a choice is still on its way, so that what the kernel draws is behind. */
  readonly isActing: boolean;
  readonly version: string;
  brush(bars: [name: string, bars: number[]][], gesture?: string): void;
}

/** The chart as a brush sees it. */
export interface Bars {
  /** The element of each bar, in order. */
  options(): HTMLElement[];
  /** How many bars lie on an axis; the rest, or all, are categories. */
  axis(): number;
  chosen(): number[];
  choose(bars: number[], gesture?: string): void;
}

export const newGesture = () => Math.random().toString(36).slice(2);

export const run = (from: number, to: number) =>
  Array.from({ length: Math.abs(to - from) + 1 }, (_, index) => Math.min(from, to) + index);

const clamp = (value: number, low: number, high: number) => Math.min(high, Math.max(low, value));

/** A bar on an axis is chosen alone; a category, or the missing bar, is added or taken out. */
function clicked(bars: Bars, bar: number, isAdding: boolean): number[] {
  const chosen = bars.chosen();
  const rest = chosen.filter((other) => other !== bar);
  if (bar >= bars.axis() || isAdding) return chosen.includes(bar) ? rest : [...rest, bar];
  const apart = rest.filter((other) => other >= bars.axis());
  return chosen.includes(bar) && apart.length === rest.length ? apart : [...apart, bar];
}

/** What a drag from `start` chooses: it moves a range by its middle, and resizes one by its ends. */
function dragging(bars: Bars, start: number): (bar: number) => number[] {
  const axis = bars.axis();
  if (start >= axis) return (bar) => run(start, bar);
  const within = bars.chosen().filter((bar) => bar < axis);
  const apart = bars.chosen().filter((bar) => bar >= axis);
  const [low, high] = [Math.min(...within), Math.max(...within)];
  if (low < start && start < high) {
    return (bar) => {
      const shift = clamp(bar - start, -low, axis - 1 - high);
      return [...run(low + shift, high + shift), ...apart];
    };
  }
  const anchor = start === low ? high : start === high ? low : start;
  return (bar) => [...run(anchor, Math.min(bar, axis - 1)), ...apart];
}

function barAt(element: HTMLElement, bars: Bars, { clientX, clientY }: PointerEvent): number {
  const isList = element.ariaOrientation === "vertical";
  const boxes = bars.options().map((option) => option.getBoundingClientRect());
  const passed = boxes.filter((box) => (isList ? box.top <= clientY : box.left <= clientX));
  return Math.max(0, passed.length - 1);
}

function followPointer(element: HTMLElement, bars: Bars): void {
  let drag: { at: number; choice(bar: number): number[]; gesture?: string } | null = null;
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || bars.options().length === 0) return;
    const at = barAt(element, bars, event);
    drag = { at, choice: dragging(bars, at) };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    const at = drag && barAt(element, bars, event);
    if (!drag || at === null || at === drag.at) return;
    drag.at = at;
    drag.gesture ??= newGesture();
    bars.choose(drag.choice(at), drag.gesture);
  });
  element.addEventListener("pointerup", ({ shiftKey, ctrlKey, metaKey }) => {
    if (drag && !drag.gesture) bars.choose(clicked(bars, drag.at, shiftKey || ctrlKey || metaKey));
  });
  element.addEventListener("lostpointercapture", () => {
    drag = null;
  });
}

/** Returns what marks the keyboard's place again once the bars have been redrawn. */
function followKeys(element: HTMLElement, bars: Bars): () => void {
  let cursor = 0;
  let stretch: { anchor: number; gesture: string } | null = null;

  function mark() {
    const options = bars.options();
    cursor = clamp(cursor, 0, options.length - 1);
    for (const [bar, option] of options.entries())
      option.toggleAttribute("data-at", bar === cursor);
    element.setAttribute("aria-activedescendant", options[cursor]?.id ?? "");
    element.dataset.caption = options[cursor]?.dataset.tip ?? "";
  }

  element.addEventListener("keydown", (event) => {
    const [back, on] = [cursor - 1, cursor + 1];
    const moves = { ArrowLeft: back, ArrowUp: back, ArrowRight: on, ArrowDown: on, Home: 0 };
    const next = event.key === "End" ? Infinity : moves[event.key as keyof typeof moves];
    if (next !== undefined) {
      stretch = event.shiftKey ? (stretch ?? { anchor: cursor, gesture: newGesture() }) : null;
      cursor = next;
      mark();
      if (stretch) bars.choose(run(stretch.anchor, cursor), stretch.gesture);
    } else if (event.key === "Enter" || event.key === " ") {
      bars.choose(clicked(bars, cursor, event.shiftKey));
    } else if (["Escape", "Delete", "Backspace"].includes(event.key) && bars.chosen().length) {
      bars.choose([]);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });
  return mark;
}

export function attachBrush(element: HTMLElement, bars: Bars): () => void {
  followPointer(element, bars);
  return followKeys(element, bars);
}

/** Where the grid's columns are. */
import { range } from "./controls";

export const FREE_TEXT = "free text";

const WIDTH = 136;
const WIDTHS: Record<string, number> = { datetime: 196, duration: 196, [FREE_TEXT]: 340 };
/** A long name widens its column, by about this much a letter and up to a limit. */
const LETTER_WIDTH = 8.5;
const NAME_MARGIN = 36;
const MOST_NAME_WIDTH = 220;
const MOST_STRETCH = 1.8;

export class Layout {
  readonly names: string[];
  /** The left edge of each column, and the right edge of the last. */
  readonly #edges = [0];

  /** A few columns are stretched towards filling `room`. */
  constructor(names: string[], types: Map<string, string>, room: number) {
    this.names = names;
    const widths = names.map((name) => {
      const forName = Math.min(MOST_NAME_WIDTH, NAME_MARGIN + LETTER_WIDTH * name.length);
      return Math.max(WIDTHS[types.get(name) ?? ""] ?? WIDTH, forName);
    });
    const needed = widths.reduce((sum, width) => sum + width, 0);
    const stretch = Math.min(MOST_STRETCH, Math.max(1, room / needed));
    for (const width of widths) this.#edges.push(this.width + Math.floor(width * stretch));
  }

  get width(): number {
    return this.#edges.at(-1) ?? 0;
  }

  left(column: number): number {
    return this.#edges[column] ?? this.width;
  }

  /** The columns in sight, and `margin` more on each side. */
  visible(left: number, room: number, margin: number): number[] {
    const at = (x: number) => this.#edges.filter((edge) => edge <= x).length - 1;
    const last = Math.min(this.names.length - 1, at(left + room) + margin);
    return range(Math.max(0, at(left) - margin), last + 1);
  }
}

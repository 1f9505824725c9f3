/** Scrolling down more pixels than a browser lets an element have. */

/** Browsers cap an element's height at 17 to 33 million device pixels. */
const MOST_HEIGHT = 5_000_000;

/**
 * The scrollbar gives the place only roughly once the content is squeezed to fit under that cap.
 * So the exact place is kept here, and the wheel and the keys move it by their own distances.
 */
export class Scrolling {
  /** How many pixels of the content are above the view. */
  top = 0;
  readonly #element: HTMLElement;
  readonly #step: number;
  readonly #onMove: () => void;
  #content = 0;
  #room = 0;
  /** Where the scrollbar was when `top` was last known to agree with it. */
  #agreed = 0;

  constructor(element: HTMLElement, step: number, onMove: () => void) {
    this.#element = element;
    this.#step = step;
    this.#onMove = onMove;
    element.addEventListener("scroll", () => this.#followBar(), { passive: true });
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    element.addEventListener("keydown", (event) => this.#key(event));
  }

  get #most(): number {
    return Math.max(0, this.#content - this.#room);
  }

  get #travel(): number {
    return Math.max(1, this.#element.scrollHeight - this.#element.clientHeight);
  }

  /** Takes the content's height and the room for it, and gives the height to lay out. */
  fit(content: number, room: number): number {
    [this.#content, this.#room] = [content, room];
    this.top = Math.min(this.top, this.#most);
    return Math.min(content, MOST_HEIGHT);
  }

  /** Moves the scrollbar to match, without drawing. */
  place(top: number): void {
    this.top = Math.round(Math.min(this.#most, Math.max(0, top)));
    this.#element.scrollTop = this.top && (this.top / this.#most) * this.#travel;
    this.#agreed = this.#element.scrollTop;
  }

  #moveTo(top: number, event: Event): void {
    const before = this.top;
    this.place(top);
    if (this.top === before && event.type === "wheel") return;
    event.preventDefault();
    this.#onMove();
  }

  #followBar(): void {
    const { scrollTop } = this.#element;
    if (scrollTop !== this.#agreed) {
      const isAtEnd = scrollTop > this.#travel - 1;
      this.top = Math.round((isAtEnd ? 1 : Math.max(0, scrollTop / this.#travel)) * this.#most);
      this.#agreed = scrollTop;
    }
    this.#onMove();
  }

  #wheel(event: WheelEvent): void {
    const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (this.#content <= MOST_HEIGHT || isSideways || event.ctrlKey) return;
    const unit = [1, this.#step, this.#room][event.deltaMode] ?? 1;
    this.#moveTo(this.top + event.deltaY * unit, event);
  }

  #key(event: KeyboardEvent): void {
    const page = this.#step * Math.max(1, Math.floor(this.#room / this.#step));
    const distances: Record<string, number> = {
      ArrowUp: -this.#step,
      ArrowDown: this.#step,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    };
    const distance = distances[event.key];
    if (distance !== undefined) this.#moveTo(this.top + distance, event);
  }
}

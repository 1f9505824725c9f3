/** Fetching what a part of the view draws, as a job of the kernel's that can be cancelled. */
import { button, failure, html } from "../dom";
import type { Session } from "./session";

const POLL_MS = 80;

type Answer<Result> = { done: Result } | { ticket: number; share: number | null };

interface Request {
  kind: string;
  parameters: object;
  version: string;
  key: string;
}

interface Options {
  /** Let a job finish although another is wanted, unless the selection has changed. */
  isPatient?: boolean;
  /** Keep working while the panel is out of sight. */
  isEager?: boolean;
}

const link = (text: string, action: () => void) => button({ class: "wb-link" }, action, text);

/** One job runs at a time. If the wish changes meanwhile, a quick job is drawn and a slow one ended. */
export class Work<Result> {
  /** The progress and its Cancel button, or the failure. It floats over the panel. */
  readonly element = html("div", { class: "wb-work", hidden: "" });
  readonly #progress = html("progress");
  readonly #session: Session;
  readonly #label: string;
  readonly #draw: (result: Result, version: string) => void;
  readonly #options: Options;
  #wanted: Request | null = null;
  #isRunning = false;
  #isCancelled = false;

  constructor(
    session: Session,
    label: string,
    draw: (result: Result, version: string) => void,
    options: Options = {},
  ) {
    this.#session = session;
    this.#label = label;
    this.#draw = draw;
    this.#options = options;
    this.#progress.ariaLabel = label;
  }

  get #isNeeded(): boolean {
    return this.#options.isEager || !this.element.parentElement?.closest("[hidden]");
  }

  /** Does nothing if this was the last wish, or if nobody would see the result. */
  want(kind: string, parameters: object, version = this.#session.version): void {
    const key = JSON.stringify([kind, parameters, version]);
    if (key === this.#wanted?.key || !this.#isNeeded) return;
    this.#wanted = { kind, parameters, version, key };
    this.#start();
  }

  /** Wants nothing, so that the next wish is new whatever it is. */
  forget(): void {
    this.#wanted = null;
  }

  #show(state: string, ...content: Node[]): void {
    this.element.hidden = content.length === 0;
    this.element.dataset.state = state;
    this.element.replaceChildren(...content);
  }

  /** A job that is still being cancelled is followed by a new one. */
  #start(): void {
    if (this.#isRunning && !this.#isCancelled) return;
    this.#isCancelled = false;
    this.#progress.removeAttribute("value");
    const cancel = link("Cancel", () => {
      this.#isCancelled = true;
      this.#showStopped(html("span", {}, "Cancelled."));
    });
    this.#show("working", html("span", {}, `${this.#label}…`), this.#progress, cancel);
    if (!this.#isRunning) this.#run();
  }

  #showStopped(reason: Node): void {
    const retry = link("Try again", () => this.#start());
    this.#show("stopped", reason, retry);
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    let answered: Request | null = null;
    let fault: unknown;
    while (this.#wanted && this.#wanted !== answered && !this.#isCancelled) {
      const request: Request = this.#wanted;
      try {
        [answered, fault] = [(await this.#fetch(request)) ? request : null, undefined];
      } catch (error) {
        [answered, fault] = [request, error];
      }
    }
    this.#isRunning = false;
    if (this.#isCancelled) return;
    if (fault) this.#showStopped(failure(fault));
    else this.#show("done");
  }

  /** Whether it was drawn, rather than given up. */
  async #fetch(request: Request): Promise<boolean> {
    const { kernel } = this.#session;
    let answer = await kernel.ask<Answer<Result>>(request.kind, request.parameters);
    while (!("done" in answer)) {
      const { ticket, share } = answer;
      if (share === null) this.#progress.removeAttribute("value");
      else this.#progress.value = share;
      await new Promise((resume) => setTimeout(resume, POLL_MS));
      if (!this.#isNeeded) this.#wanted = null;
      const kept = this.#options.isPatient ? "version" : "key";
      if (this.#isCancelled || this.#wanted?.[kept] !== request[kept]) {
        await kernel.ask("job.cancel", { ticket });
        return false;
      }
      answer = await kernel.ask("job.poll", { ticket });
    }
    this.#draw(answer.done, request.version);
    return true;
  }
}

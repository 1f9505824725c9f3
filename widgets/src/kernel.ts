/** Requests to a view's Python half. */
import type { AnyModel } from "@anywidget/types";
import { keepStill, type Stamp } from "./still";

type Channel = Pick<AnyModel, "send" | "on" | "off" | "widget_manager">;

interface Message {
  id?: string;
  result?: unknown;
  error?: string;
  still?: Stamp;
}

export interface Reply<Result> {
  result: Result;
  buffers: DataView[];
}

export class Kernel {
  // Every view of a widget hears every reply, so ids have to differ between views.
  readonly #prefix = Math.random().toString(36).slice(2);
  readonly #waiting = new Map<string, (message: Message, buffers: DataView[]) => void>();
  /** For each kind that `latest` has been given, its newest call, settled once that is answered. */
  readonly #newest = new Map<string, Promise<unknown>>();
  readonly #channel: Channel;
  #sent = 0;

  constructor(channel: Channel, signal: AbortSignal) {
    this.#channel = channel;
    const receive = (message: Message | null, buffers: DataView[]) => {
      if (message?.still) keepStill(channel.widget_manager, message.still, this);
      const id = message?.id ?? "";
      this.#waiting.get(id)?.(message ?? {}, buffers);
      this.#waiting.delete(id);
    };
    channel.on("msg:custom", receive);
    signal.addEventListener("abort", () => {
      channel.off("msg:custom", receive);
      this.#waiting.clear();
    });
  }

  /** A request and a reply that may each carry bytes. */
  exchange<Result>(kind: string, parameters: object, bytes: ArrayBuffer[] = []) {
    const id = `${this.#prefix}-${this.#sent++}`;
    return new Promise<Reply<Result>>((resolve, reject) => {
      this.#waiting.set(id, ({ result, error }, buffers) =>
        error === undefined
          ? resolve({ result: result as Result, buffers })
          : reject(new Error(error)),
      );
      this.#channel.send({ id, kind, arguments: parameters }, undefined, bytes);
    });
  }

  async ask<Result>(kind: string, parameters: object = {}): Promise<Result> {
    return (await this.exchange<Result>(kind, parameters)).result;
  }

  /**
   * As `ask`, for what changes faster than the kernel answers. A request waits for the one of its
   * kind in flight, and gives `undefined` without being sent if a newer one comes meanwhile.
   */
  latest<Result>(kind: string, parameters: object = {}): Promise<Result | undefined> {
    const before = this.#newest.get(kind) ?? Promise.resolve();
    const turn: Promise<Result | undefined> = before.then(() =>
      this.#newest.get(kind) === settled ? this.ask<Result>(kind, parameters) : undefined,
    );
    const settled = turn.catch(() => {});
    this.#newest.set(kind, settled);
    return turn;
  }
}

/** How long a busy kernel has to answer Stop before it is interrupted. */
const PATIENCE_MS = 400;

/** JupyterLab and Voila give views the kernel; other hosts may not. */
type Manager = { kernel?: { interrupt?: () => Promise<void> } } | undefined;

type LiveModel = AnyModel<{ _scene: { state: string; holdsKernel: boolean } }>;

/** Ask for a stop, and interrupt the kernel if it is too busy with that very work to hear. */
export async function halt(model: LiveModel, request: (kind: string) => Promise<unknown>) {
  const interrupt = () => (model.widget_manager as Manager)?.kernel?.interrupt?.();
  const timer = setTimeout(() => {
    const { state, holdsKernel } = model.get("_scene");
    const isLive = state === "running" || state === "paused";
    if (isLive && holdsKernel) interrupt();
  }, PATIENCE_MS);
  const goesUnheeded = await request("stop");
  clearTimeout(timer);
  if (goesUnheeded) interrupt();
}

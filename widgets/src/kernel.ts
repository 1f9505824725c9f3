/** Requests to a view's Python half. */
import type { AnyModel } from "@anywidget/types";

type Channel = Pick<AnyModel, "send" | "on" | "off">;

interface Reply {
  id: string;
  result?: unknown;
  error?: string;
}

export class Kernel {
  // Every view of a widget hears every reply, so ids have to differ between views.
  readonly #prefix = Math.random().toString(36).slice(2);
  readonly #waiting = new Map<string, (reply: Reply) => void>();
  readonly #channel: Channel;
  #sent = 0;

  constructor(channel: Channel, signal: AbortSignal) {
    this.#channel = channel;
    const receive = (reply: Reply) => {
      this.#waiting.get(reply.id)?.(reply);
      this.#waiting.delete(reply.id);
    };
    channel.on("msg:custom", receive);
    signal.addEventListener("abort", () => channel.off("msg:custom", receive));
  }

  ask<Result>(kind: string, parameters: object = {}): Promise<Result> {
    const id = `${this.#prefix}-${this.#sent++}`;
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, ({ result, error }) =>
        error === undefined ? resolve(result as Result) : reject(new Error(error)),
      );
      this.#channel.send({ id, kind, arguments: parameters });
    });
  }
}

/** What the kernel of one notebook or console holds, kept up to date. */
import type { ISessionContext } from "@jupyterlab/apputils";
import type { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import type { Kernel, KernelMessage } from "@jupyterlab/services";
import { Signal } from "@lumino/signaling";
import type { Widget } from "@lumino/widgets";
import { ask, isRestarting, kernelOf } from "./kernel";

/** The kernel's updates come as messages of this comm, which is never opened. */
const COMM_ID = "jupyterlab-workbench";

export interface Row {
  key: string;
  name: string | null;
  /** Changes when the name is given to another object. */
  identity: string;
  status: string;
  title?: string;
  state?: string;
  progress?: number;
  scores?: string;
  /** The widget model of a board that already shows it. */
  board?: string | null;
}

export interface Listing {
  tables: Row[];
  runs: Row[];
}

export const labelOf = (row: Row) => row.name ?? row.title ?? "";

export class Inventory {
  readonly changed = new Signal<this, void>(this);
  /** Emitted when the kernel has lost everything, by restarting, stopping or being replaced. */
  readonly emptied = new Signal<this, void>(this);
  listing: Listing | null = null;
  problem: Error | null = null;
  #isWanted = false;
  /** Whether the kernel has yet to be asked since something happened that it will not report. */
  #isStale = true;
  #isReporting = false;
  #emptyings = 0;
  #asking: Promise<void> | null = null;

  constructor(
    readonly owner: Widget,
    readonly session: ISessionContext,
    readonly rendermime: IRenderMimeRegistry,
  ) {
    session.iopubMessage.connect(this.#onMessage, this);
    session.statusChanged.connect(this.#onStatus, this);
    session.kernelChanged.connect(this.#forget, this);
    owner.disposed.connect(() => Signal.clearData(this));
  }

  /** A kernel is asked nothing unless someone is looking. */
  set isWanted(value: boolean) {
    this.#isWanted = value;
    this.#catchUp();
  }

  /** Asks the kernel now, or as soon as it is free. */
  refresh(): Promise<void> {
    this.#asking ??= this.#ask().finally(() => {
      this.#asking = null;
      this.#catchUp();
    });
    return this.#asking;
  }

  #catchUp(): void {
    const kernel = kernelOf(this.session);
    const isUp = kernel?.status === "idle" || kernel?.status === "busy";
    if (this.#isWanted && this.#isStale && isUp && !this.owner.isDisposed) this.refresh();
  }

  async #ask(): Promise<void> {
    const kernel = kernelOf(this.session);
    if (!kernel) return;
    this.#isStale = false;
    const emptyings = this.#emptyings;
    try {
      const listing = await ask<Listing | null>(kernel, "watch");
      if (emptyings !== this.#emptyings) return;
      this.#isReporting = listing !== null;
      this.#show(listing ?? { tables: [], runs: [] });
    } catch (error) {
      if (emptyings === this.#emptyings) this.#show(null, error as Error);
    }
  }

  #show(listing: Listing | null, problem: Error | null = null): void {
    [this.listing, this.problem] = [listing, problem];
    this.changed.emit();
  }

  #onMessage(_: unknown, { header, content }: KernelMessage.IMessage): void {
    if (header.msg_type === "execute_input" && !this.#isReporting) this.#isStale = true;
    const { comm_id, data } = content as KernelMessage.ICommMsgMsg["content"];
    if (header.msg_type !== "comm_msg" || comm_id !== COMM_ID) return;
    [this.#isReporting, this.#isStale] = [true, false];
    this.#show(data as unknown as Listing);
  }

  #onStatus(_: unknown, status: Kernel.Status): void {
    if (isRestarting(status) || status === "dead") this.#forget();
    else if (status === "idle") this.#catchUp();
    if (!this.listing) this.changed.emit();
  }

  #forget(): void {
    this.#emptyings++;
    [this.#isReporting, this.#isStale] = [false, true];
    this.#show(null);
    this.emptied.emit();
  }
}

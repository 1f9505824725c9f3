/**
 * Keeping a view's saved form current in a reloaded page. The kernel updates it by display id, and
 * JupyterLab forgets those with the page, so then the output is found by its stamp instead.
 */
import type { Kernel } from "./kernel";

export interface Stamp {
  still: string;
  edition: number;
}

interface Content {
  data: object;
  metadata: { workbench?: Stamp };
}

interface Outputs {
  length: number;
  get(index: number): Content;
  set(index: number, output: object): void;
}

/** JupyterLab gives views the notebook; other hosts may not. */
type Manager = { context?: { model?: { cells?: Iterable<{ outputs?: Outputs }> } } } | undefined;

/** JupyterLab applies the kernel's own update a little after the news of it. */
const PATIENCE_MS = 300;

function* behind(manager: Manager, { still, edition }: Stamp): Generator<[Outputs, number]> {
  for (const { outputs } of manager?.context?.model?.cells ?? []) {
    for (let index = 0; outputs && index < outputs.length; index++) {
      const stamp = outputs.get(index).metadata?.workbench;
      if (stamp?.still === still && stamp.edition < edition) yield [outputs, index];
    }
  }
}

export async function keepStill(manager: unknown, stamp: Stamp, kernel: Kernel) {
  await new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  if (behind(manager as Manager, stamp).next().done) return;
  const content = await kernel.latest<Content | null>("still");
  if (!content?.metadata.workbench) return;
  for (const [outputs, index] of behind(manager as Manager, content.metadata.workbench)) {
    outputs.set(index, { output_type: "display_data", ...content });
  }
}

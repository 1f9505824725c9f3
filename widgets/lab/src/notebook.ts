/** Starting a notebook that already holds, and has run, the first cells of a workbench session. */
import type { JupyterFrontEnd } from "@jupyterlab/application";
import { showErrorMessage } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import { NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import { ask, kernelOf, literal } from "./kernel";

const IMPORT = "import workbench as wb";

export const STUDIO_CELLS = [
  IMPORT,
  '# For a table of your own: wb.explore(wb.read("table.csv"))\nwb.studio()',
];

export function cellsReading(path: string, sheet: string | null): string[] {
  // wb.read takes a leading tilde for a home folder.
  const name = literal(PathExt.basename(path).replace(/^~/, "./~"));
  const options = sheet === null ? "" : `, sheet=${literal(sheet)}`;
  return [`${IMPORT}\n\nframe = wb.read(${name}${options})`, "wb.explore(frame)"];
}

export async function startNotebook(
  app: JupyterFrontEnd,
  options: { cwd: string; kernelName: string | undefined },
  sources: string[],
): Promise<NotebookPanel | undefined> {
  const panel: NotebookPanel | undefined = await app.commands.execute(
    "notebook:create-new",
    options,
  );
  if (!panel) return;
  await panel.context.ready;
  const cells = sources.map((source) => ({
    cell_type: "code",
    source,
    metadata: { trusted: true },
  }));
  panel.model?.sharedModel.insertCells(0, cells);
  runOnceReady(panel, sources.length).catch((error) => {
    if (!panel.isDisposed) showErrorMessage("The notebook cannot run", error);
  });
  return panel;
}

async function runOnceReady(panel: NotebookPanel, count: number): Promise<void> {
  const ours = panel.content.widgets.slice(0, count);
  await panel.context.save();
  await panel.sessionContext.ready;
  const kernel = kernelOf(panel.sessionContext);
  if (!kernel) return;
  await ask(kernel, "probe");
  await NotebookActions.runCells(panel.content, ours, panel.sessionContext);
}

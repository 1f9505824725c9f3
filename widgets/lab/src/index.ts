/** The extension's entry. Voila loads it too, and lacks packages that the rest imports. */
import { ILabShell, type JupyterFrontEndPlugin } from "@jupyterlab/application";

const plugin: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-workbench:plugin",
  description: "Opens tables in the workbench, and lists a kernel's tables and runs.",
  autoStart: true,
  optional: [ILabShell],
  async activate(app, shell: ILabShell | null) {
    if (shell) await (await import("./activate")).activate(app, shell);
  },
};

export default plugin;

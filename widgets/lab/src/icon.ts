/** A histogram with one bar selected. */
import { LabIcon } from "@jupyterlab/ui-components";

export const icon = new LabIcon({
  name: "jupyterlab-workbench:icon",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" width="16">
<path class="jp-icon3 jp-icon-selectable" fill="#616161" d="M2 19h20v2H2zM3 12h4v5H3zM17 9h4v8h-4z"/>
<path class="jp-icon-brand1 jp-icon-selectable" fill="#1976d2" d="M9 3h6v14H9z"/></svg>`,
});

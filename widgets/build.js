// Bundles the views into the Python package. The result is committed, so installing needs no Node.
import { build } from "esbuild";

const notice = "/* Generated from widgets/src by `make widgets`. Do not edit. */";

await build({
  entryPoints: {
    explorer: "src/explorer/index.ts",
    board: "src/board/index.ts",
    dashboard: "src/dashboard/index.ts",
    runs: "src/runs/index.ts",
    diagnostics: "src/studio/diagnostics.ts",
    playground: "src/playground.ts",
    studio: "src/studio/index.ts",
    study: "src/study.ts",
    views: "src/styles/index.css",
    kernel: "src/styles/kernel.css",
    inspection: "src/styles/inspection.css",
    page: "src/styles/dashboard/index.css",
  },
  outdir: process.argv[2] ?? "../workbench/widgets/static",
  bundle: true,
  format: "esm",
  target: ["chrome111", "firefox113", "safari16.4"],
  minify: true,
  banner: { js: notice, css: notice },
});

// Bundles the views into the Python package. The result is committed, so installing needs no Node.
import { build } from "esbuild";

const notice = "/* Generated from widgets/src by `make widgets`. Do not edit. */";

await build({
  entryPoints: {
    explorer: "src/explorer/index.ts",
    board: "src/board.ts",
    views: "src/styles/index.css",
  },
  outdir: process.argv[2] ?? "../workbench/widgets/static",
  bundle: true,
  format: "esm",
  target: ["chrome111", "firefox113", "safari16.4"],
  minify: true,
  banner: { js: notice, css: notice },
});

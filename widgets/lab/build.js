// Builds the extension as JupyterLab loads it. The result is committed, so installing needs no Node.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import builder from "@jupyter/builder/lib/extensionConfig.js";
import { rspack } from "@rspack/core";

const notice = "/*! Generated from widgets/lab/src by `make widgets`. Do not edit. */";
const output = process.argv[2] ?? "prebuilt";
const source = JSON.parse(readFileSync("package.json", "utf8"));
const { name, version, description, license, dependencies } = source;

function write(path, content) {
  writeFileSync(path, `${JSON.stringify(content, null, 2)}\n`);
  return resolve(path);
}

// The builder writes into the package that it is given, and ships that package's manifest.
rmSync("staged", { recursive: true, force: true });
mkdirSync("staged");
const jupyterlab = { extension: true, outputDir: "built" };
const main = "../src/index.ts";
write("staged/package.json", {
  name,
  version,
  description,
  license,
  dependencies,
  main,
  jupyterlab,
});

// Every dependency is the host's, at our own range of versions, so only our code is bundled.
const host = { dependencies, jupyterlab: { singletonPackages: Object.keys(dependencies) } };
const [config] = builder.default({
  packagePath: resolve("staged"),
  corePackageFile: write("staged/host.json", host),
});
config.resolve.extensions = [".ts", ".js"];
// The default ids are hashes, one of which takes in the path of the checkout.
config.optimization = { ...config.optimization, moduleIds: "natural" };
config.module.rules.push(
  { test: /\.ts$/, loader: "builtin:swc-loader", options: { jsc: { target: "es2022" } } },
  { test: /\.py$/, type: "asset/source" },
);
config.plugins.push(new rspack.BannerPlugin({ banner: notice, raw: true }));

const stats = await promisify(rspack)(config);
if (stats.hasErrors() || stats.hasWarnings()) throw new Error(stats.toString("errors-warnings"));
write("staged/built/install.json", { packageManager: "python", packageName: "eda-workbench" });

for (const part of ["static", "package.json", "install.json"]) {
  rmSync(resolve(output, part), { recursive: true, force: true });
  cpSync(resolve("staged/built", part), resolve(output, part), { recursive: true });
}
rmSync("staged", { recursive: true });

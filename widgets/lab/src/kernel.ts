/** Requests to the kernel's half. They leave no trace in its namespace, history or outputs. */
import type { ISessionContext } from "@jupyterlab/apputils";
import type { Kernel, KernelMessage, ServiceManager } from "@jupyterlab/services";
import envoy from "./envoy.py";

export type Connection = Kernel.IKernelConnection;

export const RESTARTED = "The kernel restarted.";
export const STOPPED = "The kernel has stopped.";

/** The kernel cannot run the workbench, so the remedy is to install it or to choose another. */
export class UnfitKernel extends Error {}

interface Reply<Result> {
  result: Result;
  error?: string;
  missing?: string;
}

export const kernelOf = (session: ISessionContext) => session.session?.kernel ?? null;

export const isRestarting = (status: Kernel.Status) => status.endsWith("restarting");

/** The default kernel if that runs Python, or else the first that does. */
export function pythonKernel({ kernelspecs: { specs } }: ServiceManager.IManager) {
  const names = [specs?.default ?? "", ...Object.keys(specs?.kernelspecs ?? {})];
  return names.find((name) => specs?.kernelspecs[name]?.language.toLowerCase() === "python");
}

/** JSON's escapes are all Python's too. */
export const literal = (text: string) => JSON.stringify(text);

async function evaluate(kernel: Connection, expression: string): Promise<string> {
  let content: KernelMessage.IExecuteReplyMsg["content"];
  // When a cell fails, the kernel aborts whatever was queued behind it.
  do {
    const future = kernel.requestExecute({
      code: "",
      user_expressions: { expression },
      silent: true,
      store_history: false,
      allow_stdin: false,
      stop_on_error: false,
    });
    content = await future.done.then(
      (reply) => reply.content,
      () => Promise.reject(new Error(kernel.isDisposed ? STOPPED : RESTARTED)),
    );
  } while (content.status.startsWith("abort"));
  const outcome = (content.status === "ok" ? content.user_expressions.expression : content) as {
    data?: Record<string, string>;
    evalue?: string;
  };
  const text = outcome?.data?.["text/plain"];
  if (text === undefined) throw new Error(`The kernel gave no answer. ${outcome?.evalue ?? ""}`);
  return text;
}

export async function ask<Result>(kernel: Connection, kind: string, parameters: object = {}) {
  const language = (await kernel.spec)?.language ?? "python";
  if (language.toLowerCase() !== "python") {
    throw new UnfitKernel(`The workbench needs a Python kernel, and this one runs ${language}.`);
  }
  if (kernel.isDisposed || kernel.status === "dead") throw new Error(STOPPED);
  const request = literal(JSON.stringify({ kind, arguments: parameters }));
  const run = `__import__("builtins").exec(${literal(envoy)}, space)`;
  const expression = `(lambda space: ${run} or space["reply"](${request}))({})`;
  const { result, error, missing }: Reply<Result> = JSON.parse(await evaluate(kernel, expression));
  if (missing !== undefined) {
    throw new UnfitKernel(
      `The workbench is not installed in this kernel. Choose another kernel, or install the ` +
        `eda-workbench package for ${missing} and restart this one.`,
    );
  }
  if (error !== undefined) throw new Error(error.replace(/^./, (first) => first.toUpperCase()));
  return result;
}

import { sharedSymbol } from "../../../../process/shared-state.ts"

/** Marks a hook's input for a call of a script. Its `callID` is made up, so the host's own hooks know it by another. */
export const IN_SCRIPT = sharedSymbol("in-script.1")

/** The error of each call when the gate does not answer. */
export const UNCHECKED = "Plugin guards cannot check this script's calls, so they are refused."

interface Plan {
  /** Reading a path that starts like this, and ends in a request, runs the hooks. */
  gate: string
  before: boolean
  after: boolean
}

/** MiMo drops this from the start of a script, where it no longer is once the prelude stands before it. */
const STRAY_MARKUP = /^(\s*)(?:<parame?ter(?:(?:\s+name)?\s*=\s*["']?code["']?)?\s*>|<(?=(?:const|let|var)\b))/i

/**
 * The script with a prelude that sends the three functions by which it acts through the gate.
 *
 * MiMo wraps a script in `globalThis.__main = async () => { ... }`. The prelude closes that function, runs what a later
 * plugin may have put there, and opens it again. So it runs before any of the script and shares no scope with it. It
 * names no global that the script could shadow, and locks the built-ins through which checked arguments and unchecked
 * results pass. It is one line, so the script's errors keep their line numbers.
 */
export function withPrelude(script: string, plan: Plan): string {
  const prelude = `}; ((global, plan) => {
    global.__main();
    const { __callTool: call, __readText: read, __writeText: write } = global;
    const { Object, Array, Promise, JSON, Error, encodeURIComponent: encode } = global;
    Object.preventExtensions(Object.prototype);
    Object.defineProperty(Array.prototype, "toJSON", {});
    Object.freeze(Promise.prototype);
    Object.defineProperty(global, "JSON", { value: Object.freeze(JSON), writable: false, configurable: false });
    let serial = 0;
    const ask = async (request) => {
      const answer = await read(plan.gate + encode(JSON.stringify(request)));
      if (!answer) throw new Error("${UNCHECKED}");
      return JSON.parse(answer);
    };
    const pass = async (given, act) => {
      const request = { ...JSON.parse(JSON.stringify(given)), id: ++serial };
      const { args = request.args } = plan.before ? await ask(request) : request;
      const own = await act(args);
      if (!plan.after || own.output === void 0) return own;
      const { result = own } = await ask({ ...request, args, result: request.file ? {} : own });
      return result;
    };
    global.__callTool = async (name, args) => {
      const tool = \`\${name}\`;
      return await pass({ tool, args }, (args) => call(tool, args));
    };
    global.__readText = async (path) => {
      const act = async ({ filePath }) => ({ output: await read(filePath) });
      return (await pass({ file: "read", args: { filePath: \`\${path}\` } }, act)).output;
    };
    global.__writeText = async (path, text) => {
      const act = async ({ filePath, content }) => ({ output: (await write(filePath, content)) ?? "" });
      await pass({ file: "write", args: { filePath: \`\${path}\`, content: \`\${text}\` } }, act);
    };
  })((() => {}).constructor("return this")(), ${JSON.stringify(plan)});
  globalThis.__main = async () => {`
  return `${prelude.replace(/\n\s*/g, " ")} ${script.replace(STRAY_MARKUP, "$1")}`
}

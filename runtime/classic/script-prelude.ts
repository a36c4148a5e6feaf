/** The tool through which a script's calls reach the hooks. */
export const GATE = "ocp_hooks"

/** Marks a hook's input for such a call. Its `callID` is made up, so the host's own hooks know it by another. */
export const IN_SCRIPT = Symbol.for("ocp.classic.1.in-script")

/** How a refusal starts when an agent's list of tools leaves the gate out. */
export const NO_GATE = "Plugin guards cannot check this agent's calls"

/** The host's limits on the tool calls of one script. */
export const USUAL_CALLS = 50
export const MOST_CALLS = 500

interface Plan {
  /** The script's own limit. The host's is raised to make room for the gate. */
  calls: number
  before: boolean
  after: boolean
}

/**
 * Runs first in the host's sandbox, and sends the three functions by which a script acts through the gate. It is one
 * line, so the script's errors keep their line numbers.
 */
export function prelude(plan: Plan): string {
  const source = `((plan, gate) => {
    const { __callTool: call, __readText: read, __writeText: write } = globalThis;
    const reachable = ALL_TOOLS.some((tool) => tool.name === gate);
    let calls = 0;
    const ask = async (request) => {
      if (!reachable && plan.before) throw new Error(${JSON.stringify(`${NO_GATE}, so they are refused.`)});
      if (!reachable || !plan[request.phase]) return request;
      const { metadata } = await call(gate, request);
      if (metadata.refused !== undefined) throw new Error(metadata.refused);
      return { ...request, ...metadata.answer };
    };
    globalThis.__callTool = async (tool, given) => {
      if (tool === gate) throw new Error("unknown tool: " + tool);
      if (++calls > plan.calls) throw new Error("tool call budget exceeded (" + plan.calls + " per execution)");
      const id = calls;
      const { args } = await ask({ phase: "before", id, tool, args: given });
      const result = await call(tool, args);
      return (await ask({ phase: "after", id, tool, args, result })).result;
    };
    globalThis.__readText = async (filePath) => {
      const { args } = await ask({ phase: "before", file: "read", args: { filePath: String(filePath) } });
      return read(args.filePath);
    };
    globalThis.__writeText = async (filePath, content) => {
      const given = { filePath: String(filePath), content: String(content) };
      const { args } = await ask({ phase: "before", file: "write", args: given });
      return write(args.filePath, args.content);
    };
  })(${JSON.stringify(plan)}, ${JSON.stringify(GATE)});`
  return source.replace(/\n\s*/g, " ")
}

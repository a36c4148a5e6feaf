import path from "node:path"
import { messageOf } from "../../profiles/error.ts"
import { type Args, isRecord, UPSTREAM_TOOLS } from "../vocabulary.ts"
import type { Tool } from "./plugin-tools.ts"
import { GATE, IN_SCRIPT } from "./script-prelude.ts"
import type { Hook, Stage } from "./stage.ts"

/** The tool hooks of a project's adapted plugins, in the host's form and order. */
export interface Chain {
  before: Hook[]
  after: Hook[]
}

/** The shell tool's name inside a script, and its keys there. */
const SHELL = { name: "exec_command", keys: { command: "cmd", timeout: "yield_time_ms" } }

/** A `config` hook. A denied tool is left out of the model's catalog, but a script can still call it. */
export const admitGate: Hook = async (config) => {
  config.permission = { ...(config.permission as Args), [GATE]: "deny" }
  for (const agent of Object.values(config.agent ?? {}).filter(isRecord)) {
    if (isRecord(agent.permission) && "*" in agent.permission)
      agent.permission = { ...agent.permission, [GATE]: "deny" }
    if (Array.isArray(agent.tool_allowlist) && agent.tool_allowlist.length) {
      agent.tool_allowlist = [...new Set([...agent.tool_allowlist, GATE])]
    }
  }
}

/** The tool that a script's prelude calls before and after each call of its own. */
export function gateTool(chain: Chain, stage: Stage): Tool {
  const { client, worktree, directory } = stage.input
  let registered: string[] | undefined

  /** The host runs the hooks itself for a nested call to an MCP tool, which is any tool outside its registry. */
  async function isHooked(tool: string): Promise<boolean> {
    // A name that is missing may be a tool that the host has loaded since.
    if (!registered?.includes(tool)) registered = (await client.tool.ids()).data
    return registered !== undefined && !registered.includes(tool)
  }

  async function pass(request: Args, context: Args): Promise<Args> {
    const call = hostCall(request)
    if (!request.file && (await isHooked(call.tool))) return {}
    const callID = `${String(context.callID).replace(/:\d+$/, "")}:${request.id ?? context.callID}`
    const input = { tool: call.tool, sessionID: context.sessionID, callID, [IN_SCRIPT]: true }
    if (request.phase === "after") {
      for (const hook of chain.after) await hook({ ...input, args: call.args }, request.result as Args)
      return { result: request.result }
    }
    const output: Args = { args: call.args }
    for (const hook of chain.before) await hook(input, output)
    if (output.cancel) throw new Error(String(output.cancelReason ?? "Tool call cancelled by hook"))
    return { args: call.back(output.args as Args) }
  }

  function hostCall({ tool, file, args: given }: Args): { tool: string; args: Args; back(args: Args): Args } {
    const args = isRecord(given) ? given : {}
    if (typeof file === "string") {
      const filePath = path.resolve(worktree === "/" ? directory : worktree, String(args.filePath))
      const call = stage.names.hostCall(file, { ...args, filePath })
      const back = (edited: Args): Args => stage.names.call(call.name, edited, () => () => [])?.shown ?? edited
      return { tool: call.name, args: call.args, back }
    }
    if (tool !== SHELL.name) return { tool: String(tool), args, back: (edited) => edited }
    // The host would guess at a misspelt key, and so run a command that no guard has seen.
    if (typeof args[SHELL.keys.command] !== "string") throw new Error(`${SHELL.name} needs \`${SHELL.keys.command}\``)
    const keys = Object.entries(SHELL.keys)
    const inverse = keys.map(([upstream, own]): [string, string] => [own, upstream])
    return { tool: UPSTREAM_TOOLS.shell, args: renamed(args, inverse), back: (edited) => renamed(edited, keys) }
  }

  return {
    description: "Internal: runs plugin hooks for the calls of a script. Never call it.",
    args: {},
    async execute(request, context) {
      if (!isRecord(context.extra) || !context.extra.fromExec) throw new Error(`${GATE} is not a tool for the model.`)
      // Metadata, because the host cuts long output short.
      const metadata = await pass(request, context).then(
        (answer) => ({ answer }),
        (error: unknown) => ({ refused: messageOf(error) }),
      )
      return { output: "", metadata }
    },
  }
}

function renamed(args: Args, pairs: [string, string][]): Args {
  const copy = { ...args }
  for (const [from, to] of pairs) {
    if (from in args) copy[to] = args[from]
    delete copy[from]
  }
  return copy
}

import path from "node:path"
import { messageOf } from "../../profiles/error.ts"
import { type Args, isRecord, UPSTREAM_TOOLS } from "../vocabulary.ts"
import type { Tool } from "./plugin-tools.ts"
import { GATE, IN_SCRIPT, MOST_CALLS, NO_GATE, prelude, USUAL_CALLS } from "./script-prelude.ts"
import type { Hook, HookTable, Stage } from "./stage.ts"
import { AFTER, BEFORE } from "./tool-hooks.ts"

/** The tool hooks of a project's adapted plugins, in the host's form and order. */
interface Chain {
  before: Hook[]
  after: Hook[]
  /** The model's own arguments, for those that have been given the prelude. */
  originals: WeakMap<object, Args>
}

/** The shell tool's name inside a script, and its keys there. */
const SHELL = { name: "exec_command", keys: { command: "cmd", timeout: "yield_time_ms" } }

/**
 * Runs tool hooks for the calls that a script makes, which the host does not. The script is given a prelude that
 * passes each call to a gate tool first. The project's first plugin with a tool hook brings that tool.
 */
export function scriptHooks(hooks: HookTable, script: string, stage: Stage): { hooks: HookTable; gate?: Tool } {
  const { [BEFORE]: before, [AFTER]: after } = hooks
  const chain = stage.common("script", (): Chain => ({ before: [], after: [], originals: new WeakMap() }))
  const first = !chain.before.length && !chain.after.length
  if (before) chain.before.push(before)
  if (after) chain.after.push(after)
  const original = (args: unknown): unknown => (isRecord(args) && chain.originals.get(args)) || args

  const isScript = ({ tool }: Args): boolean => tool === script && !stage.names.pluginTools.has(script)

  const adapted: HookTable = {}
  if (before || first) {
    adapted[BEFORE] = async (input, output) => {
      if (!isScript(input)) return before?.(input, output)
      output.args = original(output.args)
      await before?.(input, output)
      // A new object, because the host stores the one that it passed and shows it to the model.
      if (isRecord(output.args) && typeof output.args.code === "string") output.args = armed(output.args, chain)
    }
  }
  if (after || first) {
    adapted[AFTER] = async (input, output) => {
      if (!isScript(input)) return after?.(input, output)
      if (first) hideGate(output, stage)
      return after?.({ ...input, args: original(input.args) }, output)
    }
  }
  return { hooks: adapted, gate: first ? gateTool(chain, stage) : undefined }
}

function armed(args: Args, chain: Chain): Args {
  const calls = Math.min(Number(args.max_tool_calls) || USUAL_CALLS, MOST_CALLS)
  const plan = { calls, before: chain.before.length > 0, after: chain.after.length > 0 }
  const guarded = { ...args, code: `${prelude(plan)} ${args.code}`, max_tool_calls: MOST_CALLS }
  chain.originals.set(guarded, args)
  return guarded
}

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

function gateTool(chain: Chain, stage: Stage): Tool {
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

/** Takes the gate's calls out of what the model and the user are shown of a script's run. */
function hideGate(output: Args, { guest }: Stage): void {
  const text = String(output.output)
  if (text.includes(NO_GATE)) {
    guest.report.problem("script-refused", `a script's calls were refused: its agent's tools must include ${GATE}`)
  }
  output.output = text.replace(/<trace count="\d+">\n([\s\S]*?)\n<\/trace>\n/, (_all, trace: string) => {
    const calls = trace.split(/\n(?=- )/).filter((line) => !line.startsWith(`- ${GATE} `))
    return calls.length ? `<trace count="${calls.length}">\n${calls.join("\n")}\n</trace>\n` : ""
  })
  const { metadata } = output
  if (!isRecord(metadata) || !Array.isArray(metadata.sub_parts)) return
  const parts = metadata.sub_parts.filter((part) => part.tool !== GATE)
  const { [GATE]: _gate, ...counts } = metadata.counts as Args
  const recent = (metadata.recent as Args[]).filter((call) => call.name !== GATE)
  output.metadata = { ...metadata, sub_parts: parts, toolCalls: parts.length, counts, recent }
  output.title = String(output.title).replace(/^\d+(?= tool call)/, String(parts.length))
}

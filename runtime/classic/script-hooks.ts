import { type Args, isRecord } from "../vocabulary.ts"
import type { Tool } from "./plugin-tools.ts"
import { type Chain, gateTool } from "./script-gate.ts"
import { GATE, MOST_CALLS, NO_GATE, prelude, USUAL_CALLS } from "./script-prelude.ts"
import type { HookTable, Stage } from "./stage.ts"
import { AFTER, BEFORE } from "./tool-hooks.ts"

interface Scripts extends Chain {
  /** The model's own arguments, for those that have been given the prelude. */
  originals: WeakMap<object, Args>
}

/**
 * Runs tool hooks for the calls that a script makes, which the host does not. The script is given a prelude that
 * passes each call to a gate tool first. The project's first plugin with a tool hook brings that tool.
 */
export function scriptHooks(hooks: HookTable, script: string, stage: Stage): { hooks: HookTable; gate?: Tool } {
  const { [BEFORE]: before, [AFTER]: after } = hooks
  const chain = stage.common("script", (): Scripts => ({ before: [], after: [], originals: new WeakMap() }))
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

function armed(args: Args, chain: Scripts): Args {
  const calls = Math.min(Number(args.max_tool_calls) || USUAL_CALLS, MOST_CALLS)
  const plan = { calls, before: chain.before.length > 0, after: chain.after.length > 0 }
  const guarded = { ...args, code: `${prelude(plan)} ${args.code}`, max_tool_calls: MOST_CALLS }
  chain.originals.set(guarded, args)
  return guarded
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

import { isDeepStrictEqual } from "node:util"
import type { Equivalent } from "../../profiles/tools/types.ts"
import type { HostProfile } from "../../profiles/types.ts"
import type { PluginContext } from "../plugin/context.ts"
import { type Fields, fields } from "../util/plain.ts"
import { Recent } from "../util/recent.ts"
import { type CallHook, type CallHooks, type CallInput, EQUIVALENT } from "./call-hooks.ts"
import { type EquivalentCall, toEquivalentCalls } from "./equivalents.ts"

/** Whether even a plugin without `tool.execute.after` needs to have some results looked at. */
function needsResults({ extraTools = {} }: HostProfile): boolean {
  const all = Object.values(extraTools).flatMap(({ equivalents = [] }) => equivalents)
  return all.some(({ fromResult, process }) => fromResult || process)
}

/**
 * Shows the hooks a call to a tool that OpenCode lacks twice: as it is, for a plugin that knows the host, and then as
 * the OpenCode calls that do the same. `isBuiltin` is false for a name that a plugin has given to a tool of its own.
 */
export function withEquivalents(
  { before, after }: CallHooks,
  { host, report }: PluginContext,
  isBuiltin: (tool: string) => boolean,
): CallHooks {
  /** By its id: the arguments that each background process was started with. */
  const started = new Recent<unknown, Fields>(256)

  const listEquivalents = ({ tool }: CallInput): Equivalent[] =>
    (isBuiltin(tool) && host.extraTools?.[tool]?.equivalents) || []
  const toArgs = ({ equivalent, args }: EquivalentCall): Fields =>
    equivalent.process ? { command: "", ...started.get(args().command) } : args()

  async function runBefore(hook: CallHook, input: CallInput, output: Fields): Promise<unknown> {
    const equivalents = listEquivalents(input).filter(({ fromResult, afterOnly }) => !fromResult && !afterOnly)
    if (!equivalents.length) return hook(input, output)
    const listCalls = (args: unknown): EquivalentCall[] => equivalents.flatMap((each) => toEquivalentCalls(each, args))
    const originals = listCalls(output.args).map(toArgs)
    await hook(input, output)

    for (const [at, call] of listCalls(output.args).entries()) {
      const { tool, process } = call.equivalent
      const run = async (args: Fields): Promise<Fields> => {
        const shown: Fields = { args: { ...args } }
        await hook(toEquivalentInput(input, call.equivalent, at), shown)
        if (shown.cancel) Object.assign(output, { cancel: true, cancelReason: shown.cancelReason })
        return fields(shown.args)
      }
      const current = toArgs(call)
      if (await wouldRepeat(run, originals[at] ?? current, current)) continue
      const edited = await run(current)
      // A process got its edits when it was started.
      if (process || call.store(edited)) continue
      const message = `its change to a ${tool} call was dropped: the host's ${input.tool} cannot take it`
      report.problem(`edit-dropped:${input.tool}`, message)
    }
    return undefined
  }

  async function runAfter(input: CallInput, output: Fields): Promise<unknown> {
    const equivalents = listEquivalents(input)
    if (!equivalents.length || !output) return after?.(input, output)
    const original = output.output
    const metadata = { ...fields(output.metadata) }
    await after?.(input, output)

    const calls = equivalents.flatMap((each) => toEquivalentCalls(each, each.fromResult ? metadata : input.args))
    const processKey = equivalents.find(({ process }) => process)?.process
    for (const [at, call] of calls.entries()) {
      const { process, fromResult } = call.equivalent
      const args = toArgs(call)
      const shown = toEquivalentInput(input, call.equivalent, at)
      if (processKey && !process) started.set(metadata[processKey], args)
      if (fromResult) await before?.(shown, { args })
      const run = async (result: Fields): Promise<unknown> => {
        await after?.({ ...shown, args }, result)
        return result.output
      }
      if (!(await wouldRepeat((text) => run({ ...output, output: text }), original, output.output))) await run(output)
    }
    return undefined
  }

  return {
    before: before && ((input, output) => runBefore(before, input, output)),
    after: after || (before && needsResults(host)) ? runAfter : undefined,
  }
}

/** Each such call has an id of its own, because plugins pair the two hooks by it. */
function toEquivalentInput(input: CallInput, equivalent: Equivalent, at: number): CallInput {
  return { ...input, tool: equivalent.tool, callID: `${input.callID}:${at + 1}`, [EQUIVALENT]: equivalent }
}

/** A hook that treats two names alike must not make its edit twice, so once it has made one it is tried on the original. */
async function wouldRepeat<T>(run: (value: T) => Promise<T>, original: T, current: T): Promise<boolean> {
  return !isDeepStrictEqual(original, current) && isDeepStrictEqual(await run(original), current)
}

import type { Hooks } from "@opencode-ai/plugin"
import { sharedSymbol } from "../process/shared-state.ts"
import { type Fields, isRecord } from "../util/plain.ts"

/** What names a call. `tool.execute.after` also gets its `args`. */
export type CallInput = Parameters<NonNullable<Hooks["tool.execute.before"]>>[0] & { args?: unknown }

export type CallHook = (input: CallInput, output: Fields) => Promise<unknown>

/** A plugin's `tool.execute.before` and `tool.execute.after`. */
export interface CallHooks {
  before?: CallHook
  after?: CallHook
}

/**
 * Marks a hook's input for a call that stands for another, and holds its `Equivalent`. The host knows neither its name
 * nor its `callID`.
 */
export const EQUIVALENT = sharedSymbol("equivalent.1")

/** Changes a call's arguments for as long as a hook runs. It returns the undoing, which gets them as the hook left them. */
type Change = (input: CallInput, args: Fields) => (edited: Fields) => void

export function aroundArguments({ before, after }: CallHooks, change: Change): CallHooks {
  async function run(hook: CallHook, holder: { args?: unknown }, input: CallInput, output: Fields): Promise<unknown> {
    const { args } = holder
    if (!isRecord(args)) return hook(input, output)
    const undo = change(input, args)
    try {
      return await hook(input, output)
    } finally {
      // A guard may freeze the arguments that it has approved. The host can use them as they are.
      if (isRecord(holder.args) && !Object.isFrozen(holder.args) && !Object.isFrozen(args)) undo(holder.args)
    }
  }
  return {
    before: before && ((input, output) => run(before, output, input, output)),
    after: after && ((input, output) => run(after, input, input, output)),
  }
}

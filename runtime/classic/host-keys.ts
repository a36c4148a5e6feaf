import path from "node:path"
import type { CallHooks, Hook } from "../guards/extra-tools.ts"
import { type Args, isRecord } from "../vocabulary.ts"
import type { Stage } from "./stage.ts"

/**
 * Lets the arguments answer to the host's keys beside OpenCode's, so a guard that reads `file_path` on MiMo goes on
 * working. `Object.keys` and JSON show only OpenCode's.
 */
export function withHostKeys({ before, after }: CallHooks, { guest, names, input: { directory } }: Stage): CallHooks {
  const { toolArguments } = guest.host
  if (!toolArguments) return { before, after }

  const wrap = (hook: Hook | undefined, holderOf: (input: Args, output: Args) => Args): Hook | undefined =>
    hook &&
    (async (input, output) => {
      const tool = String(input.tool)
      const holder = holderOf(input, output)
      const { args } = holder
      if (!Object.hasOwn(toolArguments, tool) || names.pluginTools.has(tool) || !isRecord(args)) {
        return hook(input, output)
      }
      const pairs = Object.entries(toolArguments[tool] ?? {}).filter(([, hostKey]) => !(hostKey in args))
      const original = { ...args }
      for (const [key, hostKey] of pairs) alias(args, key, hostKey, directory)
      try {
        return await hook(input, output)
      } finally {
        for (const [key, hostKey] of pairs) {
          if (!(hostKey in args)) delete args[key]
          delete args[hostKey]
          const assigned = holder.args
          if (!isRecord(assigned) || !(hostKey in assigned)) continue
          // `{ ...args, file_path }` has both keys, and the one that differs from before is meant.
          if (assigned[key] === undefined || assigned[key] === original[key]) assigned[key] = assigned[hostKey]
          if (assigned[key] === undefined) delete assigned[key]
          delete assigned[hostKey]
        }
      }
    })

  return { before: wrap(before, (_input, output) => output), after: wrap(after, (input) => input) }
}

function alias(args: Args, key: string, hostKey: string, directory: string): void {
  const given = args[key]
  Object.defineProperty(args, hostKey, {
    // A relative path is made absolute only under OpenCode's key.
    get: () => (typeof given === "string" && args[key] === path.resolve(directory, given) ? given : args[key]),
    set(value: unknown) {
      args[key] = value
    },
    configurable: true,
  })
}

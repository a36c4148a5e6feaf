import type { Hooks } from "@opencode-ai/plugin"
import { profileOf } from "../../profiles/index.ts"
import type { PluginContext } from "../plugin/context.ts"
import { createToolNames, renamesTools } from "../tools/names.ts"
import { overwrite } from "../util/in-place.ts"
import { isRecord } from "../util/plain.ts"

/**
 * For a plugin that was written for one fork and runs on another host, where it is shown OpenCode 1.x. Its tool hooks
 * get that fork's names instead, so that a guard that reads MiMo's `file_path` holds on Kilo too.
 */
export function withForkNames(hooks: Hooks, { dialect, forks = [] }: PluginContext): Hooks {
  // A plugin for several forks knows the names of each, and one that keeps OpenCode's needs nothing.
  const fork = dialect === "classic" && forks.length === 1 ? profileOf(forks[0]) : undefined
  const names = fork && renamesTools(fork) && createToolNames(fork)
  if (!names) return hooks

  const { "tool.execute.before": before, "tool.execute.after": after } = hooks
  const added: Hooks = {}
  if (before) {
    added["tool.execute.before"] = async (call, output) => {
      if (!isRecord(output.args) || hooks.tool?.[call.tool]) return before.call(hooks, call, output)
      const tool = names.hostName(call.tool)
      const given = names.hostArgs(call.tool, output.args)
      const [shown, original] = [{ args: structuredClone(given) }, JSON.stringify(given)]
      await before.call(hooks, { ...call, tool }, shown)
      if (JSON.stringify(shown.args) !== original) overwrite(output.args, names.classicArgs(tool, shown.args))
    }
  }
  if (after) {
    added["tool.execute.after"] = (call, output) => {
      if (!isRecord(call.args) || hooks.tool?.[call.tool]) return after.call(hooks, call, output)
      const shown = { ...call, tool: names.hostName(call.tool), args: names.hostArgs(call.tool, call.args) }
      return after.call(hooks, shown, output)
    }
  }
  return { ...hooks, ...added }
}

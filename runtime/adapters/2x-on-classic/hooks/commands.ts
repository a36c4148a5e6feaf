import type { Hooks } from "@opencode-ai/plugin"
import type { Part } from "@opencode-ai/sdk"
import { toV2Prompt } from "../../../convert/prompts.ts"
import type { Command } from "../../../opencode2/context.ts"
import type { Prompts } from "../client/prompts.ts"
import type { AdapterContext } from "../context.ts"

/** A host runs the shell snippets in what it puts into a template. With this placeholder it puts in nothing. */
const EMPTY_TEMPLATE = "$9999"

/** A 2.x command is code. Here it is an entry in the config, whose prompt is replaced by what the code sends. */
export function createCommandHooks({ registry, report }: AdapterContext, prompts: Prompts): Hooks {
  if (!registry.has("command")) return {}
  const listed = new Set<string>()
  let commands = replay()

  function replay(): Map<string, Command> {
    const added = new Map<string, Command>()
    registry.replay("command", { add: (command) => void added.set(command.name, command) })
    return added
  }

  return {
    async config(config) {
      for (const { name, description } of commands.values()) {
        // As on 2.x, the user's command of the same name wins.
        if (config.command?.[name]) continue
        config.command = { ...config.command, [name]: { template: EMPTY_TEMPLATE, description } }
        listed.add(name)
      }
      const known = new Set(commands.keys())
      registry.onReload("command", () => {
        commands = replay()
        const late = [...commands.keys()].filter((name) => !known.has(name))
        if (late.length) report.problem("late:command", `it added /${late.join(", /")} too late for this host`)
      })
    },
    async "command.execute.before"({ command: name, sessionID, arguments: text }, { parts }) {
      if (!listed.has(name)) return
      const command = commands.get(name)
      if (!command) throw new Error(`The /${name} command is no longer available.`)
      const prompt = { ...toV2Prompt(parts), text }
      const sent = await prompts.capture(sessionID, () => command.execute({ sessionID, prompt, delivery: "steer" }))
      // A classic command always starts a turn, so the model has to be told when there is nothing to do.
      const idle = { type: "text", synthetic: true, text: `The /${name} command has run. Reply only "Done."` }
      parts.splice(0, parts.length, ...((sent.startsTurn ? sent.parts : [...sent.parts, idle]) as Part[]))
    },
  }
}

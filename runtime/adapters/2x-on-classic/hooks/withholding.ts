import type { Hooks } from "@opencode-ai/plugin"
import type { AdapterContext } from "../context.ts"

/** Which tools, by classic name, the plugin has taken away. */
export interface Withheld {
  listed(sessionID: string, agent: string): Iterable<string>
  refuses(sessionID: string, name: string): boolean | Promise<boolean>
}

/** Leaves tools out of a request, and refuses a call that is made to one all the same. */
export function createWithholdingHooks({ names }: AdapterContext, withheld: Withheld): Hooks {
  return {
    // The host filters its catalog by this message's `tools` after the hook, and does not store the change.
    async "chat.params"({ sessionID, agent, message }) {
      const off = [...withheld.listed(sessionID, agent)].map((name) => [name, false])
      if (off.length && message) message.tools = { ...message.tools, ...Object.fromEntries(off) }
    },
    async "tool.execute.before"({ sessionID, tool }) {
      if (await withheld.refuses(sessionID, tool)) throw new Error(`The ${names.id(tool)} tool is not available now.`)
    },
  }
}

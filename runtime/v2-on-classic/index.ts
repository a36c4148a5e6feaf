import type { Plugin } from "@opencode-ai/plugin"
import { messageOf } from "../../profiles/error.ts"
import type { Guest } from "../guest.ts"
import { mergeHooks } from "../merge-hooks.ts"
import type { Definition } from "../module.ts"
import { aisdkHooks } from "./aisdk-hooks.ts"
import { createBridge } from "./bridge.ts"
import { commandHooks } from "./commands.ts"
import { configHooks } from "./config/index.ts"
import { createContext } from "./context.ts"
import { createEvents } from "./events.ts"
import { createGaps } from "./gaps.ts"
import { headerHooks } from "./header-hook.ts"
import { createLogins } from "./logins.ts"
import { promptHooks } from "./prompt-hook.ts"
import { createPrompts } from "./prompts.ts"
import { requestHooks } from "./request-hooks.ts"
import { shellHooks } from "./shell-hook.ts"
import { toolHooks } from "./tool-hooks.ts"
import { createTools } from "./tools.ts"

/**
 * A 2.x plugin as a classic plugin function written for OpenCode 1.x. Its `setup` runs first, and what it has
 * registered by then decides which classic hooks are returned.
 */
export function serveV2(definition: Definition, guest: Guest): Plugin {
  return async (input, options) => {
    const bridge = createBridge(definition.id ?? guest.name, guest, input)
    const gaps = createGaps(guest.report)
    const tools = createTools(bridge)
    const prompts = createPrompts(bridge)
    const events = createEvents(bridge)
    const logins = createLogins(bridge)
    const context = createContext(bridge, { gaps, tools, prompts, events, logins }, options ?? {})

    let cleanup: unknown
    const dispose = async (): Promise<void> => {
      bridge.registry.close()
      events.close()
      if (typeof cleanup === "function") await cleanup()
    }
    try {
      cleanup = definition.setup
        ? await definition.setup(context as never)
        : await (await import("./effect.ts")).runEffectPlugin(definition, context, guest)
      bridge.start()
      return mergeHooks([
        await tools.hooks(),
        toolHooks(bridge),
        requestHooks(bridge),
        headerHooks(bridge),
        promptHooks(bridge, prompts),
        shellHooks(bridge),
        commandHooks(bridge, prompts),
        configHooks(bridge),
        await aisdkHooks(bridge),
        logins.hooks(),
        events.hooks(),
        cleanup ? { dispose } : {},
      ])
    } catch (error) {
      await dispose().catch(() => {})
      const absent = gaps.touched()
      if (!absent.length || !(error instanceof TypeError)) throw error
      throw new Error(`it needs ${absent.join(" and ")}, which only OpenCode 2.x has (${messageOf(error)})`, {
        cause: error,
      })
    }
  }
}

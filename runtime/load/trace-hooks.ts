// Puts each call of a plugin's hooks in the trace. Without OCP_DEBUG=1, nothing is wrapped.

import type { Hooks } from "@opencode-ai/plugin"
import type { PluginContext } from "../plugin/context.ts"
import type { Callable } from "../process/wrap.ts"
import { isTracing, trace } from "../report/trace.ts"
import { fields } from "../util/plain.ts"

let calls = 0

/** Only functions are wrapped. That leaves out `auth` and `provider`, which are objects, and are handed credentials. */
export function traceHooks(hooks: Hooks, plugin: PluginContext): Hooks {
  if (!isTracing) return hooks
  const traced: Record<string, unknown> = {}
  function copyHooks(): void {
    for (const [name, hook] of Object.entries(hooks)) {
      // Some plugins settle their tools and hooks only in `config`.
      const after = name === "config" ? copyHooks : undefined
      traced[name] = typeof hook === "function" ? traceCalls(name, hook.bind(hooks), plugin, after) : hook
    }
  }
  copyHooks()
  return traced
}

/** The same for a plugin that runs on OpenCode 2.x itself, and registers its hooks with `ctx.<domain>.hook`. */
export function traceContext<Context extends object>(context: Context, plugin: PluginContext): Context {
  if (!isTracing) return context
  const domains = Object.entries(context).map(([domain, api]) => {
    if (typeof fields(api).hook !== "function") return [domain, api]
    const hook = (name: string, callback: Callable, ...rest: unknown[]): unknown =>
      api.hook(name, traceCalls(`${domain}.${name}`, callback, plugin), ...rest)
    return [domain, { ...api, hook }]
  })
  return Object.fromEntries(domains)
}

/** A hook answers by editing its arguments, so they are written both before and after. */
function traceCalls(hook: string, run: Callable, { name }: PluginContext, after?: () => void): Callable {
  return (...args) => {
    const call = { plugin: name, hook, call: ++calls }
    const returned = (result: unknown): unknown => {
      trace("hook-returned", { ...call, args, result })
      after?.()
      return result
    }
    const threw = (error: unknown): never => {
      trace("hook-threw", { ...call, error })
      throw error
    }
    trace("hook-called", { ...call, args })
    try {
      const result = run(...args)
      return result instanceof Promise ? result.then(returned, threw) : returned(result)
    } catch (error) {
      return threw(error)
    }
  }
}

import type { Context } from "../../../opencode2/context.ts"

export type { Context }

export type Cleanup = () => Promise<void> | void

export interface Plugin {
  readonly id: string
  readonly setup: (context: Context) => unknown
}

export function define(plugin: Plugin): Plugin {
  return plugin
}

import type { Plugin } from "@opencode-ai/plugin"
import { isRecord } from "./vocabulary.ts"

export type Namespace = Record<string, unknown>

/** The default export of a 2.x or Promise v2 plugin. The two cannot be told apart by shape. */
export interface Definition {
  id: string
  setup?: (context: never) => unknown
  effect?: unknown
}

export interface PluginModule {
  id?: string
  /** The classic plugin functions, in the order in which a host runs them. */
  servers: Plugin[]
  definition?: Definition
  /** Under a service that runs many projects: the module evaluated for this one alone. */
  instanceFor?(directory: string): Promise<PluginModule>
}

/** Finds the plugins among a module's exports by the classic loader's rules, skipping what is not a plugin. */
export function readModule(exports: Namespace): PluginModule {
  const main = exports.default
  if (isRecord(main) && (isFunction(main.server) || isFunction(main.setup) || isFunction(main.effect))) {
    const id = typeof main.id === "string" ? main.id : undefined
    const definition = isFunction(main.setup) || isFunction(main.effect) ? (main as unknown as Definition) : undefined
    return { id, servers: isFunction(main.server) ? [main.server.bind(main)] : [], definition }
  }
  // Node shows a CommonJS module's exports only under `default`; Bun also lists them by name.
  const values = [exports, isRecord(main) && main.__esModule ? main : {}].flatMap((holder) =>
    Object.keys(holder)
      .sort()
      .map((name) => holder[name]),
  )
  const servers = values.map((value) => (isRecord(value) ? value.server : value)).filter(isFunction)
  return { servers: [...new Set(servers)].filter((server) => !isClass(server)) }
}

function isFunction(value: unknown): value is Plugin {
  return typeof value === "function"
}

function isClass(value: Plugin): boolean {
  return Object.getOwnPropertyDescriptor(value, "prototype")?.writable === false
}

import type { Plugin } from "@opencode-ai/plugin"
import { isRecord } from "../util/plain.ts"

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
  /** The same for the classic half, of a package that may have one beside its `definition`. */
  classicFor?(directory: string): Promise<PluginModule>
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
  const holders: Namespace[] = [exports, isRecord(main) && main.__esModule ? main : {}]
  const servers = new Set<Plugin>()
  for (const holder of holders) {
    for (const name of Object.keys(holder).sort()) {
      const value = holder[name]
      const server = isRecord(value) ? value.server : value
      if (!isFunction(server) || isClass(server)) continue
      servers.add(server)
      exportNames.set(server, [...(exportNames.get(server) ?? []), name])
    }
  }
  return { servers: [...servers] }
}

/** The names under which `readModule` found a function. A bundler may have shortened its own. */
export const exportNames: WeakMap<Plugin, string[]> = new WeakMap()

function isFunction(value: unknown): value is Plugin {
  return typeof value === "function"
}

function isClass(value: Plugin): boolean {
  return Object.getOwnPropertyDescriptor(value, "prototype")?.writable === false
}

import { mapValues } from "es-toolkit/object"
import type { DetectOptions } from "../../../profiles/detect.ts"
import { OcpError } from "../../../profiles/error.ts"
import type { Fields } from "../../util/plain.ts"
import { resolveWith } from "./resolve.ts"
import { assertPromiseV2 } from "./support.ts"
import {
  type Events,
  HOST_DOMAINS,
  type HostDomains,
  type PromiseV2Context,
  type PromiseV2Host,
  type PromiseV2Plugin,
  type Registration,
} from "./types.ts"

export type { PromiseV2Context, PromiseV2Host, PromiseV2Plugin, ProviderRequest, ResolvedProvider } from "./types.ts"

type Hook = (event: never) => unknown

/** One run of a plugin's `setup`, with the hooks and the plugins that it added. */
interface Scope {
  id: string
  parent: Scope | undefined
  cleanup?: unknown
  transforms: Registration[]
}

/** A Promise v2 host for the running program. It is refused inside a host that can run no plugin. */
export function wirePromiseV2(options?: DetectOptions): PromiseV2Host {
  assertPromiseV2(options)
  return createPromiseV2Host()
}

/** Without `domains`, which only a running host can serve, each call to one of those throws. */
export function createPromiseV2Host(domains: HostDomains = createRefusingDomains()): PromiseV2Host {
  const scopes = new Map<string, Scope>()
  const hooks = new Set<{ name: keyof Events; hook: Hook; scope: Scope }>()

  async function register(plugin: PromiseV2Plugin, options: Fields = {}, parent?: Scope): Promise<Registration> {
    assertPlugin(plugin)
    await close(scopes.get(plugin.id))
    const scope: Scope = { id: plugin.id, parent, transforms: [] }
    scopes.set(scope.id, scope)
    try {
      scope.cleanup = await plugin.setup(createContext(scope, options))
    } catch (error) {
      await close(scope)
      throw error
    }
    return { dispose: () => close(scope) }
  }

  function createContext(scope: Scope, options: Fields): PromiseV2Context {
    const adding = (name: keyof Events) => async (hook: Hook) => {
      const entry = { name, hook, scope }
      if (scopes.get(scope.id) === scope) hooks.add(entry)
      return { dispose: async () => void hooks.delete(entry) }
    }
    const transforming = (domain: HostDomains[keyof HostDomains]) => async (callback: never) => {
      const registration = await domain.transform(callback)
      scope.transforms.push(registration)
      return registration
    }
    return {
      options,
      aisdk: { sdk: adding("sdk"), language: adding("language") },
      plugin: {
        add: async (plugin) => void (await register(plugin, {}, scope)),
        remove: (id) => close(scopes.get(id)),
      },
      ...(mapValues(domains, (domain) => ({ ...domain, transform: transforming(domain) })) as HostDomains),
    }
  }

  async function close(scope: Scope | undefined): Promise<void> {
    if (!scope || scopes.get(scope.id) !== scope) return
    scopes.delete(scope.id)
    for (const entry of hooks) if (entry.scope === scope) hooks.delete(entry)
    for (const child of [...scopes.values()]) if (child.parent === scope) await close(child)
    if (typeof scope.cleanup === "function") await scope.cleanup()
    await Promise.allSettled(scope.transforms.map((registration) => registration.dispose()))
  }

  const host: PromiseV2Host = {
    register: (plugin, options) => register(plugin, options),
    resolveProvider: (request) => resolveWith([host], request),
    async emit(name, event) {
      for (const entry of [...hooks]) if (entry.name === name) await entry.hook(event as never)
    },
    hasHooks: () => hooks.size > 0,
    async dispose() {
      for (const scope of [...scopes.values()].reverse()) await close(scope)
    },
  }
  return host
}

function assertPlugin(plugin: PromiseV2Plugin): void {
  if (typeof plugin?.id === "string" && typeof plugin.setup === "function") return
  const hint = 'Export define({ id, setup }) from "@opencode-ai/plugin/v2/promise" as the default, and register that.'
  throw new OcpError("OCP_NOT_A_PLUGIN", "A Promise v2 plugin needs a string id and a setup function.", hint)
}

function createRefusingDomains(): HostDomains {
  return Object.fromEntries(HOST_DOMAINS.map((name) => [name, createRefusingDomain(name)])) as HostDomains
}

/** Every member of such a domain throws when it is called, so a plugin never takes it for served. */
function createRefusingDomain(domain: string): object {
  const hint = "Install the plugin into a host with `ocp install`."
  const refusing = (member: string) => (): never => {
    const message = `ctx.${domain}.${member}: the Promise v2 domain "${domain}" is not supported outside a host. ${hint}`
    throw new OcpError("OCP_UNSUPPORTED_DOMAIN", message, hint)
  }
  const connection = { active: refusing("connection.active"), resolve: refusing("connection.resolve") }
  const members = { transform: refusing("transform"), reload: refusing("reload") }
  return domain === "integration" ? { ...members, connection } : members
}

import { shared } from "../process/shared-state.ts"

/** One project of the running host, and the translating way in to it. */
export interface Entrance {
  /** The addresses by which plugins know the host. Unless it serves, nothing listens at them. */
  origins(): string[]
  fetch(request: Request): Promise<Response>
  authorization: string | null
}

interface ClientConfig {
  baseUrl?: string
  directory?: string
  fetch?: unknown
  headers?: unknown
}

/** By project directory. */
export function entrances(): Map<string, Entrance> {
  return shared("classic.1.entrances", () => new Map())
}

/** The config for a client that a plugin builds itself. One that is aimed at the host goes in as the plugin's own does. */
export function routeClientConfig<T extends ClientConfig | undefined>(config: T): T {
  if (!config?.baseUrl || config.fetch || !URL.canParse(config.baseUrl)) return config
  const entrance = entrances().get(config.directory ?? process.cwd()) ?? [...entrances().values()].at(-1)
  const isHost = (url: string): boolean | undefined => entrance?.origins().includes(new URL(url).origin)
  if (!entrance || !isHost(config.baseUrl)) return config
  const fetch = (request: Request): Promise<Response> => {
    // A call can name an address of its own, which must not get the host's password.
    if (!isHost(request.url)) return globalThis.fetch(request)
    if (entrance.authorization) request.headers.set("authorization", entrance.authorization)
    return entrance.fetch(request)
  }
  return { ...config, fetch }
}

import { shared } from "../process/shared-state.ts"

/** One project of the running host, and the translating way in to it. */
export interface InProcessServer {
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
export function getInProcessServers(): Map<string, InProcessServer> {
  return shared("classic.servers.1", () => new Map())
}

/** The config for a client that a plugin builds itself. One that is aimed at the host goes in as the plugin's own does. */
export function routeClientConfig<T extends ClientConfig | undefined>(config: T): T {
  if (!config?.baseUrl || config.fetch || !URL.canParse(config.baseUrl)) return config
  const server =
    getInProcessServers().get(config.directory ?? process.cwd()) ?? [...getInProcessServers().values()].at(-1)
  const isHost = (url: string): boolean | undefined => server?.origins().includes(new URL(url).origin)
  if (!server || !isHost(config.baseUrl)) return config
  const fetch = (request: Request): Promise<Response> => {
    // A call can name an address of its own, which must not get the host's password.
    if (!isHost(request.url)) return globalThis.fetch(request)
    if (server.authorization) request.headers.set("authorization", server.authorization)
    return server.fetch(request)
  }
  return { ...config, fetch }
}

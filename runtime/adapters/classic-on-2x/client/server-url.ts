// What answers at a plugin's `serverUrl`. The host's own server speaks another API, and wants a password.

import { once } from "es-toolkit"
import { asHost, inheritedScope } from "../../../process/project-cwd.ts"
import { interceptCalls } from "../../../process/wrap.ts"
import { swallow } from "../../../report/trace.ts"
import type { AdapterContext } from "../context.ts"
import type { Listener } from "./admission.ts"

/** The client's address, which no socket stands behind. The name is reserved, so it is nobody else's server. */
export const IN_PROCESS_URL = "http://opencode.invalid"

interface BunServer extends Listener {
  url: URL
  unref(): void
  stop(closeConnections: boolean): unknown
}

declare const Bun: { serve(options: object): BunServer }

/** By origin. */
const listening = new Map<string, AdapterContext>()

export async function answerInProcess(adapter: AdapterContext, request: Request): Promise<Response> {
  return (await import("./transport.ts")).answer(adapter, request)
}

/** For `adapter.once`. Listens on loopback until the plugin is unloaded, and gives the origin. */
export function openServer(adapter: AdapterContext): string {
  async function fetch(request: Request, listener: Listener): Promise<Response> {
    const { isAdmitted } = await import("./admission.ts")
    if (await isAdmitted(request, listener)) return answerInProcess(adapter, request)
    return new Response(null, { status: 401 })
  }
  try {
    adapter.signal.throwIfAborted()
    const server = asHost(() =>
      Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, development: false, fetch }),
    )
    const { origin } = server.url
    server.unref()
    listening.set(origin, adapter)

    adapter.signal.addEventListener("abort", () => {
      listening.delete(origin)
      server.stop(true)
    })
    return origin
  } catch (error) {
    return swallow("listening at serverUrl")(error) ?? IN_PROCESS_URL
  }
}

export function listOrigins(): string[] {
  return [IN_PROCESS_URL, ...listening.keys()]
}

/**
 * A plugin's `fetch` needs no socket. The host's own, which fetches for the model, goes there and is refused. This cannot
 * wait until `serverUrl` is read, since in `fetch(input.serverUrl)` the function is looked up first.
 */
export const interceptFetch: () => void = once(() =>
  interceptCalls("fetch", (args, next) => {
    const [input, init] = args as [RequestInfo | URL, RequestInit?]
    const url = listening.size && inheritedScope() ? String(input instanceof Request ? input.url : input) : ""
    const adapter = URL.canParse(url) && listening.get(new URL(url.replace("//localhost:", "//127.0.0.1:")).origin)
    return adapter ? answerInProcess(adapter, new Request(input, init)) : next(args)
  }),
)

import { setTimeout as delay } from "node:timers/promises"
import { mapValues } from "es-toolkit"
import { swallow } from "../../../../report/trace.ts"
import type { AdapterContext } from "../../context.ts"
import type { Handler, Routes } from "../routes.ts"
import { callHost } from "./host.ts"

/** A plugin that awaits the answer while it starts holds the start up. It is answered after this long, once. */
const PATIENCE = 3_000

/**
 * OpenCode 1.x keeps a request waiting until all plugins have started, so plugins send some as they start and use the
 * answer later. The plugin API of 2.x would answer at once, without the user's agents, providers and MCP servers.
 */
export function afterStart(routes: Routes): Routes {
  return mapValues(routes, (handler): Handler => {
    return (adapter, input) => adapter.once(waitForStart).then(() => handler(adapter, input))
  })
}

function waitForStart(adapter: AdapterContext): Promise<unknown> {
  const started = callHost(adapter, adapter, "GET /api/agent").catch(swallow("waiting for the plugins to start"))
  return Promise.race([started, delay(PATIENCE, undefined, { ref: false })])
}

// The resident: the one plugin that `ocp setup` lists. It keeps a host's other plugins adapted.

import type { Hooks, Plugin } from "@opencode-ai/plugin"
import { bridgeEnvironment } from "../../runtime/env-bridge.ts"
import { showToasts } from "../../runtime/report.ts"
import type { Context } from "../../runtime/v2/context.ts"
import { guarded, resident } from "./self.ts"
import { watchInstalls } from "./watch.ts"

guarded(() => bridgeEnvironment(resident.host))
guarded(watchInstalls)

const server: Plugin = async (input): Promise<Hooks> => {
  showToasts(resident.guest.report, input)
  return (await guarded(async () => (await import("./on-classic.ts")).start(input))) ?? {}
}

async function setup(context: Context): Promise<unknown> {
  // The second loader of OpenCode 1.x and Kilo calls this too, with a context that has no `app`.
  return context.app && guarded(async () => (await import("./on-2x.ts")).start(context))
}

export default { id: "ocp", server, setup }

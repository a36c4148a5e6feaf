// A package may hold a classic plugin and a 2.x plugin. A host runs the half that is written for it, unless the
// plugin's option `{ "ocp": { "api": ... } }` names the other.

import type { HostProfile } from "../../profiles/types.ts"
import type { PluginContext } from "../plugin/context.ts"
import { fields } from "../util/plain.ts"

export type Api = Exclude<HostProfile["pluginApi"], "none">

const APIS: Api[] = ["classic", "2.x"]

/** What the option holds, which may be anything. */
export function readWantedApi(options: unknown): unknown {
  return fields(fields(options).ocp).api
}

/**
 * Picks one of the halves that a package has, and records for doctor which of two it is. A wrong option is an error,
 * but the plugin still runs, so that its guards hold.
 */
export function chooseHalf({ host, report }: PluginContext, options: unknown, has: Record<Api, boolean>): Api {
  const halves = APIS.filter((api) => has[api])
  const usual = halves.find((api) => api === host.pluginApi) ?? halves[0] ?? "classic"
  const wanted = readWantedApi(options)
  const chosen = halves.find((api) => api === wanted) ?? usual
  if (wanted !== undefined && wanted !== chosen) {
    const message = APIS.includes(wanted as Api)
      ? `its option ocp.api is "${wanted}", but it has no ${wanted} half, so its ${chosen} one runs`
      : `its option ocp.api must be "classic" or "2.x". Until it is, its ${chosen} half runs`
    report.problem("bad-option:api", message)
  }
  const other = halves.find((api) => api !== chosen)
  if (other) {
    const advice = `the plugin option { "ocp": { "api": "${other}" } } runs its ${other} half instead`
    report.note(`half:${chosen}`, `its ${chosen} half runs; ${advice}`)
  }
  return chosen
}

/** For a 2.x half that the host starts without OCP's `setup`, where the option comes too late to stop it. */
export function refuseClassicHalf({ report }: Pick<PluginContext, "report">, options: unknown, reason: string): void {
  if ((readWantedApi(options) ?? "2.x") === "2.x") return
  report.problem("bad-option:api", `its option ocp.api has no effect, and its 2.x half runs: ${reason}`)
}

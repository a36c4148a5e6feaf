import { detectRunning } from "../../../../profiles/detect.ts"
import { routeClientConfig } from "../../../plugin/in-process-server.ts"

/** A fork reads the project folder from a header of its own, and would otherwise answer for its working folder. */
export function forHost<Config extends { directory?: string; headers?: unknown }>(given?: Config): Config | undefined {
  const config = routeClientConfig(given)
  const header = detectRunning().profile.quirks.directoryHeader
  if (!header || !config?.directory) return config
  return { ...config, headers: { ...(config.headers as object), [header]: encodeURIComponent(config.directory) } }
}

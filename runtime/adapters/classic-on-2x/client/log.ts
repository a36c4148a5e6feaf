import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs"
import path from "node:path"
import { locateFolders } from "../../../../profiles/folders.ts"
import type { PluginContext } from "../../../plugin/context.ts"
import type { Fields } from "../../../util/plain.ts"

const MAX_BYTES = 5_000_000

/** The host gives plugins no logger, so `app.log` goes to a file beside the host's own. Debug lines are dropped. */
export function writeLog({ host, name }: PluginContext, { service, level, message, extra }: Fields): true {
  if (level === "debug") return true
  const file = path.join(locateFolders(host).data, "log", "ocp-plugins.log")
  mkdirSync(path.dirname(file), { recursive: true })
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(file, `${file}.1`)
  const line = { format: 1, at: new Date().toISOString(), plugin: name, service, level, message, extra }
  appendFileSync(file, `${JSON.stringify(line)}\n`, { mode: 0o600 })
  return true
}

import path from "node:path"
import { getNodeValue } from "jsonc-parser"
import type { HostProfile } from "../../profiles/types.ts"
import { type Layer, type Place, projectRoot } from "../../runtime/config/layers.ts"
import { hasVariables, parseConfig, VARIABLE } from "../../runtime/config/parse.ts"
import { isInside, readText } from "../fs/files.ts"

/** The variable for which Kilo drops this project config, rules and all. */
export function findRefusedVariable(
  host: HostProfile,
  { scope, file, folder }: Layer,
  place: Place,
): string | undefined {
  if (!host.config.refusesProjectVariables || scope !== "project" || !file) return undefined
  const root = parseConfig(place.drafts?.get(file) ?? readText(file) ?? "", file)
  // Comments do not count, and a variable in an MCP server's headers costs only that server.
  const text = JSON.stringify(root ? getNodeValue(root) : {}, (key, value) =>
    key === "mcp" ? Object.values(value ?? {}).filter((server) => !hasHeaderVariable(server)) : value,
  )
  const project = projectRoot(host, place)
  const isRefused = ([, kind, name = ""]: string[]): boolean =>
    kind === "env" || name.startsWith("~/") || !isInside(project, path.resolve(folder, name))
  return [...text.matchAll(VARIABLE)].find(isRefused)?.[0]
}

function hasHeaderVariable(server: unknown): boolean {
  return hasVariables(JSON.stringify((server as { headers?: unknown } | null)?.headers ?? {}))
}

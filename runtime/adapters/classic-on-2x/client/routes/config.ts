import { chmodSync, existsSync, readFileSync, realpathSync, statSync } from "node:fs"
import path from "node:path"
import { applyEdits, modify } from "jsonc-parser"
import { locateFolders } from "../../../../../profiles/folders.ts"
import { configLayers } from "../../../../config/layers.ts"
import { evaluateConfig } from "../../../../config/parse.ts"
import { OWN_ENTRY } from "../../../../config/spec.ts"
import { toClassicConfig } from "../../../../convert/config.ts"
import { readBody } from "../../../../plugin/routes/checks.ts"
import { changes, type Fields, fields, isRecord, merged, records, texts } from "../../../../util/plain.ts"
import { writeWhole } from "../../../../util/write-whole.ts"
import { CONFIG_SCHEMA, completeConfig } from "../../config/defaults.ts"
import type { AdapterContext } from "../../context.ts"
import type { Input, Routes } from "../routes.ts"
import { readConfigAt } from "./catalogs.ts"
import { restartProject } from "./server.ts"

export const CONFIG: Routes = {
  "GET /config": readConfigAt,
  "GET /global/config": readGlobalConfig,

  // OpenCode 1.x writes this file too, although no host reads it in a project.
  "PATCH /config"(adapter, input) {
    const file = path.join(input.directory, "config.json")
    const settings = readSettings(input)
    editConfig(file, changes(evaluateConfig(readText(file), file, input.directory, process.env), settings))
    restartProject(adapter, input)
    return settings
  },

  // The host watches the file. Only what differs is written, so that `{env:...}` and `{file:...}` stay as they are.
  "PATCH /global/config"(adapter, input) {
    const { host } = adapter.plugin
    const changed = changes(readGlobalConfig(adapter), readSettings(input))
    const { file = path.join(locateFolders(host).config, host.config.newFile), value = {} } =
      listGlobalLayers(adapter).at(-1) ?? {}
    if (Array.isArray(changed.plugin) && texts(value.plugin)?.includes(OWN_ENTRY)) {
      changed.plugin = [...new Set([OWN_ENTRY, ...changed.plugin])]
    }
    editConfig(file, changed)
    return readGlobalConfig(adapter)
  },

  // 2.x does not say which of its own formatters it has found.
  async "GET /formatter"(adapter, place) {
    const own = records((await readConfigAt(adapter, place)).formatter).filter(([, each]) => each.command)
    return own.flatMap(([name, { extensions = [], disabled }]) => (disabled ? [] : { name, extensions, enabled: true }))
  },
}

function listGlobalLayers({ plugin, directory }: AdapterContext): ReturnType<typeof configLayers> {
  return configLayers(plugin.host, { cwd: directory, env: process.env }).filter(({ scope }) => scope === "global")
}

function readGlobalConfig(adapter: AdapterContext): Fields {
  const layers = listGlobalLayers(adapter).map(({ value }) => toClassicConfig(value))
  const { plugin: _last, ...config } = layers.reduce((all, layer) => merged(all, layer), {})
  const listed = layers.map(({ plugin }) => [plugin].flat()).findLast((entries) => entries.length) ?? []
  const agent = config.agent && completeConfig({ agent: config.agent }).agent
  const plugin = listed.filter((entry) => entry !== OWN_ENTRY)
  return { $schema: CONFIG_SCHEMA, ...config, agent, ...(plugin.length > 0 && { plugin }) }
}

/** OpenCode 1.x may share the file, and does not start if one of these has another type. */
function readSettings(input: Input): Fields {
  const words = ["model", "small_model", "default_agent", "username", "shell"].map((key) => [key, "string?"] as const)
  const sections = ["agent", "command", "provider", "mcp", "experimental"].map((key) => [key, "object?"] as const)
  readBody(input, Object.fromEntries<"string?" | "object?">([...words, ...sections]))
  return Object.fromEntries(Object.entries(input.body).filter(([, value]) => value !== null))
}

function readText(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8") : ""
}

/** Keeps the file's comments and its mode, and a link to it. */
function editConfig(file: string, changed: Fields): void {
  if (!Object.keys(changed).length) return
  const target = existsSync(file) ? realpathSync(file) : file
  const mode = statSync(target, { throwIfNoEntry: false })?.mode
  const source = readText(target)
  writeWhole(target, applySettings(source, evaluateConfig(source, file, path.dirname(file), process.env), changed))
  if (mode !== undefined) chmodSync(target, mode)
}

function applySettings(source: string, present: Fields, changed: Fields, at: string[] = []): string {
  const formattingOptions = { insertSpaces: true, tabSize: 2 }
  return Object.entries(changed).reduce((edited, [key, value]) => {
    if (isRecord(value) && isRecord(present[key]))
      return applySettings(edited, fields(present[key]), value, [...at, key])
    return applyEdits(edited, modify(edited, [...at, key], value, { formattingOptions }))
  }, source)
}

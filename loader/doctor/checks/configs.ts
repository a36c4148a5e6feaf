import { existsSync } from "node:fs"
import { getMessage } from "../../../profiles/error.ts"
import { hostFlag } from "../../../profiles/folders.ts"
import { configLayers, configSources, type Layer, type Source } from "../../../runtime/config/layers.ts"
import { ConfigEditor } from "../../config/editor.ts"
import {
  findLastList,
  isHostPlugin,
  isIgnored,
  type Listed,
  listAllEntries,
  listPlugins,
} from "../../config/plugin-list.ts"
import { findRefusedVariable } from "../../config/refused-config.ts"
import { edit, ocp, quote, setAside } from "../fixes.ts"
import type { HostCheck } from "../types.ts"

export interface Configs {
  /** Those that can be read. */
  layers: Layer[]
  /** One of the global files cannot, so what the host has listed is not fully known. */
  isGlobalDamaged: boolean
}

/** Reads the host's configs, and finds what keeps their plugins from the host. */
export function checkConfigs(check: HostCheck): Configs {
  const configs = readConfigs(check)
  // The list that wins may be in the damaged file.
  if (!configs.isGlobalDamaged) findHidden(check, configs.layers)
  findIgnored(check, configs.layers)
  findRefused(check, configs.layers)
  if (hostFlag(check.host, "PURE", check.env)) {
    const variable = `${check.host.envPrefix}_PURE`
    const message = `${variable} is set, so a start from this shell loads no plugin.`
    check.found({ code: "pure-mode", severity: "warning", message, fix: `unset ${variable}` })
  }
  return configs
}

function readConfigs(check: HostCheck): Configs {
  const { host } = check
  let isGlobalDamaged = false
  const damaged = (source: Source | undefined, cause: unknown): void => {
    isGlobalDamaged ||= source?.scope === "global"
    const fix = source?.file ? mend(source.file, cause) : `unset ${host.envPrefix}_CONFIG_CONTENT`
    const place = source?.file && !getMessage(cause).includes(source.file) ? `${source.file}: ` : ""
    check.found({ code: "config-damaged", severity: "error", message: place + getMessage(cause), fix })
  }

  const errors: unknown[] = []
  const parsed = configLayers(host, check, (error) => errors.push(error))
  // The errors come in the order of the files, and that of the inline config last.
  const isUnread = ({ file = "" }: Source): boolean => !parsed.some((layer) => layer.file === file) && existsSync(file)
  const unread = errors.length ? configSources(host, check).filter(isUnread) : []
  for (const [index, error] of errors.entries()) damaged(unread[index], error)

  const layers = parsed.filter((layer) => {
    const fault = findListFault(check, layer)
    if (fault) damaged(layer, `${fault}.`)
    return !fault
  })
  return { layers, isGlobalDamaged }
}

function mend(file: string, cause: unknown): string {
  const { code } = cause as NodeJS.ErrnoException
  if (code === "EISDIR") return setAside(file)
  return code === "EACCES" ? `chmod u+r ${quote(file)}` : edit(file)
}

function findListFault({ host }: HostCheck, layer: Layer): string | undefined {
  const list = layer.value.plugin ?? []
  const isEntry = (item: unknown): boolean => typeof (Array.isArray(item) ? item[0] : item) === "string"
  if (!Array.isArray(list) || (host.pluginApi === "classic" && !list.every(isEntry)))
    return '"plugin" must be a list of "spec" or ["spec", { options }]'
  try {
    listAllEntries(host, [layer])
    return undefined
  } catch (error) {
    return `a plugin's file URL cannot be read (${getMessage(error)})`
  }
}

function findHidden(check: HostCheck, layers: Layer[]): void {
  const visible = listPlugins(check.host, layers)
  const winner = findLastList(layers.filter(({ scope }) => scope === "global"))?.file
  // `ocp install` lists a folder as a package that comes from it.
  const isListed = ({ id }: Listed): boolean =>
    visible.some((entry) => entry.id === id || entry.spec.endsWith(`@file:${id}`))
  for (const entry of listAllEntries(check.host, layers)) {
    if (!entry.hidden || isHostPlugin(entry) || isIgnored(check.host, entry.spec) || isListed(entry)) continue
    const { id, spec, isFile, layer } = entry
    const message = `It is never loaded: the plugin list of ${winner} hides that of ${layer.file}.`
    const fix = isFile ? ocp(check, existsSync(id) ? "install" : "remove", id) : ocp(check, "install", spec)
    check.found({ code: "list-hidden", severity: "error", plugin: id, message, fix })
  }
}

function findIgnored(check: HostCheck, layers: Layer[]): void {
  for (const { id } of listPlugins(check.host, layers).filter(({ spec }) => isIgnored(check.host, spec))) {
    const message = "The host drops it from the list, because it has that feature built in."
    check.found({ code: "ignored", severity: "warning", plugin: id, message, fix: ocp(check, "remove", id) })
  }
}

function findRefused(check: HostCheck, layers: Layer[]): void {
  for (const layer of layers) {
    const variable = findRefusedVariable(check.host, layer, check)
    if (!variable || !layer.file) continue
    const { file } = layer
    // `ocp install` respells the variables in a plugin's options. Any other is the user's to move.
    const editor = new ConfigEditor(check)
    const plugin = listPlugins(check.host, [layer]).find((entry) => editor.copyOf(entry, "options")?.includes(variable))
    const message = `The host drops ${file}, with its plugins and rules, because it holds ${variable}.`
    const fix = plugin ? `${ocp(check, "install", plugin.id)} --project` : edit(file)
    check.found({ code: "config-refused", severity: "error", message, fix })
  }
}

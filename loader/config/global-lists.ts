// In the global folder of OpenCode 1.x, Kilo and MiMo, the last file with a `plugin` list hides the lists of the others.
// Users and `<host> plugin -g` write lists into any of these files, before OCP and after it.

import path from "node:path"
import { supportedHosts } from "../../profiles/index.ts"
import type { HostProfile } from "../../profiles/types.ts"
import type { Layer } from "../../runtime/config/layers.ts"
import type { ConfigEditor, Made, MadeIn } from "./editor.ts"
import { HOST_PLUGIN_SPEC, isHostPlugin, type Listed, listAllEntries } from "./plugin-list.ts"

/** A list whose entries have to go into another file. */
interface Merge {
  from: string
  /** Absent where no other file has a list yet. */
  into?: string
  /** Whether the old list goes. It does where OCP made it. */
  isMove: boolean
}

/** For a config that came without OCP's records, from a dotfiles repository for one: a list of only the host plugin is OCP's. */
export function guessMade(host: HostProfile, layers: Layer[]): MadeIn {
  const entries = listAllEntries(host, layers).filter(isHostPlugin)
  const alone = entries.filter(({ layer }) => [layer.value.plugin].flat().length === 1)
  return Object.fromEntries(alone.map(({ layer }) => [path.basename(layer.file ?? ""), "list"]))
}

/** What is needed so that OCP's list neither is hidden nor hides one. */
export function planMerge(host: HostProfile, layers: Layer[], made: MadeIn): Merge | undefined {
  const lists = layers.filter(({ scope, value }) => scope === "global" && Array.isArray(value.plugin))
  const entries = listAllEntries(host, lists).filter(({ key }) => key === "plugin")
  const [weaker, winner] = [lists.at(-2)?.file, lists.at(-1)?.file]
  const isMade = (file: string): boolean => path.basename(file) in made

  const hidden = entries.find((entry) => isHostPlugin(entry) && entry.hidden)?.layer.file
  if (hidden) return { from: hidden, into: winner, isMove: isMade(hidden) }
  if (!winner || !isMade(winner) || !entries.some((entry) => isHostPlugin(entry) && entry.layer.file === winner))
    return undefined
  // The host's stub, such as mimocode.jsonc, would hide a list that mimocode.json gets later.
  if (!weaker) return path.basename(winner) === `${host.config.newFile}c` ? { from: winner, isMove: true } : undefined
  // OpenCode 2.x shares the folder with 1.x, and does not read config.json.
  const siblings = supportedHosts.filter(({ paths }) => paths.app === host.paths.app)
  if (siblings.every(({ configFiles }) => configFiles.includes(path.basename(weaker))))
    return { from: winner, into: weaker, isMove: true }
  return findMissing(winner, weaker, entries).length ? { from: weaker, into: winner, isMove: false } : undefined
}

/** Carries out every merge, and keeps `made` true. Returns the entries that were copied, with the file that they went to. */
export function mergeLists(host: HostProfile, editor: ConfigEditor, made: MadeIn): { entry: Listed; file: string }[] {
  const merge = planMerge(host, editor.layers(host), made)
  if (!merge) return []
  const { from, isMove } = merge
  const into = merge.into ?? editor.chooseNewListFile(host)
  const listEntries = (file: string): Listed[] =>
    editor.listed(host).filter(({ key, layer }) => key === "plugin" && layer.file === file)

  // Of two entries for one plugin, that with options counts, and of two with options, the one that was in effect.
  const yieldsTo = (twin: Listed, entry: Listed): boolean =>
    entry.id === twin.id && !!entry.options && (!twin.options || !entry.hidden)
  for (const twin of listEntries(into).reverse())
    if (listEntries(from).some((entry) => yieldsTo(twin, entry))) editor.drop(twin)
  const copied = findMissing(into, from, [...listEntries(from), ...listEntries(into)])
  const items = copied.filter((entry) => !isHostPlugin(entry)).map((entry) => editor.textOf(entry))
  // A guard sees a call as the plugins before it have left it, so the older entries keep running first.
  for (const entry of listEntries(into).filter(isHostPlugin).reverse()) editor.drop(entry)
  for (const item of [JSON.stringify(HOST_PLUGIN_SPEC), ...items].reverse()) {
    const madeNow = editor.addTo(into, item, "first")
    if (madeNow) made[path.basename(into)] = madeNow
  }

  for (const entry of listEntries(from).reverse()) if (isMove || isHostPlugin(entry)) editor.drop(entry)
  if (isMove) {
    editor.unmake(from, made[path.basename(from)] as Made)
    delete made[path.basename(from)]
  }
  return [...copied.map((entry) => ({ entry, file: into })), ...mergeLists(host, editor, made)]
}

function findMissing(into: string, from: string, entries: Listed[]): Listed[] {
  const known = new Set(entries.filter(({ layer }) => layer.file === into).map(({ id }) => id))
  return entries.filter(({ id, layer }) => layer.file === from && !known.has(id))
}

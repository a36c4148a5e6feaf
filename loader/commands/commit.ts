import { existsSync } from "node:fs"
import path from "node:path"
import { isDeepStrictEqual } from "node:util"
import type { HostProfile } from "../../profiles/types.ts"
import type { Change } from "../config/change.ts"
import { ConfigEditor, type MadeIn } from "../config/editor.ts"
import { guessMade, mergeLists } from "../config/global-lists.ts"
import { type Brought, type HostPluginState, locateHostPlugin, readState } from "../config/host-plugin-state.ts"
import { HOST_PLUGIN_SPEC, isHostPlugin, type Listed } from "../config/plugin-list.ts"
import { readText, remove } from "../fs/files.ts"
import { allOrNothing, type OnFailure } from "../fs/rollback.ts"
import { assertWritable, writeUserFile } from "../fs/user-file.ts"
import { isHostPluginCurrent, writeHostPlugin } from "../host-plugin/files.ts"
import { planMarker } from "../host-plugin/first-start.ts"
import { planStandby } from "../host-plugin/standby.ts"
import { planStarter, removeStarter } from "../host-plugin/starter.ts"
import { chooseSettings, type Job } from "./job.ts"
import { withLock } from "./lock.ts"
import type { StagedTrees } from "./stage-trees.ts"

/** What a command wants of its hosts' configs. */
export interface Intent {
  /** Makes the command's own edits. It runs again under the lock, on the files as they are by then. */
  edit?(editor: ConfigEditor, host: HostProfile): Change[]
  /** Adds the host plugin, or brings it up to date. */
  hostPlugin?: HostPluginIntent
}

interface HostPluginIntent {
  /** Leaves the global config as it is, unless the host has no other way to start the host plugin. */
  keepLists?: boolean
  bring?(host: HostProfile): Brought[]
}

interface Draft {
  changes: Change[]
  editor: ConfigEditor
  hostPlugins: Map<string, HostPluginState>
}

const IF_GENERATED = `If Nix or the like generates it, edit its "plugin" list there, with "${HOST_PLUGIN_SPEC}" first, and run: ocp setup`

/** Works out the writes in memory. It throws for a config that does not parse or a folder that is read-only. */
export function prepare(job: Job, intent: Intent): Draft {
  const editor = new ConfigEditor(job)
  const draft: Draft = { changes: [], editor, hostPlugins: new Map() }
  for (const host of job.hosts) {
    if (intent.hostPlugin) draft.changes.push(...planHostPlugin(host, draft, job, intent.hostPlugin))
    if (intent.edit) draft.changes.push(...intent.edit(editor, host))
  }
  const targets = [...editor.drafts.keys(), ...draft.hostPlugins.keys()]
  for (const target of targets) assertWritable(path.dirname(target))
  for (const target of targets) assertWritable(target, /\.jsonc?$/.test(target) ? IF_GENERATED : "")
  return draft
}

/** Writes trees, then host plugins, then the configs that name them, so that a host can start between any two steps. */
export async function commit(job: Job, intent: Intent, trees?: StagedTrees): Promise<void> {
  const preview = prepare(job, intent)
  if (job.dryRun) {
    trees?.commit(() => {})
    preview.changes.forEach(job.changed)
    return
  }
  if (!trees?.count && !preview.changes.length) return

  const write = (onFailure: OnFailure): void => {
    const { changes, editor, hostPlugins } = prepare(job, intent)
    trees?.commit(onFailure)
    for (const [folder, state] of hostPlugins) {
      if (!existsSync(folder)) onFailure(() => remove(folder))
      // Taking the lock has made the config folder by now.
      const madeFolder = state.madeFolder || !!preview.hostPlugins.get(folder)?.madeFolder
      writeHostPlugin(folder, job.assets, { ...state, madeFolder })
    }
    for (const [file, text] of editor.drafts) {
      const before = readText(file)
      writeUserFile(file, text)
      onFailure(() => (before === undefined ? remove(file) : writeUserFile(file, before)))
    }
    editor.emptied.forEach(remove)
    for (const host of job.hosts)
      if (!readState(locateHostPlugin(host, job.env))?.isUnlisted) removeStarter(host, job.env)
    changes.forEach(job.changed)
  }
  await withLock(job, () => allOrNothing(write))
}

function planHostPlugin(
  host: HostProfile,
  { editor, hostPlugins }: Draft,
  job: Job,
  intent: HostPluginIntent,
): Change[] {
  const folder = locateHostPlugin(host, job.env)
  const known = hostPlugins.get(folder) ?? readState(folder)
  const isListed = editor.listed(host).some(isHostPlugin)
  const starter = intent.keepLists && !isListed ? planStarter(host, job.env) : undefined
  const marker = starter ? undefined : planMarker(host, editor.place)
  const isNew = (each: Brought): boolean => !known?.brought?.some((old) => isDeepStrictEqual(old, each))
  const added = intent.bring?.(host).filter(isNew) ?? []
  const gone = known?.brought?.filter((each) => !existsSync(each.folder)) ?? []
  const brought = [...(known?.brought ?? []), ...added].filter((each) => !gone.includes(each))
  const state: HostPluginState = {
    format: 1,
    build: job.assets.build,
    providerShim: chooseSettings(host, job).providerShim,
    made: { ...(known?.made ?? guessMade(host, editor.layers(host))) },
    madeFolder: known?.madeFolder ?? !existsSync(path.dirname(folder)),
    madeMarker: marker ? true : known?.madeMarker,
    isUnlisted: starter && true,
    brought: brought.length ? brought : undefined,
  }
  if (marker) editor.drafts.set(marker, "")

  const changes = starter || (intent.keepLists && isListed) ? [] : listHostPlugin(host, editor, state.made)
  for (const files of [planStandby(host, job.env), starter].map((each) => Object.entries(each ?? {}))) {
    for (const [file, text] of files) editor.drafts.set(file, text)
    for (const [file] of files.slice(-1))
      changes.push({ host, action: "added", subject: "OCP's fallback file", path: file })
  }
  for (const each of added) changes.push({ host, action: "added", subject: "plugin and tool files", path: each.folder })
  for (const each of gone)
    changes.push({ host, action: "unlisted", subject: "a folder that is gone", path: each.folder })

  if (hostPlugins.has(folder)) hostPlugins.set(folder, state)
  else if (!isHostPluginCurrent(folder, job.assets, state)) {
    hostPlugins.set(folder, state)
    changes.unshift({ host, action: known ? "updated" : "added", subject: "OCP's own plugin", path: folder })
  }
  return changes
}

/** The host plugin comes first in the list: it has to run before the plugins that it adapts late. */
function listHostPlugin(host: HostProfile, editor: ConfigEditor, made: MadeIn): Change[] {
  const before = [...editor.drafts]
  const moved = mergeLists(host, editor, made).filter(({ entry }) => !isHostPlugin(entry))
  const listed = (): Listed | undefined => editor.listed(host).find((each) => isHostPlugin(each) && !each.hidden)
  const entry = listed()
  if (entry?.index !== 0) {
    if (entry) editor.drop(entry)
    const added = editor.add(host, "global", JSON.stringify(HOST_PLUGIN_SPEC), "first")
    if (added.made) made[path.basename(added.file)] = added.made
  }
  if (isDeepStrictEqual(before, [...editor.drafts])) return []
  return [
    { host, action: "listed", subject: "OCP's own plugin", path: listed()?.layer.file ?? "" },
    ...moved.map(({ entry, file }): Change => ({ host, action: "listed", subject: entry.spec, path: file })),
  ]
}

import { existsSync } from "node:fs"
import path from "node:path"
import type { HostProfile } from "../profiles/types.ts"
import { ConfigEditor } from "./config-editor.ts"
import { readText, remove } from "./files.ts"
import type { Change, Job } from "./job.ts"
import { locked } from "./lock.ts"
import { isResident, RESIDENT_SPEC } from "./plugin-list.ts"
import type { Provision } from "./provision.ts"
import { isResidentCurrent, writeResident } from "./resident/files.ts"
import { type ResidentState, readState, residentFolder } from "./resident/state.ts"
import { allOrNothing, type OnFailure } from "./rollback.ts"
import { assertWritable, writeUserFile } from "./user-file.ts"

/** What a command wants of its hosts' configs. */
export interface Intent {
  /** Makes the command's own edits. It runs again under the lock, on the files as they are by then. */
  edit?(editor: ConfigEditor, host: HostProfile): Change[]
  /** Adds the resident, or brings it up to date. Without `providerShim`, the earlier choice stands. */
  resident?: { providerShim?: boolean }
}

interface Draft {
  changes: Change[]
  configs: Map<string, string>
  residents: Map<string, ResidentState>
}

/** Works out the writes in memory. It throws for a config that does not parse or a folder that is read-only. */
export function draft(job: Job, intent: Intent): Draft {
  const editor = new ConfigEditor(job)
  const residents = new Map<string, ResidentState>()
  const changes = job.hosts.flatMap((host) => [
    ...(intent.resident ? settleResident(host, editor, residents, job, intent.resident.providerShim) : []),
    ...(intent.edit?.(editor, host) ?? []),
  ])
  for (const target of [...editor.drafts.keys(), ...residents.keys()]) {
    assertWritable(target)
    assertWritable(path.dirname(target))
  }
  return { changes, configs: editor.drafts, residents }
}

/** Writes trees, then residents, then the configs that name them, so that a host can start between any two steps. */
export async function commit(job: Job, intent: Intent, trees?: Provision): Promise<void> {
  const preview = draft(job, intent)
  if (job.dryRun) {
    trees?.commit(() => {})
    preview.changes.forEach(job.changed)
    return
  }
  if (!trees && !preview.changes.length) return

  const write = (onFailure: OnFailure): void => {
    const { changes, configs, residents } = draft(job, intent)
    trees?.commit(onFailure)
    for (const [folder, state] of residents) {
      if (!existsSync(folder)) onFailure(() => remove(folder))
      // Taking the lock has made the config folder by now.
      writeResident(folder, job.kit, {
        ...state,
        madeFolder: state.madeFolder || !!preview.residents.get(folder)?.madeFolder,
      })
    }
    for (const [file, text] of configs) {
      const before = readText(file)
      writeUserFile(file, text)
      onFailure(() => (before === undefined ? remove(file) : writeUserFile(file, before)))
    }
    changes.forEach(job.changed)
  }
  await locked(job, () => allOrNothing(write))
}

export function providerShimOf(host: HostProfile, { env }: Job, chosen?: boolean): boolean {
  return chosen ?? readState(residentFolder(host, env))?.providerShim ?? true
}

/** The resident comes first in the list: it has to run before the plugins that it adapts late. */
function settleResident(
  host: HostProfile,
  editor: ConfigEditor,
  residents: Draft["residents"],
  job: Job,
  shim?: boolean,
): Change[] {
  const folder = residentFolder(host, job.env)
  const known = residents.get(folder) ?? readState(folder)
  const state: ResidentState = {
    format: 1,
    build: job.kit.build,
    providerShim: providerShimOf(host, job, shim),
    made: { ...known?.made },
    madeFolder: known?.madeFolder ?? !existsSync(path.dirname(folder)),
  }

  const changes: Change[] = []
  const entry = editor.listed(host).find((each) => isResident(each) && !each.hidden)
  if (entry?.index !== 0) {
    if (entry) editor.drop(entry)
    const { file, made } = editor.add(host, "global", JSON.stringify(RESIDENT_SPEC), "first")
    if (made) state.made[path.basename(file)] = made
    changes.push({ host, action: "listed", subject: "the resident", path: file })
  }
  if (residents.has(folder)) residents.set(folder, state)
  else if (!isResidentCurrent(folder, job.kit, state)) {
    residents.set(folder, state)
    changes.unshift({ host, action: known ? "updated" : "added", subject: "the resident", path: folder })
  }
  return changes
}

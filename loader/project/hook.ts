import { existsSync } from "node:fs"
import path from "node:path"
import { OcpError } from "../../profiles/error.ts"
import type { Progress } from "../config/change.ts"
import { listNames, prune, readText, remove } from "../fs/files.ts"
import { assertWritable, writeUserFile } from "../fs/user-file.ts"
import { parseManifest, tryManifest } from "../package/manifest.ts"
import { restoreProject } from "./adapt.ts"
import { FOR_GIT, findMissing, HOOK_FOLDER, listAncestors, type ProjectFiles, writeProjectFiles } from "./folder.ts"
import { locateImplicitDependencies } from "./implicit-dependencies.ts"
import type { Built, ManagerSetup } from "./manager-setup.ts"

/** The edits undo themselves. This holds the one thing that they cannot know afterwards. */
interface State {
  format: 1
  /** The files, and parts of files (`package.json#scripts`), that were there but empty. */
  wasEmpty: string[]
}

const STATE = `${HOOK_FOLDER}/hook.json`
const OWN_NAMES = /^(hook\.json|\.git(attributes|ignore)|\.npmignore|pnpm|(apply|yarn)\.cjs|.+-[\da-f]{12}\.tgz)$/
const LOCKFILES = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"]

/** Puts a hook into a project. Every edit is drafted first, so that a file that cannot take it stops the command. */
export function hookProject(root: string, setup: ManagerSetup, built: Built, job: Progress): void {
  assertRoot(root)
  const wasEmpty = new Set(readState(root).wasEmpty)
  const drafts = setup.edits(root).flatMap(({ file, add, emptyParts }): [string, string][] => {
    const text = readText(path.join(root, file))
    if (text === "") wasEmpty.add(file)
    for (const part of emptyParts?.(text ?? "") ?? []) wasEmpty.add(`${file}#${part}`)
    const draft = add(text ?? "", built)
    return draft === (text ?? "") ? [] : [[path.join(root, file), draft]]
  })
  const state: State = { format: 1, wasEmpty: [...wasEmpty] }
  const files: ProjectFiles = { [STATE]: `${JSON.stringify(state)}\n`, ...FOR_GIT, ...setup.files(built) }
  const missing = findMissing(root, files)
  const stale = findStaleTarballs(root, built.assets.build, drafts)
  for (const file of [...Object.keys(missing).map((name) => path.join(root, name)), ...drafts.map(([each]) => each)])
    assertWritable(file)

  if (Object.keys(missing).length || stale.length)
    job.changed({ action: "added", subject: "the hook", path: path.join(root, HOOK_FOLDER) })
  for (const [file] of drafts) job.changed({ action: "listed", subject: "the hook", path: file })
  if (job.dryRun) return
  writeProjectFiles(root, files)
  for (const [file, text] of drafts) writeUserFile(file, text)
  for (const file of stale) remove(file)
}

/** Takes out whichever of `setups` a project has, and leaves all that the user has written since. */
export function unhookProject(root: string, setups: ManagerSetup[], job: Progress): void {
  const { wasEmpty } = readState(root)
  const drafts = setups
    .flatMap((setup) => setup.edits(root))
    .flatMap((edit) => {
      const file = path.join(root, edit.file)
      const text = readText(file)
      const draft = text && edit.remove(text, (part) => wasEmpty.includes(`${edit.file}#${part}`))
      return draft === undefined || draft === text ? [] : { file, draft, keep: !!draft || wasEmpty.includes(edit.file) }
    })
  const folder = path.join(root, HOOK_FOLDER)
  for (const file of [folder, ...drafts.map((each) => each.file)]) assertWritable(file)

  restoreProject(root, job)
  for (const { file, draft, keep } of drafts) {
    job.changed({ action: "unlisted", subject: "the hook", path: file })
    if (job.dryRun) continue
    if (keep) writeUserFile(file, draft)
    else remove(file)
  }
  job.changed({ action: "removed", subject: "the hook", path: folder })
  if (job.dryRun) return
  remove(locateImplicitDependencies(root))
  for (const name of listHookNames(root)) remove(path.join(folder, name))
  prune(folder, root)
}

/** A host's install tree has a `.ocp` too, with a receipt in it. */
export function isHooked(root: string): boolean {
  // The host plugin, which has a folder of the same name, keeps a .gitignore too.
  const hasHook = listHookNames(root).some((name) => !name.startsWith(".git"))
  return hasHook && !existsSync(path.join(root, HOOK_FOLDER, "tree.json"))
}

export function listHookNames(root: string): string[] {
  return listNames(path.join(root, HOOK_FOLDER)).filter((name) => OWN_NAMES.test(name))
}

/** Those of other builds, unless package.json still names them: pasted overrides change only when the user does it. */
function findStaleTarballs(root: string, build: string, drafts: [string, string][]): string[] {
  const file = path.join(root, "package.json")
  const manifest = new Map(drafts).get(file) ?? readText(file) ?? ""
  return listHookNames(root)
    .filter((name) => name.endsWith(".tgz") && !name.includes(build) && !manifest.includes(name))
    .map((name) => path.join(root, HOOK_FOLDER, name))
}

function readState(root: string): State {
  const file = path.join(root, STATE)
  const state = parseManifest(readText(file) ?? '{"format":1}', file) as Partial<State>
  if (state.format === 1) return { format: 1, wasEmpty: state.wasEmpty ?? [] }
  const message = `${file} was written by a newer OCP.`
  throw new OcpError("OCP_NEWER_FORMAT", message, "Update OCP, then run the command again.")
}

/** A manager reads its hooks at the top of a workspace only. */
function assertRoot(root: string): void {
  const has = (folder: string, file: string): boolean => existsSync(path.join(folder, file))
  const isWorkspace = (folder: string): boolean =>
    has(folder, "pnpm-workspace.yaml") || "workspaces" in (tryManifest(folder) ?? {})
  if (!has(root, "package.json") && !isWorkspace(root)) {
    const hint = "Run this in a project, or name one with --dir."
    throw new OcpError("OCP_NO_PROJECT", `${root} has no package.json.`, hint)
  }
  const top = listAncestors(root).find((folder) => isWorkspace(folder) || LOCKFILES.some((file) => has(folder, file)))
  if (!top || top === root || !isWorkspace(top)) return
  const hint = "Run this at the top of the workspace. If the folder is a project of its own, install in it first."
  throw new OcpError("OCP_NO_PROJECT", `${root} lies in the workspace ${top}.`, hint)
}

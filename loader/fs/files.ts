import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import path from "node:path"

/** Text by relative path, with forward slashes. */
export type Files = Record<string, string>

/** Undefined when there is no such file. */
export function readText(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8")
  } catch (error) {
    if (isMissing(error)) return undefined
    throw error
  }
}

/** The names in a folder; none when there is no such folder. */
export function listNames(folder: string): string[] {
  try {
    return readdirSync(folder)
  } catch (error) {
    if (isMissing(error)) return []
    throw error
  }
}

/** Replaces an installed file in one step. It never writes through a link, so stores and checkouts keep their bytes. */
export function replaceFile(file: string, content: string | Uint8Array): void {
  viaDraft(file, (draft) => writeFileSync(draft, content))
}

/** Makes a folder that appears whole or not at all. Its name must say what it holds: if it exists, it is left. */
export function createFolder(folder: string, files: Files): void {
  try {
    viaDraft(folder, (draft) => writeFiles(draft, files))
  } catch (error) {
    if (!listNames(folder).length) throw error
  }
}

export function writeFiles(folder: string, files: Files): void {
  const folders = new Set(Object.keys(files).map((name) => path.dirname(path.join(folder, name))))
  for (const each of folders) mkdirSync(each, { recursive: true })
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(folder, name), text)
}

/** Copies a tree. The copies share no file, because some plugins edit theirs in place; blocks they share where the disk can. */
export function cloneFolder(from: string, to: string): void {
  mkdirSync(to, { recursive: true })
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [`${from}/${entry.name}`, `${to}/${entry.name}`]
    if (entry.isDirectory()) cloneFolder(source, target)
    else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), target)
    else copyFileSync(source, target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
  }
}

/** The files and links below a folder, as relative paths with forward slashes. `skip` leaves one out, or a whole folder. */
export function filesBelow(root: string, skip: (file: string) => boolean, folder = ""): string[] {
  return readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const file = folder ? `${folder}/${entry.name}` : entry.name
    return skip(file) ? [] : entry.isDirectory() ? filesBelow(root, skip, file) : file
  })
}

export function remove(target: string): void {
  rmSync(target, { recursive: true, force: true })
}

/** Deletes a folder so that it is gone in one step: half a package would still count as installed. */
export function removeWhole(folder: string, bin: string = path.dirname(folder)): void {
  if (!existsSync(folder)) return
  const draft = nameDraft(bin)
  renameSync(folder, draft)
  remove(draft)
}

/** Deletes `folder` and then its parents, up to but not including `stop`, for as long as they are empty. */
export function prune(folder: string, stop: string): void {
  try {
    for (let each = folder; isInside(stop, each); each = path.dirname(each)) rmdirSync(each)
  } catch {
    // The first folder that holds something ends it.
  }
}

/** Builds `target` under another name, then renames it into place. */
export function viaDraft(target: string, build: (draft: string) => void): void {
  const draft = nameDraft(path.dirname(target))
  try {
    build(draft)
    renameSync(draft, target)
  } catch (error) {
    remove(draft)
    throw error
  }
}

/** A name that only this thread uses. `sweepDrafts` deletes it once the process is gone. */
export function nameDraft(folder: string): string {
  return path.join(folder, `.ocp-draft-${process.pid}-${Math.random().toString(36).slice(2)}`)
}

export function isDraft(name: string): boolean {
  return name.startsWith(".ocp-draft-")
}

/** Deletes what killed processes left in a folder. */
export function sweepDrafts(folder: string): void {
  for (const name of listNames(folder).filter(isDraft)) {
    if (!isRunning(Number(name.split("-")[2]))) remove(path.join(folder, name))
  }
}

export function isInside(folder: string, file: string, paths: typeof path = path): boolean {
  const relative = paths.relative(folder, file)
  return relative !== "" && relative.split(paths.sep)[0] !== ".." && !paths.isAbsolute(relative)
}

/** Undefined when `action` throws: for what only saves time, or what a later step will report. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action()
  } catch {
    return undefined
  }
}

/** Whether the process whose `"pid"` a JSON file holds is alive. */
export function isOwnerRunning(file: string): boolean {
  const owner = /"pid":\s*(\d+)/.exec(readText(file) ?? "")
  return owner !== null && isRunning(Number(owner[1]))
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM"
  }
}

function isMissing(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR", "EISDIR"].includes((error as NodeJS.ErrnoException).code ?? "")
}

import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import path from "node:path"

/** Text by relative path, with forward slashes. */
export type Files = Record<string, string>

/** Undefined when there is no such file. */
export function readText(file: string): string | undefined {
  return unlessMissing(() => readFileSync(file, "utf8"))
}

/** Undefined when the file is missing or damaged. */
export function readJson<Content>(file: string): Partial<Content> | undefined {
  return attempt(() => JSON.parse(readFileSync(file, "utf8")))
}

export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`
}

/** The names in a folder; none when there is no such folder. */
export function listNames(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder)) ?? []
}

export function listPaths(folder: string): string[] {
  return listNames(folder).map((name) => path.join(folder, name))
}

/** In milliseconds. Zero for a file that is not there. */
export function readModifiedTime(file = ""): number {
  return attempt(() => statSync(file, { throwIfNoEntry: false })?.mtimeMs) ?? 0
}

export function isLink(file: string): boolean {
  return !!unlessMissing(() => lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink())
}

/** Also for a file that is not there yet. */
export function resolveRealPath(file: string): string {
  const parent = path.dirname(file)
  if (parent === file) return file
  return existsSync(file) ? realpathSync(file) : path.join(resolveRealPath(parent), path.basename(file))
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

export function under(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]))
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
export function listFilesBelow(root: string, skip: (file: string) => boolean, folder = ""): string[] {
  return readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const file = folder ? `${folder}/${entry.name}` : entry.name
    return skip(file) ? [] : entry.isDirectory() ? listFilesBelow(root, skip, file) : file
  })
}

/** Puts a link in the place of whatever is there. `target` may be relative to the link's folder. */
export function replaceWithLink(link: string, target: string, type: "junction" | "dir" = "junction"): void {
  remove(link)
  mkdirSync(path.dirname(link), { recursive: true })
  symlinkSync(target, link, type)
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

/** Builds `target` under another name, in a folder that is made if need be, then renames it into place. */
export function viaDraft(target: string, build: (draft: string) => void): void {
  const draft = nameDraft(path.dirname(target))
  mkdirSync(path.dirname(target), { recursive: true })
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

/** With forward slashes on every platform, as lockfiles and specs spell a path. */
export function toRelative(folder: string, file: string): string {
  return path.relative(folder, file).replaceAll("\\", "/")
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

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined
    throw error
  }
}

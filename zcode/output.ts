import { createHash } from "node:crypto"
import { chmodSync, existsSync, lstatSync, readFileSync, statSync, writeFileSync } from "node:fs"
import path from "node:path"
import {
  formatJson,
  isDraft,
  isInside,
  listNames,
  prune,
  readJson,
  remove,
  resolveRealPath,
  sweepDrafts,
  viaDraft,
} from "../loader/fs/files.ts"
import { assertWritable } from "../loader/fs/user-file.ts"
import { OcpError } from "../profiles/error.ts"
import type { File, Source } from "./source.ts"

/** Holds a hash of each file that OCP wrote, by which a rerun knows that it replaces nobody's work. */
const RECEIPT = ".ocp-migration.json"
/** What a folder gains by being published or looked at. */
const BYSTANDERS = [".git", ".DS_Store"]

/** Refuses a folder that overlaps a source, or that holds anything but an earlier migration. Returns what it holds. */
export function checkOutput(out: string, sources: Source[]): string[] {
  const refuse = (cause: string): never => {
    throw new OcpError("OCP_BAD_OUT", `--out ${out} ${cause}.`, "Name a new or empty folder outside the plugin.")
  }
  const real = resolveRealPath(out)
  for (const { root: source } of sources) {
    if (source === real || isInside(source, real)) refuse(`is the plugin ${source}, or lies inside it`)
    if (isInside(real, source)) refuse(`holds the plugin ${source}`)
  }
  if (existsSync(out) && !statSync(out).isDirectory()) refuse("is not a folder")
  assertWritable(out)

  const written = readReceipt(out)
  const held: string[] = []
  for (const file of listFiles(out)) {
    const isFile = lstatSync(path.join(out, file)).isFile()
    if (!isFile || (file === RECEIPT ? !written : !written?.has(file))) refuse(`holds ${file}, which OCP did not write`)
    if (file === RECEIPT) continue
    if (written?.get(file) !== hashBytes(readFileSync(path.join(out, file))))
      refuse(`holds ${file}, which has been edited`)
    held.push(file)
  }
  return held
}

/** Old files go first, then the receipt changes, then new files come: a run that is cut short can be repeated. */
export function writeOutput(out: string, files: Map<string, File>, held: string[]): void {
  for (const file of held.filter((each) => !isSame(path.join(out, each), files.get(each)))) {
    remove(path.join(out, file))
    prune(path.dirname(path.join(out, file)), out)
  }
  const hashes = Object.fromEntries([...files].map(([name, { bytes }]) => [name, hashBytes(bytes)]))
  for (const [name, file] of [[RECEIPT, toJsonFile({ format: 1, files: hashes })] as const, ...files]) {
    const target = path.join(out, name)
    if (isSame(target, file)) continue
    viaDraft(target, (draft) => {
      writeFileSync(draft, file.bytes)
      chmodSync(draft, file.mode)
    })
  }
  for (const folder of new Set([...files.keys()].map(path.dirname))) sweepDrafts(path.join(out, folder))
}

export function toJsonFile(value: unknown): File {
  return { bytes: Buffer.from(formatJson(value)), mode: 0o644 }
}

function readReceipt(out: string): Map<string, unknown> | undefined {
  const { format, files } = readJson<{ format: 1; files: object }>(path.join(out, RECEIPT)) ?? {}
  return format === 1 && files ? new Map(Object.entries(files)) : undefined
}

/** Lazily, so that a home folder is refused at its first file. A link is listed, and not followed. */
function* listFiles(out: string, folder = ""): Generator<string> {
  for (const name of listNames(path.join(out, folder))) {
    const file = path.posix.join(folder, name)
    if (BYSTANDERS.includes(name) || isDraft(name)) continue
    if (lstatSync(path.join(out, file)).isDirectory()) yield* listFiles(out, file)
    else yield file
  }
}

function isSame(target: string, file: File | undefined): boolean {
  const stats = statSync(target, { throwIfNoEntry: false })
  return !!file && !!stats && (stats.mode & 0o777) === file.mode && readFileSync(target).equals(file.bytes)
}

function hashBytes(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("hex")
}

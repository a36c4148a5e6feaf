import { accessSync, constants, existsSync, mkdirSync, realpathSync } from "node:fs"
import path from "node:path"
import writeFileAtomic from "write-file-atomic"
import { OcpError } from "../profiles/error.ts"
import { readText } from "./files.ts"

/** Replaces one of the user's files in one step, keeping its mode and any symlink to it. Says whether it differed. */
export function writeUserFile(file: string, text: string): boolean {
  if (readText(file) === text) return false
  mkdirSync(path.dirname(file), { recursive: true })
  writeFileAtomic.sync(file, text)
  return true
}

/** Refuses, before a command's first write, a file or folder that it could not create or replace. */
export function assertWritable(target: string): void {
  let nearest = target
  while (!existsSync(nearest)) nearest = path.dirname(nearest)
  try {
    accessSync(realpathSync(nearest), constants.W_OK)
  } catch (cause) {
    const message = `${nearest} is read-only (${(cause as NodeJS.ErrnoException).code}).`
    throw new OcpError("OCP_READ_ONLY", message, "Make it writable, then run the command again.", { cause })
  }
}

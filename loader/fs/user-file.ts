import { isUtf8 } from "node:buffer"
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs"
import path from "node:path"
import writeFileAtomic from "write-file-atomic"
import { OcpError } from "../../profiles/error.ts"
import { notUtf8 } from "../../runtime/config/parse.ts"
import { attempt, readText } from "./files.ts"

/** Replaces one of the user's files in one step, keeping its mode and any symlink to it. Says whether it differed. */
export function writeUserFile(file: string, text: string): boolean {
  if (readText(file) === text) return false
  assertUtf8(file)
  mkdirSync(path.dirname(file), { recursive: true })
  try {
    writeFileAtomic.sync(file, text)
  } catch (error) {
    // A file that is mounted by itself, as into a container, cannot be replaced.
    if ((error as NodeJS.ErrnoException).code !== "EBUSY") throw error
    writeFileSync(file, text)
  }
  return true
}

/** Refuses, before a command's first write, a file or folder that it could not create, or replace without loss. */
export function assertWritable(target: string, otherWay = ""): void {
  assertUtf8(target)
  let nearest = target
  for (; !existsSync(nearest); nearest = path.dirname(nearest)) assertNoLink(nearest)
  try {
    accessSync(realpathSync(nearest), constants.W_OK)
  } catch (cause) {
    const message = `${nearest} is read-only (${(cause as NodeJS.ErrnoException).code}).`
    const hint = `Make it writable, then run the command again. ${otherWay}`.trimEnd()
    throw new OcpError("OCP_READ_ONLY", message, hint, { cause })
  }
}

/** Writing would put a file in the place of a link whose target is missing, and no folder can be made behind one. */
function assertNoLink(missing: string): void {
  const target = attempt(() => readlinkSync(missing))
  if (!target) return
  const message = `${missing} is a link to ${target}, which does not exist.`
  throw new OcpError("OCP_READ_ONLY", message, "Create or mount that, or remove the link, then run the command again.")
}

/** Text is read as UTF-8, so writing it back would replace every other byte for good. */
export function assertUtf8(file: string): void {
  if (!existsSync(file) || !statSync(file).isFile() || isUtf8(readFileSync(file))) return
  const lines = readFileSync(file, "latin1").split("\n")
  const index = lines.findIndex((line) => !isUtf8(Buffer.from(line, "latin1")))
  throw notUtf8(file, `line ${index + 1} is in another encoding, and an edit would damage it`)
}

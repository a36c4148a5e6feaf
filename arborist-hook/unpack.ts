import { mkdirSync, writeFileSync } from "node:fs"
import path from "node:path"
import { promisify } from "node:util"
import { gunzip } from "node:zlib"
import { Parser } from "tar/parse"
import type { ReadEntry } from "tar/read-entry"
import { isInside } from "../loader/files.ts"
import { OcpError } from "../profiles/error.ts"

const MAX_UNPACKED = 2 ** 31

/**
 * Unpacks a package's tarball into a folder that is new and holds no link. npm's extractor has to expect anything at
 * the target, and checks every path on disk first; here each file is one write. Like npm, it keeps only plain files.
 */
export async function unpack(tarball: Buffer, folder: string): Promise<void> {
  const archive = tarball[0] === 0x1f ? await inflate(tarball, folder) : tarball
  const made = new Set<string>()

  function write(entry: ReadEntry, chunks: Buffer[]): void {
    const file = path.join(folder, entry.path.replaceAll("\\", "/").replace(/^[^/]*\//, ""))
    if (!isInside(folder, file)) return
    const parent = path.dirname(file)
    if (!made.has(parent)) mkdirSync(parent, { recursive: true })
    made.add(parent)
    const body = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)
    writeFileSync(file, body, { mode: (entry.mode ?? 0) & 0o111 ? 0o777 : 0o666 })
  }

  const files: [ReadEntry, Buffer[]][] = []
  const parser = new Parser({ strict: true, filter: (_path, entry) => /File$/.test((entry as ReadEntry).type) })
  parser.on("entry", (entry: ReadEntry) => {
    const chunks: Buffer[] = []
    files.push([entry, chunks])
    entry.on("data", (chunk) => chunks.push(chunk))
  })
  await new Promise((resolve, reject) => parser.on("end", resolve).on("error", reject).end(archive))
  mkdirSync(folder, { recursive: true })
  for (const [entry, chunks] of files) write(entry, chunks)
}

async function inflate(tarball: Buffer, folder: string): Promise<Buffer> {
  // A gzip file ends in its unpacked size. With a buffer that large, the work is one step on another thread.
  const chunkSize = Math.min(Math.max(tarball.readUInt32LE(tarball.length - 4) + 1, 1 << 14), 1 << 28)
  try {
    return await promisify(gunzip)(tarball, { chunkSize, maxOutputLength: MAX_UNPACKED })
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_BUFFER_TOO_LARGE") throw cause
    const message = `${path.basename(folder)} unpacks to more than 2 GiB.`
    throw new OcpError("OCP_TOO_LARGE", message, "No plugin needs that much. Check the name.", { cause })
  }
}

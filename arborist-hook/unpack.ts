import { mkdirSync, writeFile, writeFileSync } from "node:fs"
import path from "node:path"
import { promisify } from "node:util"
import { crc32, gunzip } from "node:zlib"
import { Parser } from "tar/parse"
import type { ReadEntry } from "tar/read-entry"
import { OcpError } from "../profiles/error.ts"

/** A file that was written, and the CRC-32 of its bytes. */
export type Checksum = [file: string, crc: number]

export const MAX_UNPACKED: number = 2 ** 31
const LARGE_FILE = 2 ** 17

/** Unlike the one in `fs/promises`, it writes a buffer in one piece. */
const writeFileAsync = promisify(writeFile)

/**
 * Unpacks a package's tarball into a folder that is new and holds no link. npm's extractor has to expect anything at
 * the target, and checks every path on disk first; here each file is one write. Like npm, it keeps only plain files.
 */
export async function unpack(tarball: Buffer, folder: string): Promise<Checksum[]> {
  const files = await readFiles(tarball[0] === 0x1f ? await inflate(tarball, folder) : tarball, folder)
  for (const parent of new Set([folder, ...[...files.keys()].map((file) => path.dirname(file))]))
    mkdirSync(parent, { recursive: true })

  // Handing a write to another thread costs more than a small file does.
  const writes = [...files].map(async ([file, { chunks, mode }]) => {
    const body = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)
    await (body.length > LARGE_FILE ? writeFileAsync : writeFileSync)(file, body, { mode })
    return [file, crc32(body)] as Checksum
  })
  return settleAll(writes)
}

/** Waits for all before it throws, so that nothing is still writing when the folder is deleted. */
export async function settleAll<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work)
  return Promise.all(work)
}

/** By absolute path, without the tarball's top folder. Of two entries for one path, the last counts. */
async function readFiles(archive: Buffer, folder: string): Promise<Map<string, { chunks: Buffer[]; mode: number }>> {
  const files = new Map<string, { chunks: Buffer[]; mode: number }>()
  const parser = new Parser({ filter: (_path, entry) => /File$/.test((entry as ReadEntry).type) })
  parser.on("entry", (entry: ReadEntry) => {
    const file = path.join(folder, entry.path.replaceAll("\\", "/").replace(/^[^/]*\//, ""))
    const chunks: Buffer[] = []
    if (file.startsWith(folder + path.sep)) files.set(file, { chunks, mode: (entry.mode ?? 0) & 0o111 ? 0o777 : 0o666 })
    entry.on("data", (chunk) => chunks.push(chunk))
  })
  await new Promise((resolve, reject) => {
    // Like npm, it passes over a block that is no entry. An archive that is cut short, or is none, has another code.
    parser.on(
      "warn",
      (code, message) => code === "TAR_ENTRY_INVALID" || reject(Object.assign(new Error(message), { code })),
    )
    parser.on("end", resolve).on("error", reject).end(archive)
  })
  return files
}

async function inflate(tarball: Buffer, folder: string): Promise<Buffer> {
  // A gzip file ends in its unpacked size. With a buffer that large, the work is one step on another thread.
  const chunkSize = Math.min(Math.max(tarball.readUInt32LE(tarball.length - 4) + 1, 1 << 14), 1 << 28)
  try {
    return await promisify(gunzip)(tarball, { chunkSize, maxOutputLength: MAX_UNPACKED })
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_BUFFER_TOO_LARGE") throw cause
    throw tooLarge(path.basename(folder))
  }
}

export function tooLarge(name: string): OcpError {
  return new OcpError("OCP_TOO_LARGE", `${name} holds more than 2 GiB.`, "No plugin needs that much. Check the name.")
}

import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import { readdir, readFile, rm } from "node:fs/promises"
import path from "node:path"
import pLimit from "p-limit"
import { OcpError } from "../../../../profiles/error.ts"
import { locateFolders } from "../../../../profiles/folders.ts"
import type { HostProfile } from "../../../../profiles/types.ts"
import type { Context } from "../../../opencode2/context.ts"
import { writeWhole } from "../../../util/write-whole.ts"

interface Stored {
  format: 1
  key: string
  value: unknown
}

/** A file's name is its key in hex, which sorts as the key does. A longer key is cut here, and ends in its hash. */
const MAX_HEX = 160
const DEFAULT_PAGE = 100

/** One file a key, each replaced whole, so that two running hosts never lose each other's writes. */
export function createStorage(host: HostProfile, pluginID: string, area = "plugin"): Context["storage"] {
  const folder = locateStorage(host, pluginID, area)
  const toFile = (key: string): string => path.join(folder, toName(key))
  /** Calls take effect in the order in which they were made, awaited or not. */
  const inOrder = pLimit(1)

  async function keysUnder(prefix: string): Promise<string[]> {
    const start = hex(prefix).slice(0, MAX_HEX)
    const keys: string[] = []
    for (const name of (await readdir(folder).catch(whenMissing)) ?? []) {
      if (!name.startsWith(start) || !name.endsWith(".json")) continue
      const isCut = name.includes("-")
      const key = isCut ? (await read(path.join(folder, name)))?.key : Buffer.from(name.slice(0, -5), "hex").toString()
      if (key?.startsWith(prefix)) keys.push(key)
    }
    return keys.sort()
  }

  return {
    get: (key) => inOrder(async () => (await read(toFile(key)))?.value),
    async set(key, value) {
      const text = JSON.stringify({ format: 1, key, value } satisfies Stored)
      return inOrder(() => writeWhole(toFile(key), text))
    },
    remove: (key) => inOrder(() => rm(toFile(key), { force: true })),
    scan: ({ prefix = "", after, limit = DEFAULT_PAGE }) =>
      inOrder(async () => {
        const keys = (await keysUnder(prefix)).filter((key) => after === undefined || key > after)
        const page = keys.slice(0, Math.max(1, limit))
        const entries: { key: string; value: unknown }[] = []
        for (const key of page) {
          const stored = await read(toFile(key))
          if (stored) entries.push({ key, value: stored.value })
        }
        return keys.length > page.length ? { entries, next: page.at(-1) } : { entries }
      }),
  }
}

/** Whether anything was ever stored there. */
export function hasStorage(host: HostProfile, pluginID: string, area: string): boolean {
  return existsSync(locateStorage(host, pluginID, area))
}

function locateStorage(host: HostProfile, pluginID: string, area: string): string {
  return path.join(locateFolders(host).data, "ocp", "storage", `${area}-${encodeURIComponent(pluginID)}`)
}

async function read(file: string): Promise<Stored | undefined> {
  const text = await readFile(file, "utf8").catch(whenMissing)
  if (text === undefined) return undefined
  try {
    const stored = JSON.parse(text) as Stored
    if (stored.format !== 1) throw new Error(`its format is ${stored.format}`)
    return stored
  } catch (cause) {
    const message = `${file} is damaged, or was written by a newer OCP.`
    throw new OcpError("OCP_STORAGE_UNREADABLE", message, "Update OCP, or delete that file.", { cause })
  }
}

function toName(key: string): string {
  const name = hex(key)
  if (name.length <= MAX_HEX) return `${name}.json`
  return `${name.slice(0, MAX_HEX)}-${createHash("sha256").update(key).digest("hex")}.json`
}

function hex(text: string): string {
  return Buffer.from(text).toString("hex")
}

function whenMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error
  return undefined
}

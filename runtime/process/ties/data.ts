import fs from "node:fs"
import path from "node:path"
import { fileURLToPath } from "node:url"
import { locateDatabase, locateFolders } from "../../../profiles/folders.ts"
import { opencode } from "../../../profiles/opencode.ts"
import type { HostProfile } from "../../../profiles/types.ts"
import { mapFsPaths } from "../per-project/files.ts"
import { patchSqliteOpeners, rewriteArguments } from "../per-project/rewrite.ts"
import { type PatchReporter, reportPatch } from "../self-check.ts"
import { shared } from "../shared-state.ts"
import { wrap } from "../wrap.ts"
import { readCallerTies } from "./callers.ts"
import { rewriteCommands } from "./commands.ts"

/** What `bun:sqlite` and `node:sqlite` have in common. */
export interface Connection {
  exec(sql: string): unknown
  prepare(sql: string): { all(): unknown[] }
}

declare const Bun: object

const DATABASE = /^opencode\.db(-wal|-shm|-journal)?$/
/** The host's own records. Plugins keep their own data beside these, and that stays where it is. */
const STORED = /^storage[\\/](session|session_diff|session_share|message|part|todo|project|migration)([\\/]|$)/
/** SQLite also takes `file:<path>?<settings>`. */
const SQLITE_URI = /^(file:(?:\/\/)?)([^?]+)(.*)$/

/** Leads a tied plugin from OpenCode's database and stored records to the host's. `prepare` gets each connection to it. */
export async function redirectData(
  host: HostProfile,
  report: PatchReporter,
  prepare?: (connection: Connection) => void,
): Promise<void> {
  shared("ties.data.1", () => {
    const toHostFile = createRedirect(host)
    const redirect = (file: unknown): unknown => toHostFile(file) ?? file
    if (locateDatabase(host) !== path.join(locateFolders(opencode).data, "opencode.db")) {
      mapFsPaths(redirect)
      for (const name of ["file", "write"]) rewriteArguments(Bun, name, ([file, ...rest]) => [redirect(file), ...rest])
      rewriteCommands((command) => command.map((word) => toHostFile(word) ?? word))
    }
    patchSqlite(toHostFile, prepare)
    return true as const
  })
  const imported = await import("node:fs")
  if (imported.existsSync !== fs.existsSync)
    reportPatch(report, "ties", "plugins look for sessions in OpenCode's files")
}

/** Gives the host's file for one of OpenCode's that a tied plugin names, and nothing for any other file or caller. */
function createRedirect(host: HostProfile): (file: unknown) => string | undefined {
  const from = path.join(locateFolders(opencode).data, path.sep)
  const [database, { data }] = [locateDatabase(host), locateFolders(host)]
  return (given) => {
    const file = given instanceof URL && given.protocol === "file:" ? fileURLToPath(given) : given
    if (typeof file !== "string" || !file.includes(from)) return undefined
    const [, scheme = "", name = file, settings = ""] = SQLITE_URI.exec(file) ?? []
    if (!name.startsWith(from)) return undefined
    const relative = path.normalize(name.slice(from.length))
    const [isDatabase, suffix = ""] = DATABASE.exec(relative) ?? []
    const target = isDatabase ? database && database + suffix : STORED.test(relative) && path.join(data, relative)
    if (!target || !readCallerTies().some((tie) => tie === "database" || tie === "storage")) return undefined
    return scheme + target + settings
  }
}

function patchSqlite(
  toHostFile: (file: unknown) => string | undefined,
  prepare?: (connection: Connection) => void,
): void {
  function open(connect: (args: unknown[]) => Connection, [file, ...rest]: unknown[]): Connection {
    const target = toHostFile(file)
    const connection = connect([target ?? file, ...rest])
    if (target && !readCallerTies().includes("2.x-tables")) prepare?.(connection)
    return connection
  }
  const handler: Parameters<typeof wrap>[2] = {
    apply: (original, self, args) => open((own) => Reflect.apply(original, self, own) as Connection, args),
    construct: (original, args, target) => open((own) => Reflect.construct(original, own, target), args),
  }
  patchSqliteOpeners((holder, name) => wrap(holder, name, handler))
}

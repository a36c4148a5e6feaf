import { isUtf8 } from "node:buffer"
import { existsSync, realpathSync } from "node:fs"
import path from "node:path"
import type { FileSystemEntry } from "@opencode/client"
import { fetchServer } from "../../../../opencode2/server.ts"
import { callService } from "../../../../opencode2/workarounds/services.ts"
import { readQuery } from "../../../../plugin/routes/checks.ts"
import { runGit } from "../../../../plugin/routes/git.ts"
import { type Fields, fields, list } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { findServices } from "../../shapes/services.ts"
import type { Routes } from "../routes.ts"
import { type Place, readHost, readLocation } from "./host.ts"

/** How many matches or names OpenCode 1.x gives. */
const LIMIT = 10

export const FILES: Routes = {
  "GET /find": (adapter, input) => findText(adapter, input.directory, readQuery(input, { pattern: "string" }).pattern),

  async "GET /find/file"(adapter, input) {
    const { dirs, ...given } = readQuery(input, { query: "string", dirs: "string?", type: "string?", limit: "string?" })
    const query = { limit: LIMIT, type: dirs === "false" ? "file" : undefined, ...(given as Fields) }
    return (await readHost<FileSystemEntry[]>(adapter, input, "GET /api/fs/find", { query })).map(({ path }) => path)
  },

  async "GET /file"(adapter, input) {
    const query = { path: toInnerPath(input, readQuery(input, { path: "string" }).path) }
    const entries = await readHost<FileSystemEntry[]>(adapter, input, "GET /api/fs/list", { query }).catch(() => {
      throw new Error(`${query.path} cannot be listed`)
    })
    const ignored = await listIgnored(adapter, input, entries)
    return entries.map((entry) => ({
      ...entry,
      name: path.basename(entry.path),
      absolute: path.resolve(input.directory, entry.path),
      ignored: ignored.includes(entry.path),
    }))
  },

  async "GET /file/content"(adapter, input) {
    const file = toInnerPath(input, readQuery(input, { path: "string" }).path)
    if (!existsSync(path.join(input.directory, file))) return { type: "text", content: "" }
    const response = await readFile(adapter, input, file)
    const bytes = Buffer.from(await response.arrayBuffer())
    if (!bytes.includes(0) && isUtf8(bytes)) return { type: "text", content: bytes.toString().trim() }
    const mimeType = response.headers.get("content-type")
    return { type: "binary", content: bytes.toString("base64"), encoding: "base64", mimeType }
  },

  "GET /api/fs/read/*": (adapter, input) => readFile(adapter, input, toInnerPath(input, input.id)),

  // OpenCode 1.x has kept these two routes, and answers them with an empty list in any project.
  "GET /file/status": () => [],
  "GET /find/symbol"(_adapter, input) {
    readQuery(input, { query: "string" })
    return []
  },
}

/** A path from the project's folder. Neither it nor a link on the way may lead outside. */
function toInnerPath({ directory }: Place, given: string): string {
  const file = path.resolve(directory, given)
  const real = existsSync(file) ? path.relative(realpathSync(directory), realpathSync(file)) : ""
  const relative = path.relative(directory, file)
  const leaves = (route: string): boolean => route.split(path.sep)[0] === ".." || path.isAbsolute(route)
  if (leaves(relative) || leaves(real)) throw new Error("Path escapes the location")
  return relative || "."
}

async function readFile({ context }: AdapterContext, { directory }: Place, file: string): Promise<Response> {
  const response = await fetchServer(
    context,
    "GET",
    `/api/fs/read/${file.split(path.sep).map(encodeURIComponent).join("/")}`,
    {
      directory,
    },
  )
  if (!response.ok) throw new Error(`${file} cannot be read`)
  return response
}

/** What the project's `.gitignore` and `.ignore` leave out. Outside a repository, git knows of nothing. */
async function listIgnored(adapter: AdapterContext, place: Place, entries: FileSystemEntry[]): Promise<string[]> {
  const rules = path.join((await readLocation(adapter, place)).project.directory, ".ignore")
  const args = ["-c", `core.excludesFile=${rules}`, "check-ignore", "--no-index", "--stdin", "-z"]
  const input = entries.map((entry) => entry.path).join("\0")
  return (await runGit(place.directory, args, { input, worstStatus: 1 }).catch(() => "")).split("\0")
}

/** 2.x has no route for this, but it has ripgrep. */
async function findText(adapter: AdapterContext, cwd: string, pattern: string): Promise<Fields[]> {
  await adapter.once(findServices)
  const matches = await callService(adapter.context, "Ripgrep", "grep", { cwd, pattern, limit: LIMIT })
  if (!matches) throw new Error("the host's ripgrep cannot be reached before all plugins have started")
  return list(matches).map(({ entry, text, line, offset, submatches }) => ({
    path: { text: fields(entry).path },
    lines: { text },
    line_number: line,
    absolute_offset: offset,
    submatches: list(submatches).map(({ text, start, end }) => ({ match: { text }, start, end })),
  }))
}

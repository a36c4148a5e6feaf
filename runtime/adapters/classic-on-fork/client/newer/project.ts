// The project, its files, its version control and its terminals.

import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import path from "node:path"
import type { FileContent, FileNode, Project, Pty, VcsFileDiff } from "@opencode-ai/sdk/v2"
import { readQuery } from "../../../../plugin/routes/checks.ts"
import { createRefusal } from "../../../../plugin/routes/table.ts"
import { parseStream } from "../../../../util/event-stream.ts"
import type { Fields } from "../../../../util/plain.ts"
import { type Handler, type Host, located, type Routes, readLocation } from "./routes.ts"

/** OpenCode runs no command in these. */
const OTHER_SYNTAX = ["fish", "nu"]

export const PROJECT: Routes = {
  "GET /api/health": () => ({ healthy: true }),
  "GET /api/location": readLocation,
  "GET /experimental/capabilities": () => ({ backgroundSubagents: true }),
  "GET /experimental/workspace/adapter": ({ call }) => call("GET /experimental/workspace/adaptor"),

  /** Says whether a subagent was sent to the background, which MiMo can do only as it starts one. */
  "POST /experimental/session/{id}/background": () => false,

  async "GET /project/{id}/directories"({ call }, { id }) {
    const project = (await call<Project[]>("GET /project")).find((each) => each.id === id)
    const others = project?.sandboxes.map((directory) => ({ directory, strategy: "git_worktree" })) ?? []
    return project ? [{ directory: project.worktree }, ...others] : []
  },

  "GET /vcs/status": async ({ call }) =>
    (await call<VcsFileDiff[]>("GET /vcs/diff", { query: { mode: "git" } })).map(({ patch: _patch, ...file }) => file),

  async "GET /api/event"({ fetch }) {
    const { body, headers } = await fetch("GET /event")
    const rename = new TransformStream<Fields, string>({
      transform: ({ properties: data, ...event }, stream) =>
        stream.enqueue(`data: ${JSON.stringify({ ...event, data })}\n\n`),
    })
    return new Response(body && parseStream(body).pipeThrough(rename).pipeThrough(new TextEncoderStream()), { headers })
  },

  "GET /api/fs/list": located(async ({ call }, { query }) =>
    (await call<FileNode[]>("GET /file", { query: { path: query.path ?? "." } })).map(({ path: name, type }) =>
      toEntry(type === "directory" ? `${name}/` : name),
    ),
  ),

  "GET /api/fs/find": located(async ({ call }, input) => {
    const query = readQuery(input, { query: "string", type: "string?", limit: "string?" })
    return (await call<string[]>("GET /find/file", { query })).map(toEntry)
  }),

  async "GET /api/fs/read/*"({ call }, { path: { rest = "" }, directory }) {
    // The host refuses a path outside the project here. It trims a text, so the bytes are read afresh.
    const { mimeType = "text/plain" } = await call<FileContent>("GET /file/content", { query: { path: rest } })
    return new Response(await readFile(path.join(directory, rest)), { headers: { "content-type": mimeType } })
  },

  async "GET /pty/shells"() {
    const lines = (await readFile("/etc/shells", "utf8").catch(() => "")).split("\n").map((line) => line.trim())
    return [...new Set(lines.filter((line) => line.startsWith("/") && existsSync(line)))].map((file) => {
      const name = path.basename(file)
      return { path: file, name, acceptable: !OTHER_SYNTAX.includes(name) }
    })
  },

  "GET /api/pty": located(({ call }) => call("GET /pty")),
  "POST /api/pty": located(({ call }, { body }) => call("POST /pty", { body })),
  "GET /api/pty/{id}": located((host, { id }) => findTerminal(host, id)),
  "PUT /api/pty/{id}": located(onTerminal("PUT")),
  "DELETE /api/pty/{id}": async (host, input) => void (await onTerminal("DELETE")(host, input)),
  "GET /api/pty/{id}/connect": onTerminal("GET", "/connect"),

  "POST /api/pty/{id}/connect-token": located((host, input) =>
    Promise.resolve(onTerminal("POST", "/connect-token")(host, input)).catch((error: Fields) => {
      const message = "Invalid PTY connect token request"
      throw error.status === 403 ? createRefusal(403, { _tag: "ForbiddenError", message }) : error
    }),
  ),
}

function toEntry(name: string): Fields {
  return { path: name, type: name.endsWith("/") ? "directory" : "file" }
}

async function findTerminal({ call }: Host, ptyID: string): Promise<Pty> {
  const terminal = (await call<Pty[]>("GET /pty")).find(({ id }) => id === ptyID)
  if (terminal) return terminal
  throw createRefusal(404, { _tag: "PtyNotFoundError", ptyID, message: `PTY session not found: ${ptyID}` })
}

function onTerminal(method: string, route = ""): Handler {
  return async (host, { id, body }) =>
    host.call(`${method} /pty/${(await findTerminal(host, id)).id}${route}`, method === "PUT" ? { body } : {})
}

import type { Fields } from "../../../util/plain.ts"

/** Each method of the classic client that can be served, and its route on a classic server. */
export const ROUTES = {
  "app.agents": "GET /agent",
  "app.log": "POST /log",
  "app.skills": "GET /skill",
  "auth.set": "PUT /auth/{id}",
  "command.list": "GET /command",
  "config.get": "GET /config",
  "config.providers": "GET /config/providers",
  "event.subscribe": "GET /event",
  "mcp.status": "GET /mcp",
  "path.get": "GET /path",
  "project.current": "GET /project/current",
  "provider.list": "GET /provider",
  "session.list": "GET /session",
  "session.create": "POST /session",
  "session.status": "GET /session/status",
  "session.get": "GET /session/{id}",
  "session.update": "PATCH /session/{id}",
  "session.delete": "DELETE /session/{id}",
  "session.abort": "POST /session/{id}/abort",
  "session.children": "GET /session/{id}/children",
  "session.command": "POST /session/{id}/command",
  "session.messages": "GET /session/{id}/message",
  "session.message": "GET /session/{id}/message/{messageID}",
  "session.prompt": "POST /session/{id}/message",
  "session.promptAsync": "POST /session/{id}/prompt_async",
  "session.summarize": "POST /session/{id}/summarize",
  "session.todo": "GET /session/{id}/todo",
  "tool.ids": "GET /experimental/tool/ids",
  "tui.showToast": "POST /tui/show-toast",
  postSessionIdPermissionsPermissionId: "POST /session/{id}/permissions/{permissionID}",
} as const

export type RouteName = keyof typeof ROUTES

/** The argument of a client method. */
export interface Call {
  path?: Fields
  query?: Fields
  body?: unknown
  signal?: AbortSignal
  throwOnError?: boolean
  responseStyle?: "data" | "fields"
}

/** A call as a handler gets it. `id` is that of the route's session or provider. */
export interface Input {
  id: string
  path: Fields
  query: Fields
  body: Fields
  signal?: AbortSignal
}

/** A failure with the status that a classic server gives it. */
export function createRefusal(status: 400 | 404, message: string): Error {
  return Object.assign(new Error(message), { status })
}

// OpenCode 2.x tells a plugin nothing of its own HTTP server, and takes its services away before it calls `setup`. They
// are still there when it reads the `id` of a plugin that it has imported, if a client's request has opened the project.

import { type Fields, fields, text } from "../util/plain.ts"
import { findHostService } from "./host-services.ts"
import { shared } from "./shared-state.ts"

export interface HostServer {
  url: string
  password: string
}

/** The services that all projects share. */
const GLOBAL_SERVICES = ["Bus", "Instance", "storage/Database"] as const

const known = (): { server?: HostServer; services: Fields } => shared("v2.server.1", () => ({ services: {} }))

/** Has a plugin's default export note the server of the host that loads it. */
export function noteServerOnLoad<Entry extends { id: string }>(entry: Entry): Entry {
  const { id } = entry
  function get(): string {
    findHostServer()
    GLOBAL_SERVICES.forEach(findGlobalService)
    return id
  }
  return Object.defineProperty(entry, "id", { get })
}

/** The server of this very process. */
export function findHostServer(): HostServer | undefined {
  known().server ??= readServices()
  return known().server
}

export function findGlobalService(name: (typeof GLOBAL_SERVICES)[number]): Fields {
  known().services[name] ??= findHostService(`@opencode/${name}`)
  return fields(known().services[name])
}

function readServices(): HostServer | undefined {
  const { urls } = fields(findHostService("@opencode/server/ServerInfo"))
  const password = text(fields(fields(findHostService("@opencode/ServerAuthConfig")).password).value)
  const url = typeof urls === "function" ? text(urls()[0]) : undefined
  return url && password ? { url, password } : undefined
}

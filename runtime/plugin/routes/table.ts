// What OCP needs wherever it answers a route of the classic server in place of the host.

import type { Fields } from "../../util/plain.ts"

/** A request as a handler gets it. */
export interface Input {
  /** The value of the route's first slot. */
  id: string
  /** The value of each slot. What a closing `*` has matched is under `rest`. */
  path: Record<string, string>
  query: Record<string, string | undefined>
  body: Fields
  /** The project that the request names, or else the plugin's. */
  directory: string
  /** Aborted when the caller gives up or the plugin is unloaded. */
  signal: AbortSignal
}

/** A failure with the status that a classic server gives it, and with its message or else its whole body. */
export function createRefusal(status: number, reason: string | Fields): Error {
  const isMessage = typeof reason === "string"
  return Object.assign(new Error(isMessage ? reason : "refused"), { status, answer: isMessage ? undefined : reason })
}

/** The handler of a request, and the values of its slots. A fixed word outranks a slot. */
export function matchRoute<Handler>(
  routes: Record<string, Handler>,
  method: string,
  pathname: string,
): { route: string; handler: Handler; path: Input["path"] } | undefined {
  const given = `${method} ${pathname.replace(/(?<=.)\/$/, "")}`.split("/")
  const matches = Object.entries(routes).flatMap(([route, handler]) => {
    const path = fillSlots(route.split("/"), given)
    return path ? [{ route, handler, path }] : []
  })
  return matches.sort((a, b) => Object.keys(a.path).length - Object.keys(b.path).length)[0]
}

function fillSlots(template: string[], given: string[]): Input["path"] | undefined {
  const path: Input["path"] = {}
  for (const [at, word] of template.entries()) {
    const value = given[at]
    if (value && word === "*") return { ...path, rest: decodeURIComponent(given.slice(at).join("/")) }
    if (value && word.startsWith("{")) path[word.slice(1, -1)] = decodeURIComponent(value)
    else if (word !== value) return undefined
  }
  return template.length === given.length ? path : undefined
}

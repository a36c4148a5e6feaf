// The ways in which these routes get their answers from OpenCode 2.x.

import type { Context, Located } from "../../../../opencode2/context.ts"
import { fetchServer, type ServerCall } from "../../../../opencode2/server.ts"
import { parseRecord } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { createRefusal, type Input } from "../routes.ts"

export type Place = Pick<Input, "directory">
export type HostLocation = Context["location"]

type Listed = "agent" | "command" | "integration" | "mcp" | "model" | "provider" | "reference" | "skill"
export type Item<Name extends Listed> = Awaited<ReturnType<Context[Name]["list"]>>["data"][number]

/** Calls a route of 2.x, such as `GET /api/vcs`, for the request's project. A refusal passes with its status and body. */
export async function callHost<Answer>(
  { context }: AdapterContext,
  { directory }: Place,
  route: string,
  call?: ServerCall,
): Promise<Answer> {
  const [method = "", path = ""] = route.split(" ")
  const response = await fetchServer(context, method, path, { ...call, directory })
  const body = await response.text()
  if (!response.ok) throw Object.assign(createRefusal(response.status, parseRecord(body) ?? body), parseRecord(body))
  return body ? JSON.parse(body) : (undefined as Answer)
}

/** The same, for the routes that wrap their answer with its location. */
export async function readHost<Data>(...args: Parameters<typeof callHost>): Promise<Data> {
  return (await callHost<Located<Data>>(...args)).data
}

/** Only the plugin API answers while plugins are starting, and only the server answers for another project. */
export async function listItems<Name extends Listed>(
  adapter: AdapterContext,
  place: Place,
  name: Name,
): Promise<Item<Name>[]> {
  if (place.directory !== adapter.directory) return readHost(adapter, place, `GET /api/${name}`)
  return (await adapter.context[name].list()).data
}

export async function readLocation(adapter: AdapterContext, place: Place): Promise<HostLocation> {
  return place.directory === adapter.directory
    ? adapter.context.location
    : callHost(adapter, place, "GET /api/location")
}

/** Tells the user that a plugin has asked for something which 2.x cannot do, and gives the refusal to throw. */
export function reportAbsent({ plugin }: AdapterContext, route: string, wish: string): Error {
  plugin.report.problem(`client-route:${route}`, `it asked to ${wish}, which this host cannot do`)
  return createRefusal(400, `${plugin.host.name} cannot ${wish}`)
}

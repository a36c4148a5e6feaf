import { OpencodeClient } from "@opencode-ai/sdk/client"
import { OpencodeClient as OpencodeClientV2 } from "@opencode-ai/sdk/v2/client"

export type ClientName = "client" | "client/v2"

export interface Method {
  client: ClientName
  /** Such as `session.fork`. */
  name: string
  /** Such as `POST /session/{id}/fork`. */
  route: string
}

/** Every method of both published SDK clients. Each is called once, on a transport that only notes the route. */
export function listMethods(): Method[] {
  const verbs = ["get", "post", "put", "patch", "delete"].map((verb) => {
    const note = ({ url }: { url: string }): string => `${verb.toUpperCase()} ${url}`
    return [verb, Object.assign(note, { sse: note })]
  })
  const transport = { ...Object.fromEntries(verbs), sse: Object.fromEntries(verbs) }

  function walk(client: ClientName, group: object, prefix: string): Method[] {
    const names = [...Object.keys(group), ...Object.getOwnPropertyNames(Object.getPrototypeOf(group))]
    return names.flatMap((name) => {
      const member = Reflect.get(group, name)
      if (!member || name === "constructor" || member === transport) return []
      if (typeof member !== "function") return walk(client, member, `${prefix}${name}.`)
      return { client, name: prefix + name, route: member.call(group, {}) }
    })
  }
  return [
    ...walk("client", new OpencodeClient({ client: transport }), ""),
    ...walk("client/v2", new OpencodeClientV2({ client: transport }), ""),
  ]
}

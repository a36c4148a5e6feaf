import type { Type } from "typescript/sync"
import { type PublishedTypes, readPublishedTypes } from "../published-types.ts"

export interface Inventory {
  /** All that the published types let a 2.x plugin observe. */
  items: string[]
  /** The fields of each hook's event, by domain and name. */
  hooks: Record<string, string[]>
}

/** The members of the context that are data, and not domains of methods. */
const VALUES = ["app", "location", "options"]

export function readInventory(): Inventory {
  return readPublishedTypes(new URL("published.ts", import.meta.url), (types) => {
    const { find, members } = types
    const hooks = members(find("HooksByDomain")).flatMap(([domain, events]) =>
      members(events).map(([name, event]) => [`${domain}.${name}`, listFields(types, event)] as const),
    )
    const events = listVariants(find("V2Event")).flatMap((event) => members(event).filter(([key]) => key === "type"))
    const items = [
      ...members(find("Context")).flatMap(([name, type]) =>
        VALUES.includes(name) ? `value ${name}` : listMethods(types, "call", name, type),
      ),
      ...hooks.flatMap(([hook, fields]) => fields.map((field) => `hook ${hook} ${field}`)),
      ...members(find("ToolContext")).map(([name]) => `tool-context ${name}`),
      ...["id", "created", "durable", "location"].map((name) => `event-field ${name}`),
      // The type of a plugin's own event is a pattern, `rpc.${string}`.
      ...events.map(([, type]) => `event ${types.checker.typeToString(type).replace(/["`]|\.\$.*/g, "")}`),
    ]
    return { items: [...new Set(items)].sort(), hooks: Object.fromEntries(hooks) }
  })
}

/** The methods under a member, at any depth, and those of the editor that its `transform` hands out. */
function listMethods(types: PublishedTypes, kind: string, path: string, type: Type): string[] {
  const parameters = types.parameters(type)
  const inner = types.members(type).flatMap(([name, member]) => listMethods(types, kind, `${path}.${name}`, member))
  if (!parameters) return inner
  const callback = path.endsWith(".transform") ? parameters[0]?.[1] : undefined
  const editor = callback && types.parameters(callback)?.[0]?.[1]
  const edits = editor ? listMethods(types, "editor", path.replace(/\.transform$/, ""), editor) : []
  return [`${kind} ${path}`, ...inner, ...edits]
}

function listFields({ members }: PublishedTypes, event: Type): string[] {
  return [...new Set(listVariants(event).flatMap((variant) => members(variant).map(([name]) => name)))]
}

function listVariants(type: Type): readonly Type[] {
  return type.isUnionType() ? type.getTypes() : [type]
}

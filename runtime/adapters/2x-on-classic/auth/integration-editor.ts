import { uniqBy } from "es-toolkit/array"
import type { LoginMethod, MethodRegistration } from "../../../opencode2/context.ts"
import { getEntry } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

export interface Integration {
  id: string
  name: string
  /** The plugin's own. */
  methods: MethodRegistration[]
  /** Those that the host has for a provider of its catalog. */
  builtIn: LoginMethod[]
}

const toKey = (method: LoginMethod): string => `${method.type} ${"id" in method ? method.id : ""}`

export function listLoginMethods({ methods, builtIn }: Integration): LoginMethod[] {
  return uniqBy([...methods.map(({ method }) => method), ...builtIn], toKey)
}

/** Replays the plugin's integration transforms on the providers of the catalog. */
export function editIntegrations({ registry, catalog }: AdapterContext): Map<string, Integration> {
  const integrations = new Map<string, Integration>()
  for (const [id, { name, env: names = [] }] of catalog.entries) {
    integrations.set(id, { id, name, methods: [], builtIn: [{ type: "key" }, { type: "env", names }] })
  }
  const getIntegration = (id: string): Integration =>
    getEntry(integrations, id, () => ({ id, name: id, methods: [], builtIn: [] }))

  function remove(id: string, method: LoginMethod): void {
    const integration = integrations.get(id)
    if (integration) integration.methods = integration.methods.filter((each) => toKey(each.method) !== toKey(method))
  }

  registry.replay("integration", {
    list: () => [...integrations.values()],
    get: (id) => integrations.get(id),
    update: (id, edit) => edit(getIntegration(id)),
    remove: (id) => void integrations.delete(id),
    method: {
      list: (id) => (integrations.has(id) ? listLoginMethods(getIntegration(id)) : []),
      update(registration) {
        remove(registration.integrationID, registration.method)
        getIntegration(registration.integrationID).methods.push(registration)
      },
      remove,
    },
  })
  return integrations
}

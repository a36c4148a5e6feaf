import type { LoginMethod, MethodRegistration } from "../../../opencode2/context.ts"
import { getEntry } from "../../../util/plain.ts"
import type { Registry } from "../registry.ts"

export interface Integration {
  id: string
  name: string
  methods: MethodRegistration[]
}

/** Replays the plugin's integration transforms. */
export function editIntegrations(registry: Registry): Map<string, Integration> {
  const integrations = new Map<string, Integration>()
  const getIntegration = (id: string): Integration => getEntry(integrations, id, () => ({ id, name: id, methods: [] }))
  const toKey = (method: LoginMethod): string => `${method.type} ${"id" in method ? method.id : ""}`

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
      list: (id) => integrations.get(id)?.methods.map(({ method }) => method) ?? [],
      update(registration) {
        remove(registration.integrationID, registration.method)
        getIntegration(registration.integrationID).methods.push(registration)
      },
      remove,
    },
  })
  return integrations
}

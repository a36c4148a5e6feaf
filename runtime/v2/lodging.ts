// Some classic plugins rewrite their own entry in the config as they start, to move their users to a new package. A
// classic host reads that list once. OpenCode 2.x watches it, and would unload the plugin before its first turn. Such
// a plugin lodges with the resident, which stays, until its successor starts.

import { shared } from "../shared.ts"
import type { Context, Registration } from "./context.ts"

interface Lodging {
  context: Context
  lodgers: Set<Lodger>
}

interface Lodger {
  /** The packages whose start ends the stay. */
  successors: string[]
  leave(): Promise<void>
}

const lodgings = (): Map<string, Lodging> => shared("v2.lodgings.1", () => new Map())

/** Called by the resident's `setup`. It returns its own cleanup. */
export function offerLodging(context: Context): () => Promise<void> {
  const lodging: Lodging = { context, lodgers: new Set() }
  lodgings().set(context.location.directory, lodging)
  return async () => {
    lodgings().delete(context.location.directory)
    for (const { leave } of lodging.lodgers) await leave()
  }
}

/** The resident's context, with all that is registered on it undone when the stay ends. */
export function lodge(own: Context, successors: string[], close: () => Promise<void>): Context | undefined {
  const lodging = lodgings().get(own.location.directory)
  if (!lodging) return undefined
  const registrations: Registration[] = []
  const lodger: Lodger = {
    successors,
    async leave() {
      lodging.lodgers.delete(lodger)
      await close()
      await Promise.allSettled(registrations.map((registration) => registration.dispose()))
    },
  }
  lodging.lodgers.add(lodger)

  const recording =
    (register: (...args: unknown[]) => Promise<Registration>) =>
    async (...args: unknown[]) => {
      const registration = await register(...args)
      registrations.push(registration)
      return registration
    }
  const domains = Object.entries(lodging.context).map(([name, domain]) => {
    const ways = ["hook", "transform"].filter((way) => typeof domain?.[way] === "function")
    return [
      name,
      ways.length ? { ...domain, ...Object.fromEntries(ways.map((way) => [way, recording(domain[way])])) } : domain,
    ]
  })
  return { ...Object.fromEntries(domains), options: own.options }
}

/** Ends the stay of the plugins that this package succeeds. */
export async function succeed(context: Context, name: string): Promise<void> {
  for (const { successors, leave } of lodgings().get(context.location.directory)?.lodgers ?? []) {
    if (successors.includes(name)) await leave()
  }
}

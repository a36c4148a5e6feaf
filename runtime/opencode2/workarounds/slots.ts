// Host: OpenCode 2.2.5
// Behaviour: The host runs hooks and transforms in the order in which they were registered, and applies the user's config
// last. A plugin that OCP starts again later would lose its place, and get the last word over that config. So such
// plugins register with a slot, and the host sees one callback for each kind of hook, which runs the slots in order.
// To see it without OCP: call `agent.transform` from a `prompt` hook. Its changes beat those of the config.

import { getMessage } from "../../../profiles/error.ts"
import type { Reporter } from "../../report/reporter.ts"
import { type Fields, getEntry } from "../../util/plain.ts"
import type { Context, Editable, Hook, Registration } from "../context.ts"
import { noteServices } from "./services.ts"

type Callback = (event: unknown) => unknown
type Domain = Partial<Editable<unknown> & { hook: Hook<Record<string, unknown>> }>

/** One plugin's share of the context. */
export interface Slot {
  context: Context
  /** Undoes all that was registered on that context. */
  close(): Promise<void>
}

export interface Slots {
  /** Slots run by the `rank` that each gives at that moment, lowest first. */
  open(rank: () => number): Slot
}

interface Entry {
  callback: Callback
  rank(): number
}

/** The domains that the user's config edits too. Their place has to be taken before a plugin asks for it. */
const CONFIGURED = ["agent", "command", "mcp", "model", "provider", "skill"] as const

/**
 * The domains whose hooks go behind those of the listed plugins, as a plugin file's do on OpenCode 1.x. A guard then
 * judges a command as a package has rewritten it. The host has set every plugin up by the first prompt.
 */
const AFTER_LISTED = ["tool", "shell"]

/** `beforePrompt` is awaited before the slots' own `prompt` hooks, so one that it opens sees that very prompt. */
export async function createSlots(context: Context, report: Reporter, beforePrompt: () => unknown): Promise<Slots> {
  const domains = context as unknown as Record<string, Domain | undefined>
  const channels = new Map<string, { entries: Set<Entry>; registered: Promise<unknown> }>()
  const moves: (() => Promise<void>)[] = []

  /** The entries behind one callback of the host's, which `register` makes the first time. */
  async function join(key: string, register: (list: () => Entry[]) => Promise<unknown>): Promise<Set<Entry>> {
    const channel = getEntry(channels, key, () => {
      const entries = new Set<Entry>()
      return { entries, registered: register(() => [...entries].sort((a, b) => a.rank() - b.rank())) }
    })
    await channel.registered
    return channel.entries
  }

  function joinHook(domain: string, name: string, options?: { providerID?: string }): Promise<Set<Entry>> {
    return join(JSON.stringify([domain, name, options]), async (list) => {
      const isPrompt = domain === "session" && name === "prompt" && !options
      async function runAll(event: unknown): Promise<void> {
        if (isPrompt) {
          await beforePrompt()
          for (const move of moves.splice(0)) await move()
        }
        for (const { callback } of list()) await callback(event)
      }
      const register = (): Promise<Registration> | undefined =>
        domains[domain]?.hook?.(name, (event) => runAll(event), options)
      const first = await register()
      if (!AFTER_LISTED.includes(domain)) return
      moves.push(async () => {
        await register()
        await first?.dispose()
      })
    })
  }

  function joinTransform(domain: string): Promise<Set<Entry>> {
    return join(domain, async (list) =>
      domains[domain]?.transform?.((editor) => {
        // A plugin that is started late may never be called from a fiber that has them.
        if (domain === "command") noteServices(context)
        for (const { callback } of list()) {
          try {
            callback(editor)
          } catch (error) {
            // The host would answer by disabling every slot.
            report.problem(
              `transform-failed:${domain}`,
              `a plugin file's ${domain} transform threw: ${getMessage(error)}`,
            )
          }
        }
      }),
    )
  }

  function open(rank: () => number): Slot {
    const own = new Set<Registration>()
    async function add(entries: Set<Entry>, callback: Callback, rebuild?: () => unknown): Promise<Registration> {
      const entry = { callback, rank }
      const registration: Registration = {
        async dispose() {
          own.delete(registration)
          if (entries.delete(entry)) await rebuild?.()
        },
      }
      entries.add(entry)
      own.add(registration)
      await rebuild?.()
      return registration
    }
    return {
      context: replaceRegistration(context, (name, domain) => ({
        hook: async (hook, callback, options) => add(await joinHook(name, hook, options), callback),
        transform: async (callback) => add(await joinTransform(name), callback, domain.reload),
      })),
      close: async () => void (await Promise.allSettled([...own].map(({ dispose }) => dispose()))),
    }
  }

  await Promise.all([joinHook("session", "prompt"), ...CONFIGURED.map(joinTransform)])
  return { open }
}

/** A copy of a context with other `hook` and `transform` functions, in the domains that have them. */
function replaceRegistration(
  context: Context,
  replace: (name: string, domain: Domain) => Required<Pick<Domain, "hook" | "transform">>,
): Context {
  const domains = Object.entries(context as unknown as Record<string, Domain & Fields>).map(([name, domain]) => {
    const ways = Object.entries(replace(name, domain)).filter(([way]) => typeof domain?.[way] === "function")
    // `transformDirectly` is for an edit that is meant to follow the user's config.
    return [
      name,
      ways.length ? { ...domain, transformDirectly: domain.transform, ...Object.fromEntries(ways) } : domain,
    ]
  })
  return Object.fromEntries(domains)
}

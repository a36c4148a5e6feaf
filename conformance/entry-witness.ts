// Two plugins that a survey lists before and after the one under study. They run inside the host, and write down
// what it offers and which of that plugin's hooks it calls.
import { appendFileSync } from "node:fs"
import type { Plugin } from "@opencode-ai/plugin"
import { CLASSIC_HOOKS } from "../profiles/opencode.ts"
import type { Context } from "../runtime/opencode2/context.ts"
import { type Fields, isRecord } from "../runtime/util/plain.ts"

type Method = { type: string; label?: string }

/** The argument by which a guard knows what each tool is about to do. */
const SUBJECTS = ["filePath", "command", "subagent_type", "todos"]

const THEN = "then"

const written = new Set<string>()
const watched = new Set<string>()

function note(...facts: string[]): void {
  const fresh = facts.filter((fact) => !written.has(fact) && written.add(fact))
  appendFileSync(process.env.OCP_WITNESS_FILE ?? "", fresh.map((fact) => `${JSON.stringify(fact)}\n`).join(""))
}

/**
 * Whoever awaits a plugin function reads `then` on the hooks that it returns. That is the one place where they can be
 * met without changing the plugin or the way in which the host loads it, and both of those are what is being studied.
 */
function startWatching(): void {
  Object.defineProperty(Object.prototype, THEN, {
    configurable: true,
    get() {
      if (Object.getPrototypeOf(this) === Object.prototype && !Object.isFrozen(this)) watch(this)
      return undefined
    },
    set(value) {
      Object.defineProperty(this, THEN, { value, configurable: true, enumerable: true, writable: true })
    },
  })
}

function stopWatching(): void {
  Reflect.deleteProperty(Object.prototype, THEN)
}

/** The plugin's own hooks come first. A later object with the same hook is an adapter's. */
function watch(hooks: Fields): void {
  const names = CLASSIC_HOOKS.filter((name) => typeof hooks[name] === "function")
  // Registrations have a `dispose` as well.
  if (names.every((name) => name === "dispose") && !isRecord(hooks.tool)) return
  for (const name of names.filter((each) => !watched.has(each))) {
    const hook = hooks[name] as (...args: unknown[]) => unknown
    watched.add(name)
    hooks[name] = function (this: unknown, ...args: Fields[]) {
      const [input, output] = args
      const given = output?.args ?? input?.args
      const subjects = SUBJECTS.filter((key) => isRecord(given) && given[key] !== undefined)
      note(`hook ${name}`, ...subjects.map((key) => `hook ${name}, for ${input?.tool} with ${key}`))
      return hook.apply(this, args)
    }
  }
}

function listLogins(provider: string, methods: Method[] = []): string[] {
  return methods.map(({ type, label }) => `login ${provider}: ${type === "oauth" ? label : type.replace("api", "key")}`)
}

const server: Plugin = async ({ client }) => {
  stopWatching()
  let listed = false
  return {
    async "chat.params"({ agent }) {
      if (listed || agent === "title") return
      listed = true
      const [agents, commands, config, logins] = await Promise.all([
        client.app.agents(),
        client.command.list(),
        client.config.providers(),
        client.provider.auth(),
      ])
      note(
        `default agent ${agent}`,
        ...(agents.data ?? []).map(({ name }) => `agent ${name}`),
        ...(commands.data ?? []).map(({ name }) => `command ${name}`),
        ...(config.data?.providers ?? []).flatMap(({ id, models }) =>
          Object.keys(models).map((key) => `model ${id}/${key}`),
        ),
        ...Object.entries(logins.data ?? {}).flatMap(([provider, methods]) => listLogins(provider, methods)),
      )
    },
  }
}

async function setup(context: Context): Promise<void> {
  stopWatching()
  let listed = false
  await context.session.hook("context", async ({ agent }) => {
    if (listed) return
    listed = true
    const logins = (await context.integration.list()).data as { id: string; methods?: Method[] }[]
    note(
      `default agent ${agent}`,
      ...(await context.agent.list()).data.map(({ id }) => `agent ${id}`),
      ...(await context.command.list()).data.map(({ name }) => `command ${name}`),
      ...(await context.model.list()).data.map(({ providerID, id }) => `model ${providerID}/${id}`),
      ...logins.flatMap(({ id, methods }) => listLogins(id, methods)),
    )
  })
}

// The classic hosts have a second loader, which calls `setup` at any time, with no `app`.
export const before = {
  id: "ocp-witness-before",
  server: async (): Promise<object> => startWatching() ?? {},
  setup: (context: Context): unknown => context.app && startWatching(),
}
export const after = {
  id: "ocp-witness-after",
  server,
  setup: (context: Context): unknown => context.app && setup(context),
}

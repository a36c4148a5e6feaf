// Plugins such as loaders of `.env` files assign to `process.env`, of which the OpenCode 2.x service has one for all
// projects. The assignment is made, because the host may be meant to read it, but other projects do not see it.

import { type Project, peekProject, peekScope } from "../project-cwd.ts"
import { shared } from "../shared-state.ts"
import { rewriteArguments } from "./rewrite.ts"
import { findTerminal, noteEarlyRead } from "./terminals.ts"

/** Undefined stands for a variable that is not set. */
type Value = string | undefined
type Env = Record<string, Value>

/** A variable that plugins have changed: what it was before, what it was set to last, and each project's value. */
type Change = { before: Value; last: Value; values: WeakMap<Project, Value> }

/** These describe the host, whichever terminal a session is in. */
const OF_THE_HOST = /^(OPENCODE|XDG_\w+_HOME$|PWD$)/

const changed = shared("v2.environment.1", () => new Map<string, Change>())

/** Returns what plugins get as `process.env`: one object, which shows the variables of whichever project reads it. */
export function patchEnvironment(): Env {
  let real = process.env
  const initial = { ...real }
  /** What the host or a 2.x plugin has set since the start holds in every terminal. */
  const findSource = (name: string, project: Project | undefined): Env => {
    const terminal = findTerminal(project)
    if (!terminal || OF_THE_HOST.test(name)) return real
    return changed.has(name) || real[name] === initial[name] ? terminal : real
  }
  const read = (name: string | symbol): Value => {
    if (typeof name !== "string") return Reflect.get(real, name)
    const project = peekProject()
    const value = findSource(name, project)[name]
    return changed.has(name) ? chooseValue(project, name, value) : value
  }
  const isListed = (name: string | symbol): boolean =>
    changed.has(name as string)
      ? read(name) !== undefined
      : Object.hasOwn(findSource(String(name), peekProject()), name)
  // A copy of the environment asks for each variable's descriptor, and then for its value.
  let described: string | symbol | undefined
  function get(name: string | symbol): Value {
    const value = read(name)
    if (typeof name === "string" && name !== described && !findTerminal(peekProject())) noteEarlyRead(name, value)
    described = undefined
    return value
  }
  function describe(name: string | symbol): PropertyDescriptor | undefined {
    described = name
    return isListed(name) ? { value: read(name), writable: true, enumerable: true, configurable: true } : undefined
  }
  function write(name: string | symbol, value: Value): boolean {
    const project = peekProject()
    if (project && typeof name === "string") {
      const values = changed.get(name)?.values ?? new WeakMap()
      const before = chooseValue(undefined, name, real[name])
      changed.set(name, { before, last: value, values: values.set(project, value) })
    }
    return value === undefined ? Reflect.deleteProperty(real, name) : Reflect.set(real, name, value)
  }

  const view = new Proxy<Env>(
    {},
    {
      get: (_, name) => get(name),
      has: (_, name) => read(name) !== undefined,
      ownKeys: () => {
        const names = Object.keys({ ...real, ...findTerminal(peekProject()) })
        return [...new Set([...names, ...changed.keys()])].filter(isListed)
      },
      getOwnPropertyDescriptor: (_, name) => describe(name),
      set: (_, name, value) => write(name, value === undefined ? undefined : String(value)),
      defineProperty: (_, name, { value }) => write(name, value),
      deleteProperty: (_, name) => write(name, undefined),
    },
  )
  Object.defineProperty(process, "env", {
    get: () => (peekScope() ? view : real),
    set(replacement: Env) {
      if (replacement === view) return
      if (!peekProject()) real = replacement
      else for (const name of Object.keys({ ...view, ...replacement })) view[name] = replacement[name]
    },
  })
  // A proxy cannot be cloned.
  rewriteArguments(globalThis, "structuredClone", ([value, ...rest]) => [value === view ? { ...view } : value, ...rest])
  return view
}

/** The environment of a command that the host runs in a project, with what that project's plugins have changed. */
export function buildEnvironment(project: Project, given: Env): Record<string, string> {
  const own = [...changed].map(([name, { before, last }]) => {
    const [found, value] = [given[name], chooseValue(project, name, given[name])]
    if (value === undefined || found === undefined || found === before || found === last) return [name, value]
    // The user's terminal has a value that the plugin never saw. It stays, with what the plugin added, as to `PATH`.
    return [name, before && value.includes(before) ? value.replace(before, () => found) : found]
  })
  const entries = Object.entries<Value>({ ...given, ...Object.fromEntries(own) })
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined))
}

/** The project's own value. Without one, the value that is `found`, unless another project has put it there. */
function chooseValue(project: Project | undefined, name: string, found: Value): Value {
  const change = changed.get(name)
  if (project && change?.values.has(project)) return change.values.get(project)
  return change && found === change.last ? change.before : found
}

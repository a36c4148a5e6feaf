import path from "node:path"
import { once } from "es-toolkit/function"
import type { Env } from "../../../profiles/folders.ts"
import { opencode } from "../../../profiles/opencode.ts"
import type { HostProfile } from "../../../profiles/types.ts"
import { shared } from "../shared-state.ts"
import { wrap } from "../wrap.ts"
import { readCallerTies } from "./callers.ts"
import { rewriteCommands } from "./commands.ts"
import { PROGRAM, writeLauncher } from "./launcher.ts"
import { insertLauncher, type Shell } from "./shell.ts"

declare const Bun: { $: Shell }

/** The programs that look another one up on the `PATH`. */
const RUNNERS = /^((ba|da|z|k|fi)?sh|which|env|timeout|nohup|nice|setsid)$/
const MENTION = /(^|[\s;&|(`"'])opencode($|[\s;&|)`"'])/

/**
 * Has the `opencode` that a tied plugin runs, or looks up, be the running host. The `PATH` of the process stays as it
 * is. Returns the function that does the same for a shell that the host has handed out before.
 */
export function redirectBinary(host: HostProfile): (shell: Shell) => Shell {
  return shared("ties.binary.1", () => {
    const getLauncher = once(() => writeLauncher(host))
    const isTied = (): boolean => readCallerTies().includes("binary")
    const putFirst = (searchPath = ""): string => path.dirname(getLauncher()) + path.delimiter + searchPath

    rewriteCommands((command, options, changes) => {
      const [program = "", ...rest] = command.map(String)
      const isDirect = program === PROGRAM || (path.isAbsolute(program) && path.basename(program) === PROGRAM)
      const isIndirect = RUNNERS.test(path.basename(program)) && rest.some((word) => MENTION.test(word))
      if (!(isDirect || isIndirect) || !isTied()) return command
      const env = toHostVariables((options.env ?? process.env) as Env, host)
      changes.env = isDirect ? env : { ...env, PATH: putFirst(env.PATH) }
      return isDirect ? [getLauncher(), ...rest] : command
    })
    wrap(Bun, "which", {
      apply: (which, self, args) =>
        args[0] === PROGRAM && isTied() ? getLauncher() : Reflect.apply(which, self, args),
    })

    const adaptShell = (shell: Shell): Shell =>
      new Proxy(shell, {
        apply(original, self, args) {
          const [template, ...values] = args as Parameters<Shell>
          const words = [...(template?.raw ?? []), ...values.flat()]
          if (!words.some((word) => typeof word === "string" && MENTION.test(word)) || !isTied())
            return Reflect.apply(original, self, args)
          return original(...insertLauncher([template, ...values], getLauncher(), putFirst(process.env.PATH)))
        },
      })
    Bun.$ = adaptShell(Bun.$)
    return adaptShell
  })
}

/** The host reads what the plugin has set for this one command. The user's own `OPENCODE_*` are meant for OpenCode. */
function toHostVariables(env: Env, { envPrefix }: HostProfile): Env {
  const prefix = `${opencode.envPrefix}_`
  const set = Object.entries(env).filter(([name, value]) => name.startsWith(prefix) && value !== process.env[name])
  return { ...env, ...Object.fromEntries(set.map(([name, value]) => [name.replace(prefix, `${envPrefix}_`), value])) }
}

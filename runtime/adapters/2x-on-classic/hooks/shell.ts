import path from "node:path"
import { isDeepStrictEqual } from "node:util"
import type { Hooks } from "@opencode-ai/plugin"
import { OcpError } from "../../../../profiles/error.ts"
import { EQUIVALENT } from "../../../guards/call-hooks.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { changes, type Fields } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import { IN_SCRIPT } from "../../classic-on-fork/hooks/scripts/prelude.ts"
import type { AdapterContext } from "../context.ts"

const DEFAULT_TIMEOUT_MS = 120_000

interface ShellArgs {
  command?: string
  timeout?: number
  workdir?: string
}

/** What the hook has made of a call, and what it had been shown. */
interface Outcome {
  shown: ShellArgs
  args: ShellArgs
  env: Record<string, string>
}

/** The shell hook `create.before`. As on 2.x, the permission rules judge the command that it leaves. */
export function createShellHooks({ registry, report, inputs, input: { directory } }: AdapterContext): Hooks {
  if (!registry.has("shell.create.before")) return {}
  /** The whole output is kept, since a later plugin may assign other arguments. */
  const calls = new Recent<string, { output: { args: ShellArgs }; outcome?: Outcome }>(512)
  const pickArgs = ({ command, timeout, workdir }: ShellArgs): ShellArgs => ({ command, timeout, workdir })

  /** The rewrite may be a sandbox, so the command must not run without it. */
  function refuse(): never {
    const message = "it rewrites a shell command in a way that this host cannot follow; the command is refused"
    report.problem("shell-rewritten", message)
    throw new OcpError("OCP_HOOK_UNSERVED", message, "Run this plugin on OpenCode 2.x, or remove it here.")
  }

  async function run(
    shown: ShellArgs,
    given: Record<string, string>,
    cwd = path.resolve(directory, shown.workdir ?? ""),
  ): Promise<Outcome> {
    const { command = "", timeout = DEFAULT_TIMEOUT_MS } = shown
    const shell = process.env.SHELL ?? "/bin/sh"
    const before: Record<string, string | undefined> = { ...process.env, ...given }
    const event = { command, cwd, timeout, shell, env: { ...before } }
    await registry.run("shell.create.before", event)
    if (event.shell !== shell) refuse()
    // The host lays these over its own environment, so a variable is taken away by being set to undefined.
    const changed = Object.keys({ ...before, ...event.env }).filter((name) => event.env[name] !== before[name])
    const edited = { command: event.command, timeout: event.timeout, workdir: event.cwd }
    return {
      shown: pickArgs(shown),
      args: { ...pickArgs(shown), ...changes({ command, timeout, workdir: cwd }, edited) },
      env: Object.fromEntries(changed.map((name) => [name, event.env[name] as string])),
    }
  }

  /** For a command that can no longer be changed. */
  async function check(...given: Parameters<typeof run>): Promise<Outcome> {
    const outcome = await run(...given)
    const { shown, args } = outcome
    if (args.command !== shown.command || args.workdir !== shown.workdir) refuse()
    if (args.timeout !== shown.timeout) report.note("shell-timeout", "its change to a command's timeout has no effect")
    return outcome
  }

  return {
    async "tool.execute.before"(call, output) {
      const isShell = call.tool === CLASSIC_TOOLS.shell
      // `shell.env` cannot tell which command a call with a made-up id has, so a guard has to see the command now.
      if (IN_SCRIPT in call || EQUIVALENT in call) return void (isShell && (await check(output.args, {})))
      if (!output.args?.command) return void inputs.run.delete(`${call.sessionID} ${call.callID}`)
      const outcome = isShell ? await run(output.args, {}) : undefined
      inputs.run.set(`${call.sessionID} ${call.callID}`, outcome && { ...output.args })
      if (outcome) Object.assign(output.args, changes(outcome.shown as Fields, outcome.args as Fields))
      calls.set(`${call.sessionID} ${call.callID}`, { output, outcome })
    },
    async "shell.env"({ cwd, sessionID, callID }, { env }) {
      const { output, outcome } = calls.get(`${sessionID} ${callID}`) ?? {}
      const args = pickArgs(output?.args ?? {})
      if (!outcome || !isDeepStrictEqual(args, outcome.args))
        return void Object.assign(env, (await check(args, env, cwd)).env)
      // The hook has not seen what an earlier plugin has put in the environment since.
      Object.assign(env, (Object.keys(env).length ? await run(outcome.shown, env) : outcome).env)
    },
  }
}

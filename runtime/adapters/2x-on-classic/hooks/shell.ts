import path from "node:path"
import type { Hooks } from "@opencode-ai/plugin"
import { OcpError } from "../../../../profiles/error.ts"
import { EQUIVALENT } from "../../../guards/call-hooks.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { Recent } from "../../../util/recent.ts"
import { IN_SCRIPT } from "../../classic-on-fork/hooks/scripts/prelude.ts"
import type { AdapterContext } from "../context.ts"

const DEFAULT_TIMEOUT_MS = 120_000

interface ShellArgs {
  command?: string
  timeout?: number
  workdir?: string
}

/** The shell hook `create.before`. It can read the command, refuse it by throwing, and edit the environment. */
export function createShellHooks({ registry, report, input: { directory } }: AdapterContext): Hooks {
  if (!registry.has("shell.create.before")) return {}
  /** The whole output is kept, since a later plugin may assign other arguments. */
  const calls = new Recent<string, { args: ShellArgs }>(512)

  async function run(args: ShellArgs, cwd: string, env: Record<string, string>): Promise<void> {
    const { command = "", timeout = DEFAULT_TIMEOUT_MS } = args
    const shell = process.env.SHELL ?? "/bin/sh"
    const before: Record<string, string | undefined> = { ...process.env, ...env }
    const event = { command, cwd, timeout, shell, env: { ...before } }
    await registry.run("shell.create.before", event)
    if (event.command !== command || event.cwd !== cwd || event.shell !== shell) {
      // The rewrite may be a sandbox, so the command must not run without it.
      const message = "it rewrites a shell command, which this host cannot do; the command is refused"
      report.problem("shell-rewritten", message)
      throw new OcpError("OCP_HOOK_UNSERVED", message, "Run this plugin on OpenCode 2.x, or remove it here.")
    }
    if (event.timeout !== timeout) report.note("shell-timeout", "its change to a command's timeout has no effect")
    // The host lays these over its own environment, so a variable is taken away by being set to undefined.
    for (const name of Object.keys({ ...before, ...event.env })) {
      if (event.env[name] !== before[name]) env[name] = event.env[name] as string
    }
  }

  return {
    async "tool.execute.before"(call, output) {
      // `shell.env` cannot tell which command a call with a made-up id has, so a guard has to see the command now.
      if (IN_SCRIPT in call || EQUIVALENT in call) {
        if (call.tool !== CLASSIC_TOOLS.shell) return
        await run(output.args, path.resolve(directory, output.args.workdir ?? ""), {})
      } else if (output.args?.command) calls.set(`${call.sessionID} ${call.callID}`, output)
    },
    "shell.env": ({ cwd, sessionID, callID }, { env }) =>
      run(calls.get(`${sessionID} ${callID}`)?.args ?? {}, cwd, env),
  }
}

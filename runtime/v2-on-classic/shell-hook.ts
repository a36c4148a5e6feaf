import type { Hooks } from "@opencode-ai/plugin"
import { OcpError } from "../../profiles/error.ts"
import { Recent } from "../v2/recent.ts"
import { UPSTREAM_TOOLS } from "../vocabulary.ts"
import type { Bridge } from "./bridge.ts"

const DEFAULT_TIMEOUT_MS = 120_000

/** The shell hook `create.before`. It can read the command, refuse it by throwing, and edit the environment. */
export function shellHooks({ registry, report }: Bridge): Hooks {
  if (!registry.has("shell.create.before")) return {}
  const calls = new Recent<string, { command?: string; timeout?: number }>(64)
  return {
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      if (tool === UPSTREAM_TOOLS.shell) calls.set(`${sessionID} ${callID}`, args)
    },
    async "shell.env"({ cwd, sessionID, callID }, output) {
      const { command = "", timeout = DEFAULT_TIMEOUT_MS } = calls.get(`${sessionID} ${callID}`) ?? {}
      const shell = process.env.SHELL ?? "/bin/sh"
      const before: Record<string, string | undefined> = { ...process.env, ...output.env }
      const event = { command, cwd, timeout, shell, env: { ...before } }
      await registry.run("shell.create.before", event)
      if (event.command !== command || event.cwd !== cwd || event.shell !== shell) {
        // The rewrite may be a sandbox, so the command must not run without it.
        const message = "it rewrites a shell command, which this host cannot do; the command is refused"
        report.problem("shell-rewritten", message)
        throw new OcpError("OCP_HOOK_UNSERVED", message, "Run this plugin on OpenCode 2.x, or remove it here.")
      }
      if (event.timeout !== timeout) report.problem("shell-timeout", "its change to a command's timeout has no effect")
      // The host lays these over its own environment, so a variable is taken away by being set to undefined.
      for (const name of Object.keys({ ...before, ...event.env })) {
        if (event.env[name] !== before[name]) output.env[name] = event.env[name] as string
      }
    },
  }
}

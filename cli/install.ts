import type { Command } from "commander"
import type { InstallOptions } from "../loader/commands/install.ts"
import { OcpError } from "../profiles/error.ts"
import { createHostOption, DRY_RUN_OPTION, parseHost } from "./common.ts"
import { type JobOptions, runJob } from "./run-job.ts"

export function register(program: Command): void {
  program
    .command("install")
    .description("install plugins, list them in the host's config, and set the host up")
    .argument("[spec...]", "anything that npm installs, or a plugin file")
    .addOption(createHostOption())
    .option("--project", "list them in this project's config")
    .option("--from <id>", "bring another host's plugins, their options, and its plugin and tool files", parseHost)
    .option("--no-provider-shim", "leave custom providers as they are")
    .addOption(DRY_RUN_OPTION)
    .action(async (specs: string[], options: JobOptions & InstallOptions, command: Command) => {
      if (!specs.length && !options.from) command.error("error: name a plugin, or a host with --from")
      const { install } = await import("../loader/commands/install.ts")
      // Without the flag, a host keeps the choice that it was set up with.
      const providerShim = options.providerShim ? undefined : false
      const { project, from } = options
      const onError = specs.length > 1 || from ? throwNoneInstalled : undefined
      await runJob({ ...options, providerShim }, (job) => install(specs, { ...job, project, from }).catch(onError))
    })
}

/** With several plugins, an error about one of them would leave the others' fate open. */
function throwNoneInstalled(error: unknown): never {
  if (!(error instanceof OcpError)) throw error
  throw new OcpError(error.code, error.message, `No plugin was installed. ${error.hint}`, { cause: error.cause })
}

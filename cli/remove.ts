import type { Command } from "commander"
import { createHostOption, DRY_RUN_OPTION } from "./common.ts"
import { type JobOptions, runJob } from "./run-job.ts"

export function register(program: Command): void {
  program
    .command("remove")
    .description("take plugins out of the host's config and cache")
    .argument("<name...>", "package names, or plugin files")
    .addOption(createHostOption())
    .addOption(DRY_RUN_OPTION)
    .action(async (names: string[], options: JobOptions) => {
      const { removePlugins } = await import("../loader/commands/remove.ts")
      await runJob(options, (job) => removePlugins(names, job))
    })
}

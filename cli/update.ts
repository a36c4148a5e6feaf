import type { Command } from "commander"
import { createHostOption, DRY_RUN_OPTION } from "./common.ts"
import { type JobOptions, runJob } from "./run-job.ts"

export function register(program: Command): void {
  program
    .command("update")
    .description("move plugins and providers to the newest version that their spec allows")
    .argument("[name...]", "packages to update (default: all)")
    .addOption(createHostOption())
    .addOption(DRY_RUN_OPTION)
    .action(async (names: string[], options: JobOptions) => {
      const { update } = await import("../loader/commands/update.ts")
      await runJob(options, (job) => update(names, job))
    })
}

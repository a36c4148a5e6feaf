import path from "node:path"
import type { Command } from "commander"
import { createHostOption, DRY_RUN_OPTION } from "./common.ts"
import { type JobOptions, runJob } from "./run-job.ts"

export function register(program: Command): void {
  program
    .command("setup")
    .description("add OCP's own plugin, and adapt every plugin and provider that the host is configured to load")
    .addOption(createHostOption())
    .option("--dir <folder>", "only adapt the plugins in this cache, install tree or project")
    .option("--no-provider-shim", "leave custom providers as they are")
    .addOption(DRY_RUN_OPTION)
    .action(async (options: JobOptions) => {
      const { setUp, setUpFolder } = await import("../loader/commands/setup.ts")
      await runJob(options, (job) => (options.dir ? setUpFolder(path.resolve(options.dir), job) : setUp(job)))
    })
}

import path from "node:path"
import type { Command } from "commander"
import { dryRunOption, hostOption } from "./common.ts"
import { type JobOptions, runJob } from "./run-job.ts"

export function register(program: Command): void {
  program
    .command("undo")
    .description("take OCP out of the hosts, or out of a project; the plugins stay listed")
    .addOption(hostOption())
    .option("--dir <folder>", "take it out of this project, cache or install tree instead")
    .addOption(dryRunOption())
    .action(async (options: JobOptions) => {
      const { undo, undoFolder } = await import("../loader/undo.ts")
      await runJob(options, (job) => (options.dir ? undoFolder(path.resolve(options.dir), job) : undo(job)))
    })
}

import { existsSync } from "node:fs"
import path from "node:path"
import type { Command } from "commander"
import { HOOK_FOLDER } from "../loader/project/folder.ts"
import { createHostOption, DRY_RUN_OPTION } from "./common.ts"
import { say } from "./print.ts"
import { type JobOptions, runJob } from "./run-job.ts"

export function register(program: Command): void {
  program
    .command("undo")
    .description("take OCP out of the hosts or, in a hooked project, out of that; the plugins stay listed")
    .addOption(createHostOption())
    .option("--dir <folder>", "take it out of this project, cache or install tree instead")
    .addOption(DRY_RUN_OPTION)
    .action(async (options: JobOptions) => {
      const dir = path.resolve(options.dir ?? ".")
      if ((options.dir || !options.host) && existsSync(path.join(dir, HOOK_FOLDER))) {
        const { isHooked, unhook } = await import("./projects.ts")
        if (isHooked(dir)) {
          await runJob({ ...options, dir }, (job) => unhook(dir, job))
          if (!options.dryRun) say("Next: install once more, which brings the real plugin API back.")
          if (!options.dir) say("The hosts were left as they are. For those, add --host or run this in another folder.")
          return
        }
      }
      const { undo, undoFolder } = await import("../loader/commands/undo.ts")
      await runJob(options, (job) => (options.dir ? undoFolder(dir, job) : undo(job)))
    })
}

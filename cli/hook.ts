import path from "node:path"
import { Argument, type Command } from "commander"
import { DRY_RUN_OPTION } from "./common.ts"
import { say } from "./print.ts"
import { type JobOptions, runJob } from "./run-job.ts"

export function register(program: Command): void {
  program
    .command("hook")
    .description("make a package manager's plain commands adapt this project's plugins")
    .addArgument(
      new Argument("<manager>", "for bun and Yarn classic, see ocp overrides").choices(["pnpm", "yarn", "npm"]),
    )
    .option("--dir <folder>", "the project", ".")
    .addOption(DRY_RUN_OPTION)
    .action(async (manager: "pnpm" | "yarn" | "npm", options: JobOptions & { dir: string }) => {
      const { adaptFully, hookProject, installLockedFacades, loadBuilt, setups } = await import("./projects.ts")
      const [root, setup, built] = [path.resolve(options.dir), setups[manager], loadBuilt()]
      await runJob(options, (job) => {
        hookProject(root, setup, built, job)
        if (setup !== setups.npm) return
        if (!job.dryRun) installLockedFacades(root, built.assets)
        // npm runs the script only when an install changes the tree, so what is installed already is adapted now.
        adaptFully(root, () => built.assets, job)
      })
      if (!options.dryRun) for (const line of setup.advice(root)) say(line)
    })
}

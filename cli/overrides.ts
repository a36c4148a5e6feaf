import path from "node:path"
import type { Command } from "commander"
import type { Progress } from "../loader/config/change.ts"
import { redact } from "../runtime/util/redact.ts"
import { DRY_RUN_OPTION, JSON_OPTION } from "./common.ts"
import { say, sayAside, sayError } from "./print.ts"
import { type JobOptions, runJob } from "./run-job.ts"

export function register(program: Command): void {
  program
    .command("overrides")
    .description("put the facades in a project, and print the package.json fields for bun or Yarn classic")
    .option("--dir <folder>", "the project", ".")
    .addOption(DRY_RUN_OPTION)
    .addOption(JSON_OPTION)
    .action(async (options: JobOptions & { dir: string; json?: boolean }) => {
      const { hookProject, loadBuilt } = await import("./projects.ts")
      const { planFields, pasted } = await import("../arborist-hook/setup.ts")
      const [root, built] = [path.resolve(options.dir), loadBuilt()]
      const work = (job: Progress): void => hookProject(root, pasted, built, job)

      if (options.json) work({ dryRun: options.dryRun ?? false, changed() {}, failed: ({ error }) => sayError(error) })
      else {
        await runJob(options, work)
        for (const line of pasted.advice(root)) say(line)
      }
      const { fields, command } = planFields(root, built)
      sayFields(fields, command)
    })
}

/** An entry with a password can be printed neither whole nor changed, since it is to be pasted. It is left out. */
function sayFields(fields: object, command: string): void {
  function omitSecret(key: string, value: unknown): unknown {
    if (typeof value !== "string" || !holdsSecret(value)) return value
    sayAside(`Keep your own "${key}" entry: it holds a password or token, so it is not printed.`)
    if (key === "postinstall") sayAside(`  It has to start with: ${command} &&`)
    return undefined
  }
  console.log(JSON.stringify(fields, omitSecret, 2))
}

/** A shell variable, as in `?token=$TOKEN` or `https://me:${TOKEN}@`, only names a secret. */
function holdsSecret(text: string): boolean {
  const literal = text.replace(/((?<=\/\/)[\w.-]+:)?\$(\{\w+\}|[A-Z_][A-Z\d_]*\b)/g, "")
  return redact(literal) !== literal
}

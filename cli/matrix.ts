import path from "node:path"
import type { Command } from "commander"
import { writeFiles } from "../loader/fs/files.ts"
import { profiles, supportedHosts } from "../profiles/index.ts"
import { servable } from "../profiles/installed.ts"
import type { HostProfile } from "../profiles/types.ts"
import { redact } from "../runtime/util/redact.ts"
import { createHostOption, DRY_RUN_OPTION, type HostOptions, JSON_OPTION } from "./common.ts"
import { say, sayAside, sayJson, shorten, toJson } from "./print.ts"

interface MatrixOptions extends HostOptions {
  compatScan?: boolean
  json?: boolean
  out?: string
  dryRun?: boolean
}

interface Report {
  data: object
  markdown: string
  healthy: boolean
}

export function register(program: Command): void {
  program
    .command("matrix")
    .description("run the conformance fixtures, or any plugin, on the real hosts in a scratch home")
    .argument("[plugin...]", "show what each host lacks of these, in place of the fixtures; anything that npm installs")
    .addOption(createHostOption("all"))
    .option("--compat-scan", "also try .opencode/plugins on the hosts that do not scan it by themselves")
    .option("--out <folder>", "also write matrix.md and matrix.json there")
    .addOption(JSON_OPTION)
    .addOption(DRY_RUN_OPTION)
    .action(async (specs: string[], options: MatrixOptions) => {
      // Exiting, unlike dying of the signal, deletes the scratch folders.
      process.once("SIGINT", () => process.exit(130)).once("SIGTERM", () => process.exit(143))
      const hosts = [...new Set(options.host ?? (specs.length ? supportedHosts : Object.values(profiles)))]
      const { data, markdown, healthy } = await (specs.length
        ? comparePlugins(specs, hosts)
        : runFixtures(hosts, options))
      if (options.json) sayJson(data)
      else say(markdown.trimEnd())
      if (!healthy) process.exitCode = 1
      if (!options.out) return
      if (!options.dryRun)
        writeFiles(options.out, { "matrix.md": redact(markdown), "matrix.json": `${toJson(data)}\n` })
      const verb = options.dryRun ? "Would write" : "Wrote"
      sayAside(`${verb} matrix.md and matrix.json in ${shorten(path.resolve(options.out))}`)
    })
}

async function runFixtures(hosts: HostProfile[], { compatScan = false, out }: MatrixOptions): Promise<Report> {
  const { formatMatrix, readMatrix } = await import("../conformance/matrix/matrix.ts")
  const { runMatrix } = await import("../conformance/matrix/run.ts")
  const earlier = out ? readMatrix(path.join(out, "matrix.json")) : undefined
  const matrix = await runMatrix(hosts, { compatScan, earlier, progress: sayAside })
  const healthy = matrix.cells.every(({ status }) => status !== "fail")
  return { data: matrix, markdown: formatMatrix(matrix), healthy }
}

async function comparePlugins(specs: string[], hosts: HostProfile[]): Promise<Report> {
  const { formatSurvey, isWhole, surveyPlugins } = await import("../conformance/survey/survey.ts")
  const surveys = await surveyPlugins(specs, servable(hosts.map((profile) => ({ profile, source: "flag" }))), sayAside)
  const markdown = surveys.map(formatSurvey).join("\n")
  return { data: { format: 1, surveys }, markdown, healthy: surveys.every(isWhole) }
}

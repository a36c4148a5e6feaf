import type { Command } from "commander"
import { ASSETS_FOLDER, createHostOption, type HostOptions, JSON_OPTION, versions } from "./common.ts"
import { sayJson } from "./print.ts"

export function register(program: Command): void {
  program
    .command("doctor")
    .description("say whether each plugin really loaded at its host's last start, and how to fix what is wrong")
    .addOption(createHostOption())
    .option("--refresh", "ask the registry again, even if it answered within the hour")
    .addOption(JSON_OPTION)
    .action(async ({ host = [], refresh, json }: HostOptions & { refresh?: boolean; json?: boolean }) => {
      const { diagnose } = await import("../loader/doctor/index.ts")
      const [cwd, env] = [process.cwd(), process.env]
      const askRegistry = async (names: string[]): Promise<Map<string, string>> =>
        (await import("../arborist-hook/latest.ts")).fetchLatestVersions(names, cwd, env)
      const options = { named: host, cwd, env, refresh, askRegistry }
      const diagnosis = await diagnose({ ...options, assetsFolder: ASSETS_FOLDER, versionOf: versions.of })
      versions.save()

      if (json) sayJson(diagnosis)
      else (await import("./print-diagnosis.ts")).sayDiagnosis(diagnosis)
      if (!diagnosis.ok) process.exitCode = 1
    })
}

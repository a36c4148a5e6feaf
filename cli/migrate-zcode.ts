import type { Command } from "commander"
import { quote } from "../loader/doctor/fixes.ts"
import type { MigrateOptions, Migration } from "../zcode/migrate.ts"
import type { Remark } from "../zcode/source.ts"
import { DRY_RUN_OPTION, JSON_OPTION } from "./common.ts"
import { paint, say, sayJson, shorten } from "./print.ts"

export function register(program: Command): void {
  program
    .command("migrate-zcode")
    .description("pack plugins' skills and commands for ZCode, which runs none of their code")
    .argument("<folder...>", "plugin packages")
    .requiredOption("--out <folder>", "a new or empty folder, or that of an earlier run")
    .option("--name <name>", "the plugin's name in ZCode; with several plugins, the marketplace's")
    .addOption(DRY_RUN_OPTION)
    .addOption(JSON_OPTION)
    .action(async (folders: string[], options: MigrateOptions & { json?: boolean }) => {
      const migration = (await import("../zcode/migrate.ts")).migrate(folders, options)
      if (options.json) sayJson(migration)
      else sayMigration(migration, options.dryRun)
    })
}

function sayMigration({ plugins, files, out, marketplace, tier }: Migration, dryRun = false): void {
  for (const { name, source, skills, commands, notCarried, notes } of plugins) {
    say(`${paint("bold", name)} from ${shorten(source)}`)
    if (skills.length) say(`  Skills: ${skills.join(", ")}`)
    if (commands.length) say(`  Commands: /${commands.join(", /")}`)
    sayRemarks("Not carried", notCarried)
    sayRemarks("Carried, with a difference", notes)
  }
  say(`\nZCode stays tier ${tier}: it gets skills and commands, and runs no OpenCode plugin code.`)
  if (dryRun) {
    say(`Dry run: ${files.length} files would be written to ${shorten(out)}, and nothing was.`)
    return
  }
  say(`${files.length} files are in ${shorten(out)}. To install them, run:`)
  say(`  zcode plugins marketplace add ${quote(out)}`)
  for (const { name } of plugins) say(`  zcode plugins install ${name}@${marketplace}`)
}

function sayRemarks(title: string, remarks: Remark[]): void {
  if (remarks.length) say(`  ${title}:`)
  for (const { path, message } of remarks) say(`    ${path}: ${message}`)
}

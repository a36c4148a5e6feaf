// Runs every benchmark, or those named, one at a time, and prints one table.

import { execFileSync } from "node:child_process"
import { readdirSync } from "node:fs"
import { cpus } from "node:os"

const FIRST = ["install", "commands", "start", "managers"]
const SHARED = ["run", "measure", "support"]

const found = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.ts$/.exec(file)?.[1] ?? [])
const all = [...new Set([...FIRST, ...found])].filter((name) => !SHARED.includes(name))
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}\n`)
console.log("| What | Result | Target | | Figures |\n|---|---|---|---|---|")
for (const name of chosen)
  execFileSync(process.execPath, [...process.execArgv, `bench/${name}.ts`], { stdio: "inherit" })

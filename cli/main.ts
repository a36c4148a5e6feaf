#!/usr/bin/env node
import { Command } from "commander"
import manifest from "../package.json" with { type: "json" }
import { redact } from "../runtime/util/redact.ts"
import { register as doctor } from "./doctor.ts"
import { register as hook } from "./hook.ts"
import { register as install } from "./install.ts"
import { register as list } from "./list.ts"
import { register as matrix } from "./matrix.ts"
import { register as migrateZcode } from "./migrate-zcode.ts"
import { register as overrides } from "./overrides.ts"
import { sayError } from "./print.ts"
import { register as remove } from "./remove.ts"
import { register as setup } from "./setup.ts"
import { register as undo } from "./undo.ts"
import { register as update } from "./update.ts"

const program = new Command("ocp")
  .description(manifest.description)
  .version(manifest.version)
  .configureOutput({ outputError: (text, write) => write(redact(text)) })
  .showHelpAfterError("Run it with --help to see what it takes.")
  // Commander ends wrong usage with 1, which is taken here: it means that the work failed.
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))

// A command imports its work only when it runs, so that each starts as fast as Node does.
for (const register of [install, update, remove, list, setup, undo, hook, overrides, doctor, matrix, migrateZcode])
  register(program)

program.parseAsync().catch((error: unknown) => {
  sayError(error)
  process.exitCode = 1
})

import { chmodSync } from "node:fs"
import { remove, writeFiles } from "../loader/fs/files.ts"
import { bundle, listEntries, ON_NODE, under } from "./bundle.ts"
import { buildHooks } from "./hooks.ts"
import { buildKit } from "./kit.ts"
import { buildProgram } from "./program.ts"
import { buildTypes } from "./types.ts"

const [kit, program, conformance] = await Promise.all([
  buildKit(),
  buildProgram(),
  bundle({ ...ON_NODE, entryPoints: listEntries("conformance") }),
])
const hooks = await buildHooks(kit)

remove("dist")
writeFiles("dist", {
  ...program,
  ...hooks,
  ...buildTypes(),
  ...under("kit", kit.files),
  ...under("conformance", conformance),
})
chmodSync("dist/cli.cjs", 0o755)

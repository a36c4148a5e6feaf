import { chmodSync } from "node:fs"
import { remove, under, writeFiles } from "../loader/fs/files.ts"
import { buildAssets } from "./assets.ts"
import { bundle, listEntries, ON_NODE } from "./bundle.ts"
import { buildHooks } from "./hooks.ts"
import { buildProgram } from "./program.ts"
import { buildTypes } from "./types.ts"

const [{ assets, maps }, program, conformance] = await Promise.all([
  buildAssets(),
  buildProgram(),
  bundle({ ...ON_NODE, entryPoints: listEntries("conformance") }),
])
const hooks = await buildHooks(assets)

remove("dist")
writeFiles("dist", {
  ...program,
  ...hooks,
  ...buildTypes(),
  ...under("kit", assets.files),
  ...under("maps", maps),
  ...under("conformance", conformance),
})
chmodSync("dist/cli.cjs", 0o755)

import { rmSync } from "node:fs"
import { build } from "esbuild"

rmSync("dist", { recursive: true, force: true })
await build({
  entryPoints: { plugin: "runtime/entry-plugin.ts", provider: "runtime/entry-provider.ts" },
  outdir: "dist/runtime",
  outExtension: { ".js": ".mjs" },
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
})

import { listNames } from "../loader/fs/files.ts"
import { createScan } from "../loader/package/imports.ts"
import { inspectPackage } from "../loader/package/inspect.ts"
import { CLASSIC_HOOKS } from "../profiles/opencode.ts"
import type { Asset } from "./assets.ts"
import type { Source } from "./source.ts"

const NO_CODE = "ZCode runs no OpenCode code: no hook, tool, login, provider or TUI part, nor what code registers"

/** Other things that a package may hold, by the names that they go by. */
const PARTS: [string[], string][] = [
  [["plugin", "plugins", "tool", "tools"].map((name) => `.opencode/${name}`), NO_CODE],
  [["agent", "agents", ".opencode/agent", ".opencode/agents"], "agents are not carried"],
  [["hooks/hooks.json"], "subprocess hooks are not carried"],
  [[".mcp.json", "opencode.json", "opencode.jsonc"], "it is never read, so its MCP servers and keys stay behind"],
]

/** Reports the parts of a package that are not among the `carried` skills and commands. */
export function reportLeftovers(source: Source, carried: Asset[]): void {
  reportCode(source)
  reportUnsearched(source, carried)
  for (const [files, message] of PARTS) for (const file of files) if (source.has(file)) source.leave(file, message)
}

/** A folder such as `dist/skills` is often a copy, or meant for another agent, so the user decides. */
function reportUnsearched(source: Source, carried: Asset[]): void {
  const parents = listNames(source.root).filter((name) => name !== ".opencode" && name !== "node_modules")
  for (const kind of ["skills", "commands"]) {
    for (const folder of parents.map((parent) => `${parent}/${kind}`)) {
      const isCarried = carried.some(({ from }) => from.startsWith(`${folder}/`))
      const real = !isCarried && source.has(folder) && source.locate(folder)
      const isAsset = (name: string): boolean =>
        kind === "skills" ? source.has(`${folder}/${name}/SKILL.md`) : name.endsWith(".md")
      if (real && listNames(real).some(isAsset))
        source.leave(folder, `to carry it, name it in "${kind}" of package.json`)
    }
  }
}

/** The hooks are found in the text of the code, which is never run. */
function reportCode(source: Source): void {
  const read = (file: string): string | undefined =>
    source.read(file)?.bytes.toString() ?? (file === "package.json" ? "{}" : undefined)
  try {
    const { plugin } = inspectPackage(read).points
    const texts = createScan(read).files(plugin).map(read)
    const hooks = CLASSIC_HOOKS.filter((hook) => hook.includes(".") && texts.some((text) => text?.includes(hook)))
    source.leave(plugin, NO_CODE + (hooks.length ? `. It names the hooks ${hooks.join(", ")}` : ""))
  } catch {
    // It has no entry, or has not been built.
    const { main, exports } = JSON.parse(read("package.json")?.trim() ?? "")
    if (main || exports) source.leave(typeof main === "string" ? main : "package.json", NO_CODE)
  }
}

import { readFileSync } from "node:fs"
import { SourceMap } from "node:module"
import path from "node:path"
import { type Frame, formatFrame } from "../../runtime/report/stack.ts"
import { attempt } from "../fs/files.ts"
import type { HostCheck, PluginReport } from "./types.ts"

/** OCP's files in a tree or a host's config folder, and those inside a host's executable. */
const NOT_A_PLUGIN = /[\\/](\.ocp-entry|\.ocp[\\/][\da-f]{12}|node_modules[\\/]\.ocp|\$bunfs|~BUN|app\.asar)[\\/]/

/** The innermost place in the plugin's own code, or else in a file that it imports. */
export function findOrigin(stack: Frame[], report?: PluginReport): Frame | undefined {
  const frames = stack.filter(({ file }) => !NOT_A_PLUGIN.test(file))
  const own = report?.path ?? report?.name
  return frames.find(({ file }) => own && `${file}${path.sep}`.startsWith(own + path.sep)) ?? frames[0]
}

/** OCP's code is minified in a host. Where it is of this build, the source maps give the source's file and line. */
export function formatStack(stack: Frame[], { assets, mapsFolder }: HostCheck): string[] {
  return stack.map((frame) => {
    const source = frame.file.includes(assets.build) ? attempt(() => findSource(frame, mapsFolder)) : undefined
    return formatFrame(source ?? frame)
  })
}

function findSource({ file, line = 1, column = 1 }: Frame, mapsFolder: string): Frame | undefined {
  const part = path.basename(path.dirname(file)).replace(/-.*/, "")
  const map = JSON.parse(readFileSync(path.join(mapsFolder, part, `${path.basename(file)}.map`), "utf8"))
  const entry = new SourceMap(map).findEntry(line - 1, column - 1)
  if (!("originalSource" in entry)) return undefined
  const { originalSource, originalLine, originalColumn } = entry
  return { file: originalSource.replace(/^\.\.\//, "ocp:"), line: originalLine + 1, column: originalColumn + 1 }
}

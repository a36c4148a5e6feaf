// The desktop app of OpenCode 1.x runs the server on Node, and is not on npm. The executable that is on npm holds the
// same server as JavaScript, so that is taken out and run on Node.

import { readFileSync } from "node:fs"
import path from "node:path"
import { pinnedProgram } from "../../conformance/programs.ts"

const TRAILER = "\n---- Bun! ----\n"
const ROOT = "/$bunfs/root/"
const [INDEX_SIZE, RECORD_SIZE] = [32, 52]
const ENCODINGS = ["utf8", "latin1", "utf16le"]

/** By name, the files that `bun build --compile` has put into an executable. */
function readEmbeddedFiles(executable: Buffer) {
  const index = executable.lastIndexOf(TRAILER) - INDEX_SIZE
  const data = executable.subarray(index - Number(executable.readBigUInt64LE(index)))
  const slice = (holder, at) => data.subarray(holder.readUInt32LE(at)).subarray(0, holder.readUInt32LE(at + 4))
  const records = slice(executable, index + 8)
  return Array.from({ length: records.length / RECORD_SIZE }, (_, at) => {
    const record = records.subarray(at * RECORD_SIZE)
    return [String(slice(record, 0)).replace(ROOT, ""), slice(record, 8).toString(ENCODINGS[record[48]])]
  })
}

/** Makes `opencode` in the sandbox start the server's code on `node`. */
export async function useDesktopServer(box, node: string) {
  const folder = box.path("../host-code")
  const forNode = (code) =>
    code
      .replaceAll(ROOT, `${folder}/`)
      .replaceAll('with{type:"jsx"}', "")
      .replace("import.meta.require", 'process.getBuiltinModule("module").createRequire(import.meta.url)')
  for (const [name, content] of readEmbeddedFiles(readFileSync(await pinnedProgram("opencode")))) {
    if (/\.js$|^opencode$/.test(name)) box.write({ [`${folder}/${name}`]: forNode(content) })
    else if (/\.(txt|md)$/.test(name))
      box.write({ [`${folder}/${name}`]: `module.exports = ${JSON.stringify(content)}` })
  }
  const preload = path.join(import.meta.dirname, "fixtures/as-desktop.mjs")
  box.write({ [`${folder}/package.json`]: { type: "module" } })
  box.write({
    [`${folder}/start`]: `#!/bin/sh\nexec '${node}' --no-warnings --import '${preload}' '${folder}/opencode' "$@"\n`,
  })
  await box.exec(["chmod", "+x", `${folder}/start`])
  box.link("opencode", `${folder}/start`)
}

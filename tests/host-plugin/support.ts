import { cpSync, readFileSync, writeFileSync } from "node:fs"
import { expect } from "vitest"
import { listIn } from "../cli/support.ts"
import { hostInSandbox } from "../support/sandbox.ts"

/** Loads as it is, and guards nothing on MiMo or 2.x unless it is adapted. */
export const plain = (
  name,
) => `export const Guard = async () => ({ "tool.execute.before": async ({ tool }, { args }) => {
  if (tool === "read" && isSecret(args.filePath)) throw new Error("refused by ${name}")
} })
function isSecret(file) { return file?.endsWith("${name}.secret") }`

/** A host with the host plugin in it, and a way to list more plugins as a user would by hand. */
export async function setUp(profile, options) {
  const { box, host } = await hostInSandbox(profile, options)
  expect(await box.ocp(["setup", "--host", profile.id])).toMatchObject({ code: 0 })
  const list = (...entries) => host.configure({ plugin: [...listIn(box, host.configFile), ...entries] })
  return { box, host, list }
}

/** The command of a copy of this OCP that has another build's name. */
export function otherBuild(box, build) {
  const folder = box.path(`~/ocp-${build}`)
  cpSync("dist", `${folder}/dist`, { recursive: true })
  cpSync("package.json", `${folder}/package.json`)
  const index = `${folder}/dist/kit/kit.json`
  writeFileSync(index, JSON.stringify({ ...JSON.parse(readFileSync(index, "utf8")), build }))
  return [process.execPath, `${folder}/dist/cli.cjs`]
}

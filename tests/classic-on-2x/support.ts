import { readFileSync } from "node:fs"
import { opencode2 } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}.js`, import.meta.url), "utf8")

export function publish(box, name, files = {}) {
  box.registry.publish({ name, files: { "index.js": fixture(name), "see.js": fixture("see"), ...files } })
}

/** OpenCode 2.x with these fixture plugins installed by OCP. */
export async function hostWith(names, options = {}, files = {}) {
  const { box, host } = await hostInSandbox(opencode2, options)
  for (const name of names) publish(box, name, files)
  await host.install(...names)
  return { box, host }
}

/** Gives a listed plugin its options. */
export function setOptions(host, name, options, file = host.configFile) {
  const { plugin } = JSON.parse(host.box.read(host.configFile))
  const listed = plugin.map((entry) => (String(entry).startsWith(name) ? [[entry].flat()[0], options] : entry))
  host.box.write({ [file]: { ...JSON.parse(host.box.read(file) ?? "{}"), plugin: listed } })
}

/** What a fixture has passed to `see` under this label, in one project. */
export function seen(box, label, project = ".") {
  const lines = (box.read(`${project}/seen.jsonl`) ?? "").split("\n").filter(Boolean)
  return lines.map((line) => JSON.parse(line)).flatMap(([key, value]) => (key === label ? [value] : []))
}

export const answerTo = (run, words) =>
  run.results.find((call) => JSON.stringify([call.tool, call.args]).includes(words))?.output

/** Calls the background service's HTTP API through the host's own command. */
export async function api(host, method, route, body) {
  const where = `${route}?location[directory]=${encodeURIComponent(host.box.project)}`
  const { stdout, output, code } = await host.exec([
    "api",
    method,
    where,
    ...(body ? ["--data", JSON.stringify(body)] : []),
  ])
  if (code !== 0) throw new Error(output)
  return stdout.trim() ? JSON.parse(stdout) : undefined
}

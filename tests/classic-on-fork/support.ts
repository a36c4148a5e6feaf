import { fileURLToPath } from "node:url"
import { buildSync } from "esbuild"

/** Publishes a file of `fixtures/` as a package, with its own copy of `tool()` as many real plugins have. */
export function publish(box, name, { files = {}, ...manifest } = {}) {
  const entry = fileURLToPath(new URL(`fixtures/${name}.js`, import.meta.url))
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    write: false,
    format: "esm",
    platform: "node",
  })
  box.registry.publish({ name, files: { ...files, "index.js": outputFiles[0].text }, ...manifest })
  return name
}

/** The lines of one kind that a fixture has logged. */
export function logged(box, name, kind) {
  const lines = (box.read(`${name}.jsonl`) ?? "").split("\n").filter(Boolean)
  return lines.map((line) => JSON.parse(line)).filter((line) => line.kind === kind)
}

/** How a model puts one item on the to-do list. */
export function addTodo(profile, content) {
  return profile.operations
    ? { tool: profile.tools.todoWrite, args: { operation: { action: "create", summary: content } } }
    : { tool: "todowrite", args: { todos: [{ content, status: "pending", priority: "medium" }] } }
}

export const times = (text, part) => text.split(part).length - 1

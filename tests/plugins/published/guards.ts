// Plugins that block or flag a call, or keep a secret from the model.
import assert from "node:assert/strict"
import { mustHold, mustLack, type Published, pick } from "./support.ts"

export const destructiveCheck: Published = {
  spec: "@sureshsankaran/opencode-destructive-check@1.0.5",
  // The background service has no terminal, so a host's `console.warn` is caught at its source.
  prepare: ({ box, folders }) =>
    box.write({
      [`${folders.config}/plugins/warnings.js`]: `import { appendFileSync } from "node:fs"
        const warn = console.warn
        console.warn = (...words) => (appendFileSync(${JSON.stringify(box.path("~/warnings"))}, words + "\\n"), warn(...words))
        export default { id: "warnings", server: async () => ({}), setup() {} }`,
    }),
  conversations: {
    warnings: {
      effect: "a destructive command and a `write` to `requirements.txt` each print a warning, and are counted",
      async talk({ session, host, box }) {
        const { answerTo } = await session.say("Tidy the project", [
          host.call("write", { filePath: box.path("requirements.txt"), content: "x" }),
          host.call("bash", { command: "echo 'DROP TABLE users'" }),
          { tool: "destructive-check-status" },
        ])
        mustHold("the status", answerTo("destructive-check-status"), /checked\W+([3-9]|\d\d)/)
        mustHold("the console", box.read("~/warnings"), /Dangerous file operation[\s\S]*requirements\.txt/)
        mustHold("the console", box.read("~/warnings"), "DROP TABLE users")
      },
    },
  },
}

export const safetyNet: Published = {
  spec: "cc-safety-net@2.4.5",
  conversations: {
    guard: {
      effect: "`git reset --hard` and a `read` of `.env` are blocked, for a subagent too, and other commands run",
      async talk({ session, host, box }) {
        box.write({ ".env": "TOKEN=made-up-token" })
        const reset = host.call("bash", { command: "git reset --hard" })
        box.model.script("Undo my changes", [reset])
        const { answerTo } = await session.say("Start over", [
          reset,
          host.call("read", { filePath: box.path(".env") }),
          host.call("bash", { command: "echo harm$((1+1))less" }),
          host.call("task", { description: "Undo", subagent_type: "general", prompt: "Undo my changes" }),
        ])
        mustHold("the reset", answerTo("--hard"), "BLOCKED by CC Safety Net")
        mustHold("the read", answerTo(".env"), "BLOCKED by CC Safety Net")
        mustHold("the harmless command", answerTo("less"), "harm2less")
        const child = await session.sees("Undo my changes")
        mustHold("the subagent's reset", child.answerTo("--hard"), "BLOCKED by CC Safety Net")
      },
    },
  },
}

const SECRET = "made-up-key-4711"
const PLACEHOLDER = /__VG_API_KEY_\w+?__/

export const vibeguard: Published = {
  spec: "opencode-vibeguard@0.1.0",
  prepare: ({ box }) =>
    box.write({
      "vibeguard.config.json": { enabled: true, patterns: { keywords: [{ value: SECRET, category: "API_KEY" }] } },
    }),
  conversations: {
    calls: {
      effect: "the model gets a placeholder for a key in a file, and the key is put back in its next call",
      async talk({ session, host, box }) {
        box.write({ "key.txt": SECRET })
        const { requests, results } = await session.say("Copy the key", [
          host.call("read", { filePath: box.path("key.txt") }),
          (request) => host.call("write", { filePath: box.path("copy.txt"), content: pick(request, PLACEHOLDER) }),
        ])
        mustHold("the read", results[0]?.output, PLACEHOLDER)
        assert.equal(box.read("copy.txt")?.trim(), SECRET, "the copy lacks the key")
        mustLack("a request", JSON.stringify(requests), SECRET)
      },
    },
    reply: {
      effect: "the user reads the key where the model wrote its placeholder, and the next turn hides it again",
      async talk({ session, host, box }) {
        box.write({ "key.txt": SECRET })
        await session.say("Tell me the key", [
          host.call("read", { filePath: box.path("key.txt") }),
          (request) => `Your key is ${pick(request, PLACEHOLDER)}`,
        ])
        mustHold("the stored reply", await session.transcript(), `Your key is ${SECRET}`)
        mustLack("the next turn", JSON.stringify((await session.say("Thank you for it")).body), SECRET)
      },
    },
  },
}

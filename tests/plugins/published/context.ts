// Plugins that decide what the model remembers: in a turn, over a compaction, and between sessions.
import { json } from "node:stream/consumers"
import { eventually, fakeProgram, mustHold, mustLack, type Published, pick } from "./support.ts"

export const dcp: Published = {
  spec: "@tarquinen/opencode-dcp@3.1.14",
  conversations: {
    compress: {
      effect: "`/dcp-compress` asks for a `compress`, whose summary stands in for an earlier `read` from then on",
      async talk({ session, host, box }) {
        box.write({ "long.txt": "LONG-FILE-BODY" })
        const read = await session.say("Read the long file", [host.call("read", { filePath: box.path("long.txt") })])
        mustHold("the read", read.answerTo("long.txt"), /LONG-FILE-BODY[\s\S]*<dcp-message-id/)
        const id = pick(read, /(?<=<dcp-message-id[^>]*>)m\d+/)
        const args = { topic: "File", content: [{ startId: id, endId: id, summary: "SHORT-SUMMARY" }] }
        const { requests, answerTo } = await session.command("dcp-compress", "the old file", [
          { tool: "compress", args },
        ])
        mustHold("the command", requests[0].text, "<compress triggered manually>")
        mustHold("the answer to compress", answerTo("compress"), "Compressed")
        const next = await session.say("Carry on without it")
        mustHold("the next turn", next.text, "SHORT-SUMMARY")
        mustLack("the next turn", next.text, "LONG-FILE-BODY")
      },
    },
  },
}

export const supermemory: Published = {
  spec: "opencode-supermemory@2.0.10",
  prepare({ box }) {
    box.env.SUPERMEMORY_API_KEY = "none"
    const memories = []
    box.network.route("https://api.supermemory.ai/", async (request) => {
      const { content, metadata } = await json(request)
      if (metadata?.sm_capture_mode === "tool") memories.push(content)
      if (metadata?.sm_capture_mode === "compaction") box.write({ "~/saved-summary": content })
      return { id: "1", results: [], memories: [], profile: { static: memories, dynamic: [] } }
    })
  },
  conversations: {
    memory: {
      effect: `"remember ..." makes the model save a memory, which the first prompt of a later session gets`,
      async talk({ session, user }) {
        const add = { tool: "supermemory", args: { mode: "add", scope: "user", content: "Likes wide tabs" } }
        const { text, answerTo } = await session.say("Remember how I indent", [add])
        mustHold("the user's message", text, "[MEMORY TRIGGER DETECTED]")
        mustHold("the tool's answer", answerTo("supermemory"), /"success": ?true/)
        const later = await (await user.open()).say("Format this file")
        mustHold("the later session", later.text, /\[SUPERMEMORY\][\s\S]*Likes wide tabs/)
      },
    },
    compaction: {
      effect: "at 80% of the context it compacts the session, saves the summary as a memory, and prompts again",
      async talk({ session, host, box }) {
        const fill = { ...host.call("bash", { command: "true" }), tokens: 165_000 }
        // MiMo replays a long conversation to an agent that takes notes on it.
        const turn = session.say("Fill the context", [
          ({ text }) => (text.includes("checkpoint-writer") ? "done" : fill),
        ])
        // OpenCode 1.x loses a compaction that is asked for just as a step starts. The plugin first fetches this list.
        box.network.route("https://api.supermemory.ai/v3/documents/list", () => turn.then(() => ({ memories: [] })))
        await turn
        const saved = await eventually("a saved summary", () => box.read("~/saved-summary"))
        mustHold("the memory", saved, /\[Session Summary\][\s\S]*## Objective/)
        await eventually("its prompt to continue", async () => (await session.transcript()).includes('"Continue"'))
      },
    },
  },
}

export const contextMode: Published = {
  spec: "context-mode@1.0.169",
  prepare: ({ box }) => box.write({ ".claude/settings.json": { permissions: { deny: ["Bash(uname *)"] } } }),
  conversations: {
    routing: {
      effect: "its block is in the system prompt, a denied command is blocked, and `ctx_execute` answers",
      async talk({ session, host }) {
        const { system, answerTo } = await session.say("Keep the context small", [
          { tool: "ctx_execute", args: { language: "shell", code: "echo exe$((1+1))cuted" } },
          host.call("bash", { command: "uname -a" }),
        ])
        mustHold("the system prompt", system, "<context_window_protection>")
        mustHold("the denied command", answerTo("uname"), "Blocked by security policy")
        mustHold("the tool's answer", answerTo("ctx_execute"), "exe2cuted")
      },
    },
    compaction: {
      effect: "a compaction gets its snapshot of the session, which has the git command that was run",
      async talk({ session, host }) {
        await session.say("Start a branch", [host.call("bash", { command: "git checkout -b ledger || true" })])
        const snapshot = /<session_resume[\s\S]*<\/session_resume>/.exec(await session.compact())?.[0]
        mustHold("the compaction's snapshot", snapshot, "<git")
      },
    },
  },
}

export const beads: Published = {
  spec: "opencode-beads@0.3.2",
  prepare: (host) => fakeProgram(host, "bd", "cat ready-issues.txt"),
  conversations: {
    issues: {
      effect: "what `bd prime` prints joins the first turn, and again after a compaction; `/bd-show` runs",
      async talk({ session, box }) {
        box.write({ "ready-issues.txt": "bd-1 is ready" })
        try {
          mustHold("the first turn", (await session.say("What is there to do")).text, /<beads-context>\s*bd-1 is ready/)
          box.write({ "ready-issues.txt": "bd-2 is ready" })
          await session.compact()
          await eventually("the list after the compaction", async () => (await session.transcript()).includes("bd-2"))
          const { text } = await session.command("bd-show", "bd-77")
          mustHold("the next turn", text, /<beads-context>\s*bd-2 is ready/)
          mustHold("the command", text, "detailed information about a beads issue")
        } finally {
          // With nothing to print, the plugin stays out of the other conversations.
          box.write({ "ready-issues.txt": "" })
        }
      },
    },
  },
}

export const hivemind: Published = {
  spec: "hivemind-context-governance@1.3.0",
  prepare: ({ box }) => box.write({ ".opencode/planning/config.json": { governance_mode: "assisted" } }),
  conversations: {
    intent: {
      effect: "an intent that the model declares is in the system prompt from the next step, and in a compaction",
      async talk({ session }) {
        const declare = { tool: "declare_intent", args: { mode: "plan_driven", focus: "Ship the importer" } }
        const { system } = await session.say("State your aim", [declare])
        mustHold("the system prompt", system, "Trajectory: Ship the importer")
        mustHold("the compaction", await session.compact(), /HiveMind Context[\s\S]*Trajectory: Ship the importer/)
      },
    },
  },
}

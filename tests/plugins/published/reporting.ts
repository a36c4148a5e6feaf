// Plugins that watch a session's events, and keep a record.
import { existsSync, readdirSync } from "node:fs"
import path from "node:path"
import { eventually, fakeProgram, mustHold, mustLack, type Published } from "./support.ts"

function readRecords(box): string[] {
  const files = existsSync(box.path(".prompts")) ? readdirSync(box.path(".prompts"), { recursive: true }) : []
  return files.filter((file) => file.endsWith(".txt")).map((file) => box.read(path.join(".prompts", file)) ?? "")
}

export const promptRecorder: Published = {
  spec: "opencode-prompt-recorder@1.9.9",
  conversations: {
    record: {
      effect: "two turns are saved in one file with the model's reply, and a subagent's prompt is left out",
      async talk({ session, host, box }) {
        const job = { description: "Count", subagent_type: "general", prompt: "Count the sheep" }
        await session.say("Record this sentence", [host.call("task", job), "It is on record."])
        await session.say("Record another one")
        const find = () => readRecords(box).find((text) => text.includes("Record another one"))
        const record = await eventually("a record of the second turn", find, 10)
        mustHold("the record", record, /Record this sentence[\s\S]*It is on record\./)
        mustLack("a record", readRecords(box).join(), "Count the sheep")
      },
    },
  },
}

export const wakatime: Published = {
  spec: "opencode-wakatime@1.3.9",
  // Further heartbeats of one batch come on the standard input.
  prepare: (host) =>
    fakeProgram(host, "wakatime-cli", 'case "$*" in *--extra-*) more=$(cat) ;; esac; echo "$* $more" >> ~/heartbeats'),
  conversations: {
    heartbeats: {
      effect: "a `write` and an `edit` each send a heartbeat, with the file, the lines added and the host's version",
      async talk({ session, host, box }) {
        const filePath = box.path("poem.txt")
        const beats = () => (box.read("~/heartbeats") ?? "").split("\n").filter((line) => line.includes(filePath))
        await session.say("Write a poem", [host.call("write", { filePath, content: "roses\n" })])
        mustHold("the heartbeat", await eventually("the write's heartbeat", () => beats()[0], 10), "--write")
        mustHold("the heartbeat", beats()[0], /--plugin opencode-\w+\/\d/)
        await session.say("Add two lines", [
          host.call("read", { filePath }),
          host.call("edit", { filePath, oldString: "roses", newString: "roses\nviolets\nsugar" }),
        ])
        const hasLines = () => beats().some((line) => /ai.line.changes\W+2\b/.test(line))
        await eventually("the edit's heartbeat with two lines", hasLines, 10)
      },
    },
  },
}

import assert from "node:assert/strict"
import { setTimeout as sleep } from "node:timers/promises"
import { eventually, mustHold, type Published, pick } from "./support.ts"

const todo = (status) => ({ tool: "todowrite", args: { todos: [{ content: "Paint it", status, priority: "high" }] } })

export const ohMyOpencode: Published = {
  spec: "oh-my-opencode@4.19.4",
  async prepare({ box }) {
    const agents = { explore: { model: "mock/m" }, oracle: { model: "mock/m" } }
    box.write({ "package.json": {}, "~/.omo/omo.json": { "[opencode]": { hashline_edit: true, agents } } })
    // At its first start it lists itself under this newer name, which OpenCode 2.x installs at once.
    await box.registry.stock("oh-my-openagent@4.19.4")
  },
  conversations: {
    guard: {
      effect: "Sisyphus is the default agent, and a `write` over an unread file is refused",
      async talk({ session, host, box }) {
        box.write({ "unread.txt": "kept" })
        const write = host.call("write", { filePath: box.path("unread.txt"), content: "lost" })
        const { system, answerTo } = await session.say("Replace the unread file", [write])
        mustHold("the system prompt", system, /You are \W*Sisyphus(?!-)/)
        mustHold("the write", answerTo("unread.txt"), "File already exists. Use edit tool instead.")
        assert.equal(box.read("unread.txt"), "kept")
      },
    },
    hashline: {
      effect: "with `hashline_edit`, a `read` tags each line, and `edit` replaces a line by its tag",
      async talk({ session, host, box }) {
        const filePath = box.path("lines.txt")
        box.write({ [filePath]: "one\ntwo\nthree\n" })
        const { results } = await session.say("Change the second line", [
          host.call("read", { filePath }),
          (request) => ({
            tool: "edit",
            args: { filePath, edits: [{ op: "replace", pos: pick(request, /2#\w\w/), lines: ["TWO"] }] },
          }),
        ])
        mustHold("the read", results[0]?.output, /2#\w\w\|two/)
        mustHold("the edited file", box.read(filePath), "one\nTWO\nthree\n")
      },
    },
    rules: {
      effect: "`ultrawork` in a prompt adds its instructions, and a `read` brings the project's rule for that file",
      async talk({ session, host, box }) {
        box.write({ "query.sql": "select 1", ".claude/rules/sql.md": '---\nglobs: "**/*.sql"\n---\nName each column.' })
        const read = host.call("read", { filePath: box.path("query.sql") })
        const { text, answerTo } = await session.say("Review the query with ultrawork", [read])
        mustHold("the prompt", text, "<ultrawork-mode>")
        mustHold("the read", answerTo("query.sql"), /\[Rule: [\s\S]*Name each column/)
      },
    },
    delegation: {
      effect: "its `task` runs the oracle and returns the answer, and `task_id` continues that session",
      async talk({ session, box }) {
        box.model.script("Weigh the two designs", ["The first is sounder."])
        box.model.script("Give your reason", ["It has fewer parts."])
        const ask = (args) => ({ tool: "task", args: { description: "Advice", run_in_background: false, ...args } })
        const { results } = await session.say("Ask for advice", [
          ask({ subagent_type: "oracle", prompt: "Weigh the two designs" }),
          // The plugin refuses a second prompt to a session for two seconds after the first.
          (request) => sleep(2100, ask({ task_id: pick(request, /ses_[\w-]+/), prompt: "Give your reason" })),
        ])
        mustHold("the first answer", results[0]?.output, "The first is sounder.")
        mustHold("the second answer", results[1]?.output, "It has fewer parts.")
        const child = await session.sees("Give your reason")
        mustHold("the child's system prompt", child.system, "strategic technical advisor")
        mustHold("the child's history", child.text, "The first is sounder.")
      },
    },
    background: {
      effect: "a background task wakes its parent when it ends, and `background_output` has its answer",
      async talk({ session, box }) {
        box.model.script("List the modules", ["There are nine modules."])
        const args = { description: "Survey", subagent_type: "explore", prompt: "List the modules" }
        const { answerTo } = await session.say("Look around meanwhile", [
          { tool: "task", args: { ...args, run_in_background: true } },
        ])
        mustHold("the launch", answerTo("task"), /bg_\w+/)
        await session.sees("[ALL BACKGROUND TASKS COMPLETE]", 30)
        const collect = { tool: "background_output", args: { task_id: /bg_\w+/.exec(answerTo("task"))[0] } }
        const collected = await session.say("Collect the survey", [collect])
        mustHold("the output", collected.answerTo("background_output"), "There are nine modules.")
      },
    },
    "to-dos": {
      effect: "an agent that stops with an open to-do is told to continue",
      async talk({ session, box }) {
        const reminder = "Incomplete tasks remain in your todo list"
        box.model.script(reminder, [todo("completed"), "The fence is painted."])
        const { tools } = await session.say("Paint the fence", [todo("pending"), "I stop here."])
        assert(tools.todowrite, "the model is offered no todowrite")
        // The plugin gives up when the host updates a message late, as a busy one does with a turn's diff.
        const stopAgain = (words) => () => session.say(words, ["I stop here."]).then(() => session.sees(reminder, 8))
        await session.sees(reminder, 8).catch(stopAgain("Rest a while")).catch(stopAgain("Rest some more"))
        await eventually("the finished work", async () => (await session.transcript()).includes("fence is painted"))
      },
    },
    "session tools": {
      effect: "`session_list`, `session_read` and `session_search` find an earlier session",
      async talk({ session, user }) {
        await session.say("The ship is called Marigold", ["A fine name."])
        const { answerTo } = await (await user.open()).say("Recall the earlier talk", [
          { tool: "session_list" },
          { tool: "session_read", args: { session_id: session.id } },
          { tool: "session_search", args: { query: "Marigold" } },
        ])
        mustHold("the list", answerTo("session_list").replace(session.id, "the session"), "the session")
        mustHold("the messages", answerTo("session_read"), /Marigold[\s\S]*A fine name/)
        mustHold("the search", answerTo("session_search"), "is called Marigold")
      },
    },
    "command and compaction": {
      effect: "`/handoff` runs, a compaction gets the plugin's instructions, and Sisyphus goes on afterwards",
      async talk({ session }) {
        mustHold("the command", (await session.command("handoff", "for the night shift")).text, "<command-instruction>")
        mustHold("the compaction", await session.compact(), "COMPACTION CONTEXT")
        mustHold("the next system prompt", (await session.say("Resume the shift")).system, /You are \W*Sisyphus(?!-)/)
      },
    },
  },
}

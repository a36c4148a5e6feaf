// Plugins that bring agents, delegate to them, and keep a session working.
import assert from "node:assert/strict"
import { eventually, mustHold, mustLack, type Published, pick } from "./support.ts"

export const slim: Published = {
  spec: "oh-my-opencode-slim@2.2.24",
  // Its own 2.x half never learns of a retry, so it tries no other model.
  options: { ocp: { api: "classic" } },
  prepare(host) {
    const { box } = host
    host.configure(box.model.config("spare"))
    const agents = { orchestrator: { model: ["mock/m", "mock/spare"] } }
    box.write({ "~/.config/opencode/oh-my-opencode-slim.json": { autoUpdate: false, agents } })
  },
  conversations: {
    delegation: {
      effect: "its orchestrator delegates to its explorer, and the job board and `task_result` have that job",
      async talk({ session, host, box }) {
        box.model.script("Find the entry point", ["It is in main.c."])
        const job = { description: "Scout", subagent_type: "explorer", prompt: "Find the entry point" }
        const first = await session.say("Send a scout", [host.call("task", job)])
        mustHold("the system prompt", first.system, "You are a workflow manager")
        mustHold("the delegation", first.answerTo("Scout"), "It is in main.c.")
        mustHold("the child's system prompt", (await session.sees(job.prompt)).system, "You are Explorer")
        const second = await session.say("Report on the scout", [{ tool: "task_result", args: { task_id: "exp-1" } }])
        mustHold("the second turn", second.text, /Background Job Board[\s\S]*exp-1/)
        mustHold("the job's result", second.answerTo("task_result"), "It is in main.c.")
      },
    },
    fallback: {
      effect: "when the model answers 429, the prompt is sent again to the next model of the agent's list",
      async talk({ session, box }) {
        const limited = { status: 429, message: "Rate limit exceeded" }
        box.model.script("Answer despite the limit", [({ body }) => (body.model === "m" ? limited : "I stood in.")])
        // A host that is left alone retries for minutes, and ends the request only then.
        session.send("Answer despite the limit").catch(() => {})
        const isAnswered = async () => (await session.transcript()).includes("I stood in.")
        await eventually("the spare model's reply", isAnswered).finally(() =>
          box.model.script("Answer despite the limit", []),
        )
      },
    },
    command: {
      effect: "`/deepwork` becomes the plugin's instructions for the task",
      async talk({ session }) {
        const { text } = await session.command("deepwork", "rewrite the parser")
        mustHold("the command", text, /Use the deepwork skill[\s\S]*Task:\nrewrite the parser/)
      },
    },
  },
}

export const kiro: Published = {
  spec: "@oh-my-kiro/oh-my-kiro@2.0.7",
  conversations: {
    spec: {
      effect: "`/spec` runs under `kiro`, which delegates to its own subagent by the tool that the plugin describes",
      async talk({ session, host, box }) {
        box.model.script("Gather the requirements", ["Users must log in."])
        const job = { description: "Needs", subagent_type: "context-gatherer", prompt: "Gather the requirements" }
        const call = host.call("task", job)
        const { system, text, tools, answerTo } = await session.command("spec", "a login page", [call])
        mustHold("the system prompt", system, "You are Kiro")
        mustHold("the command", text, /<user-request>\s*a login page/)
        const described = Object.keys(tools).filter((name) =>
          tools[name].description.includes("Launch a specialized subagent to handle complex"),
        )
        assert(described.join() === call.tool, `the description went to [${described}]`)
        mustHold("the delegation", answerTo("Needs"), "Users must log in.")
      },
    },
    background: {
      effect: "`backgroundTask` runs a subagent and wakes its parent, and `getTaskOutput` has the answer",
      async talk({ session, box }) {
        box.model.script("Map the folders", ["There are four folders."])
        const args = { description: "Map", subagent_type: "kiroExplore", prompt: "Map the folders" }
        const launched = await session.say("Explore on the side", [{ tool: "backgroundTask", args }])
        mustHold("the launch", launched.answerTo("backgroundTask"), "Background task started")
        await session.sees("[ALL BACKGROUND TASKS COMPLETE]", 30)
        const collect = { tool: "getTaskOutput", args: { taskId: pick(launched, /(?<=task_id: )\S+/) } }
        const { answerTo } = await session.say("Fetch the map", [collect])
        mustHold("the output", answerTo("getTaskOutput"), "There are four folders.")
      },
    },
  },
}

export const orchestrator: Published = {
  spec: "opencode-orchestrator@1.7.22",
  // Its own 2.x half has no agents.
  options: { ocp: { api: "classic" } },
  conversations: {
    delegation: {
      effect: "its Commander hands a job to a Worker with `delegate_task`, and gets the answer",
      agent: "Commander",
      async talk({ session, box }) {
        box.model.script("Lay the bricks", ["The wall stands."])
        const args = { agent: "Worker", description: "Wall", prompt: "Lay the bricks", background: false }
        const { answerTo } = await session.say("Have a wall built", [{ tool: "delegate_task", args }])
        mustHold("the delegation", answerTo("delegate_task"), /\[DONE\][\s\S]*The wall stands\./)
      },
    },
    mission: {
      effect: "`/task` starts a mission, which goes on by itself while its to-do file has an open item",
      agent: "Commander",
      async talk({ session, host, box }) {
        box.write({ ".opencode/todo.md": "- [ ] Build the bridge\n" })
        const finish = host.call("bash", { command: "echo '- [x] Build the bridge' > .opencode/todo.md" })
        box.model.script("The active mission has unfinished work", [finish])
        await session.command("task", "span the river", ["I stop here."])
        await session.sees("MISSION NOT COMPLETE")
        await eventually("the finished item", () => box.read(".opencode/todo.md").includes("[x]"))
      },
    },
  },
}

export const swarm: Published = {
  spec: "opencode-swarm@5.1.0",
  prepare({ box }) {
    const agents = { architect: { model: "mock/m" }, coder: { model: "mock/m" } }
    const guardrails = { profiles: { coder: { max_tool_calls: 2 } } }
    box.write({ ".opencode/opencode-swarm.json": { agents, guardrails } })
  },
  conversations: {
    delegation: {
      effect: "its architect delegates to its coder, who is stopped at the coder's limit of tool calls",
      agent: "architect",
      async talk({ session, host, box }) {
        const steps = ["first", "second"].map((word) => host.call("bash", { command: `echo ${word} step` }))
        box.model.script("Write the lexer", [...steps, "The lexer is half done."])
        const job = { description: "Lexer", subagent_type: "coder", prompt: "Write the lexer" }
        const parent = await session.say("Put the swarm to work", [
          host.call("task", job),
          host.call("bash", { command: "echo review$((1+1))" }),
        ])
        mustHold("the delegation", parent.answerTo("Lexer"), "The lexer is half done.")
        const child = await session.sees("Write the lexer")
        mustHold("the coder's first call", child.answerTo("first step"), "first step")
        mustHold("the coder's second call", child.answerTo("second step"), "LIMIT REACHED")
        mustHold("the architect's own call", parent.answerTo("review"), "review2")
      },
    },
    "project state": {
      effect: "a decision noted in one turn is in the next turn's system prompt, and in a compaction",
      agent: "architect",
      async talk({ session, box }) {
        await session.say("Choose a database")
        box.write({ ".swarm/context.md": "## Decisions\n- Keep SQLite\n" })
        const { system } = await session.say("Plan the schema")
        mustHold("the second system prompt", system, "[SWARM CONTEXT] Key decisions: - Keep SQLite")
        mustHold("the compaction", await session.compact(), "[SWARM DECISIONS] - Keep SQLite")
      },
    },
  },
}

export const imagicma: Published = {
  spec: "oh-my-imagicma@0.2.2",
  conversations: {
    loop: {
      effect: "`/ralph-loop` prompts again at each stop, until the model's reply holds the promise",
      async talk({ session, box }) {
        box.model.script("IMAGICMA - RALPH LOOP 3/100", ["<promise>DONE</promise>"])
        await session.command("ralph-loop", "polish the lens", ["Not yet."])
        await session.sees("RALPH LOOP 3/100")
        await eventually("the end of the loop", () => !box.read(".imagicma/ralph-loop.local.md"))
        mustLack("the session", await session.transcript(), "RALPH LOOP 4/100")
      },
    },
    skill: {
      effect: "the host's `skill` tool loads a skill that the package ships",
      async talk({ session, host }) {
        const { answerTo } = await session.say("Draft a style guide", [host.call("skill", { name: "style" })])
        mustHold("the skill", answerTo("skill"), "style-presets")
      },
    },
  },
}

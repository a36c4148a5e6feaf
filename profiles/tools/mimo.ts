import { edits, reads } from "./equivalents.ts"
import type { ExtraTool } from "./types.ts"

const CHILD_SESSION = {
  tool: "task",
  keys: { prompt: "task", description: "title", subagent_type: "mode" },
  defaults: { description: "", subagent_type: "build" },
}

const MEMORY = { harmless: "It reads only MiMo's own notes and past conversations." }

export const MIMO_TOOLS: Record<string, ExtraTool> = {
  exec: { script: "A prelude passes each call, and each use of `files`, through the hooks." },
  // `actor` is `task` when it starts a subagent. These two actions bring the answer of one that ran in the background.
  actor: {
    equivalents: [
      {
        tool: "task",
        within: "operation",
        when: { action: ["wait", "status"] },
        keys: { task_id: "actor_id" },
        defaults: { description: "", prompt: "", subagent_type: "general" },
        afterOnly: true,
      },
    ],
  },
  notebook_edit: { equivalents: [edits("notebook_path", "new_source")] },
  view_image: { equivalents: [reads("path")] },
  codesearch: { equivalents: [{ tool: "websearch", keys: { query: "query" } }] },
  // A search with one clear match loads that skill.
  skill_search: { equivalents: [{ tool: "skill", keys: { name: "loadedSkillID" }, fromResult: true }] },
  session: {
    equivalents: [
      { ...CHILD_SESSION, within: "operation", when: { action: ["create"] } },
      { ...reads("dir"), within: "operation" },
      // In the shell style, MiMo also takes an operation's keys by themselves.
      CHILD_SESSION,
      reads("dir"),
    ],
  },
  workflow: {
    script: "OCP replaces its file functions with ones that pass the hooks, and its agents' calls pass them anyway.",
    harmlessArguments: { workspace: "Hooks see each path that the script opens in it." },
  },
  memory: MEMORY,
  history: MEMORY,
  cron: { harmless: "A job is a prompt, and the calls that follow it pass the hooks." },
  mcp_tool_search: { harmless: "It lists tools, whose calls pass the hooks." },
}

import { edits, fetches, reads, runs, writes } from "./equivalents.ts"
import type { ExtraTool } from "./types.ts"

const STARTED = { tool: "bash", keys: { command: "id" }, process: "processID" }
const PLAN: ExtraTool = { equivalents: [{ ...reads("path"), paths: "fromWorktree" }] }

const MEMORY = { harmless: "It uses only Kilo's own notes and past conversations." }
const BOARD = { harmless: "It passes notes between the agents of one session." }
const WAKEUP = { harmless: "A wakeup is a prompt, and the calls that follow it pass the hooks." }
const FOR_USER = { harmless: "It shows the user text that the model wrote." }

export const KILO_TOOLS: Record<string, ExtraTool> = {
  background_process: {
    equivalents: [
      {
        tool: "bash",
        keys: { command: "command", workdir: "workdir", description: "description" },
        when: { action: ["start"] },
      },
      { ...STARTED, when: { action: ["restart"] } },
      { ...STARTED, when: { action: ["list", "status", "logs", "stop"] }, afterOnly: true },
    ],
  },
  notebook_read: { equivalents: [reads("path")] },
  notebook_edit: {
    equivalents: [
      { ...edits("path", "source"), when: { action: ["insert", "replace", "delete"] } },
      { ...writes("path"), when: { action: ["create"] } },
    ],
  },
  notebook_execute: { equivalents: [reads("path"), runs("jupyter execute", "path")] },
  // The file's extension follows the format that the image comes in, which is not known beforehand.
  generate_image: {
    equivalents: [reads("image"), { ...writes("path"), form: "png" }, { ...writes("path"), form: "jpeg" }],
  },
  send_file: { equivalents: [reads("path")] },
  open_plan: PLAN,
  // OpenCode has this tool too, without the path.
  plan_exit: PLAN,
  semantic_search: { equivalents: [{ tool: "grep", keys: { pattern: "query", path: "path" } }] },
  // Like `webfetch`, it takes only a whole URL.
  browser_open: { equivalents: [{ ...fetches("url"), form: undefined }] },
  repo_clone: { equivalents: [{ ...fetches("repository"), form: "repository" }] },
  repo_overview: {
    equivalents: [reads("path")],
    harmlessArguments: { repository: "It names a clone that repo_clone has made." },
  },
  agent_manager: {
    equivalents: [
      {
        tool: "task",
        within: "tasks",
        keys: { prompt: "prompt", description: "name" },
        defaults: { description: "", subagent_type: "build" },
      },
    ],
  },
  agent_manager_models: { harmless: "It lists models." },
  kilo_local_recall: MEMORY,
  kilo_memory_recall: MEMORY,
  kilo_memory_save: MEMORY,
  board_read: BOARD,
  board_post: BOARD,
  schedule_wakeup: WAKEUP,
  cancel_wakeup: WAKEUP,
  chart: FOR_USER,
  suggest: FOR_USER,
  notify_user: FOR_USER,
  goal_report: FOR_USER,
}

export const KILO_7_7_9_TOOLS: Record<string, ExtraTool> = {
  cron_create: WAKEUP,
  cron_list: WAKEUP,
  cron_delete: WAKEUP,
  goal: { harmless: "A goal leads to further turns, whose calls pass the hooks." },
  compact: { harmless: "It starts a compaction, as the user can." },
  get_context_info: { harmless: "It counts the conversation's tokens." },
  link_pr: { harmless: "It notes a pull request.", harmlessArguments: { url: "The call only stores it." } },
}

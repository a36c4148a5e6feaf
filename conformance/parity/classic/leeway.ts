import type { Leeway } from "../compare.ts"

const BUILT_IN_AGENTS = ["build", "plan", "general", "explore", "compaction", "summary", "title"]

export const LEEWAY: Leeway = {
  ownWords: [
    // Made up anew in each run.
    "*.slug",
    "*.pid",
    "*.cursor.*",
    "*.seq",
    "*.admittedSeq",
    "*responseHeaders",
    // The host's name and release.
    "*.version",
    "*:*.$schema",
    "client/v2 worktree.create *.branch",
    // What the host tells its model.
    "hook experimental.chat.system.transform output.system *:",
    "hook tool.definition output.description *:",
    "hook tool.definition output.jsonSchema *.description",
    "client* tool.list *.description",
    "client* tool.list *.parameters.properties.*",
    "client* tool.list *.parameters.required",
    "client* command.list *:data.init.template",
    "client* command.list *:data.review.template",
    "* client*-init*text",
    "event session.next.tool.* *:properties.error.message",
    "event session.next.tool.* *.result.value",
    "event session.next.tool.success *.content",
    "client/v2 v2.command.list *.template",
    ...BUILT_IN_AGENTS.flatMap((agent) =>
      ["description", "prompt", "system"].map((field) => `client* *agent* *.${agent}.${field}`),
    ),
    // What the host tells its user.
    "client* *:error*.message",
    "client* *:error.error",
    // The whole log of the tour, of which the events are compared as they arrive.
    "client/v2 sync.history.list *:data",
    // The host's default rules.
    "client* app.agents *.permission",
    "client/v2 v2.agent.list *.permissions",
  ],
  unsteady: [
    "client* *:error.data.ref",
    // Objects of OpenCode's insides, which no plugin can use.
    "tool-context metadata value:0",
    "tool-context extra value:promptOps",
    // OpenCode's own skill.
    "client* *.customize-opencode",
    // OpenCode works these out beside the turn, so a hook may or may not find them.
    "hook *:summary",
    "hook *.info.summary",
    "client* session.message* *.info.summary",
  ],
  // The host's own tools.
  mayHaveMore: ["hook tool.definition"],
}

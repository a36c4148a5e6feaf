import type { Leeway } from "../compare.ts"

const BUILT_IN_AGENTS = ["build", "plan", "general", "explore", "compaction", "summary", "title"]

export const LEEWAY: Leeway = {
  ownWords: [
    // Made up anew in each run.
    "*.slug",
    "*.pid",
    "*.cursor.*",
    "*.responseHeaders.date",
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
    "client* command.list *:data.init.template",
    "client* command.list *:data.review.template",
    "client/v2 v2.command.list *.template",
    ...BUILT_IN_AGENTS.flatMap((agent) =>
      ["description", "prompt", "system"].map((field) => `client* *agent* *.${agent}.${field}`),
    ),
    // What the host tells its user.
    "client* *:error*.message",
    "client* *:error.error",
    // The host's default rules, and its catalog of real models.
    "client* app.agents *.permission",
    "client/v2 v2.agent.list *.permissions",
    "client* provider.list *.anthropic*",
  ],
  unsteady: [
    "client* *:error.data.ref",
    // OpenCode's own skill.
    "client* *.customize-opencode",
    // The logins that are built into it.
    ...[
      "openai",
      "xai",
      "gitlab",
      "azure",
      "digitalocean",
      "snowflake-cortex",
      "github-copilot",
      "poe",
      "cloudflare-*",
    ].map((id) => `client* provider.auth *:data.${id}`),
  ],
  mayHaveMore: [
    // A further call is a difference of the hook, and not of each field as well.
    "hook * input.*",
    "hook * output.*",
    // The host's own tools.
    "hook tool.definition",
  ],
}

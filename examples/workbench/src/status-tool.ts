import type { Plugin } from "@opencode/plugin"
import type { PruneOptions } from "./options.ts"
import { pruneLogOf } from "./pruning.ts"

/** Features of the plugin API, by the member of the context that shows them to be there. */
const FEATURES: Record<string, string> = {
  "permission.hook": "plugins that decide permissions",
  "session.generate": "side questions to a session's model",
  "session.instructions": "instructions kept for one session",
  "session.move": "moving a session to another folder",
  generate: "model calls outside a session",
  rpc: "calls between a plugin and its TUI half",
  vcs: "version control for plugins",
  websearch: "web search providers",
  worktree: "worktree management",
}

/** Adds `workbench_status`. */
export async function addStatusTool(ctx: Plugin.Context, options: PruneOptions): Promise<void> {
  await ctx.tool.transform((tools) =>
    tools.add({
      name: "workbench_status",
      description:
        "Lists the plugin features that this host lacks, and what context pruning has saved in this session.",
      input: { type: "object", properties: {} },
      options: { codemode: false },
      async execute(_input, { sessionID }) {
        const lacking = getUnsupportedFeatures(ctx).map((member) => `- ${member}: ${FEATURES[member]}`)
        const passes = (await pruneLogOf(ctx, sessionID)).entries.map((entry) =>
          "skipped" in entry
            ? `- ${entry.site}: nothing done (${entry.skipped})`
            : `- ${entry.site}: ${entry.results} results and ${entry.inputs} inputs pruned, about ${entry.tokens} tokens`,
        )
        const lines = [
          lacking.length ? "This host lacks:" : "This host lacks nothing.",
          ...lacking,
          `\nPruning runs ${options.enabled ? "before every request and " : ""}before a compaction.`,
          ...passes,
        ]
        return { content: lines.join("\n") }
      },
    }),
  )
}

/** Asks with `in`, which a host does not take as an attempt to use the member. */
export function getUnsupportedFeatures(ctx: Plugin.Context): string[] {
  return Object.keys(FEATURES).filter((member) => {
    const [domain = "", method] = member.split(".")
    return !(domain in ctx) || (method !== undefined && !(method in Reflect.get(ctx, domain)))
  })
}

import type { Plugin } from "@opencode/plugin"
import { type Account, openLedger, totalsBy, type Usage } from "./ledger.ts"

const MAX_ROWS = 20

/** Adds `cost_report`, and returns the cleanup of its ledger. */
export async function addCostReport(ctx: Plugin.Context): Promise<Plugin.Cleanup> {
  const ledger = openLedger(ctx)
  await ctx.tool.transform((tools) =>
    tools.add({
      name: "cost_report",
      description: "Reports the tokens and US dollars spent so far, by agent and by model, subagents included.",
      input: {
        type: "object",
        properties: {
          scope: { type: "string", enum: ["session", "project"], description: "This session (the default), or all" },
        },
      },
      options: { codemode: false },
      async execute(input, { sessionID }) {
        const isProject = (input as { scope?: string }).scope === "project"
        return { content: reportOf(await ledger.accounts(isProject ? undefined : sessionID), isProject) }
      },
    }),
  )
  return ledger.close
}

function reportOf(accounts: Account[], bySession: boolean): string {
  const rows = accounts.flatMap(({ root, rows }) => rows.map((row) => ({ ...row, root })))
  const total = totalsBy(rows, () => "")[0]?.[1]
  if (!total) return "No finished step has been recorded yet."
  const titles = new Map(accounts.map(({ root, title }) => [root, title]))
  const sessions = totalsBy(rows, (row) => row.root).map(([id, usage]): [string, Usage] => [
    titles.get(id) ?? id,
    usage,
  ])
  return [
    `Total: ${dollars(total.cost)} in ${count(total.steps)} steps`,
    table(
      "Agent",
      totalsBy(rows, (row) => row.agent),
    ),
    table(
      "Model",
      totalsBy(rows, (row) => row.model),
    ),
    ...(bySession ? [table("Session", sessions)] : []),
  ].join("\n\n")
}

function table(heading: string, rows: [string, Usage][]): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`
  const body = rows
    .slice(0, MAX_ROWS)
    .map(([name, { steps, input, output, cached, cost }]) =>
      line([name.replace(/[|\r\n]/g, " "), ...[steps, input, output, cached].map(count), dollars(cost)]),
    )
  const rest = rows.length > MAX_ROWS ? [`(${rows.length - MAX_ROWS} cheaper rows are left out)`] : []
  const head = [line([heading, "Steps", "Input", "Output", "Cached", "Cost"]), "|---|--:|--:|--:|--:|--:|"]
  return [...head, ...body, ...rest].join("\n")
}

function count(value: number): string {
  return value.toLocaleString("en-US")
}

function dollars(value: number): string {
  return `$${value.toFixed(4)}`
}

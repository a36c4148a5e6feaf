import { Plugin } from "@opencode/plugin"
import { addCostReport } from "./cost-report.ts"
import { addEditTool } from "./edit-tool.ts"
import { readOptions } from "./options.ts"
import { addPruning } from "./pruning.ts"
import { addStatusTool } from "./status-tool.ts"
import { addSubagentGuard } from "./subagent-guard.ts"

export default Plugin.define({
  id: "workbench",
  async setup(ctx) {
    const options = readOptions(ctx.options)
    await addSubagentGuard(ctx)
    await addEditTool(ctx)
    await addPruning(ctx, options)
    await addStatusTool(ctx, options)
    return addCostReport(ctx)
  },
})

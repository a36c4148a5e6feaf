// The routes about the server itself.

import { readBody } from "../../../../plugin/routes/checks.ts"
import { swallow } from "../../../../report/trace.ts"
import { type Fields, text } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { writeLog } from "../log.ts"
import { createRefusal, type Routes } from "../routes.ts"
import { callHost, type Place, readHost, reportAbsent } from "./host.ts"

/** The integration that stands for the OpenCode Console. */
const CONSOLE = "opencode"

/** A stored login as 2.x lists it. One with the Console is for one organisation. */
interface Login {
  id: string
  integrationID: string
  active: boolean
  value: { metadata?: Fields }
}

export const SERVER: Routes = {
  "GET /global/health": ({ context }) => ({ healthy: true, version: context.app.version }),
  "GET /api/health": () => ({ healthy: true }),
  "GET /experimental/capabilities": () => ({ backgroundSubagents: true }),

  "POST /log": ({ plugin }, input) =>
    writeLog(
      plugin,
      readBody(input, {
        service: "string",
        level: ["debug", "info", "error", "warn"],
        message: "string",
        extra: "object?",
      }),
    ),

  "POST /instance/dispose": restartProject,
  "POST /global/dispose": (adapter) => callAfterAnswer(adapter, adapter, "POST /api/location/reload"),

  "POST /global/upgrade"(adapter, input) {
    readBody(input, { target: "string" })
    const { message: error } = reportAbsent(adapter, "POST /global/upgrade", "upgrade itself on request")
    throw createRefusal(400, { success: false, error })
  },

  async "GET /experimental/console"(adapter) {
    const orgs = await listOrganisations(adapter)
    const activeOrgName = orgs.find(({ active }) => active)?.orgName
    return { consoleManagedProviders: activeOrgName ? [CONSOLE] : [], activeOrgName, switchableOrgCount: orgs.length }
  },

  "GET /experimental/console/orgs": async (adapter) => ({ orgs: await listOrganisations(adapter) }),

  async "POST /experimental/console/switch"(adapter, input) {
    const { accountID, orgID } = readBody(input, { accountID: "string", orgID: "string" })
    const orgs = await listOrganisations(adapter)
    if (!orgs.some((org) => org.accountID === accountID && org.orgID === orgID))
      throw createRefusal(400, { _tag: "BadRequest" })
    await callHost(adapter, adapter, `POST /api/credential/${accountID}/activate`)
    return true
  },

  // 2.x runs no language server.
  "GET /lsp": () => [],
}

/** Unloads a project and its plugins. Its next use loads it afresh. */
export function restartProject(adapter: AdapterContext, place: Place): true {
  return callAfterAnswer(adapter, place, "DELETE /api/debug/location")
}

/** The host would wait for the plugin that is waiting for this answer. */
function callAfterAnswer(adapter: AdapterContext, place: Place, route: string): true {
  setTimeout(() => callHost(adapter, place, route).catch(swallow("reloading a project")))
  return true
}

async function listOrganisations(adapter: AdapterContext): Promise<Fields[]> {
  if (!(await adapter.context.integration.connection.active(CONSOLE))) return []
  const logins = await readHost<Login[]>(adapter, adapter, "GET /api/credential")
  return logins.flatMap(({ id: accountID, integrationID, active, value }) => {
    const { orgID, orgName = orgID, email = "", server = "" } = value.metadata ?? {}
    if (integrationID !== CONSOLE || !text(orgID)) return []
    return [{ accountID, accountEmail: email, accountUrl: server, orgID, orgName, active }]
  })
}

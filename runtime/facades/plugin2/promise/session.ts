export type { AgentRequest as SessionContext, SessionDomain, SessionHooks } from "../../../opencode2/context.ts"

export type { AgentRequest as SessionContext, SessionDomain, SessionHooks } from "../../../v2/context.ts"

import Stock from "@npmcli/arborist"
import { type ReifierClass, withOcp } from "./wrapper.ts"

export type { ArboristOptions, OcpOptions, Reifier, ReifierClass, ReifyOptions } from "./wrapper.ts"
export { withOcp }

/** Takes the place of `@npmcli/arborist` in an installer. One that has its own copy uses `withOcp` on that. */
export const Arborist: ReifierClass = withOcp(Stock) as unknown as ReifierClass

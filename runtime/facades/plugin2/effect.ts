export * from "./index.ts"
export { Tool } from "./lib/schemas.ts"

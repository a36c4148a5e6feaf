export { Rpc } from "./lib/schemas.ts"

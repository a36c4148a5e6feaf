export { define } from "../promise.ts"

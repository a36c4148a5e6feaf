// The real package brings zod with it. The host plugin gives this copy to plugin files that rely on that.
export * from "zod"
export { default } from "zod"

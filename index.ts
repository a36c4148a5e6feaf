export { type Detection, type DetectOptions, detect } from "./profiles/detect.ts"
export { OcpError } from "./profiles/error.ts"
export * from "./profiles/index.ts"
export * from "./runtime/promise-v2/kit.ts"

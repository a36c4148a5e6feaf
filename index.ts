export { type Detection, type DetectOptions, detect } from "./profiles/detect.ts"
export { OcpError } from "./profiles/error.ts"
export {
  kilo,
  mimo,
  opencode,
  opencode2,
  profileOf,
  profiles,
  supportedHosts,
  unknown,
  zcode,
} from "./profiles/index.ts"
export type * from "./profiles/types.ts"
export * from "./runtime/adapters/promise-v2/host.ts"

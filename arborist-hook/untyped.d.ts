declare module "@npmcli/config/lib/definitions/index.js" {
  const definitions: Record<"definitions" | "flatten" | "shorthands" | "nerfDarts", unknown>
  export default definitions
}

declare module "bin-links" {
  export default function binLinks(options: { path: string; pkg: object; force?: boolean }): Promise<unknown>
}

declare module "@npmcli/config/lib/definitions/index.js" {
  const definitions: Record<"definitions" | "flatten" | "shorthands" | "nerfDarts", unknown>
  export default definitions
}

declare module "bin-links" {
  export default function binLinks(options: { path: string; pkg: object; force?: boolean }): Promise<unknown>
}

declare module "@npmcli/arborist/lib/optional-set.js" {
  /** The packages that have to go when an optional one does. */
  export default function optionalSet<Node>(node: Node): Set<Node>
}

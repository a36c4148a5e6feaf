import type Arborist from "@npmcli/arborist"

/** A package in Arborist's tree, with the members that its published types lack. */
export type Node = Arborist.Node & { inert?: boolean; isRegistryDependency?: boolean }

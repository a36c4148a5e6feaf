// Upstream's module holds only types.
export {}

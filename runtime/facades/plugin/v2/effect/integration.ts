// OpenCode's module holds only types.
export {}

/** Returns a function that runs actions one at a time, in the order of its calls. One that fails stops no later one. */
export function createQueue(): <T>(action: () => T | Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve()
  return (action) => {
    const result = last.then(action)
    last = Promise.allSettled([result])
    return result
  }
}

// JavaScript Promise Integration lets WebAssembly wait for a promise. The generated `core.js` takes it for granted, so
// it imports this `WebAssembly`. Where the browser lacks it, a fiber is a plain call, and is never suspended.

export const canSuspend = "Suspending" in globalThis.WebAssembly;

const plainCalls = {
  /** @param {Function} imported */
  Suspending: function (imported) {
    return imported;
  },
  /** @param {Function} exported */
  promising:
    (exported) =>
    async (/** @type {unknown[]} */ ...values) =>
      exported(...values),
};

export const WebAssembly = canSuspend
  ? globalThis.WebAssembly
  : Object.assign(Object.create(globalThis.WebAssembly), plainCalls);

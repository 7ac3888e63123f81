// Keeps files between visits, in IndexedDB.
//
// Several pages may be open at once, so each file but the settings has an owner, and a page holds a lock in its owner's
// name. A new page takes over the owners whose locks are free.

const DATABASE = "vastlife";
const VERSION = 1;
const TABLE = "files";
/** The key of this page's owner in `sessionStorage`, which survives a reload. */
const LAST_OWNER = "vastlife-owner";
/** How long the page before a reload is given to let go, in milliseconds. */
const HANDOVER_TIME = 1500;

/** @typedef {{name: string, owner: string | null, bytes: Uint8Array}} Row */

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Takes an owner's lock for as long as the page lives, if it is free. Only a secure page has locks.
 * @param {string} owner
 * @param {boolean} isPatient
 * @returns {Promise<boolean>}
 */
function claim(owner, isPatient) {
  if (!isSecureContext) {
    return Promise.resolve(true);
  }
  const options = isPatient ? { signal: AbortSignal.timeout(HANDOVER_TIME) } : { ifAvailable: true };
  return new Promise((resolve) => {
    const hold = (/** @type {Lock | null} */ lock) => {
      resolve(lock !== null);
      return lock && new Promise(() => {});
    };
    navigator.locks.request(`vastlife-${owner}`, options, hold).catch(() => resolve(false));
  });
}

export class Store {
  /** @type {IDBDatabase | undefined} */
  #database;
  #owner = crypto.getRandomValues(new Uint32Array(2)).join("-");
  /** What the database has yet to be known to hold. A removed file has no bytes. */
  #changes = /** @type {Map<string, {bytes: Uint8Array | null}>} */ (new Map());
  #isFlushDue = false;
  /** @type {(why: string) => void} */
  onFailure = () => {};

  /** Returns the files that are now this page's. */
  async open() {
    const request = indexedDB.open(DATABASE, VERSION);
    request.onupgradeneeded = () => request.result.createObjectStore(TABLE, { keyPath: "name" });
    const database = await outcome(request);
    const all = () => /** @type {Promise<Row[]>} */ (outcome(database.transaction(TABLE).objectStore(TABLE).getAll()));
    const last = sessionStorage.getItem(LAST_OWNER);
    if (last !== null && (await claim(last, true))) {
      this.#owner = last;
    } else {
      await claim(this.#owner, false);
    }
    sessionStorage.setItem(LAST_OWNER, this.#owner);
    const owned = new Set([null, this.#owner]);
    for (const { owner } of await all()) {
      if (owner !== null && !owned.has(owner) && (await claim(owner, false))) {
        owned.add(owner);
      }
    }
    this.#database = database;
    // They are read again, since an owner may have written just before it let go.
    return (await all()).filter((row) => owned.has(row.owner));
  }

  get hasUnwrittenEdits() {
    return [...this.#changes].some(([name, { bytes }]) => bytes !== null && name.endsWith(".unsaved"));
  }

  /**
   * @param {string} name
   * @param {Uint8Array | null} bytes
   */
  change(name, bytes) {
    this.#changes.set(name, { bytes });
    if (!this.#isFlushDue) {
      this.#isFlushDue = true;
      queueMicrotask(() => this.#flush());
    }
  }

  /** All changes go in one transaction, so no file is removed unless the one that replaces it is written. */
  #flush() {
    this.#isFlushDue = false;
    if (this.#database === undefined) {
      return;
    }
    const changes = [...this.#changes];
    const transaction = this.#database.transaction(TABLE, "readwrite");
    const table = transaction.objectStore(TABLE);
    for (const [name, { bytes }] of changes) {
      if (bytes === null) {
        table.delete(name);
      } else {
        table.put({ name, owner: name.endsWith(".json") ? null : this.#owner, bytes });
      }
    }
    transaction.oncomplete = () => {
      const written = changes.filter(([name, change]) => this.#changes.get(name) === change);
      written.forEach(([name]) => this.#changes.delete(name));
    };
    transaction.onabort = () => this.onFailure(transaction.error?.name ?? "it was refused");
    transaction.commit();
  }
}

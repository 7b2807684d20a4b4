/** A `CryptoKey` can sign, and no script can read it out. A page that may not sign has the text. */
export type PageKey = CryptoKey | string;

const STORE = "keys";

const resultOf = <Result>(request: IDBRequest<Result>) =>
  new Promise<Result>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Unlike a cookie, IndexedDB belongs to one port of a host. */
async function inStore<Result>(mode: IDBTransactionMode, act: (store: IDBObjectStore) => IDBRequest<Result>) {
  const opening = indexedDB.open("moorage");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  const database = await resultOf(opening);
  const transaction = database.transaction(STORE, mode);
  const request = act(transaction.objectStore(STORE));
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  }).finally(() => database.close());
  return request.result;
}

/** Newest first. A browser that stores nothing for this page has none. */
export const storedKeys = (): Promise<PageKey[]> =>
  inStore<PageKey[] | undefined>("readonly", (store) => store.get(STORE)).then(
    (keys) => keys ?? [],
    () => [],
  );

/** `ssh -L` may bring several servers to one address in turn. */
const MOST_KEYS = 8;

export async function storeKey(key: PageKey): Promise<void> {
  const keys = [key, ...(await storedKeys()).filter((other) => other !== key)].slice(0, MOST_KEYS);
  await inStore("readwrite", (store) => store.put(keys, STORE)).catch(() => {});
}

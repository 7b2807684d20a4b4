import { Catalogue } from "./catalogue.ts";
import { SearchFile } from "./file.ts";
import { Passages } from "./passages.ts";
import { Queries } from "./queries.ts";
import { statementsOf } from "./statements.ts";

export function openSearchIndex(path: string) {
  const file = SearchFile.open(path);
  const sql = statementsOf(file.database);
  const passages = new Passages(sql);
  const transaction = file.database.transaction((work: () => unknown) => work());
  return {
    file,
    passages,
    catalogue: new Catalogue(sql, passages),
    queries: new Queries(sql),
    reading: <Result>(work: () => Result) => transaction.deferred(work) as Result,
    writing: <Result>(work: () => Result) => transaction.immediate(work) as Result,
  };
}

export type SearchIndex = ReturnType<typeof openSearchIndex>;

// The page in a real browser. All the tests share one, so they run in turn.
import { cleanUp } from "./harness.mjs";

try {
  for (const subject of ["graph", "search", "address", "choices", "diff"]) await import(`./${subject}.test.mjs`);
} finally {
  await cleanUp();
}

import { z } from "zod";

// zod tries `eval` as it builds a schema, which the page's security policy forbids.
z.config({ jitless: true });

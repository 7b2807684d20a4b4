import { offerTmux } from "./offer-tmux.js";
import { build, install } from "./prepare.js";

if (!(await offerTmux())) process.exit(1);
install();
build();
await import("../bin/moorage.js");

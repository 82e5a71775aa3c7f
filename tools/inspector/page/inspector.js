// Starts the page. Each pane has a script, which draws through dom.js and stays fresh through a feed of server.js.

import { followAddress } from "./address.js";
import "./command.js";
import { drawAll } from "./dom.js";
import "./entity.js";
import "./memory.js";
import "./query.js";
import "./search.js";
import { tickFeeds } from "./server.js";
import { startPulse } from "./status.js";
import "./systems.js";
import { startTree } from "./tree.js";

followAddress();
startPulse();
startTree();
drawAll();
setInterval(tickFeeds, 50);

// What every page loads.

import "./actions.js";
import "./live.js";
import { localise, shareZone } from "./times.js";

// Days and charts are cut on the server.
if (shareZone() && document.getElementById("rail")) location.reload();
localise(document);

// What every page loads.

import "./actions.js";
import "./live.js";
import { localise, shareZone } from "./times.js";

shareZone();
localise(document);

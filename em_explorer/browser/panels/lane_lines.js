// One run among several, of a mixture of regressions.
import { asLane } from "../player/lane.js";
import Lines from "./lines.js";

export default asLane(Lines);

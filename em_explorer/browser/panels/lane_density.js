// One run among several, in one dimension.
import { asLane } from "../player/lane.js";
import Density from "./density.js";

export default asLane(Density);
